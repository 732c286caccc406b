"""What the methods that read windows of sub-words have in common."""

from collections.abc import Sequence
from pathlib import Path

from reflectnet.config import Config
from reflectnet.methods.base import Prepared, Question, Sampler
from reflectnet.methods.effort import Effort
from reflectnet.methods.runner import Runner
from reflectnet.retrieval.excerpts import within_budget
from reflectnet.windows.sampling import WindowSampler
from reflectnet.windows.store import TokenStore
from reflectnet.windows.tokens import Excerpt, Query


class WindowedMethod:
    """Its query is a question and its documents in sub-words, as a token store holds them."""

    def __init__(self, runner: Runner) -> None:
        self.runner = runner
        self.model = runner.model

    @property
    def can_reflect(self) -> bool:
        return self.model.reflection is not None

    def prepare(self, questions: Sequence[Question], effort: Effort) -> list[Prepared[Query]]:
        texts = [question.text for question in questions]
        selections = [question.collection.select(question.text) for question in questions]
        documents = [selection.documents for selection in selections]
        queries = self.model.tokenizer.queries(list(zip(texts, documents, strict=True)))
        return [
            Prepared(query, selection, self.model.slicer.cuts(len(query.question)))
            for query, selection in zip(queries, selections, strict=True)
        ]

    def excerpts(self, query: Query, effort: Effort) -> list[Excerpt]:
        """All of each document; or, where they are over the budget, the parts that BM25 likes best."""
        return within_budget(self.model.tokenizer, query, effort.page_budget)

    def reads_whole(self, query: Query, *efforts: Effort) -> bool:
        return all(query.size <= effort.page_budget for effort in efforts)

    def sampler(self, store: TokenStore, questions: Sequence[int], config: Config, cache: Path) -> Sampler:
        return WindowSampler(store, questions, self.model.slicer, config.mrc.negatives, config.mrc.hard_negatives)
