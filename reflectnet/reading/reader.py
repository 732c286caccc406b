"""The public interface: load a model, ask, get an `Answer`."""

import threading
from collections.abc import Iterable, Sequence
from dataclasses import replace
from os import PathLike, fspath
from typing import TypedDict, Unpack, get_args, overload

import torch

from reflectnet.config import SPEEDS, Dtype, Speed
from reflectnet.documents.loading import Input, load
from reflectnet.documents.remembering import RememberingParser
from reflectnet.errors import UserError
from reflectnet.methods.base import Question
from reflectnet.reading import driver
from reflectnet.reading.answer import Answer
from reflectnet.reading.policy import Policy
from reflectnet.reading.predictor import Predictor
from reflectnet.reading.quoting import answer_from
from reflectnet.retrieval.collection import Collection, InMemory
from reflectnet.system import hardware

Name = str | PathLike[str] | None
Documents = Input | Iterable[Input] | Collection
Within = str | PathLike[str] | Iterable[str | PathLike[str]] | None
_ANSWERED_AT_ONCE = 64  # questions, after which another thread may have its turn


class _Options(TypedDict, total=False):
    top_k: int
    max_words: int | None
    always_answer: bool
    guaranteed: bool
    precision: float | None


class Reader:
    """Answers questions from documents. Threads may share one: they take turns at the model."""

    def __init__(self, *members: Predictor) -> None:
        self._members = members
        self._lock = threading.Lock()  # the tokenizer remembers words
        self._parse_file = RememberingParser()

    @classmethod
    def from_pretrained(
        cls,
        model: Name | Sequence[Name] = None,
        *,
        speed: Speed | None = None,
        dtype: Dtype = "auto",
        device: str | int | torch.device | None = None,
        batch_size: int = 8,
    ) -> "Reader":
        """Load the package's model, a model folder, or a question-answering checkpoint from a folder or the Hub.

        A list of them is an ensemble, in which None is the package's model.
        `speed` is how much of a long text is read: by default the model's own setting, which for the package's model
        and for a checkpoint is "balanced". `dtype` is int8 for the package's model on a CPU, or else half precision
        where the device has it. `device` is a GPU if there is one. `batch_size` windows are read at once; it changes no
        answer.
        """
        if speed is not None:
            _require_one_of("speed", speed, SPEEDS)
        _require_one_of("dtype", dtype, get_args(Dtype))
        if batch_size < 1:
            raise UserError(f"batch_size is {batch_size}, and must be at least 1")
        names = [model] if model is None or isinstance(model, str | PathLike) else model
        chosen = hardware.named_device(device)
        if not names:
            raise UserError("The list of models is empty")
        return cls(*(_load(name, chosen, batch_size, dtype, speed) for name in names))

    @property
    def is_exhaustive(self) -> bool:
        """Whether it reads all that it is given, however much that is."""
        return any(member.effort.reads_everything for member in self._members)

    def warm_up(self) -> None:
        """Download, convert and load now whatever networks a question may need."""
        question = Question("When was the bridge opened?", self.collect("The bridge was opened in 1932."))
        with self._lock:
            for member in self._members:
                unscreened = replace(member.effort, screens=False)  # or else so easy a question would load no judge
                for batch in driver.propose(member.method, [question], unscreened):
                    member.method.reflect([proposed.candidates for proposed in batch], unscreened)

    @overload
    def ask(
        self, question: str, documents: Documents, *, within: Within = None, **options: Unpack[_Options]
    ) -> Answer: ...

    @overload
    def ask(
        self,
        question: list[str] | tuple[str, ...],
        documents: Documents,
        *,
        within: Within = None,
        **options: Unpack[_Options],
    ) -> list[Answer]: ...

    def ask(
        self, question: str | Sequence[str], documents: Documents, *, within: Within = None, **options: Unpack[_Options]
    ) -> Answer | list[Answer]:
        """The best answer in all the documents; or, to a list of questions, a list of answers.

        A `str` is a document's text, a `Path` names a file or a folder, and an `Index` stands for all its files.
        `within` keeps to the files that are, lie under, or match one of these paths or globs.
        `top_k` counts the answer and its `runners_up`. `max_words` is the longest answer. Unless `always_answer`, the
        reader abstains below a threshold. That is set for `precision`, the share of given answers that should be right
        (by default 0.8); or, with `guaranteed`, it is the one from `reflectnet calibrate --precision`.
        """
        questions = [question] if isinstance(question, str) else question
        collection = self.collect(documents)
        answers = self.ask_each([(text, collection) for text in questions], within=within, **options)
        return answers[0] if isinstance(question, str) else answers

    def ask_each(
        self, pairs: Iterable[tuple[str, Documents]], *, within: Within = None, **options: Unpack[_Options]
    ) -> list[Answer]:
        """As `ask`, for questions that each have documents of their own. They share batches."""
        policy = Policy(**options)
        policy.check(self._members)
        asked = [(text, self.collect(documents)) for text, documents in pairs]
        # Each is restricted once, so that its questions still share its search index and its vectors.
        patterns = _patterns(within)
        collections = dict.fromkeys(collection for _, collection in asked)
        restricted = {collection: collection.within(patterns) for collection in collections}
        questions = [Question(text, restricted[collection]) for text, collection in asked]
        if not all(question.text.strip() for question in questions):
            raise UserError("A question is empty")
        answers: list[Answer] = []
        for group in driver.in_groups(questions, _ANSWERED_AT_ONCE):
            with self._lock:
                results = list(driver.answer(self._members, group, policy))
            answers += map(answer_from, results, [question.text for question in group])
        return answers

    def collect(self, documents: Documents, *, within: Within = None) -> Collection:
        """Parse documents once, for any number of calls of `ask`. Later changes to their files are not seen."""
        if not isinstance(documents, Collection):
            documents = InMemory(load(documents, parse_file=self._parse_file), whole=self.is_exhaustive)
        return documents.within(_patterns(within))


def _patterns(within: Within) -> list[str]:
    paths = [within] if isinstance(within, str | PathLike) else within or ()
    return [fspath(path) for path in paths]


def _load(name: Name, device: torch.device | None, batch_size: int, dtype: Dtype, speed: Speed | None) -> Predictor:
    predictor = Predictor.load(name, device, batch_size, dtype, speed)
    if not predictor.method.can_reflect:
        raise UserError(f"{name} has only its first stage. Name the model/ folder of a finished run")
    return predictor


def _require_one_of(name: str, value: str, choices: Sequence[str]) -> None:
    if value not in choices:
        raise UserError(f"{name} is {value!r}, and must be one of {', '.join(choices)}")
