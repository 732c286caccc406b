"""E-mail: each message under its subject, with its sender and date, and then its attachments.

`mime` and `outlook` open the files, `bodies` finds what is quoted, and `repeats` leaves out what the file has twice.
"""

import hashlib
from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import datetime

from reflectnet.documents import formats, limits
from reflectnet.documents.assembly import extracted
from reflectnet.documents.combining import combined
from reflectnet.documents.document import Document, Passage, Place
from reflectnet.documents.loading import parse
from reflectnet.documents.mail import mime
from reflectnet.documents.mail.message import Attachment, Message, require_depth
from reflectnet.documents.mail.repeats import unrepeated
from reflectnet.documents.outline import CONTEXT_WORDS
from reflectnet.documents.parts import Part, placed
from reflectnet.errors import UserError

MAX_ATTACHMENTS = 10_000

_NAME_CHARACTERS = 120  # in a citation
_MAX_NOTICES = 5  # and names in one
# Not strftime's, which follow the locale.
_MONTHS = "January February March April May June July August September October November December"


def document(content: bytes, format: formats.Format) -> Document:
    reader = _Reader()
    whole = combined(reader.messages(reader.opened(content, format), Place(), depth=0))
    return replace(whole, notices=reader.notices())


class _Reader:
    def __init__(self) -> None:
        self._deleted_count = 0
        self._digests: set[tuple[str, bytes]] = set()
        self._unread_names: list[str] = []
        self._attachment_notices: list[str] = []

    def opened(self, content: bytes, format: formats.Format) -> list[Message]:
        if format == "msg":
            from reflectnet.documents.mail import outlook

            return [outlook.single(content)]
        if format == "eml":
            return [mime.single(content)]
        found = list(mime.mailbox(content))
        self._deleted_count += found.count(None)
        return [message for message in found if message]

    def messages(self, messages: Sequence[Message], outer: Place, depth: int) -> Iterator[Document]:
        """`outer` is the attachment that they are, if they are one."""
        require_depth(depth)
        for message in unrepeated(messages):
            place = outer if depth else Place(message=_described(message))
            yield _written(message, place)
            for attachment in message.attachments:
                path = " > ".join(filter(None, [place.attachment, attachment.name[-_NAME_CHARACTERS:]]))
                yield from self._attachment(attachment, place._replace(attachment=path), depth)

    def notices(self) -> tuple[str, ...]:
        notices = self._attachment_notices[:_MAX_NOTICES]
        if more := len(self._attachment_notices[_MAX_NOTICES:]):
            notices.append(f"{more:,} more of its attachments could not be read in full")
        if names := list(dict.fromkeys(self._unread_names)):
            rest = f" and {len(names) - _MAX_NOTICES:,} more" if len(names) > _MAX_NOTICES else ""
            notices.append(f"attachments not read, for their format: {', '.join(names[:_MAX_NOTICES])}{rest}")
        if self._deleted_count:
            notices.append(f"not read, as deleted or spam: {self._deleted_count:,} of its messages")
        return tuple(notices)

    def _attachment(self, attachment: Attachment, place: Place, depth: int) -> Iterator[Document]:
        """One that cannot be read does not stop the rest. One that was sent again is read once."""
        name, content = attachment
        if isinstance(content, Message):
            yield from self.messages([content], place, depth + 1)
            return
        if not formats.is_read(name):
            self._unread_names.append(name[-_NAME_CHARACTERS:])
            return
        if (digest := (name, hashlib.sha256(content).digest())) in self._digests:
            return
        self._digests.add(digest)
        limits.require(len(self._digests), MAX_ATTACHMENTS, "attachments")
        try:
            format = formats.of_content(content, formats.of_name(name))
            found = self.opened(content, format) if format in ("eml", "mbox", "msg") else parse(content, format, name)
        except (ValueError, UserError) as error:
            cause = str(error).removeprefix(f"{name}: ")
            self._attachment_notices.append(f"attachment {place.attachment} was not read: {cause}")
            return
        if isinstance(found, Document):
            self._attachment_notices += [f"attachment {place.attachment}: {notice}" for notice in found.notices]
            yield _attached(found, name, place)
        else:
            yield from self.messages(found, place, depth + 1)


def _written(message: Message, place: Place) -> Document:
    date = f"{_day(message.date)}, {message.date:%H:%M %Z}".strip() if message.date else ""
    fields = {"From": message.sender, "To": message.to, "Cc": message.cc, "Date": date}
    headers = "\n".join(f"{name}: {value}" for name, value in fields.items() if value).replace('"', "")
    parts = [*placed([Part("heading", message.subject, level=0), Part("paragraph", headers)], place)]
    # Quoted words are not the sender's, whom the citation names.
    quoted = place._replace(remark="quoted from an earlier message")
    for block in message.body:
        parts += placed([block.part], quoted if block.is_quoted else place)
    return extracted(parts)


def _described(message: Message) -> str | None:
    """Such as "from Accounts on 3 March 2026"."""
    name, _, address = message.sender.partition("<")
    sender = (name.strip('" ') or address.rstrip(">"))[:_NAME_CHARACTERS]
    by_whom = f"from {sender}" if sender else ""
    when = f"on {_day(message.date)}" if message.date else ""
    return f"{by_whom} {when}".strip() or None


def _day(date: datetime) -> str:
    return f"{date.day} {_MONTHS.split()[date.month - 1]} {date.year}"


def _attached(document: Document, name: str, place: Place) -> Document:
    places = [(0, place), *((start, inner.within(place)) for start, inner in document.places)]
    return replace(document, places=places, passages=[_named(passage, name) for passage in document.passages])


def _named(passage: Passage, name: str) -> Passage:
    """The model reads a file's name before each of its passages, and so it does an attachment's."""
    context = " > ".join(filter(None, [name[-_NAME_CHARACTERS:], passage.context]))
    return passage._replace(context=context) if len(context.split()) <= CONTEXT_WORDS else passage
