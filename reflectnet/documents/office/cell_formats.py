"""A number as Excel shows it: 0.125 as "12.5%", and 45356 as "5 March 2024"."""

import re
from datetime import datetime, timedelta
from decimal import ROUND_HALF_UP, Context, Decimal
from fractions import Fraction
from functools import lru_cache
from operator import eq, ge, gt, le, lt, ne

_TOKEN = re.compile(r'"[^"]*"?|[\\_*].|\[[^\]]*\]|general|am/pm|a/p|e[+-]|y+|m+|d+|h+|s+|.', re.IGNORECASE | re.DOTALL)
_CONDITION = re.compile(r"\[(<=|>=|<>|<|>|=)(-?\d+\.?\d*)\]")
_COMPARISONS = {"<": lt, "<=": le, ">": gt, ">=": ge, "=": eq, "<>": ne}
_TIME_FIELD = re.compile(r"y+|m+|d+|h+|s+|\[(h+|m+|s+)\]|am/pm|a/p", re.IGNORECASE)
_DIGITS = ("0", "#", "?")
_MONTHS = "January February March April May June July August September October November December".split()  # noqa: SIM905
_DAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")
_ROUNDING = Context(prec=700, rounding=ROUND_HALF_UP)
_LONGEST_CODE = 255  # as in Excel
_END_OF_TIME = 2_958_466 - 1e-5  # the last second of the year 9999
_DAYS_TO_1904 = 1462


def shown(number: float, code: str, is_1904: bool = False) -> str:
    """`is_1904` is for workbooks that count days from that year."""
    if not abs(number) < 1e308:
        return str(number)
    tokens, number = _section(_sections(code[:_LONGEST_CODE]), number)
    if any(map(_TIME_FIELD.fullmatch, tokens)):
        is_in_calendar = 0 <= number < _END_OF_TIME - _DAYS_TO_1904 * is_1904
        text = _moment(number, tokens, is_1904) if is_in_calendar else _general(number)
    elif not any(token in _DIGITS for token in tokens):
        text = "".join(_general(number) if token.lower() in ("general", "@") else _literal(token) for token in tokens)
    else:
        text = _figure(abs(number), tokens).strip()
        text = f"-{text}" if number < 0 and re.search("[1-9]", text) else text
    return " ".join(text.split())


def hides_text(code: str) -> bool:
    """Whether the fourth section, which is for text, is there and empty, as in ";;;"."""
    tokens = _TOKEN.findall(code[:_LONGEST_CODE])
    return tokens.count(";") == 3 and tokens[-1] == ";"


@lru_cache(1024)
def _sections(code: str) -> list[list[str]]:
    sections: list[list[str]] = [[]]
    for token in _TOKEN.findall(code or "General"):
        if token == ";":
            sections.append([])
        else:
            sections[-1].append(token)
    return [section for section in sections[:3] if "@" not in section] or [["General"]]


def _section(sections: list[list[str]], number: float) -> tuple[list[str], float]:
    """The one for this number. A section for negative numbers writes its own sign."""
    conditions = [next(filter(None, map(_CONDITION.fullmatch, section)), None) for section in sections]
    if not any(conditions):
        if number < 0 and len(sections) > 1:
            return sections[1], -number
        return sections[2 if number == 0 and len(sections) > 2 else 0], number
    for section, condition in zip(sections, conditions, strict=True):
        if not condition or _COMPARISONS[condition[1]](number, float(condition[2])):
            return section, abs(number) if "-" in section[:3] or "(" in section else number
    return ["General"], number


def _literal(token: str) -> str:
    if token.startswith("[$"):
        return token[2:-1].partition("-")[0]
    if token[0] in "[_*":  # a colour, or padding
        return " " * (token[0] == "_")
    return token[1:] if token[0] == "\\" else token.strip('"')


def _general(number: float) -> str:
    return f"{number:.15g}".upper() if not 1e-9 < abs(number) < 1e15 else f"{Decimal(f'{number:.15g}'):f}"


