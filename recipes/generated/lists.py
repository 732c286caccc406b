"""Questions whose answer is a list with asides in it, such as "by A, who kept the accounts, with B (of Leeds), and C".

Some lists have one member, and some asides name other people, so that not every name in the sentence is an answer.
"""

import re
from collections.abc import Iterator
from itertools import count
from random import Random
from typing import NamedTuple, get_args

from recipes.generated import layout, prose
from recipes.generated.grammar import Grammar, capital, phrases
from recipes.generated.items import Item
from recipes.generated.layout import Format, Paragraph
from recipes.labels import File, Question


class _Listed(NamedTuple):
    text: str
    shares: dict[str, str]
    """From what an aside says that someone did, to that member."""


def questions(rng: Random) -> Iterator[tuple[File, Question]]:
    """On made-up paragraphs of one to four lists."""
    grammar = Grammar.common(rng).given(**phrases("lists"))
    deeds, lines = grammar.slots["deeds"].splitlines(), _lines_of_things()
    for number in count():
        is_of_people = grammar.chance(0.7)
        drawn = rng.sample(deeds if is_of_people else lines, rng.randint(2, 5))
        untold, *told = ((_deed if is_of_people else _things)(grammar, *line.split(" ~ ")) for line in drawn)
        sentences = [str(each.told) for each in told] + [grammar.say("<filler>")] * grammar.chance(0.3)
        format: Format = rng.choice(get_args(Format))
        content = layout.written([Paragraph(" ".join(rng.sample(sentences, len(sentences))))], format, rng)
        file = File(f"lists/{number}.{format}", content, f"generated-list-{number}")
        whole, *asides = told[0].questions
        others = [each for each in asides if " ".join(sentences).count(each.text.removeprefix("Who ")[:-1]) == 1]
        others += [Question(untold.questions[0].text)] * grammar.chance(0.3)
        for question in [whole, *others[: grammar.chance(0.5)]]:
            yield file, question._replace(text=grammar.typed(question.text))


def _deed(grammar: Grammar, participle: str, past: str, doers: str, things: str) -> Item:
    grammar = grammar.given(participle=participle, past=past, doers=doers, thing=grammar.say(things))
    parts = grammar.different("<doer>", grammar.rng.choice([1, 1, 2, 2, 3, 3, 3, 4]))
    listed, is_several = _listed(grammar, parts, "people"), len(parts) > 1
    sentence = capital(_tidy(grammar.say("<done>" if is_several else "<done_alone>").replace("@", listed.text)))
    asked = [Question(grammar.say("<by_whom>"), "several" if is_several else "span", tuple(parts), sentence)]
    if listed.shares:
        share, member = grammar.rng.choice(list(listed.shares.items()))
        asked.append(Question(f"Who {share}?", "span", (member,), sentence))
    return Item(sentence, asked)


def _things(grammar: Grammar, kind: str, statement: str, members: str, question: str, check: str = "") -> Item:
    parts = grammar.different(members, grammar.rng.randint(2, 4))
    sentence = capital(_tidy(grammar.say(statement).replace("@", _listed(grammar, parts, "things").text)))
    return Item(sentence, [Question(grammar.say(question), "several", tuple(parts), sentence)])


def _lines_of_things() -> list[str]:
    """The subjects' lists that need nothing of their own subject, and that do not begin their sentence."""
    lines = (line for each in prose.subjects() for section in each.sections.values() for line in section.splitlines())
    return [
        line
        for line in lines
        if line.startswith("list ~") and not re.search(r"<person>|[~{|] ?@", line)
        if set(re.findall(r"<(\w+)>", line)) <= set(phrases("values"))
    ]


def _listed(grammar: Grammar, parts: list[str], kind: str) -> _Listed:
    frames, shares, text = grammar.slots[kind].splitlines(), dict[str, str](), ""
    usual, between, how_often = grammar.rng.choice(frames), grammar.say("<between>"), grammar.rng.choice([0.5, 1, 1])
    for at, (part, share) in enumerate(zip(parts, grammar.different("<shares>", len(parts)), strict=True)):
        frame = (usual if grammar.chance(0.8) else grammar.rng.choice(frames)) if grammar.chance(how_often) else "@"
        said = grammar.given(share=share).say(frame)
        if share in said:
            shares[share] = part
        joint = "" if not at else grammar.say("<before_last>") if at == len(parts) - 1 else between
        text += joint + said.replace("@", part)
    return _Listed(_tidy(text), shares)


def _tidy(text: str) -> str:
    """An aside's closing mark gives way to the mark after it."""
    return re.sub(r"(?:,| \u2013|\.(?=\.\s|\.$))(?=[,;.](?:\s|$))", "", text)
