"""Glyphs whose font does not say what they are. A ligature is told from the words that it stands in.

Any other is written as U+FFFD, and so is the whole of a figure that holds one, since it may be a sign or a digit.
"""

from collections import Counter, defaultdict

import regex

from reflectnet.documents.pdf.page import Page

# Until then, each such glyph is a private character of Unicode's last two planes: the tall ones are in the first.
_TALL, _SHORT, _PLANE_SIZE = 0xF0000, 0x100000, 0xFFFE
UNKNOWN = regex.compile("[\U000f0000-\U0010fffd]")
LOST = "\ufffd"
_AFFECTED_WORD = regex.compile(rf"(?<!\S)(?=\S*?(?:{UNKNOWN.pattern}|{LOST}))\S+")
_NEARBY = 12  # characters
# Parts of common English words, with "_" for the ligature. None is a word with another ligature in that place.
_USES = {
    "fi": r"\b_(rst|nd|nal|nanc|le[sd]?\b|ling\b|eld|gure|ve\b|nish|ne[sd]?\b|rm|lter|scal|ft|ll)"
    r"|(con|de|bene|pro|speci|signi|certi|identi|modi|noti|veri|classi|quali|satis|scienti|justi|ful|pre|suf|ef|of)_"
    r"(c|n|t|g|d|e|l|rm|x)",
    "fl": r"\b_(ow|oor|ight|at\b|ex|ag|uid|oat|eet|ood|ash|uct|y\b)|(re_ect|in_(u|at)|con_ict|brie_y|(over|work)_ow)",
    "ff": r"\b(e_(ect|ort)|di_er|o_(er|set|en|\b)|a_(ect|ord|air)|sta_|su_er|bu_er|tari_|co_ee|cuto_)",
    "ffi": r"\b(o_c|(in|co)?e_c(ie|ac)|(in)?su_(c|x)|di_cul|tra_c|a_(lia|rm|dav))",
    "ffl": r"\b(o_ine|shu_|ba_e|ra_e|a_uen)",
    "ti": r"\w_(on|ve|al\b|cal|cle|es\b|ty\b|nu|fi|fy|cip|mat)|\b_(me|tle|cket)|\b(un_l|mul_|s_ll|ac_v|no_ce)",
    "tt": r"\b(a_(ach|end|empt|ent|rib|orn)|(be|le|ma|ba|pa|la)_er|bu_on|bo_om|wri_en|li_le|h_p|\w+mi_e)",
    "tti": r"\b(se|ge|le|pu|si|cu|fi|\w+mi|forma)_ng",
    "ft": r"\b(a_er|o_en\b|so_ware|le_\b|dra_|shi_|gi_s?\b|the_\b)",
    "tf": r"\b(pla_orm|por_olio|ou_low|ne_lix)",
    "Th": r"\b_(e|is|at|ese|ere|ey|eir|ose)\b",
}
_USE_PATTERNS = {ligature: regex.compile(uses) for ligature, uses in _USES.items()}


def stand_in(identity: int, is_tall: bool) -> str:
    return chr((_TALL if is_tall else _SHORT) + identity % _PLANE_SIZE)


def resolve(pages: list[Page]) -> list[int]:
    """Replaces the stand-ins in the pieces. Gives the numbers of the pages where a word or a figure is lost."""
    affected = [
        (number, piece)
        for number, page in enumerate(pages, start=1)
        for piece in (*page.pieces, *page.turned)
        if LOST in piece.text or UNKNOWN.search(piece.text)
    ]
    ligatures, damaged = _ligatures([piece.text for _, piece in affected]), dict[int, None]()
    for number, piece in affected:
        text = piece.text.translate(ligatures)
        words = filter(UNKNOWN.search, _AFFECTED_WORD.findall(text))
        if any(character.isalnum() for word in words for character in word):
            damaged[number] = None
        piece.text = _AFFECTED_WORD.sub(lambda word: _marked(word[0]), text)
    return list(damaged)


def _marked(word: str) -> str:
    return LOST if any(map(str.isdigit, word)) else str(UNKNOWN.sub(LOST, word))


def _ligatures(texts: list[str]) -> dict[int, str]:
    """For each stand-in, the ligature that makes the most words of it, if one clearly does."""
    votes, uses = defaultdict[int, Counter[str]](Counter), Counter[int]()
    for text in texts:
        for found in UNKNOWN.finditer(text):
            code, start = ord(found[0]), found.start()
            uses[code] += 1
            if code < _SHORT and uses[code] <= 200:
                before = text[max(start - _NEARBY, 0) : start].rpartition(" ")[2]
                word = f"{before}_{text[start + 1 : start + _NEARBY].partition(' ')[0]}".lower()
                votes[code].update(ligature for ligature, pattern in _USE_PATTERNS.items() if pattern.search(word))
    chosen = {}
    for code, counts in votes.items():
        (ligature, count), (_, rival_count) = [*counts.most_common(2), ("", 0), ("", 0)][:2]
        if count > rival_count and count >= min(uses[code], 200) / 4:
            chosen[code] = ligature
    return chosen
