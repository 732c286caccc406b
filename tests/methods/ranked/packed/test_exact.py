"""The parts of a chosen answer, and the chance that its edges are right."""

import math
import random
from itertools import pairwise

import numpy as np
import pytest
from scipy.special import expit

from reflectnet import Reader, parse
from reflectnet.config import WindowConfig
from reflectnet.documents.annotation import Annotation, AnswerType, Span
from reflectnet.documents.matching import occurrences
from reflectnet.methods.base import Scored
from reflectnet.methods.ranked.exact import Heads
from reflectnet.methods.ranked.packed.candidate import Exact, RankedCandidate
from reflectnet.methods.ranked.packed.exact_scores import with_exact_spans
from reflectnet.reading.driver import find
from reflectnet.reading.policy import Policy
from reflectnet.reading.predictor import Predictor
from reflectnet.windows.labels import Tag
from reflectnet.windows.slicing import Slicer
from reflectnet.windows.tokens import Excerpt
from tests.builders import CPU, arbitrary_text, word_tokenizer
from tests.methods.ranked.packed.builders import choosing_model, judge


class Page:
    """One window, whose heads expect a single span and tag nothing until they are told otherwise."""

    def __init__(self, text):
        tokenizer, self.document = word_tokenizer(), parse(text, "markdown")
        self.tokens = tokenizer.document(self.document)
        excerpt = Excerpt(tokenizer.question("who"), self.tokens)
        self.window = Slicer(WindowConfig(), tokenizer.pair).window(excerpt, 0)
        size = len(self.window.ids)
        types, tags = 9.0 * np.eye(len(AnswerType))[AnswerType.SINGLE_SPAN], np.tile([9.0, 0, 0], (size, 1))
        self.heads = Heads(self.window, tokenizer.text, types, np.zeros(size), np.zeros(size), tags)

    def span(self, text):
        return tuple(at - self.window.shift for at in self.tokens.to_subwords(occurrences(self.document, text)[0]))

    def expecting_several(self):
        self.heads.type[AnswerType.MULTI_SPAN] = 8
        return self

    def doubting(self, tag, *texts):
        """Their words have about one chance in four of this tag."""
        for text in texts:
            self.heads.tags[slice(*self.span(text)), tag] = 8
        return self

    def parts(self, *texts):
        found = np.array(self.heads.parts(list(map(self.span, texts)))) + self.window.shift
        return [self.document.quote(self.tokens.to_words(start, end)) for start, end in found]


@pytest.mark.parametrize(
    ("listed", "parts"),
    [
        ("Ana Roos, Piet and Omar", ["Ana Roos", "Piet", "Omar"]),
        ("cash, cheque, or card", ["cash", "cheque", "card"]),
        ("b, a and c", ["b", "a", "c"]),
        ("1,000 and 2,500", ["1,000", "2,500"]),
        ("May 3, 1932; June 4, 1933", ["May 3, 1932", "June 4, 1933"]),
        ("Ana (Oslo, Norway) and Piet", ["Ana (Oslo, Norway)", "Piet"]),
        ("Bosnia and Herzegovina, Chad and Peru", ["Bosnia and Herzegovina", "Chad", "Peru"]),
    ],
)
def test_a_span_is_cut_at_its_joints_only_where_several_are_expected(listed, parts):
    page = Page(f"It is {listed} now.")
    assert page.parts(listed) == [listed]
    assert page.expecting_several().parts(listed) == parts


def test_one_tagged_part_shows_that_the_whole_span_is_a_list():
    page = Page("It is Ana, Piet and Omar.").doubting(Tag.BEGIN, "Omar")
    assert page.parts("Ana, Piet and Omar") == ["Ana", "Piet", "Omar"]


def test_numbers_are_parted_where_the_tags_say_so():
    page = Page("In 2018, 2019 and 2020.").doubting(Tag.BEGIN, "2019")
    assert page.parts("2018, 2019 and 2020") == ["2018", "2019", "2020"]


def test_a_tagged_part_grows_to_its_whole_name_but_takes_no_article_joint_or_bracket():
    text = "the Art Gillham (born in Ohio) and Susan of Kent"
    page = Page(f"Sung by {text} today.").doubting(Tag.INSIDE, text)
    assert page.parts("Art", "Kent") == ["Art Gillham", "Susan of Kent"]


def test_a_single_span_does_not_grow():
    assert Page("Sung by Art Gillham.").doubting(Tag.INSIDE, "Art Gillham").parts("Art") == ["Art"]


