"""The two bodies that `POST /ask` takes: JSON with texts, and a form with files."""

from collections import Counter
from collections.abc import AsyncGenerator, Sequence
from typing import Annotated, Any, NamedTuple

from pydantic import BaseModel, ConfigDict, Field, ValidationError
from starlette.datastructures import Headers
from starlette.formparsers import MultiPartException, MultiPartParser

from reflectnet import UserError
from reflectnet.documents.formats import Format
from reflectnet.serving.parsing import Sent

MAX_DOCUMENTS = 1000
MAX_PATTERNS = 20
MAX_PATTERN_CHARACTERS = 1000


class Options(BaseModel):
    """As `Reader.ask` takes them."""

    model_config = ConfigDict(extra="forbid")

    top_k: int = Field(1, ge=1, le=100, description="How many answers, counting the best.")
    max_words: int | None = Field(None, ge=1, le=10_000, description="The longest answer.")
    always_answer: bool = Field(False, description="Give the best guess, however low its confidence.")
    guaranteed: bool = Field(False, description="Withhold answers below the guaranteed threshold of `calibrate`.")
    precision: float | None = Field(None, gt=0, lt=1, description="The share of given answers that should be right.")


class Question(Options):
    question: str = Field(max_length=10_000)
    documents: list[str] | None = Field(
        None, max_length=MAX_DOCUMENTS, description="The texts themselves. Without any, or files, the index is asked."
    )
    within: list[Annotated[str, Field(max_length=MAX_PATTERN_CHARACTERS)]] | None = Field(
        None, max_length=MAX_PATTERNS, description="Ask only the files that are, lie under, or match one of these."
    )
    format: Format | None = Field(None, description="By default texts are plain, and a file goes by name and content.")
    with_text: bool = Field(False, description="Put the text of every cited source in `extracted`.")


class Asked(NamedTuple):
    question: str
    documents: list[Sent] | None
    """None asks the index."""
    options: dict[str, Any]
    with_text: bool
    within: Sequence[str] = ()


async def decode(headers: Headers, body: bytes) -> Asked:
    try:
        if headers.get("content-type", "").lower().startswith("multipart/form-data"):
            fields, files = await _form(headers, body)
            given = Question.model_validate(fields)
        else:
            given, files = Question.model_validate_json(body, strict=True), []
    except ValidationError as error:
        first = error.errors()[0]
        way_out = "" if first["loc"] else ". Send a JSON object, or a form as multipart/form-data"
        raise UserError(f"{'.'.join(map(str, first['loc'])) or 'The body'}: {first['msg']}{way_out}") from error
    except MultiPartException as error:
        raise UserError(f"The form: {error.message}") from error

    if not given.question.strip():
        raise UserError("The question is empty")
    if repeated := [name for name, count in Counter(name for name, _ in files).items() if count > 1]:
        raise UserError(f"Two files are named {repeated[0]!r}. Answers cite files by name, so rename one")
    sent = [Sent(text, given.format or "text") for text in given.documents or ()]
    sent += [Sent(content, given.format, name) for name, content in files]
    options = given.model_dump(include=set(Options.model_fields), exclude_defaults=True)
    documents = sent if files or given.documents is not None else None
    return Asked(given.question, documents, options, given.with_text, given.within or ())


async def _form(headers: Headers, body: bytes) -> tuple[dict[str, Any], list[tuple[str, bytes]]]:
    """The fields that are filled in, and each file's name and content."""

    async def stream() -> AsyncGenerator[bytes, None]:
        yield body

    parser = MultiPartParser(headers, stream(), max_files=MAX_DOCUMENTS, max_part_size=len(body))
    parser.spool_max_size = len(body)  # so that no upload is written to disk
    fields: dict[str, Any] = {}
    files = []
    for key, value in (await parser.parse()).multi_items():
        if not isinstance(value, str):
            if value.filename or value.size:  # a browser sends an empty part when no file is chosen
                files.append((value.filename or key, await value.read()))
            await value.close()
        elif key == "documents" or (key == "within" and value):
            fields.setdefault(key, []).append(value)
        elif value:
            fields[key] = value
    return fields, files


def openapi() -> dict[str, Any]:
    """FastAPI describes only one kind of body for a route by itself."""
    texts = Question.model_json_schema()
    files = {"type": "array", "items": {"type": "string", "format": "binary"}}
    fields = {name: field for name, field in texts["properties"].items() if name != "documents"}
    example = {"question": "When was the bridge opened?", "documents": ["The bridge was opened in 1932."]}
    content = {
        "application/json": {"schema": texts, "example": example},
        "multipart/form-data": {
            "schema": texts | {"properties": {"files": files} | fields},
            "encoding": {"within": {"explode": True}},  # a field for each pattern, as a path may have commas
        },
    }
    return {"requestBody": {"required": True, "content": content}}
