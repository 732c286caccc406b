"""A document as bytes. Its fields are read off its type, so that a new one needs no change here."""

from dataclasses import replace

import msgspec
import numpy as np

from reflectnet.documents.document import Document, Integers


def pack(document: Document) -> bytes:
    """The source goes apart, because a path need not be valid Unicode."""
    source = (document.source or "").encode(errors="surrogatepass")
    plain = replace(document, source=None, text=document.text.encode(errors="replace").decode())
    return msgspec.msgpack.encode((source, plain), enc_hook=_from_array)


def unpack(content: bytes) -> Document:
    source, document = _DECODER.decode(content)
    return replace(document, source=source.decode(errors="surrogatepass") or None)


def unpack_source(content: bytes) -> str:
    """Skips the document, which takes far longer to decode."""
    source, _ = _SOURCE_DECODER.decode(content)
    return source.decode(errors="surrogatepass")


def _from_array(array: Integers) -> tuple[tuple[int, ...], str, bytes]:
    """Offsets are large, but the steps between them mostly fit a byte."""
    steps = np.diff(array.ravel().astype(np.int64), prepend=0)
    largest_step = int(np.abs(steps).max(initial=0))
    # The smallest signed type that holds -1 - n also holds n.
    steps = steps.astype(np.min_scalar_type(-1 - largest_step))
    return array.shape, steps.dtype.str, steps.tobytes()


def _to_array(_: type, packed: tuple[list[int], str, bytes]) -> Integers:
    shape, dtype, steps = packed
    return np.cumsum(np.frombuffer(steps, dtype), dtype=np.int64).reshape(shape)


_DECODER = msgspec.msgpack.Decoder(tuple[bytes, Document], dec_hook=_to_array)
_SOURCE_DECODER = msgspec.msgpack.Decoder(tuple[bytes, msgspec.Raw])
