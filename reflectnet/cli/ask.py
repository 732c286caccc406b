"""`reflectnet ask`: questions on the user's own files, each answered in its passage, or else with where to look."""

import io
import json
import os
import re
import sys
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

import typer

from reflectnet.documents.decoding import decode
from reflectnet.documents.document import Document
from reflectnet.documents.folders import matching
from reflectnet.documents.formats import Format
from reflectnet.documents.loading import Input, load, read_stream
from reflectnet.errors import UserError
from reflectnet.reading.answer import Answer
from reflectnet.retrieval.collection import Collection, InMemory
from reflectnet.system import progress
from reflectnet.system.terminal import harmless

_PROMPT = "? "
_AROUND = 400  # characters shown on each side of an answer
_LONGEST_PASSAGE = 2000  # characters shown of a passage that is the answer
_LONGEST_EXCERPT = 400  # and of one that is only close
_INDEX_LACKS_MEANING = (
    "Some files were searched by their words alone. Run `reflectnet index` to its end to add their meaning."
)
_FILES_LACK_MEANING = (
    "These files are too many to embed for one question, so they were searched by their words alone. "
    "Index them with `reflectnet index`."
)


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


def check_within(documents: Collection | Sequence[Document], patterns: Sequence[str]) -> None:
    """Refuse a pattern that names no file, so that the user need not wait for the model to hear of it."""
    collection = documents if isinstance(documents, Collection) else InMemory(documents)
    collection.within(patterns)


def typed_questions(echoes: bool) -> Iterator[str]:
    """Each line of standard input that is not blank, as soon as it is there. A terminal gets a prompt.

    Elsewhere, with `echoes`, each question is printed above its answer.
    """
    if sys.stdin.isatty():
        yield from _prompted()
        return
    for line in sys.stdin.buffer:
        if question := decode(line).strip():
            if echoes:
                _print(f"{_PROMPT}{harmless(question)}\n")
            yield question
            if echoes:
                _print("")


def _prompted() -> Iterator[str]:
    with suppress(ImportError):  # Windows edits lines without it
        import readline  # noqa: F401 (it gives `input` its history and editing)
    progress.note("Ask one question after another. End with Ctrl-C.")
    with suppress(EOFError, KeyboardInterrupt):
        while True:
            # Results go to standard output, which may be a file.
            print("", end="" if sys.stdout.isatty() else _PROMPT, file=sys.stderr, flush=True)
            if question := input(_PROMPT if sys.stdout.isatty() else "").strip():
                yield question
                print(file=sys.stderr)
    print(file=sys.stderr)


def print_answer(answer: Answer, is_json: bool, is_from_index: bool) -> None:
    colour = sys.stdout.isatty() and not os.environ.get("NO_COLOR")
    _print(as_json(answer) if is_json else as_text(answer, colour, is_from_index))


def _print(text: str) -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    print(text, flush=True)  # a program may wait for this answer before it sends the next question


def as_json(answer: Answer) -> str:
    return json.dumps(answer.to_dict())  # all ASCII, with every control character escaped


def as_text(answer: Answer, colour: bool, is_from_index: bool = False) -> str:
    parts = _given(answer, colour) if answer else _abstention(answer)
    if answer.meaning_incomplete:
        parts.append(_INDEX_LACKS_MEANING if is_from_index else _FILES_LACK_MEANING)
    if answer.question_cut:
        parts.append("The question is too long, and only part of it was read. Ask it in one sentence.")
    return "\n\n".join([*parts, *answer.notices])


def _given(answer: Answer, colour: bool) -> list[str]:
    parts = [_shown(given, colour) for given in (answer, *answer.runners_up)]
    if answer.disagreeing:  # --always-answer gave it all the same
        parts += ["These files disagree:", *_listed(answer.disagreeing, _LONGEST_PASSAGE)]
    return parts


