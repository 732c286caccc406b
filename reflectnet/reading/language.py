"""Whether a text is plainly not English. Names, tables, code and bare keywords are in no language, and pass.

It weighs English function words against those of one other language, and against words in other letters.
"""

from collections.abc import Collection
from functools import cache

import regex
import tantivy

# Those whose stop words Tantivy has, and that are written in Latin letters.
_LANGUAGES = "danish dutch finnish french german hungarian italian norwegian portuguese spanish swedish".split()  # noqa: SIM905
_ENGLISH = frozenset(
    """
    a about after all also an and any are as at be been before but by can could did do does each for from get had has
    have he her here him his how i if in into is it its long many may me more much must my no not of on only or our
    over shall she should so than that the their them then there these they this those to under up us was we were what
    when where which who why will with would you your
    """.split()  # noqa: SIM905
)
# Stop words elsewhere, but in English text they are parts of names, ordinary words, or abbreviations.
_NEUTRAL = frozenset(
    """
    al da das de del della den der des di dos du el la las le les lo los van von zu
    ad ai alt am ben bin come con die dig dog door dove em era et ha hat hay loro man men met min mine mod mot na nu
    os par per pour sea sin som son sur ton todo um var vi want war
    """.split()  # noqa: SIM905
)
# Common in questions, but missing from those lists.
_MORE_STOP_WORDS = frozenset(
    "combien est pourquoi quand sont wann warum wer wurde hoeveel wanneer quanto quando czy ile jest jaki".split()  # noqa: SIM905
)
# A word stands between spaces, with only punctuation around it, so a path or an identifier holds none.
_WORD = regex.compile(r"(?<=(?:^|\s)[(\"\u00ab\u201c\u00bf\u00a1]?)[\p{L}\p{M}]+(?=\p{P}{0,3}(?:\s|$))")
_LATIN = regex.compile(r"\p{Latin}")
# Scripts without spaces. A shorter run may be a name.
_UNSPACED_RUN = regex.compile(r"[\p{Han}\p{Hiragana}\p{Katakana}\u30fc\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}]{5,}")
_CHARACTERS_IN_WORD = 3  # of such a script
_WEAK = 0.5  # the weight of a word that English may have borrowed
_LEAST_EVIDENCE = 1.5  # in different foreign words
_LEAST_SHARE = 0.12  # of all the words
_LEAST_RATIO = 2  # of foreign words to English ones


def is_foreign(text: str) -> bool:
    all_words: list[str] = _WORD.findall(text)
    # A capital marks a name, except at the start.
    words = [word.lower() for word in all_words[:1] if not word.isupper()]
    words += [word for word in all_words[1:] if word == word.lower()]
    stop_words = _stop_words_of_likeliest_language(set(words))

    weights = {word: _weight(word, stop_words) for word in words}
    unspaced_count = sum(map(len, _UNSPACED_RUN.findall(text))) / _CHARACTERS_IN_WORD
    evidence = sum(weights.values()) + unspaced_count
    foreign_count = sum(weights[word] for word in words) + unspaced_count
    english_count = sum(word in _ENGLISH and word not in stop_words for word in words)
    return (
        evidence >= _LEAST_EVIDENCE
        and foreign_count >= _LEAST_SHARE * len(text.split())
        and foreign_count > _LEAST_RATIO * english_count
    )


def _weight(word: str, stop_words: Collection[str]) -> float:
    """How much a word tells that its text is foreign. A single letter may be a variable."""
    if word in stop_words and word in _NEUTRAL:
        return _WEAK
    if word in stop_words:
        return float(_is_telling(word))
    if word.isascii() or len(word) == 1:
        return 0.0
    return _WEAK if _LATIN.search(word) else 1.0


def _is_telling(stop_word: str) -> bool:
    return stop_word not in _ENGLISH and stop_word not in _NEUTRAL and (len(stop_word) > 1 or not stop_word.isascii())


def _stop_words_of_likeliest_language(words: set[str]) -> set[str]:
    """Those of these words that are its stop words. None, unless one of them could not be English."""
    text = " ".join(words)
    by_language = [words.difference(analyzer.analyze(text)) for analyzer in _stop_word_removers()]
    likeliest = max(by_language, key=lambda stop_words: (sum(map(_is_telling, stop_words)), len(stop_words)))
    likeliest |= words & _MORE_STOP_WORDS
    return likeliest if any(map(_is_telling, likeliest)) else set()


@cache
def _stop_word_removers() -> list[tantivy.TextAnalyzer]:
    return [
        tantivy.TextAnalyzerBuilder(tantivy.Tokenizer.whitespace()).filter(tantivy.Filter.stopword(language)).build()
        for language in _LANGUAGES
    ]
