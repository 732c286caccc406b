"""What a request may hold, and its two forms: JSON with texts, and a form with files."""

import re
from collections import Counter
from collections.abc import AsyncGenerator
from typing import Annotated, Any, TypeVar
from urllib.parse import unquote

from pydantic import BaseModel, ConfigDict, Field, PrivateAttr, ValidationError
from starlette.datastructures import Headers
from starlette.formparsers import MultiPartException, MultiPartParser

from reflectnet import UserError
from reflectnet.documents.formats import Format
from reflectnet.serving.parsing import Sent

MAX_DOCUMENTS = 1000
MAX_PATTERNS = 20
MAX_PATTERN_CHARACTERS = 1000
MAX_QUESTION_CHARACTERS = 10_000
_ESCAPED_IN_NAME = re.compile("%22|%0D|%0A")  # how browsers and curl send a quote or a line break


class Body(BaseModel):
    model_config = ConfigDict(extra="forbid")

    _files: list[tuple[str, bytes]] = PrivateAttr(default_factory=list)
    """Of a form: each upload's name and content."""


class Sources(Body):
    """A request that is about its own documents, or else about the index."""

    documents: list[str] | None = Field(
        None, max_length=MAX_DOCUMENTS, description="The texts themselves. Without any, or files, the index is asked."
    )
    within: list[Annotated[str, Field(max_length=MAX_PATTERN_CHARACTERS)]] | None = Field(
        None, max_length=MAX_PATTERNS, description="Ask only the files that are, lie under, or match one of these."
    )
    format: Format | None = Field(None, description="By default texts are plain, and a file goes by name and content.")

    @property
    def sent(self) -> list[Sent] | None:
        """None asks the index."""
        if self.documents is None and not self._files:
            return None
        texts = [Sent(text, self.format or "text") for text in self.documents or ()]
        return texts + [Sent(content, self.format, name) for name, content in self._files]


class Options(BaseModel):
    """As `Reader.ask` takes them."""

    top_k: int = Field(1, ge=1, le=100, description="How many answers, counting the best.")
    max_words: int | None = Field(None, ge=1, le=10_000, description="The longest answer.")
    always_answer: bool = Field(False, description="Give the best guess, however low its confidence.")
    guaranteed: bool = Field(False, description="Withhold answers below the guaranteed threshold of `calibrate`.")
    precision: float | None = Field(None, gt=0, lt=1, description="The share of given answers that should be right.")


class Question(Options, Sources):
    question: str = Field(max_length=MAX_QUESTION_CHARACTERS)
    with_text: bool = Field(False, description="Put the text of every cited source in `extracted`.")
    extracted: bool = Field(True, description="False leaves `extracted` out of the reply, which keeps it short.")

    @property
    def options(self) -> dict[str, Any]:
        """Only those that the request sets, so that requests with the same ones can share a batch."""
        return self.model_dump(include=set(Options.model_fields), exclude_defaults=True)


AnyBody = TypeVar("AnyBody", bound=Body)


async def decode(kind: type[AnyBody], headers: Headers, content: bytes) -> AnyBody:
    try:
        if not headers.get("content-type", "").lower().startswith("multipart/form-data"):
            return kind.model_validate_json(content, strict=True)
        fields, files = await _form(headers, content)
        body = kind.model_validate(fields)
    except ValidationError as error:
        first = error.errors()[0]
        way_out = "" if first["loc"] else ". Send a JSON object, or a form as multipart/form-data"
        raise UserError(f"{'.'.join(map(str, first['loc'])) or 'The body'}: {first['msg']}{way_out}") from error
    except MultiPartException as error:
        raise UserError(f"The form: {error.message}") from error
    if repeated := [name for name, count in Counter(name for name, _ in files).items() if count > 1]:
        raise UserError(f"Two files are named {repeated[0]!r}. Answers cite files by name, so rename one")
    body._files = files
    return body


class _FormParser(MultiPartParser):
    """Starlette's drops a last part that is cut short, and says nothing."""

    has_ended = False

    def on_end(self) -> None:
        self.has_ended = True


async def _form(headers: Headers, content: bytes) -> tuple[dict[str, Any], list[tuple[str, bytes]]]:
    """The fields that are filled in, and each file's name and content."""

    async def stream() -> AsyncGenerator[bytes, None]:
        yield content

    parser = _FormParser(headers, stream(), max_files=MAX_DOCUMENTS, max_part_size=len(content))
    parser.spool_max_size = len(content)  # so that no upload is written to disk
    form = await parser.parse()
    if not parser.has_ended:
        raise MultiPartException("it ends before its closing boundary. Send it again, whole")
    fields: dict[str, Any] = {}
    files = []
    for key, value in form.multi_items():
        if not isinstance(value, str):
            if value.filename or value.size:  # a browser sends an empty part when no file is chosen
                name = _ESCAPED_IN_NAME.sub(lambda escape: unquote(escape[0]), value.filename or key)
                files.append((name, await value.read()))
            await value.close()
        elif key == "documents" or (key == "within" and value):
            fields.setdefault(key, []).append(value)
        elif value or key == "question":
            fields[key] = value
    return fields, files


def openapi() -> dict[str, Any]:
    """FastAPI describes only one kind of body for a route by itself."""
    texts = Question.model_json_schema()
    example = {"question": "When was the bridge opened?", "documents": ["The bridge was opened in 1932."]}
    fields = {
        "question": texts["properties"]["question"] | {"example": example["question"]},
        "files": {"type": "array", "items": {"type": "string", "format": "binary"}, "example": []},
    }
    for name, field in texts["properties"].items():
        if name not in (*fields, "documents"):
            fields[name] = _blank_unless_defaulted(field)
    content = {
        "application/json": {"schema": texts, "example": example},
        "multipart/form-data": {
            "schema": texts | {"properties": fields},
            "encoding": {"within": {"explode": True}},  # a field for each pattern, as a path may have commas
        },
    }
    return {"requestBody": {"required": True, "content": content}}


def _blank_unless_defaulted(field: dict[str, Any]) -> dict[str, Any]:
    """Swagger UI makes up a value for a form's field that has no example, and sends it."""
    if field["default"] is not None:
        return field
    when_given: dict[str, Any] = field["anyOf"][0]
    return when_given | {"description": field["description"], "example": [] if when_given["type"] == "array" else ""}
