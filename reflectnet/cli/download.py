"""`reflectnet download`: the package's model, or Natural Questions, from the Hugging Face Hub."""

from pathlib import Path

from filelock import FileLock
from huggingface_hub import snapshot_download

from reflectnet.errors import UserError
from reflectnet.system import progress
from reflectnet.system.files import put_in_place
from reflectnet.system.hub import explain

REPOSITORY = "google-research-datasets/natural_questions"
REVISION = "e8103d566bef4154c2c12b17c6095ec5275840cc"
# The repository has a second copy of dev, as its `dev` configuration. `default` has both splits.
_CONFIGURATION = "default"
_SPLITS = {"dev": "validation", "train": "train"}


def download_model() -> None:
    """Warming up fetches every network, and stores what is made from them. The CPU needs the most."""
    from reflectnet import Reader

    Reader.from_pretrained(device="cpu").warm_up()


def download_nq(split: str, output: Path) -> Path:
    """Files gather in a hidden folder, so that no run can take part of a split for all of it."""
    folder, partial = output / split, output / f".{split}.partial"
    with FileLock(output / f".{split}.lock"):
        if any(folder.glob("*")):
            progress.note(f"{folder} is already there. Delete it to fetch it again")
            return folder
        pattern = f"{_CONFIGURATION}/{_SPLITS[split]}-*.parquet"
        try:
            snapshot_download(
                REPOSITORY, repo_type="dataset", revision=REVISION, allow_patterns=pattern, local_dir=partial
            )
        except Exception as error:  # the Hub's client lets its HTTP library's own errors through
            raise UserError(f"Cannot fetch {REPOSITORY}: {explain(error)}") from error
        files = list(partial.glob(pattern))
        # Each name ends in the size of the split: validation-00000-of-00007.parquet.
        if {file.stem.rpartition("-of-")[2].lstrip("0") for file in files} != {str(len(files))}:
            raise UserError(f"{REPOSITORY}: only {len(files)} files of {pattern} came. Run the command again")
        put_in_place(partial / _CONFIGURATION, folder)
    return folder
