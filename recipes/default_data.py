"""What a model for whole files trains on, made from the reference data.

`real/` has people's questions on whole files: they train the model, and a held-out part sets its thresholds.
`extra/` is for training only. No question of a dev set is in either.
"""

from collections import Counter
from itertools import islice
from pathlib import Path
from random import Random

import msgspec
import typer

from recipes import labels, public, unanswerable
from recipes.generated import lists, literals, made_up_tables, prose, real_tables, several_cells
from recipes.labels import Labelled, spelling

SETS = ("nq", "nq-gathered", "boolq", "students", "wikitables", "reports")
CUT = {"nq": 90, "nq-gathered": 100, "students": 70, "wikitables": 80, "reports": 70}
MOVED = {"nq": 20, "nq-gathered": 40, "boolq": 110, "students": 50, "wikitables": 30, "reports": 40}
decode_lines = msgspec.json.Decoder().decode_lines


def main(data: Path, output: Path, seed: int = 0) -> None:
    """`data` is the reference data folder. `output` must not exist yet."""
    rng, real, extra = Random(seed), output / "real", output / "extra"
    real.mkdir(parents=True)
    extra.mkdir()
    dev_sets = [*data.glob("documents/*/dev.jsonl"), data / "html/questions.jsonl"]
    dev = {spelling(record["question"]) for path in dev_sets for record in decode_lines(path.read_bytes())}

    def save(path: Path, labelled: list[Labelled]) -> list[Labelled]:
        kept = [(file, label) for file, label in labelled if spelling(label.question) not in dev]
        labels.write(path, kept)
        print(f"{path}: {len(kept)}", dict(Counter(label.kind for _, label in kept)))
        return kept

    sets = {name: save(real / f"{name}.jsonl", labels.training_set(data / "documents" / name)) for name in SETS}
    cut = [each for name, count in CUT.items() for each in islice(unanswerable.with_answer_cut(sets[name], rng), count)]
    moved = [
        each for name, count in MOVED.items() for each in islice(unanswerable.on_related_file(sets[name], rng), count)
    ]
    save(real / "none.jsonl", labels.numbered("cut", cut) + labels.numbered("moved", moved))

    taken = dev | {spelling(label.question) for labelled in sets.values() for _, label in labelled}
    print("NQ-mini:", public.copy_nq(data / "nq-mini/train.jsonl.gz", extra / "nq-mini.jsonl", taken))
    for name, count in (("squad2", 2500), ("tydi", 1500)):
        print(f"{name}:", public.sample_squad(data / name / "train.json", extra / f"{name}.jsonl", count, taken, rng))

    generated = {
        "generated-prose": islice(prose.questions(rng), 3600),
        "generated-wikitables": islice(real_tables.on_articles(sets["wikitables"], rng), 550),
        "generated-reports": islice(real_tables.on_reports(sets["reports"], rng), 400),
        "generated-tables": islice(made_up_tables.questions(rng), 550),
        "generated-lists": islice(lists.questions(rng), 1200),
        "generated-wikitables-cells": islice(several_cells.on_articles(sets["wikitables"], rng), 600),
        "generated-reports-cells": islice(several_cells.on_reports(sets["reports"], rng), 500),
        "generated-literals": islice(literals.questions(rng), 450),
    }
    for name, questions in generated.items():
        save(extra / f"{name}.jsonl", labels.numbered(name, questions))


if __name__ == "__main__":
    typer.run(main)
