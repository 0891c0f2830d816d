"""Where the pages, checks and routes are."""

from pathlib import Path

_PACKAGE = Path(__file__).resolve().parent

# A wheel carries them inside the package; a checkout has them beside src/.
ROOT = _PACKAGE / "data" if (_PACKAGE / "data").is_dir() else _PACKAGE.parents[1]
