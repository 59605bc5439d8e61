"""What sign-in keeps on disk, so that all workers agree: the cookie key, and recent attempts per address."""

import hashlib
import ipaddress
import secrets
import time

from filelock import FileLock

from ...base.files import writing
from ..settings import Settings
from .records import PRIVATE, subfolder

WINDOW_MINUTES = 10


def cookie_key(settings: Settings, password: str) -> bytes:
    """It depends on the password, so changing the password signs everyone out."""
    path = subfolder(settings.data_dir, "sign-in") / "key"
    with FileLock(path.with_suffix(".lock")):
        if not path.exists() or path.stat().st_size != 32:
            with writing(path, durable=True, mode=PRIVATE) as file:
                file.write(secrets.token_bytes(32))
    return hashlib.sha256(path.read_bytes() + password.encode()).digest()


class Attempts:
    """An empty file per attempt. It is made before the password is compared, so parallel guesses count too."""

    def __init__(self, settings: Settings, address: str) -> None:
        self._folder, self._limit = subfolder(settings.data_dir, "sign-in", "attempts"), settings.max_sign_ins
        self._who = hashlib.sha256(_network(address).encode()).hexdigest()[:32]
        self._own = self._folder / f"{self._who}-{secrets.token_hex(8)}"

    def take(self) -> bool:
        with FileLock(self._folder.with_suffix(".lock")):
            for path in self._folder.iterdir():
                if time.time() - path.stat().st_mtime > 60 * WINDOW_MINUTES:
                    path.unlink()
            if len(list(self._folder.glob(f"{self._who}-*"))) >= self._limit:
                return False
            self._own.touch(mode=PRIVATE)
        return True

    def give_back(self) -> None:
        with FileLock(self._folder.with_suffix(".lock")):
            self._own.unlink(missing_ok=True)


def _network(address: str) -> str:
    """One IPv6 subscriber has a whole /64 to choose addresses from."""
    try:
        parsed = ipaddress.IPv6Address(address)
    except ValueError:
        return address
    return str(parsed.ipv4_mapped or int(parsed) >> 64)
