"""`reflectnet ask`: one question on the user's own files, answered in its passage."""

import json
import os
import re
import sys
from collections.abc import Sequence
from pathlib import Path

import typer

from reflectnet.documents.document import Document
from reflectnet.documents.folders import matching
from reflectnet.documents.formats import Format
from reflectnet.documents.loading import Input, load, read_stream
from reflectnet.errors import UserError
from reflectnet.reading.answer import Answer
from reflectnet.system import progress
from reflectnet.system.terminal import harmless

_AROUND = 400  # characters shown on each side of an answer


def read_documents(names: Sequence[str], format: Format | None) -> list[Document]:
    if not names and sys.stdin.isatty():
        raise UserError("Name the files or folders to read, or send a document to standard input")
    inputs: list[Input] = []
    for name in dict.fromkeys(names or ["-"]):
        if name == "-":
            inputs.append(read_stream(sys.stdin.buffer, format, "standard input"))
        elif os.path.lexists(name):
            inputs.append(Path(name))
        else:  # a pattern that the shell left alone, or a name to be reported as missing
            inputs += matching(name, _tell) or [Path(name)]
    return load(inputs, format, _tell)


def as_json(answer: Answer) -> str:
    return json.dumps(answer.to_dict())  # all ASCII, with every control character escaped


def as_text(answer: Answer, colour: bool) -> str:
    if answer:
        parts = [_shown(each, colour) for each in (answer, *answer.runners_up)]
    elif answer.best_guess:
        why = "is of a kind that the model has not got right often enough"
        if answer.threshold is not None:
            why = f"has {_confidence(answer)}, and needs {answer.threshold:.2f}"
        parts = [f"No answer. The best guess {why}; --always-answer shows it."]
    else:
        parts = ["No answer."]
    if answer.read_in_part and not answer:
        parts.append("Only the likeliest passages were read; --speed exhaustive reads more.")
    if answer.question_cut:
        parts.append("The question is too long, and only part of it was read. Ask it in one sentence.")
    return "\n\n".join(parts)


def _shown(answer: Answer, colour: bool) -> str:
    passage, offset = answer.passage or "", answer.passage_start or 0
    spans = answer.spans if answer.type in ("single_span", "multi_span") else ()
    edges = [edge - offset for span in spans for edge in (span.start, span.end)]
    start, end = (max(edges[0] - _AROUND, 0), edges[-1] + _AROUND) if edges else (0, 5 * _AROUND)
    parts = [_plain(passage[a:b]) for a, b in zip([start, *edges], [*edges, end], strict=True)]
    parts[1::2] = [typer.style(part, bold=True, reverse=True) if colour else f"[[{part}]]" for part in parts[1::2]]
    context = "..." * (start > 0) + "".join(parts) + "..." * (end < len(passage))
    if answer.labelled_row:
        context += f"\n({_plain(answer.labelled_row[: 5 * _AROUND])})"
    title = "This passage:" if answer.type == "long_only" else _plain(answer.text)
    indented = "\n".join(f"    {line}" for line in context.split("\n"))
    source = f"{harmless(answer.citation)}, {_confidence(answer)}"
    return f"{typer.style(title, bold=True) if colour else title}\n\n{indented}\n\n{source}"


def _tell(message: str) -> None:
    progress.note(harmless(message))


def _confidence(answer: Answer) -> str:
    return f"confidence {answer.confidence:.2f}" + ("" if answer.calibrated else " (not calibrated)")


def _plain(text: str) -> str:
    return "\n".join(harmless(line.replace("\t", " ")) for line in re.split(r"\r?\n", text))
