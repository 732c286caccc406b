"""Folders of like files, such as one contract for each client, with questions on a name that is there or is not.

The public sets have next to none of these, and they are where a reader answers from the wrong file.
"""

from collections.abc import Iterator
from itertools import cycle, islice, product
from pathlib import Path
from random import Random
from typing import Literal, NamedTuple, get_args

import msgspec

from recipes.labels import Label

Place = Literal["file name", "opening", "both", "folder"]
"""Where a file says whom it is about."""

_PHRASES = Path(__file__).parent / "phrases/like_files.yaml"
_LOWER_CASE = 0.3  # the share of questions that are typed with no capitals


class Fact(NamedTuple):
    heading: str
    sentence: str
    value: str
    question: str


class Family(msgspec.Struct, frozen=True):
    names: list[str]
    file: str
    opening: str
    filler: dict[str, str]
    facts: list[Fact]


def write(output: Path, split: Literal["train", "test"], folders: int, questions_each: int) -> Path:
    """Writes that many folders, and the labels file that it returns. Half of the questions are on an absent name."""
    families = msgspec.yaml.decode(_PHRASES.read_bytes(), type=dict[str, list[Family]])[split]
    rng = Random(split)
    labels: list[Label] = []
    for number, (place, family) in enumerate(islice(cycle(product(get_args(Place), families)), folders)):
        folder = output / "files" / f"set{number}"
        present = rng.sample(family.names, rng.randint(2, 7))
        values = _write_folder(folder, family, present, place, rng)
        labels += islice(_labels(folder.name, family, values, rng), questions_each)
    path = output / "like-files.jsonl"
    path.write_bytes(msgspec.json.Encoder().encode_lines(labels))
    return path


def _write_folder(
    folder: Path, family: Family, names: list[str], place: Place, rng: Random
) -> dict[str, dict[Fact, str]]:
    """Returns each name's value for each fact. No two are the same."""
    numbers = iter(rng.sample(range(10, 99), len(names) * len(family.facts)))
    values = {name: {fact: fact.value.replace("N", str(next(numbers))) for fact in family.facts} for name in names}
    for number, name in enumerate(names, start=1):
        unnamed = " ".join(family.file.replace("NAME", "").split())
        paths = {"opening": f"{unnamed} {number}", "folder": f"{name}/{unnamed}"}
        path = folder / f"{paths.get(place, family.file.replace('NAME', name))}.md"
        sections = {"About": family.opening.replace("NAME", name)} if place in ("opening", "both") else {}
        sections |= {fact.heading: fact.sentence.replace("VALUE", values[name][fact]) for fact in family.facts}
        body = "".join(f"\n## {heading}\n\n{text}\n" for heading, text in (sections | family.filler).items())
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(f"# {unnamed.capitalize()}\n{body}", encoding="utf-8")
    return values


def _labels(folder: str, family: Family, values: dict[str, dict[Fact, str]], rng: Random) -> Iterator[Label]:
    """By turns on a name that is present, and on one that is absent."""
    present = [(name, fact) for name in values for fact in family.facts]
    absent = [(name, fact) for name in family.names if name not in values for fact in family.facts]
    pairs = zip(rng.sample(present, len(present)), rng.sample(absent, len(absent)), strict=False)
    for number, (name, fact) in enumerate(asked for pair in pairs for asked in pair):
        question = fact.question.replace("NAME", name)
        typed = question.lower() if rng.random() < _LOWER_CASE else question
        label = Label(f"like-{folder}-{number}", typed, f"files/{folder}", "none", [])
        if name in values:
            value = values[name][fact]
            evidence = fact.sentence.replace("VALUE", value)
            label = msgspec.structs.replace(label, kind="span", answers=[value], evidence=evidence)
        yield label
