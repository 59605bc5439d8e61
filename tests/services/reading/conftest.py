import pytest

from outlierlab.services.reading import delimited
from outlierlab.services.reading.options import ReadLimits, ReadOptions
from outlierlab.services.reading.reader import read_file


@pytest.fixture
def read(tmp_path):
    """Reads text or bytes from a file without an extension, as an upload is stored."""

    def read(content, limits=None, **options):
        path = tmp_path / "upload"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return read_file(path, ReadOptions(**options), limits or ReadLimits(), name="sales.csv")

    return read


@pytest.fixture
def read_in_small_blocks(read, monkeypatch):
    """Sends a few thousand rows the way of a file with millions."""
    monkeypatch.setattr(delimited, "_BLOCK_BYTES", 4096)
    monkeypatch.setattr(delimited, "_BLOCK_BYTES_PER_COLUMN", 1)
    return lambda content, **options: read(content, ReadLimits(cell_characters=2000), **options)