def _figure(number: float, tokens: list[str]) -> str:
    value = Decimal(f"{number:.15g}") * 100 ** min(tokens.count("%"), 2)
    places = [at for at, token in enumerate(tokens) if token in _DIGITS]
    if "/" in tokens and tokens.index("/") - 1 in places:
        return _fraction(value, tokens, places[0])
    if power := next((at for at, token in enumerate(tokens) if token.lower() in ("e+", "e-")), 0):
        width = sum(token in _DIGITS for token in tokens[: tokens.index(".") if "." in tokens else power]) or 1
        exponent = value.adjusted() // width * width if value else 0
        sign = "-" if exponent < 0 else "+" * (tokens[power][1] == "+")
        mantissa = _figure(float(value.scaleb(-exponent)), tokens[:power] or ["0"])
        return f"{mantissa}E{sign}{_filled(str(abs(exponent)), tokens[power + 1 :], is_grouped=False)}"
    point = tokens.index(".") if "." in tokens else len(tokens)
    last_whole = max((at for at in places if at < point), default=-1)
    commas = [at for at, token in enumerate(tokens) if token == "," and places and at > places[0]]
    value = value.scaleb(-3 * sum(at > last_whole for at in commas))  # a comma after the digits means thousands
    decimals = [token for token in tokens[point:] if token in _DIGITS]
    whole, _, part = f"{value.quantize(Decimal(1).scaleb(-len(decimals)), context=_ROUNDING):f}".partition(".")
    digits = iter(part.rstrip("0").ljust("".join(decimals).rfind("0") + 1, "0"))
    rest = "".join(next(digits, "") if each in _DIGITS else _literal(each) for each in tokens[point:] if each != ",")
    text = _filled(whole.lstrip("0"), tokens[:point], is_grouped=any(at < last_whole for at in commas))
    return text + (rest if rest[1:2].isdigit() else rest[1:])


def _filled(digits: str, tokens: list[str], is_grouped: bool) -> str:
    """The digits in their places from the right, as in "(000) 000-0000". The first place takes what is left over."""
    places = [at for at, token in enumerate(tokens) if token in _DIGITS]
    texts = ["" if token in (*_DIGITS, ",") else _literal(token) for token in tokens]
    if not places:
        return "".join(texts) + digits
    digits = digits.zfill(len("".join(tokens[at] for at in places).lstrip("#?")))
    if is_grouped:
        texts[places[0]] = re.sub(r"(?<=\d)(?=(\d{3})+$)", ",", digits)
        return "".join(texts)
    for at in reversed(places[1:]):
        digits, texts[at] = digits[:-1], digits[-1:]
    texts[places[0]] = digits
    return "".join(texts)


def _fraction(value: Decimal, tokens: list[str], first: int) -> str:
    slash = tokens.index("/")
    below = re.match(r"[\d#?]*", "".join(token if len(token) == 1 else " " for token in tokens[slash + 1 :]))
    written = below[0] if below else ""
    is_mixed = any(token not in _DIGITS for token in tokens[first:slash])
    fixed = int(written) if written.isdecimal() else 0
    denominator = fixed or Fraction(value).limit_denominator(10 ** max(len(written), 1) - 1).denominator
    count = round(value * denominator)
    whole, count = divmod(count, denominator) if is_mixed else (0, count)
    text = f"{whole or ''} {count}/{denominator}".strip() if count else str(whole)
    return "".join([*map(_literal, tokens[:first]), text, *map(_literal, tokens[slash + 1 + len(written) :])])


def _moment(days: float, tokens: list[str], is_1904: bool) -> str:
    names = [token.lower() for token in tokens]
    fields = [at for at, name in enumerate(names) if _TIME_FIELD.fullmatch(name)]
    decimals = min(names.count("0"), 3)
    seconds = round(days * 86400, decimals)
    # Excel counts a 29 February 1900, which there was not.
    epoch = datetime(1904, 1, 1) if is_1904 else datetime(1899, 12, 30 if days >= 60 else 31)
    moment = epoch + timedelta(seconds=seconds)
    has_halves = "am/pm" in names or "a/p" in names
    fraction = iter(f"{moment.microsecond:06}")
    texts = [next(fraction, "0") if token == "0" else _literal(token) for token in tokens]
    for index, at in enumerate(fields):
        name, letter = names[at], names[at].strip("[")[0]
        before = names[fields[index - 1]].strip("[")[0] if index else ""
        after = names[fields[index + 1]][0] if index + 1 < len(fields) else ""
        if name[0] == "[":
            texts[at] = str(int(seconds // {"h": 3600, "m": 60, "s": 1}[letter])).zfill(len(name) - 2)
        elif letter == "a":
            texts[at] = tokens[at].split("/")[moment.hour >= 12]
        elif letter == "y":
            texts[at] = str(moment.year)[0 if len(name) > 2 else 2 :]
        elif len(name) > 2 and letter in "md":
            word = _MONTHS[moment.month - 1] if letter == "m" else _DAYS[moment.weekday()]
            texts[at] = word[: 3 if len(name) == 3 else None]
        else:
            month_or_minute = moment.minute if before == "h" or after == "s" else moment.month
            hour = (moment.hour % 12 or 12) if has_halves else moment.hour
            count = {"d": moment.day, "m": month_or_minute, "h": hour, "s": moment.second}[letter]
            texts[at] = str(count).zfill(min(len(name), 2))
    return "".join(texts)
