"""From text to the terms that BM25 matches, so that a word is found however it was typed.

Besides its words, a text is searched by its compounds written as one word ("Wi-Fi" as "wifi", "KT 450" as "kt450"),
and by the stop words that it writes as names ("IT", "WHO").
"""

import re
import unicodedata
from collections.abc import Callable, Iterator
from itertools import pairwise

import regex
import tantivy
from tantivy import Filter

# Raise the number with any change to the terms of a text. Tantivy's stemmer has changed between its releases too.
VERSION = f"2, {tantivy.__version__}"  # type: ignore[attr-defined]

_UNSPACED_RUN = regex.compile(r"[\p{Han}\p{Hiragana}\p{Katakana}\u30fc\p{Hangul}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}]+")
# Documents seldom hold these, so BM25 would take them for a question's most telling words.
_QUESTION_WORDS = ["who", "whom", "whose", "what", "when", "where", "which", "why", "how", "many", "much"]
_QUESTION_WORDS += ["do", "does", "did", "can", "i", "my", "you", "we"]
ANALYZER = (
    tantivy.TextAnalyzerBuilder(tantivy.Tokenizer.simple())
    .filter(Filter.remove_long(100))
    .filter(Filter.lowercase())
    .filter(Filter.stopword("english"))
    .filter(Filter.custom_stopword(_QUESTION_WORDS))
    .filter(Filter.ascii_fold())
    .filter(Filter.stemmer("english"))
    .build()
)

_HYPHEN = re.compile(r"[-\u00ad\u2010\u2013]")
_COMPOUND = re.compile(rf"(?<![^\W_])[^\W_]{{1,40}}+(?:{_HYPHEN.pattern}[^\W_]{{1,40}}+){{1,8}}")
_LEAST_JOINED_DIGITS = 6  # a part number such as 450-120 has this many, and a range such as 10-12 has not
_SPACED_CODE = re.compile(r"\b([A-Z]{1,5}) (\d[^\W_]{0,20})")
_TYPED_SPACED_CODE = re.compile(_SPACED_CODE.pattern, re.IGNORECASE)

_SHORT_CAPITALS = re.compile(r"\b[A-Z]{2,4}\b")
_SHORT_WORD = re.compile(_SHORT_CAPITALS.pattern, re.IGNORECASE)
_COMMON_NAMES = {"IT", "WHO"}  # names even among other capitals, as in "HEAD OF IT"
_DETERMINERS = {"the", "an", "our", "your", "their", "my"}
_NEARBY_CHARACTERS = 40
_NAME_MARK = "\u01c2"  # a letter that no English word has, and that the analyser leaves as it is


def terms(text: str) -> list[str]:
    """The text's words in order, in lower case, stemmed, and without stop words."""
    return ANALYZER.analyze(_spaced(text))


def searchable(text: str) -> str:
    """What the engine is given of a document's text: the text, and then its other spellings."""
    text = _spaced(text)
    spellings = [joined for _, joined in _joinings(text, _SPACED_CODE)]
    for word in _stop_words(text, _SHORT_CAPITALS):
        if _is_written_as_name(word):
            spellings += [_name(word), *_name_with_neighbours(word)]
    return " ".join([text, *spellings])


def text_terms(text: str) -> list[str]:
    """All the terms by which a text is found."""
    return ANALYZER.analyze(searchable(text))


def question_terms(question: str) -> set[str]:
    """All the terms that a question looks for.

    A question may have no capitals. Its "it" is then a name after "the", or beside a word that a text has beside "IT".
    """
    question = _spaced(question)
    spellings = [joined for _, joined in _joinings(question, _TYPED_SPACED_CODE)]
    for word in _stop_words(question, _SHORT_WORD):
        spellings += _name_with_neighbours(word)
        previous_word = "".join(_before(word).split()[-1:]).lower()
        if previous_word in _DETERMINERS or _is_written_as_name(word):
            spellings.append(_name(word))
    return set(ANALYZER.analyze(" ".join([question, *spellings])))


def lacking_terms(question: str, has_term: Callable[[str], bool]) -> frozenset[str]:
    """Those of the question's `terms` that a collection lacks. One that has "wifi" lacks no part of "Wi-Fi"."""
    lacking = {term for term in set(terms(question)) if not has_term(term)}
    for parts, joined in _joinings(_spaced(question), _TYPED_SPACED_CODE):
        if not lacking.isdisjoint(terms(parts)) and any(map(has_term, terms(joined))):
            lacking -= set(terms(parts))
    return frozenset(lacking)


def _joinings(text: str, spaced_code: re.Pattern[str]) -> Iterator[tuple[str, str]]:
    """Words that others write as one: first apart, and then joined."""
    for compound in _COMPOUND.findall(text):
        parts = _HYPHEN.split(compound)
        for first, second in pairwise(parts):
            joined = first + second
            if not joined.isdigit() or len(joined) >= _LEAST_JOINED_DIGITS:
                yield f"{first} {second}", joined
        is_longer_code = len(parts) > 2 and any(map(str.isdigit, compound))
        if is_longer_code:
            yield compound, "".join(parts)
    for letters, number in spaced_code.findall(text):
        yield f"{letters} {number}", letters + number


def _stop_words(text: str, pattern: re.Pattern[str]) -> Iterator[re.Match[str]]:
    return (word for word in pattern.finditer(text) if not ANALYZER.analyze(word[0]))


def _is_written_as_name(word: re.Match[str]) -> bool:
    """Capitals tell nothing where the words around have them too, as in a disclaimer."""
    neighbours = [*_before(word).split()[-1:], *_after(word).split()[:1]]
    return word[0] in _COMMON_NAMES or (word[0].isupper() and not any(map(str.isupper, neighbours)))


def _name(word: re.Match[str]) -> str:
    return word[0] + _NAME_MARK


def _name_with_neighbours(word: re.Match[str]) -> list[str]:
    """One term with the nearest term on either side, so "IT is run by" and "who runs it" share one."""
    neighbours = [*ANALYZER.analyze(_before(word))[-1:], *ANALYZER.analyze(_after(word))[:1]]
    return [neighbour + _NAME_MARK + _name(word) for neighbour in neighbours]


def _before(word: re.Match[str]) -> str:
    return word.string[max(word.start() - _NEARBY_CHARACTERS, 0) : word.start()]


def _after(word: re.Match[str]) -> str:
    return word.string[word.end() : word.end() + _NEARBY_CHARACTERS]


def _spaced(text: str) -> str:
    """Scripts without spaces are searched by each character, and each pair of them."""
    if text.isascii():
        return text

    # A lone surrogate cannot be passed to Tantivy.
    encodable = text.encode(errors="replace").decode()
    return str(_UNSPACED_RUN.sub(_characters_and_pairs, unicodedata.normalize("NFKC", encodable)))


def _characters_and_pairs(run: regex.Match[str]) -> str:
    characters = run.group()
    pairs = [first + second for first, second in pairwise(characters)]
    return " ".join(["", *characters, *pairs, ""])
