"""Everything that users call, on a small and a large input, beside its peer where there is one.

    python -m benchmarks.speed.everything DATA PEERS/bin/python WORK            # each side at its defaults
    python -m benchmarks.speed.everything DATA PEERS/bin/python WORK --dtype fp32 --part cold --part pages --part index

The peers run in fp32, which is their default. Run `reflectnet download model` first. WORK keeps the indexes and the log
of the pages, so a stopped run goes on from there.
"""

import shutil
import statistics
import tarfile
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import cycle, islice
from pathlib import Path
from typing import Annotated, NamedTuple

import msgspec
import psutil
import typer

from benchmarks.shared import dev_sets, real_pages
from benchmarks.shared.measuring import Cost, cost_of, reflectnet
from benchmarks.shared.peers import ENCODER
from benchmarks.speed import answering, indexing, serving
from reflectnet import Index, Reader
from reflectnet.config import Dtype
from reflectnet.datasets import read_examples
from reflectnet.documents.loading import load
from reflectnet.reading.reader import Documents

_COLD_STARTS = 3
_SMALL_FOLDER, _LARGE_FOLDER = "records", "software"  # of the workplace sets
_COLD_PIPELINE = f"""
import sys, transformers
context = open(sys.argv[2], encoding="utf-8").read()
print(transformers.pipeline("question-answering", "{ENCODER}")(question=sys.argv[1], context=context))
"""


class Row(NamedTuple):
    interface: str
    input: str
    cost: Cost
    peer_seconds: float | None = None

    def __str__(self) -> str:
        seconds, peak_bytes = self.cost
        peer = f"{self.peer_seconds:.2f} | {self.peer_seconds / seconds:.1f}" if self.peer_seconds else " | "
        return f"| {self.interface} | {self.input} | {seconds:.2f} | {peak_bytes / 1e9:.1f} | {peer} |"


