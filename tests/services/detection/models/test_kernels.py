import os
import subprocess
import sys

import pytest

MODULE = """
from outlierlab.services.detection.models.kernels import kernel

@kernel
def double(value):
    return 2 * value

print(double(21))
"""


@pytest.mark.skipif(sys.platform != "linux", reason="the user's cache folder is set through XDG_CACHE_HOME")
@pytest.mark.parametrize("home_is_writable", [True, False])
def test_kernels_run_from_a_folder_that_cannot_hold_their_cache(tmp_path, home_is_writable):
    (tmp_path / "doubling.py").write_text(MODULE)
    # A file in the place of a folder blocks writing even for root.
    (tmp_path / "__pycache__").touch()
    home = tmp_path / ("home" if home_is_writable else "__pycache__")
    environment = {**os.environ, "XDG_CACHE_HOME": str(home)}
    environment.pop("NUMBA_CACHE_DIR", None)
    assert subprocess.check_output([sys.executable, tmp_path / "doubling.py"], env=environment).strip() == b"42"
    assert any(tmp_path.rglob("*.nbi")) == home_is_writable
