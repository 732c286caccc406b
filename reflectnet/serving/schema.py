"""What the server replies, described for the OpenAPI docs. `Answer.to_dict` makes the reply of `POST /ask`."""

from typing import Literal

from pydantic import BaseModel, Field

from reflectnet.reading.answer import Reason, Type


class Span(BaseModel):
    """Offsets count code points in the source's own text, or in its text in `extracted`."""

    text: str
    start: int
    end: int


class Quoted(BaseModel):
    """An answer or a passage, and where it stands."""

    type: Type
    text: str = Field(description="Without markup. Empty for no answer.")
    answers: list[Span] = Field(description="The short answers. A long-only, yes or no answer has its passage here.")
    passage: str | None
    passage_start: int | None
    labelled_row: str | None = Field(description="In a table: its rows, each cell after its column's header.")
    source: str | int | None = Field(description="The file's name, or else the document's place among those sent.")
    headings: list[str]
    place: dict[str, int | str] = Field(
        description="The message, attachment, chapter, page, slide, sheet and row, or line. `read_by` is OCR in a scan."
    )
    citation: str
    confidence: float
    calibrated: bool = Field(description="If not, the confidence only ranks answers, and is no probability.")
    best_guess: "Quoted | None" = Field(description="With no answer: what fell below the threshold.")
    runners_up: list["Quoted"]


class Reply(Quoted):
    reason: Reason | None = Field(description="Why there is no answer. Null if there is one.")
    threshold: float | None = Field(description="With no answer: the confidence needed, if any would have done.")
    closest: list[Quoted] = Field(description="Up to three passages, best first. They may not answer the question.")
    disagreeing: list[Quoted] = Field(description="Empty, or two answers from different files that exclude each other.")
    read_in_part: bool = Field(description="Whether only the likeliest passages were read.")
    meaning_incomplete: bool = Field(description="Whether some of the documents could be searched only by their words.")
    question_cut: bool = Field(description="Whether the question was too long to be read whole.")
    extracted: dict[str, str] = Field({}, description="By source: the text drawn from a file of another format.")
    notices: list[str] = Field([], description="What was not read, or is not English. Left out if there is nothing.")


class Health(BaseModel):
    status: Literal["ready", "index unreadable"]
    index: bool = Field(description="Whether a question may come without documents.")
    meaning: bool | None = Field(description="Whether all of the index can be found by meaning. Null with no index.")
    token: bool = Field(description="Whether `/ask` needs a token.")
    max_bytes: int
    max_requests: int
