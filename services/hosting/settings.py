"""What an operator can set, each through an `OUTLIERLAB_*` variable."""

from pathlib import Path

from platformdirs import user_data_path
from pydantic import Field, PositiveFloat, PositiveInt, SecretStr, ValidationError, field_validator
from pydantic_settings import BaseSettings, SettingsConfigDict

from ..base.errors import InputError
from ..base.validation import plain_error
from ..detection.registry import METHODS
from ..handling.registry import HANDLINGS
from ..reading.options import ReadLimits

MB = 2**20
_READ = ReadLimits.model_fields


class Settings(BaseSettings):
    model_config = SettingsConfigDict(env_prefix="OUTLIERLAB_", env_ignore_empty=True, frozen=True, allow_inf_nan=False)

    data_dir: Path = Field(default_factory=lambda: user_data_path("outlierlab", appauthor=False))
    retention_days: float | None = Field(default=None, gt=0, le=36_500)
    cache_mb: PositiveInt = 4096
    scheduler: str | None = None

    path_prefix: str = Field(default="/", pattern=r"^[A-Za-z0-9_.~/-]*$")
    allowed_hosts: str | None = None
    proxies: int = Field(default=0, ge=0)
    password: SecretStr | None = None
    user_header: str | None = None

    max_upload_mb: PositiveFloat = 2048
    max_disk_mb: PositiveFloat = 102_400
    max_request_mb: PositiveFloat = 16
    max_steps: PositiveInt = 50
    max_fits: PositiveInt = 2
    max_sign_ins: PositiveInt = 10
    max_parameters: dict[str, float] = Field(default_factory=dict)
    max_unpacked_mb: PositiveInt = _READ["unpacked_mb"].default
    max_columns: PositiveInt = _READ["columns"].default
    max_cell_characters: PositiveInt = _READ["cell_characters"].default
    max_json_depth: PositiveInt = _READ["json_depth"].default

    @field_validator("path_prefix")
    @classmethod
    def _between_slashes(cls, prefix: str) -> str:
        return f"/{prefix.strip('/')}/".replace("//", "/")

    @field_validator("max_parameters")
    @classmethod
    def _known_parameters(cls, limits: dict[str, float]) -> dict[str, float]:
        """A mistyped name would leave the server without the limit that its operator relies on."""
        known = {p.name for owner in (*METHODS.values(), *HANDLINGS.values()) for p in owner.parameters}  # type: ignore[attr-defined]
        for name in limits.keys() - known:
            raise ValueError(f"there is no parameter {name!r}; `outlierlab clean --list` names them")
        return limits

    @classmethod
    def from_environment(cls) -> "Settings":
        try:
            return cls()
        except ValidationError as error:
            raise InputError(f"OUTLIERLAB_{str(error.errors()[0]['loc'][0]).upper()}: {plain_error(error)}") from None
        except ValueError as error:
            raise InputError(f"An OUTLIERLAB_ setting cannot be read: {error}.") from None

    @property
    def read_limits(self) -> ReadLimits:
        return ReadLimits(
            unpacked_mb=self.max_unpacked_mb,
            columns=self.max_columns,
            cell_characters=self.max_cell_characters,
            json_depth=self.max_json_depth,
        )

    @property
    def cookie_path(self) -> str:
        """Without the last slash, or a visit to the bare prefix would come without its cookie, and lose it."""
        return self.path_prefix.rstrip("/") or "/"

    def expiry(self, created: float) -> float | None:
        return None if self.retention_days is None else created + self.retention_days * 86_400

    @property
    def too_large(self) -> str:
        return f"This file is larger than the {self.max_upload_mb:,.10g} MB limit."