def _abstention(answer: Answer) -> list[str]:
    if answer.reason == "conflict":
        both = _listed(answer.disagreeing, _LONGEST_PASSAGE)  # they may differ only in their last words
        return ["No answer. These files disagree:", *both, "Choose one with --within."]
    parts = [f"No answer. {_why_not(answer)}"]
    if answer.closest:
        parts += ["Closest passages (not answers):", *_listed(answer.closest, _LONGEST_EXCERPT)]
    if answer.read_in_part:
        parts.append("Only the likeliest passages were read; --speed exhaustive reads more.")
    return parts


def _why_not(answer: Answer) -> str:
    if not answer.best_guess and not answer.read_in_part:
        return "There is no text to read."
    if answer.reason == "not_found":
        return "Nothing that was read seems to answer the question."
    if answer.threshold is None:
        return "The best guess is of a kind that the model has not got right often enough; --always-answer shows it."
    return f"The best guess has {_confidence(answer)}, and needs {answer.threshold:.2f}; --always-answer shows it."


def _shown(answer: Answer, colour: bool) -> str:
    if answer.type == "long_only":
        title = "This passage:"
        context = _shortened(answer.labelled_row or answer.text, _LONGEST_PASSAGE)
    else:
        title = _plain(answer.text)
        context = _highlighted(answer, colour)
        if answer.labelled_row:
            context += f"\n({_shortened(answer.labelled_row, _LONGEST_PASSAGE)})"
    indented = "\n".join(f"    {line}" for line in context.split("\n"))
    return f"{typer.style(title, bold=True) if colour else title}\n\n{indented}\n\n{_cited(answer)}"


def _highlighted(answer: Answer, colour: bool) -> str:
    if answer.type in ("yes", "no"):
        return _shortened(answer.passage or "", _LONGEST_PASSAGE)
    passage = answer.passage or ""
    edges = [edge - (answer.passage_start or 0) for span in answer.spans for edge in (span.start, span.end)]
    start = max(edges[0] - _AROUND, 0)
    end = edges[-1] + _AROUND
    parts = [_plain(passage[a:b]) for a, b in zip([start, *edges], [*edges, end], strict=True)]
    # Every second part is a span.
    parts[1::2] = [typer.style(part, bold=True, reverse=True) if colour else f"[[{part}]]" for part in parts[1::2]]
    return "..." * (start > 0) + "".join(parts) + "..." * (end < len(passage))


def _listed(answers: Sequence[Answer], longest: int) -> list[str]:
    """What is not given as the answer. Each has its citation first and no highlight, so that none looks like one."""
    entries = []
    for number, answer in enumerate(answers, 1):
        lines = [f"> {line}" for line in _excerpt(answer, longest).split("\n") if line.strip()]
        if answer.type != "long_only":
            lines.insert(0, f"Says: {harmless(' '.join(answer.text.split()))}")
        entries.append("\n     ".join([f"  {number}. {_cited(answer)}", *lines]))
    return entries


def _excerpt(answer: Answer, longest: int) -> str:
    """Enough of its passage to judge it by."""
    if answer.labelled_row:
        return _shortened(answer.labelled_row, longest)
    if answer.type == "long_only":
        return _shortened(answer.text, longest)
    # A short answer may stand far into its paragraph.
    start = max(answer.spans[0].start - (answer.passage_start or 0) - _AROUND, 0)
    return "..." * (start > 0) + _shortened((answer.passage or "")[start:], longest)


def _shortened(text: str, longest: int) -> str:
    return _plain(text[:longest]) + "..." * (len(text) > longest)


def _cited(answer: Answer) -> str:
    return f"{harmless(answer.citation)}, {_confidence(answer)}"


def _tell(message: str) -> None:
    progress.note(harmless(message))


def _confidence(answer: Answer) -> str:
    return f"confidence {answer.confidence:.2f}" + ("" if answer.calibrated else " (not calibrated)")


def _plain(text: str) -> str:
    return "\n".join(harmless(line.replace("\t", " ")) for line in re.split(r"\r?\n", text))
