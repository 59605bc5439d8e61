"""Find the outliers in a table and treat them."""

from pathlib import Path

# In a checkout, `services`, `components`, `callbacks` and `app.py` lie beside this folder, not inside it.
if not (Path(__file__).parent / "services").is_dir():
    __path__.append(str(Path(__file__).parent.parent))