@dataclass
class Benchmark:
    data: Path
    peers: Path
    work: Path
    dtype: Dtype
    question_count: int
    request_count: int

    def cold(self) -> Iterator[Row]:
        """The two take turns, and the median start counts."""
        paragraph = next(iter(read_examples([self.data / "squad2/dev.json"])))
        page = self._questions("html")[0]
        texts = {paragraph.question: paragraph.document.text, page.text: load(page.file)[0].text}
        for question, text in texts.items():
            file = self.work / "cold.txt"
            file.write_text(text, "utf-8")
            ours = reflectnet("ask", question, file, "--dtype", self.dtype)
            peer = [str(self.peers), "-c", _COLD_PIPELINE, question, str(file)]
            our_costs, peer_costs = zip(*((cost_of(ours), cost_of(peer)) for _ in range(_COLD_STARTS)), strict=True)
            peer_seconds = statistics.median(cost.seconds for cost in peer_costs)
            yield Row("cold `ask`", f"{len(text.split()):,} words", sorted(our_costs)[_COLD_STARTS // 2], peer_seconds)

    def pages(self) -> Iterator[Row]:
        by_length = sorted(real_pages.questions(self.data), key=lambda question: len(question.html))
        every = len(by_length) // self.question_count
        questions = by_length[every // 2 :: every]
        commands = answering.commands(["pipeline", "balanced", "fast"], self.peers, "cpu", self.dtype)
        rows = answering.race(questions, commands, self.work / f"pages-{self.dtype}.jsonl")
        half = len(rows) // 2
        for speed in ("balanced", "fast"):
            for title, some in {
                "whole pages": rows,
                "the shorter half": rows[:half],
                "the longer": rows[half:],
            }.items():
                seconds = statistics.mean(row[speed].seconds for row in some)
                peer_seconds = statistics.mean(row["pipeline"].seconds for row in some)
                yield Row(f"`Reader.ask`, {speed}", title, Cost(seconds, some[-1][speed].peak_bytes), peer_seconds)

    def folder(self) -> Iterator[Row]:
        """The first question parses and embeds the folder."""
        for name in (_SMALL_FOLDER, _LARGE_FOLDER):
            first, *later = self._questions(name)
            yield Row("`Reader.ask`, first question", self._size(name), self._ask([first], first.file))
            yield Row("`Reader.ask`, later ones", self._size(name), self._ask(later, first.file))

    def index(self) -> Iterator[Row]:
        """The manuals are indexed by their words alone, as their meaning would take hours."""
        questions = self._questions(_SMALL_FOLDER)
        small = self.work / "small.index"
        shutil.rmtree(small, ignore_errors=True)
        built = cost_of(reflectnet("index", questions[0].file, "--output", small))
        yield Row("`index`", self._size(_SMALL_FOLDER), built)
        yield Row("`Reader.ask` of an index", self._size(_SMALL_FOLDER), self._ask(questions, Index(small)))

        pages = self.work / "manuals"
        if not pages.exists():
            with tarfile.open(self.data / "documents/manuals/all-documents.tar.xz") as archive:
                archive.extractall(pages, filter="data")
        large = self.work / "manuals.index"
        title = f"{len(list(pages.rglob('*.md'))):,} pages"
        if not large.exists():
            yield Row("`index --words-only`", title, cost_of(indexing.index_command(pages, large)))
        questions = self._questions("manuals")
        by_peer = indexing.haystack([question.text for question in questions], pages, self.peers)
        peer_seconds = statistics.mean(timed.seconds for timed in by_peer)
        yield Row("`Reader.ask` of an index", title, self._ask(questions, Index(large)), peer_seconds)

    def server(self) -> Iterator[Row]:
        """Seconds for each request, from the rate at which they are answered."""
        paragraphs = [(item.question, item.document.text) for item in read_examples([self.data / "squad2/dev.json"])]
        pages = [(question.text, load(question.file)[0].text) for question in self._questions("html")]
        runs = [
            (1, "paragraphs", paragraphs[:: len(paragraphs) // self.question_count]),
            (1, "whole pages", pages),
            (16, "whole pages", list(islice(cycle(pages), 16))),
            (16, "paragraphs", paragraphs[1 :: len(paragraphs) // self.request_count][: self.request_count]),
        ]
        with serving.started(None) as server:
            for clients, title, pairs in runs:
                start = time.perf_counter()
                serving.under_load(server, pairs, clients)
                cost = Cost((time.perf_counter() - start) / len(pairs), int(server.megabytes() * 1e6))
                yield Row(f"`POST /ask`, {clients} at once", f"{len(pairs)} {title}", cost)

    def commands(self) -> Iterator[Row]:
        """Each whole command, with its start. The labels are those of the `benefits` set, on 77 questions."""
        labelled = dev_sets.labels_file(self.data, "benefits")
        every_record = msgspec.json.Decoder().decode_lines(labelled.read_bytes())
        for records in (every_record[:24], every_record):
            labels = self.work / "labels.jsonl"
            replies = self.work / "replies.jsonl"
            taught = self.work / "taught"
            placed = [record | {"file": str(labelled.parent.resolve() / record["file"])} for record in records]
            labels.write_bytes(msgspec.json.Encoder().encode_lines(placed))
            shutil.rmtree(taught, ignore_errors=True)
            title = f"{len(records)} questions"
            yield Row("`predict`", title, cost_of(reflectnet("predict", labels, "--output", replies, "--force")))
            yield Row("`evaluate`", title, cost_of(reflectnet("evaluate", labels, "--predictions", replies)))
            yield Row("`teach`", title, cost_of(reflectnet("teach", labels, "--output", taught)))

    def extract(self) -> Iterator[Row]:
        asked = dev_sets.labelled("contracts", dev_sets.labels_file(self.data, "contracts"))
        questions = self.work / "questions.txt"
        questions.write_text("\n".join(list(dict.fromkeys(question.text for question in asked))[:5]), "utf-8")
        files = sorted({question.file for question in asked})
        for count in (1, 8):
            table = self.work / "table.xlsx"
            table.unlink(missing_ok=True)
            cost = cost_of(reflectnet("extract", questions, *files[:count], "--output", table))
            yield Row("`extract`", f"5 questions of {count} contracts", cost)

    @cached_property
    def _reader(self) -> Reader:
        reader = Reader.from_pretrained(dtype=self.dtype, device="cpu")
        reader.warm_up()
        return reader

    def _ask(self, questions: Sequence[dev_sets.Question], documents: Documents) -> Cost:
        """For each question. The memory is this process's, afterwards."""
        reader = self._reader
        start = time.perf_counter()
        for question in questions:
            reader.ask(question.text, documents)
        return Cost((time.perf_counter() - start) / len(questions), psutil.Process().memory_info().rss)

    def _questions(self, set_name: str) -> list[dev_sets.Question]:
        questions = dev_sets.labelled(set_name, dev_sets.labels_file(self.data, set_name))
        return questions[:: max(len(questions) // self.question_count, 1)][: self.question_count]

    def _size(self, set_name: str) -> str:
        documents = load(self._questions(set_name)[0].file, warn=lambda _: None)
        return f"{len(documents)} files, {sum(len(document.text.split()) for document in documents):,} words"


PARTS: dict[str, Callable[[Benchmark], Iterator[Row]]] = {
    part.__name__: part
    for part in (
        Benchmark.cold,
        Benchmark.pages,
        Benchmark.folder,
        Benchmark.index,
        Benchmark.server,
        Benchmark.commands,
        Benchmark.extract,
    )
}


def main(
    data: Path,
    peers: Path,
    work: Path,
    part: Annotated[list[str] | None, typer.Option(help=f"One of {', '.join(PARTS)}. May be repeated.")] = None,
    dtype: Annotated[Dtype, typer.Option(help="Of cold, pages, folder and index.")] = "auto",
    questions: Annotated[int, typer.Option(help="About how many are asked of each input.")] = 15,
    requests: int = 500,
) -> None:
    work.mkdir(parents=True, exist_ok=True)
    benchmark = Benchmark(data, peers, work, dtype, questions, requests)
    print("| | input | seconds | GB | the peer's seconds | times its speed |\n|---|---|---|---|---|---|")
    for name in part or PARTS:
        for row in PARTS[name](benchmark):
            print(row, flush=True)


if __name__ == "__main__":
    typer.run(main)
