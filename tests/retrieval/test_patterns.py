import os

import pytest

from reflectnet import UserError
from reflectnet.retrieval.patterns import matching

PATHS = [
    "docs/contracts/Acme 2024.md",
    "docs/contracts/old/Acme 2019.md",
    "docs/contracts/Initech.md",
    "docs/legal/Report [final].pdf",
    "docs/cafe\u0301.md",
    "docs/Initech.md",
]
EVERY_FILE = {0, 1, 2, 3, 4, 5}


@pytest.fixture(autouse=True)
def here(tmp_path, monkeypatch):
    (tmp_path / "legal").mkdir()
    monkeypatch.chdir(tmp_path / "legal")
    monkeypatch.setenv("HOME", str(tmp_path))
    return tmp_path / "legal"


@pytest.mark.parametrize("is_stored_absolute", [False, True])
@pytest.mark.parametrize(
    ("patterns", "expected"),
    [
        (["docs/contracts/Initech.md"], {2}),
        (["Initech.md"], {2, 5}),
        (["./docs/Initech.md"], {5}),
        (["{here}/docs/contracts/"], {0, 1, 2}),
        (["../legal/docs/*.md"], {4, 5}),
        (["~/legal/docs/contracts/old"], {1}),
        (["contracts"], {0, 1, 2}),
        (["contracts/Acme*.md"], {0}),
        (["contracts/**/Acme*.md"], {0, 1}),
        (["Acme*", "*.pdf"], {0, 1, 3}),
        (["Report [final].pdf"], {3}),
        (["caf\u00e9.md"], {4}),
        (["legal"], {3}),
        (["docs"], EVERY_FILE),
        (["."], EVERY_FILE),
    ],
)
def test_a_pattern_names_the_files_that_a_user_would_expect(here, patterns, expected, is_stored_absolute):
    paths = [str(here / path) if is_stored_absolute else path for path in PATHS]
    assert matching(dict(enumerate(paths)), [pattern.format(here=here) for pattern in patterns]) == expected


@pytest.mark.parametrize(
    "pattern", ["", "tracts", "Acme", "/contracts", "./contracts", "[", "[z-a]", "a\0b", "**/" * 500 + "x", "*a" * 9000]
)
def test_a_pattern_that_names_no_file_is_an_error_that_names_it(pattern):
    with pytest.raises(UserError, match="None of the files") as caught:
        matching(dict(enumerate(PATHS)), ["docs", pattern])
    assert repr(pattern[:200]) in str(caught.value)


def test_the_disk_has_no_say(here, monkeypatch):
    (here / "link").symlink_to("docs")
    with monkeypatch.context() as patch:
        for name in ("stat", "lstat", "scandir", "listdir", "readlink"):
            patch.delattr(os, name)
        assert matching(dict(enumerate(PATHS)), ["./docs/**/*.pdf"]) == {3}
        with pytest.raises(UserError):
            matching(dict(enumerate(PATHS)), ["./link"])