def test_a_stray_word_is_no_part_but_a_listed_letter_is():
    assert Page("With Ana Roos in Oslo, then Piet.").parts("Ana", "in", "Piet") == ["Ana", "Piet"]
    assert Page("Grades b, a and c pass.").parts("b", "a", "c") == ["b", "a", "c"]


def test_among_several_cells_none_is_cut_or_grows_into_the_next():
    page = Page("| Team | Port |\n|---|---|\n| Trinidad and Tobago | Leith |\n| Chad | Oban |").expecting_several()
    page.heads.tags[:, Tag.INSIDE] = 8
    assert page.parts("Trinidad and Tobago", "Chad") == ["Trinidad and Tobago", "Chad"]


def test_only_rival_edges_of_the_same_answer_make_it_less_likely_to_be_exact():
    page = Page("It opened around 1932, after six years.\n\nIt closed in 1990.")
    year = page.span("1932")
    page.heads.type[AnswerType.SINGLE_SPAN] = page.heads.start[year[0]] = page.heads.end[year[1] - 1] = 30
    for elsewhere in ("six", "1990"):
        page.heads.start[page.span(elsewhere)[0]] = 30
    assert page.heads.exactness([year]) == pytest.approx(0, abs=1e-6)
    page.heads.start[page.span("around")[0]] = page.heads.type[AnswerType.LONG_ONLY] = 30
    assert math.exp(page.heads.exactness([year])) == pytest.approx(1 / 4)


@pytest.mark.parametrize("logit", [-800.0, -2.0, 3.0, 800.0])
@pytest.mark.parametrize("chance", [1.0, 0.25])
def test_only_the_short_answers_score_allows_for_its_edges(logit, chance):
    answer = Annotation(Span(0, 5), (Span(1, 2),))
    candidate = RankedCandidate(answer, 0, [], 0, {}, exact=Exact(answer, [], math.log(chance)))
    scored = with_exact_spans(candidate, Scored.from_outputs(candidate, [1.0, logit]))
    assert (scored.long, scored.given) == (1.0, logit) and math.isfinite(scored.short)
    assert expit(scored.short) == pytest.approx(expit(logit) * chance)


@pytest.fixture
def model(encoder):
    return choosing_model(encoder, length=128, exact_spans=True)


@pytest.mark.parametrize("seed", range(12))
def test_parts_are_in_order_and_apart_and_the_choice_is_unchanged(model, seed):
    rng = random.Random(seed)
    pieces = [", ", " and ", " or ", " (", ") ", " the ", " lake ", " 19 ", "\n\n", "\n- "]
    text = "lake " + "".join(rng.choice([*pieces, arbitrary_text(rng, 3)]) for _ in range(60))
    model.mrc.type_head.bias.data[rng.choice([AnswerType.SINGLE_SPAN, AnswerType.MULTI_SPAN])] = 1
    model.mrc.tag_head.bias.data[Tag.OUTSIDE] = rng.random()
    predictor, queries = Predictor(model, CPU), model.tokenizer.queries([("who", [parse(text, "text")])])
    [found] = find(predictor, queries, Policy(top_k=4))
    for guess in found:
        assert all(one.start < one.end <= other.start for one, other in pairwise(guess.answer.short))
        assert all(guess.answer.long.start <= part.start < guess.answer.long.end for part in guess.answer.short)
        assert math.isfinite(guess.candidate.exact.log_probability) and guess.candidate.exact.log_probability < 1e-6
    model.settings["exact_spans"] = False
    [[uncut]] = find(Predictor(model, CPU), queries, Policy())
    assert uncut.answer.long == found[0].answer.long
    assert (uncut.long, uncut.given) == pytest.approx((found[0].long, found[0].given), abs=1e-5)


def test_ask_gives_the_parts_as_spans_and_the_list_as_it_is_written(model, monkeypatch):
    def point(_, inputs, output):  # at all of the text
        places = inputs[0].pointable * inputs[0].pointable.cumsum(1)
        return output._replace(start=-1.0 * places, end=1.0 * places, type=0 * output.type)

    judge(monkeypatch, lambda guess: float(guess.answer.type == AnswerType.SINGLE_SPAN) * len(guess.texts[0]))
    model.mrc.register_forward_hook(point)
    reader = Reader(Predictor(model, CPU))
    answer = reader.ask("how", "cash or card", always_answer=True)
    assert (answer.type, answer.text) == ("multi_span", "cash or card")
    assert [span.text for span in answer.spans] == ["cash", "card"]
    assert reader.ask("how", "cash or card", always_answer=True, max_words=3).type == "single_span"
