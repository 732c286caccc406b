"""What a question's wording tells: the form of reply that it wants, and the names, codes and numbers in it."""

import re
from enum import Enum
from typing import NamedTuple

from reflectnet.retrieval import engine

_MAX_CHARACTERS = 1000  # each name in a question is looked for in every file that is found
_VERBS = "am|is|are|was|were|do|does|did|has|have|had|can|could|may|might|must|shall|should|will|would"
_AUXILIARY = rf"(?:{_VERBS})(?:n?['\u2019]?t)?"
_SUBJECT = r"(?:i|we|you|they|he|she|it|there|my|our)"
_WH_WORD = r"(?:who|whom|whose|what|whats|which|when|where|why|how)"
_OPENS_CLAUSE = r"(?:^|[,;:.!?] )(?:(?:and|but|so|then|also) )?"
_OPENS_WITH_AUXILIARY = re.compile(rf"{_OPENS_CLAUSE}(?:{_AUXILIARY}|ok|okay)\b")
_INVERTS_SUBJECT = re.compile(rf"\b{_AUXILIARY} {_SUBJECT}\b")  # "if I am turned down can I try again"
# A wh-word that asks, unlike that of "staff who work nights": a what, why or how, one that opens a clause, or one
# before an inverted subject. "Can you tell me" asks openly too.
_ASKS_OPENLY = re.compile(
    rf"\b(?:what|whats|why|how)\b(?! i\b| we\b)|{_OPENS_CLAUSE}(?:\w\w\w? )?{_WH_WORD}\b(?! {_SUBJECT}\b)"
    rf"|\b{_WH_WORD} (?:\w+ )?{_AUXILIARY} {_SUBJECT}\b|\b(?:tell me|you (?:know|explain|list|give|show|name))\b"
)
_ASKS_HOW_OR_WHY = re.compile(r"\bwhy\b|\bhow (?:to|do|does|can|could|should|would|will|might)\b|\bwhat happens\b")
_OFFERS_CHOICE = re.compile(r"\bor\b(?! not\b)")
_ASKS_FOR_NUMBER = re.compile(r"\bhow (?:many|much|long|old|often|far|big|soon)\b|^when\b|\bwhat (?:year|date|time)\b")
_TOKEN = re.compile(r"[^\W_]+(?:(?:[-_./]|(?<=\d),(?=\d{3}))[^\W_]+)*")


class Form(Enum):
    SPAN = "a span or a list, where the text has one"
    YES_NO = "a yes or a no"
    PASSAGE = "the passage: a how, a why, or a choice to which yes would be no answer"


class Wording(NamedTuple):
    text: str
    form: Form
    wants_number: bool
    terms: frozenset[str]
    """As the search engine has them."""
    names: tuple[str, ...]
    """Capitalised words, such as "Initech"."""
    codes: tuple[str, ...]
    """Words of both letters and digits, such as "VX-210"."""
    numbers: tuple[str, ...]

    @classmethod
    def of(cls, question: str, wants_span: bool = False) -> "Wording":
        """With `wants_span`, even a how or a why is to get a short answer."""
        text = " ".join(question.encode(errors="replace").decode().split())[:_MAX_CHARACTERS]
        tokens = _TOKEN.findall(text)
        with_digits = [token for token in tokens if any(map(str.isdigit, token))]
        form = _form(text.casefold())
        return cls(
            text=text,
            form=Form.SPAN if wants_span and form == Form.PASSAGE else form,
            wants_number=bool(_ASKS_FOR_NUMBER.search(text.casefold())),
            terms=frozenset(engine.terms(text)),
            names=tuple(dict.fromkeys(_names(text))),
            codes=tuple(dict.fromkeys(token for token in with_digits if _is_code(token))),
            numbers=tuple(dict.fromkeys(token for token in with_digits if not _is_code(token))),
        )


def _form(question: str) -> Form:
    is_closed = _OPENS_WITH_AUXILIARY.search(question) or _INVERTS_SUBJECT.search(question)
    if is_closed and not _ASKS_OPENLY.search(question):
        return Form.PASSAGE if _OFFERS_CHOICE.search(question) else Form.YES_NO
    return Form.PASSAGE if _ASKS_HOW_OR_WHY.search(question) else Form.SPAN


def _is_code(token: str) -> bool:
    """Not a quantity, such as "3rd", "10kg" or "30-day"."""
    return any(map(str.isalpha, token)) and not re.fullmatch(r"[\d.,]+-?[a-z]+", token)


def _names(question: str) -> list[str]:
    """A capital says nothing at the start of a sentence, or in a question that is written in capitals."""
    if not any(word.islower() for word in question.split()):
        return []
    names = []
    for match in _TOKEN.finditer(question):
        token = match[0]
        opens_sentence = question[: match.start()].rstrip(" \"'(")[-1:] in ("", ".", "?", "!", ":")
        is_capitalised = any(map(str.isupper, token[1:] if opens_sentence else token))
        if is_capitalised and len(token) > 1 and not any(map(str.isdigit, token)) and engine.terms(token):
            names.append(token)
    return names
