"""Outlook's .msg files, through python-oxmsg. Its `Message` gives no attached message, so its storages are used."""

import email.parser
from io import BytesIO

import compressed_rtf
from olefile import OleFileIO
from oxmsg.domain import constants as tags
from oxmsg.properties import Properties
from oxmsg.storage import Storage

from reflectnet.documents import rtf
from reflectnet.documents.limits import OverLimit, require
from reflectnet.documents.mail import bodies, mime
from reflectnet.documents.mail.message import Attachment, Block, Message, require_depth
from reflectnet.documents.office.archive import Refusal

_MAX_STREAMS = 50_000
_MAX_PACKED_RTF = 10 * 10**6
# From [MS-OXMSG]: the bytes before the properties of the file's message, of an attached one, and of anything else.
_TOP_HEADER, _INNER_HEADER, _OTHER_HEADER = 32, 24, 8
_INNER_MESSAGE = "__substg1.0_3701000D"
_TO, _CC = 1, 2


def single(content: bytes) -> Message:
    try:
        with OleFileIO(BytesIO(content)) as container:
            if not container.exists("__properties_version1.0"):  # the message was only embedded in it
                raise Refusal("an Office file of the older, binary kind. Save it as .docx, .pptx or .xlsx")
            entries = [entry for entry in container.direntries if entry and entry is not container.root]
            require(len(entries), _MAX_STREAMS, "parts")
            if sum(entry.size for entry in entries) > len(content):
                raise OSError("its streams overlap")
            return _message(Storage.from_ole(container), depth=0)
    except (Refusal, OverLimit, MemoryError):
        raise
    except Exception as error:  # the libraries check little, so a malformed stream can raise anything
        raise ValueError("the message is damaged or cut short. Save it again from Outlook") from error


def _message(storage: Storage, depth: int) -> Message:
    require_depth(depth)
    properties = Properties(storage, _INNER_HEADER if depth else _TOP_HEADER)
    recipients = [Properties(recipient, _OTHER_HEADER) for recipient in storage.iter_recipient_storages()]
    # Only the headers know the sender's time zone, and so the day on which they wrote.
    headers = email.parser.HeaderParser().parsestr(_first(properties, tags.PID_TRANSPORT_MESSAGE_HEADERS))
    times = map(properties.date_prop_value, (tags.PID_CLIENT_SUBMIT_TIME, tags.PID_MESSAGE_DELIVERY_TIME))
    return Message(
        subject=" ".join(_first(properties, tags.PID_SUBJECT).split()),
        sender=_person(
            _first(properties, tags.PID_SENDER_NAME, tags.PID_SENT_REPRESENTING_NAME),
            _first(properties, tags.PID_SENDER_SMTP_ADDRESS, tags.PID_SENDER_EMAIL_ADDRESS),
        ),
        to=_people(recipients, _TO),
        cc=_people(recipients, _CC),
        date=mime.date_of(str(headers.get("date", ""))) or next(filter(None, times), None),
        body=_body(properties),
        attachments=[found for part in storage.iter_attachment_storages() if (found := _attachment(part, depth))],
    )


def _first(properties: Properties, *wanted: int) -> str:
    return next(filter(None, map(properties.str_prop_value, wanted)), "").rstrip("\0")


def _people(recipients: list[Properties], kind: int) -> str:
    return ", ".join(
        _person(_first(person, tags.PID_DISPLAY_NAME), _first(person, tags.PID_SMTP_ADDRESS, tags.PID_EMAIL_ADDRESS))
        for person in recipients
        if person.int_prop_value(tags.PID_RECIPIENT_TYPE) == kind
    )


def _person(name: str, address: str) -> str:
    """Within a company, the address may be a path in Exchange's directory, which tells a reader nothing."""
    return f"{name} <{address}>".lstrip() if "@" in address and address != name else name


def _body(properties: Properties) -> list[Block]:
    markup = mime.declared_text(properties.binary_prop_value(tags.PID_HTML) or b"", properties.body_encoding)
    if blocks := bodies.from_html(markup or _first(properties, tags.PID_BODY_HTML)):
        return blocks
    if blocks := bodies.from_text(_first(properties, tags.PID_BODY)):
        return blocks
    if not (packed := properties.binary_prop_value(tags.PID_RTF_COMPRESSED)):
        return []
    require(len(packed), _MAX_PACKED_RTF, "bytes of packed text")
    return bodies.attributed(map(Block, rtf.parts(compressed_rtf.decompress(packed))))


def _attachment(storage: Storage, depth: int) -> Attachment | None:
    """None for a picture that the body shows, such as a logo."""
    properties = Properties(storage, _OTHER_HEADER)
    name = " ".join(
        _first(properties, tags.PID_ATTACH_LONG_FILENAME, tags.PID_ATTACH_FILENAME, tags.PID_DISPLAY_NAME).split()
    )
    for inner in storage.storages:
        if inner.name == _INNER_MESSAGE and any(stream.name.startswith("__properties") for stream in inner.streams):
            message = _message(inner, depth + 1)
            return Attachment(name or message.subject or "unnamed message", message)
    if _first(properties, tags.PID_ATTACH_CONTENT_ID) and _first(properties, tags.PID_ATTACH_MIME_TAG).startswith(
        "image/"
    ):
        return None
    return Attachment(name or "unnamed", properties.binary_prop_value(tags.PID_ATTACH_DATA_BINARY) or b"")
