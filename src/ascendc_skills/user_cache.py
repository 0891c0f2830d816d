"""Files that only save time: the compiled runtime, and the search index. Any may be deleted, or fail to be written."""

import os
from contextlib import suppress
from pathlib import Path


def cached(name: str) -> Path:
    """What is read from here gets run, so a relative or another user's folder gives a path that cannot exist."""
    homes = os.environ.get("XDG_CACHE_HOME", ""), os.path.expanduser("~/.cache")  # noqa: PTH111 (it cannot raise)
    folder = next((Path(home) for home in homes if Path(home).is_absolute()), Path(os.devnull)) / "ascendc-skills"
    with suppress(OSError, AttributeError):  # Windows has no getuid
        if folder.stat().st_uid != os.getuid():
            return Path(os.devnull, name)
    return folder / name


def keep(path: Path, content: bytes) -> None:
    with suppress(OSError):
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        write_whole(path, content)


def write_whole(path: Path, content: bytes) -> None:
    """Others see the old file or the new one, and never a part."""
    beside = path.with_name(f".{path.name}.{os.getpid()}")
    try:
        beside.write_bytes(content)
        beside.replace(path)
    finally:
        beside.unlink(missing_ok=True)
