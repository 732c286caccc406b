"""Questions whose answer is an address, a path or a code with more words after it, which the public sets lack."""

from collections.abc import Iterator
from itertools import count
from random import Random
from typing import get_args

from recipes.generated import layout
from recipes.generated.grammar import Grammar, capital, phrases
from recipes.generated.layout import Format, Paragraph
from recipes.labels import File, Question


def questions(rng: Random) -> Iterator[tuple[File, Question]]:
    """One on each made-up paragraph, whose values are all of different kinds."""
    common = Grammar.common(rng).given(**phrases("literals"))
    lines = [line.split(" ~ ") for line in common.slots["lines"].splitlines()]
    for number in count():
        grammar, asked = common.given(paper=common.say("<paper>")), []
        for statement, values, question in {line[1]: line for line in rng.sample(lines, rng.randint(1, 3))}.values():
            value, tail = grammar.say(values), grammar.say("{ <tail>| <tail>| <tail>|, <tail>| (<tail>)|}.")
            sentence = capital(grammar.say(statement).replace("@", value)) + tail
            asked.append(Question(grammar.typed(grammar.say(question)), "span", (value,), sentence))
        format: Format = rng.choice(get_args(Format))
        content = layout.written([Paragraph(" ".join(each.evidence for each in asked))], format, rng)
        yield File(f"literals/{number}.{format}", content, f"generated-literal-{number}"), rng.choice(asked)
