"""Natural Questions as the Hugging Face Hub keeps it: Parquet, with a list of structs turned into a struct of lists."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from reflectnet.datasets import nq, parquet
from reflectnet.datasets.example import Example
from reflectnet.datasets.records import blame
from reflectnet.documents.annotation import Annotation

_YES_NO = {-1: "NONE", 0: "NO", 1: "YES"}
_GOLD_COLUMNS = ["id", "annotations"]
_COLUMNS = [*_GOLD_COLUMNS, "question.text", "document.url", "document.tokens", "long_answer_candidates"]


def is_hub(path: Path) -> bool:
    if not parquet.is_parquet(path):
        return False
    names = parquet.columns(path)
    return "id" in names and not names & {"context", "file", "data"} and bool(names & {"document", "annotations"})


def gold(path: Path) -> Iterator[tuple[int, tuple[str, tuple[Annotation, ...]]]]:
    for number, row in parquet.rows(path, _GOLD_COLUMNS):
        with blame(path, number):
            yield number, (str(row["id"].as_py()), tuple(map(nq.annotation, _annotations(row))))


def rows(path: Path, labels: bool) -> Iterator[tuple[int, dict[str, Any]]]:
    return parquet.rows(path, [name for name in _COLUMNS if labels or name != "annotations"])


def example(row: dict[str, Any], labels: bool) -> Example:
    try:
        return _example(row if labels else row | {"annotations": None})
    except (KeyError, TypeError, AttributeError) as error:
        raise ValueError(f"the row is not in the Hub's Natural Questions layout ({error})") from error


def _example(row: Any) -> Example:
    tokens, candidates = row["document"]["tokens"], row["long_answer_candidates"].as_py()
    document = nq.document(
        nq.simplify(tokens["token"].values.to_numpy(zero_copy_only=False).tolist()),
        list(map(nq.RawCandidate, candidates["start_token"], candidates["end_token"], candidates["top_level"])),
        np.stack([tokens[name].values.to_numpy() for name in ("start_byte", "end_byte")], axis=1),
    )
    question, url = row["question"]["text"].as_py(), row["document"]["url"].as_py()
    return nq.assemble(str(row["id"].as_py()), question, url, document, _annotations(row))


def _annotations(row: Any) -> list[nq.RawAnnotation]:
    columns, fields = row.get("annotations") and row["annotations"].as_py(), nq.RawSpan.__struct_fields__
    if not columns:
        return []
    try:
        return [
            nq.RawAnnotation(
                long_answer=nq.RawSpan(*(long[name] for name in fields)),
                short_answers=list(map(nq.RawSpan, *(short[name] for name in fields))),
                yes_no_answer=_YES_NO[yes_no],
            )
            for long, short, yes_no in zip(
                columns["long_answer"], columns["short_answers"], columns["yes_no_answer"], strict=True
            )
        ]
    except (KeyError, TypeError) as error:
        raise ValueError(f"the annotations are not in the Hub's Natural Questions layout ({error})") from error
