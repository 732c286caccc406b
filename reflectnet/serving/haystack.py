"""A Haystack component with the inputs and outputs of `TransformersExtractiveReader`."""

from os import PathLike, fspath
from typing import Any, Literal

from haystack import Document, ExtractedAnswer, component
from haystack.utils import ComponentDevice

from reflectnet import Answer, Reader
from reflectnet.serving.parsing import retrieved


@component
class ReflectNetReader:
    """Quotes answers from the documents that a retriever found."""

    def __init__(
        self,
        model: str | PathLike[str] | None = None,
        device: ComponentDevice | None = None,
        *,
        top_k: int = 1,
        score_threshold: float | None = None,
        no_answer: bool = True,
        max_batch_size: int | None = None,
        format: Literal["text", "markdown"] = "text",
        max_words: int | None = None,
        guaranteed: bool = False,
        precision: float | None = None,
    ) -> None:
        """`score_threshold` replaces the model's own threshold. `no_answer` adds an answer whose `data` is None."""
        # Haystack saves a component by reading the attributes that are named like these parameters.
        self.model = None if model is None else fspath(model)
        self.device = device
        self.top_k = top_k
        self.score_threshold = score_threshold
        self.no_answer = no_answer
        self.max_batch_size = max_batch_size
        self.format = format
        self.max_words = max_words
        self.guaranteed = guaranteed
        self.precision = precision
        self._reader: Reader | None = None

    def warm_up(self) -> None:
        if self._reader is None:
            device = self.device.to_torch_str() if self.device else None
            self._reader = Reader.from_pretrained(self.model, device=device, batch_size=self.max_batch_size or 8)
            self._reader.warm_up()

    @component.output_types(answers=list[ExtractedAnswer])
    def run(
        self,
        query: str,
        documents: list[Document],
        top_k: int | None = None,
        score_threshold: float | None = None,
        no_answer: bool | None = None,
    ) -> dict[str, Any]:
        """The first answer is the reader's decision: its best, or no answer. The rest follow by score.

        The no-answer's `meta` has the `reason`, the `closest` passages, and any `disagreeing` answers.
        """
        self.warm_up()
        assert self._reader
        if not documents:
            return {"answers": []}
        threshold = self.score_threshold if score_threshold is None else score_threshold
        best = self._reader.ask(
            query,
            retrieved((document.content for document in documents), self.format),
            top_k=self.top_k if top_k is None else top_k,
            max_words=self.max_words,
            always_answer=threshold is not None and not self.guaranteed and self.precision is None,
            guaranteed=self.guaranteed,
            precision=self.precision,
        )
        least_score = threshold or 0
        if best and (best.confidence < least_score or best.disagreeing):
            best = best.withheld(least_score)
        found = (best, *best.runners_up) if best else ()
        answers = [_extracted(query, answer, documents) for answer in found]
        if self.no_answer if no_answer is None else no_answer:
            answers.append(_no_answer(query, best, documents))
        # The decision stays whatever its score, so that an abstention's reason is never lost.
        others = [answer for answer in answers[1:] if answer.score >= least_score]
        others.sort(key=lambda answer: -answer.score)
        return {"answers": [*answers[:1], *others]}


def _no_answer(query: str, best: Answer, documents: list[Document]) -> ExtractedAnswer:
    meta: dict[str, Any] = {
        "reason": best.reason,
        "closest": [_pointer(passage, documents) for passage in best.closest],
        "disagreeing": [_pointer(answer, documents) for answer in best.disagreeing],
    }
    if best.notices:
        meta["notices"] = list(best.notices)
    return ExtractedAnswer(query=query, score=1 - best.confidence, meta=meta)


def _pointer(answer: Answer, documents: list[Document]) -> dict[str, Any]:
    """Plain values, so that Haystack can save it."""
    assert isinstance(answer.source, int)
    document = documents[answer.source]
    quote = answer.to_pipeline()
    return {
        "text": answer.text,
        "confidence": answer.confidence,
        "document_id": document.id,
        "document_meta": document.meta,
        "start": quote["start"],
        "end": quote["end"],
    }


def _extracted(query: str, answer: Answer, documents: list[Document]) -> ExtractedAnswer:
    assert isinstance(answer.source, int) and answer.passage_start is not None
    document, quote = documents[answer.source], answer.to_pipeline()
    start, end = quote["start"], quote["end"]
    spans = [span._asdict() for span in answer.spans]
    meta: dict[str, Any] = {"type": answer.type, "spans": spans, "calibrated": answer.calibrated}
    if answer.notices:
        meta["notices"] = list(answer.notices)
    if isinstance(page := document.meta.get("page_number"), int):
        # A form feed ends a page. The splitters' number already counts those that the document opens with.
        meta["answer_page_number"] = page + (document.content or "")[:start].lstrip("\f").count("\f")
    return ExtractedAnswer(
        query=query,
        score=answer.confidence,
        data=quote["answer"],
        document=document,
        context=answer.passage,
        document_offset=ExtractedAnswer.Span(start, end),
        context_offset=ExtractedAnswer.Span(start - answer.passage_start, end - answer.passage_start),
        meta=meta,
    )
