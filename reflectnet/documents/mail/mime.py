"""Internet messages (.eml) and mailboxes of them (.mbox), through the standard library's `email`."""

import email
import email.message
import email.policy
import email.utils
import mimetypes
import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime
from itertools import chain, pairwise
from typing import Any

from w3lib.encoding import resolve_encoding

from reflectnet.documents.decoding import decode
from reflectnet.documents.limits import OverLimit, require
from reflectnet.documents.mail import bodies
from reflectnet.documents.mail.message import Attachment, Block, Message, require_depth

MAX_MESSAGE_BYTES = 150 * 10**6  # the most that Exchange sends
MAX_MESSAGES = 100_000  # and the parts of one

_HEADER_CHARACTERS = 4000  # the library takes quadratic time over a header
_SEPARATOR = re.compile(rb"^From [^\n]*\n(?=[\w-]+:)", re.MULTILINE)
_ESCAPED_FROM = re.compile(rb"^>(>*From )", re.MULTILINE)
_SOFT_BREAK = re.compile(r"(?<!^--) \r?\n(?=[^\s>])", re.MULTILINE)
_EXPUNGED = 0x8  # in Thunderbird's X-Mozilla-Status
_SIGNATURES = ("application/pgp-signature", "application/pkcs7-signature", "application/x-pkcs7-signature")


class _Policy(email.policy.Compat32):
    """Gives headers as they were written. The newer policy parses each in full, which is slow."""

    def header_fetch_parse(self, name: str, value: str) -> str:
        return value[:_HEADER_CHARACTERS].strip()


def single(content: bytes) -> Message:
    entity = _parsed(content.removeprefix(b"\xef\xbb\xbf").lstrip())
    if not any(name in entity for name in ("from", "to", "subject", "date", "content-type")):
        raise ValueError("it is no e-mail, or it is damaged. Save it again from the mail program")
    return _message(entity, depth=0)


def mailbox(content: bytes) -> Iterator[Message | None]:
    """None stands for a message that was deleted, but is still in the file. The library's reader needs a path."""
    content = content.removeprefix(b"\xef\xbb\xbf")
    separators = _SEPARATOR.finditer(content)
    first = next(separators, None)
    if first is None or content[: first.start()].strip():
        raise ValueError("it is no mailbox, or it is damaged. Export it again from the mail program")
    for count, (separator, following) in enumerate(pairwise(chain([first], separators, [None])), start=1):
        assert separator
        require(count, MAX_MESSAGES, "messages")
        entity = _parsed(_ESCAPED_FROM.sub(rb"\1", content[separator.end() : following and following.start()]))
        yield None if _is_deleted(entity) else _message(entity, depth=0)


def header_text(written: str) -> str:
    """With its encoded words decoded, on one line."""
    text = decode(written.encode(errors="surrogateescape")) if not written.isascii() else written
    if "=?" in text:
        text = str(email.policy.default.header_factory("subject", " ".join(text.split())))
    return " ".join(text.split())


def _parsed(content: bytes) -> email.message.Message:
    require(len(content), MAX_MESSAGE_BYTES, "bytes in one message")
    require(content.count(b"\n--"), MAX_MESSAGES, "parts in one message")
    try:
        return email.message_from_bytes(content, policy=_Policy())
    except RecursionError as error:
        raise OverLimit("its parts nest over the limit. Save the inner messages as files") from error


def _is_deleted(entity: email.message.Message) -> bool:
    status = entity.get("x-mozilla-status", "")
    is_expunged = bool(re.fullmatch("[0-9a-fA-F]{4}", status) and int(status, 16) & _EXPUNGED)
    labels = {label.strip() for label in entity.get("x-gmail-labels", "").split(",")}
    return is_expunged or "D" in entity.get("x-status", "") or not labels.isdisjoint({"Trash", "Spam"})


def _message(entity: email.message.Message, depth: int) -> Message:
    require_depth(depth)
    contents = list(_contents(entity, depth))
    subject, sender, to, cc = (header_text(entity.get(name, "")) for name in ("subject", "from", "to", "cc"))
    body = [item for item in contents if isinstance(item, Block)]
    attachments = [item for item in contents if isinstance(item, Attachment)]
    return Message(subject, sender, to, cc, date_of(entity.get("date", "")), body, attachments)


def date_of(header: str) -> datetime | None:
    try:
        return email.utils.parsedate_to_datetime(header)
    except (ValueError, OverflowError):
        return None


def _contents(entity: Any, depth: int) -> Iterator[Block | Attachment]:
    """What a mail program would show of this part of a message, in order."""
    media_type, name = entity.get_content_type(), _file_name(entity)
    is_attached = entity.get_content_disposition() == "attachment"
    if media_type == "multipart/alternative" and entity.is_multipart():
        yield from _best_alternative(entity, depth)
    elif media_type in ("message/rfc822", "message/global") and entity.is_multipart():
        yield _attached_message(entity, name, depth)
    elif entity.is_multipart():
        for part in entity.get_payload():
            yield from _contents(part, depth)
    elif media_type == "text/html" and not (name or is_attached):
        yield from bodies.from_html(_text(entity))
    elif (media_type == "text/plain" or media_type.startswith("multipart/")) and not (name or is_attached):
        yield from bodies.from_text(_text(entity))  # a multipart that lost its boundary is text too
    elif media_type not in _SIGNATURES and (is_attached or not media_type.startswith("image/")):  # no logos
        is_text = media_type.startswith("text/") and entity.get_content_charset() not in (None, "us-ascii")
        content = _text(entity).encode("utf-8-sig") if is_text else entity.get_payload(decode=True)
        yield Attachment(name or f"unnamed{mimetypes.guess_extension(media_type) or ''}", content or b"")


def _best_alternative(entity: Any, depth: int) -> list[Block | Attachment]:
    """They come from the plainest to the richest. HTML keeps tables, but may be only a picture."""
    attachments: list[Block | Attachment] = []
    for alternative in reversed(entity.get_payload()):
        contents = list(_contents(alternative, depth))
        if any(isinstance(item, Block) for item in contents):
            return contents + attachments
        if alternative.is_multipart():
            attachments = contents
    return attachments


def _attached_message(entity: Any, name: str, depth: int) -> Attachment:
    inner = entity.get_payload(0)
    if entity.get("content-transfer-encoding", "").lower() == "base64":
        # Against the standard, but common. The library took the encoded lines for the body of a message.
        inner["content-transfer-encoding"] = "base64"
        inner = _parsed(inner.get_payload(decode=True) or b"")
    message = _message(inner, depth + 1)
    return Attachment(name or message.subject or "unnamed message", message)


def _file_name(entity: Any) -> str:
    try:
        return header_text(entity.get_filename(""))
    except (ValueError, TypeError):  # a malformed parameter
        return "unnamed"


def _text(entity: Any) -> str:
    text = declared_text(entity.get_payload(decode=True) or b"", entity.get_content_charset())
    if str(entity.get_param("format")).lower() == "flowed":  # a space before a line's end says that it was wrapped
        return _SOFT_BREAK.sub("" if str(entity.get_param("delsp")).lower() == "yes" else " ", text)
    return text


def declared_text(content: bytes, charset: str | None) -> str:
    """Mail programs mean a charset as browsers do: "iso-8859-1" has the euro sign. A wrong one is passed over."""
    if charset and charset != "us-ascii" and (encoding := resolve_encoding(charset)):
        with suppress(ValueError, LookupError):
            return content.decode(encoding).removeprefix("\ufeff")
    return decode(content)
