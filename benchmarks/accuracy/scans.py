"""How many right answers the syllabi's PDFs keep once they are scans, and how long a page takes to read.

    python -m benchmarks.accuracy.scans read DATA FOLDER
    python -m benchmarks.accuracy.scans ask DATA FOLDER

`read` needs no model. FOLDER keeps each scan, its parsed document and the answers, so both go on where they stopped.
"""

import time
from collections import Counter
from collections.abc import Sequence
from contextlib import closing
from io import BytesIO
from pathlib import Path
from typing import Annotated

import msgspec
import pypdfium2
import typer

import reflectnet
from benchmarks.accuracy import whole_files_readers, whole_files_report
from benchmarks.shared import dev_sets
from benchmarks.shared.dev_sets import Question
from reflectnet.datasets import replies
from reflectnet.documents.document import Document
from reflectnet.retrieval.packing import pack, unpack
from reflectnet.scoring.labels import words
from reflectnet.system.files import write_whole

_DPI = 200

app = typer.Typer(pretty_exceptions_enable=False)
Files = Annotated[int | None, typer.Option(min=1, help="Only so many of the files")]


class Cost(msgspec.Struct):
    pages: int
    seconds: float
    processor_seconds: float


@app.command()
def read(data: Path, folder: Path, files: Files = None) -> None:
    """Scan and read each PDF. The first one's time includes loading OCR, about a second."""
    costs, original_count, kept_count = [], 0, 0
    for path in _questions_by_file(data, files):
        original, scan = (Counter(words(document.text)) for document in (_original(path), _scan(path, folder)))
        original_count += original.total()
        kept_count += (original & scan).total()
        costs.append(msgspec.json.decode((folder / f"{path.stem}.json").read_bytes(), type=Cost))
    pages = sum(cost.pages for cost in costs)
    print(f"{len(costs)} files, {pages} pages. The scans have {kept_count / original_count:.1%} of the PDFs' words.")
    print(f"A page takes {sum(cost.seconds for cost in costs) / pages:.1f} s", end=" ")
    print(f"({sum(cost.processor_seconds for cost in costs) / pages:.1f} s of processor time).")


@app.command()
def ask(data: Path, folder: Path, files: Files = None, model: str | None = None) -> None:
    """Ask each question of the PDF and of its scan. Delete FOLDER/*.jsonl to ask again."""
    read(data, folder, files)
    reader = reflectnet.Reader.from_pretrained(model)
    right: dict[str, set[str]] = {"PDF": set(), "scan": set()}
    given = Counter[str]()
    for path, questions in _questions_by_file(data, files).items():
        for side, document in (("PDF", _original(path)), ("scan", _scan(path, folder))):
            if not (saved := folder / f"{path.stem}-{side}.jsonl").exists():
                replies.write(saved, _replies(reader, questions, document))
            asked = whole_files_report.marked(questions, {reply.id: reply for reply in replies.read(saved)})
            right[side] |= {row.question.id for row in asked if row.mark.right}
            given[side] += sum(row.mark.given for row in asked)
    for side, ids in right.items():
        print(f"{side}: {len(ids)} right, of {given[side]} given")
    if before := len(right["PDF"]):
        same = len(right["PDF"] & right["scan"])
        print(f"The scans have {len(right['scan']) / before:.0%} as many right, and keep {same} of those {before}.")


def _replies(reader: "reflectnet.Reader", questions: Sequence[Question], document: Document) -> list[replies.Reply]:
    return [whole_files_readers._reply(question.id, reader.ask(question.text, document)) for question in questions]


def _questions_by_file(data: Path, file_count: int | None) -> dict[Path, list[Question]]:
    by_file: dict[Path, list[Question]] = {}
    for question in dev_sets.labelled("syllabi", dev_sets.labels_file(data, "syllabi")):
        by_file.setdefault(question.file.with_suffix(".pdf"), []).append(question)
    return dict(list(by_file.items())[:file_count])


def _original(path: Path) -> Document:
    return reflectnet.parse(path.read_bytes(), source=path.name)


def _scan(path: Path, folder: Path) -> Document:
    if not (parsed := folder / f"{path.stem}.document").exists():
        folder.mkdir(parents=True, exist_ok=True)
        content, pages = _as_pictures(path)
        write_whole(folder / path.name, content)
        start, processor_start = time.perf_counter(), time.process_time()
        document = reflectnet.parse(content, source=path.name)
        cost = Cost(pages, time.perf_counter() - start, time.process_time() - processor_start)
        write_whole(folder / f"{path.stem}.json", msgspec.json.encode(cost))
        write_whole(parsed, pack(document))
    return unpack(parsed.read_bytes())


def _as_pictures(path: Path) -> tuple[bytes, int]:
    """A PDF with one grey JPEG for each page, as an office scanner makes; and its number of pages."""
    with closing(pypdfium2.PdfDocument(path)) as original:
        first, *rest = (page.render(_DPI / 72, grayscale=True).to_pil().convert("L") for page in original)
    first.save(content := BytesIO(), "PDF", save_all=True, append_images=rest, resolution=_DPI)
    return content.getvalue(), 1 + len(rest)


if __name__ == "__main__":
    app()
