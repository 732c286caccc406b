"""The recipes and the sample. A wheel carries them, so that their names in a clone work everywhere."""

from pathlib import Path

from reflectnet.system import progress

_PACKAGE = Path(__file__).parent.parent
_ROOT = _PACKAGE / "bundled" if (_PACKAGE / "bundled").is_dir() else _PACKAGE.parent
SAMPLE_RECIPE = _ROOT / "configs/sample.yaml"


def or_built_in(path: Path) -> Path:
    """The user's own file; or, if there is none, the built-in one of that name."""
    own = _ROOT / path
    if path.exists() or path.parent not in (Path("configs"), Path("data")) or not own.is_file():
        return path
    progress.note_once(f"Using the built-in {path}")
    return own
