import pytest

from reflectnet.datasets.example import Label
from reflectnet.documents.annotation import Annotation, Span
from reflectnet.methods.base import Candidate
from reflectnet.reading.labelling import NEAR, Truth, judge, targets

PASSAGE = Span(0, 9)
YEAR = Annotation(PASSAGE, (Span(5, 6),))
IN_YEAR = Annotation(PASSAGE, (Span(4, 6),))
BRIDGE = Annotation(PASSAGE, (Span(1, 2),))
TEXTS = {YEAR: "1932", IN_YEAR: "in 1932", BRIDGE: "bridge", Annotation(PASSAGE): "The bridge was opened in 1932."}
BY_NQ = Truth((YEAR,), short_texts=("1932",))
BY_LABEL = Truth((), Label("span", (("1932",),)))


@pytest.mark.parametrize(
    ("truth", "answer", "in_the_paper", "as_given"),
    [
        (BY_NQ, YEAR, (1, 1), (1, 1)),
        (BY_NQ, IN_YEAR, (1, 0), (1, NEAR)),
        (BY_NQ, BRIDGE, (1, 0), (1, 0)),
        (BY_NQ, Annotation(PASSAGE), (1, 0), (1, 0)),
        (Truth((Annotation(PASSAGE),)), Annotation(PASSAGE), (1, 0), (1, 1)),
        (Truth((Annotation(),)), YEAR, (0, 0), (0, 0)),
        (BY_LABEL, YEAR, (1, 1), (1, 1)),
        (BY_LABEL, IN_YEAR, (1, NEAR), (1, NEAR)),
        (BY_LABEL, BRIDGE, (0, 0), (0, 0)),
        (BY_LABEL, Annotation(PASSAGE), (1, NEAR), (1, NEAR)),
        (Truth((), Label("none")), YEAR, (0, 0), (0, 0)),
    ],
)
def test_the_two_targets_of_an_answer(truth, answer, in_the_paper, as_given):
    for is_judged_as_given, expected in ((False, in_the_paper), (True, as_given)):
        candidate = Candidate(answer, 0, [TEXTS[answer]], 0, {}, is_judged_as_given=is_judged_as_given)
        assert targets(truth, candidate) == expected


def test_a_labels_rule_is_told_the_answers_type():
    def is_right(answer, *texts):
        return judge(Truth((), Label("span", (("Ann Lee",),))), Candidate(answer, 0, list(texts), 0, {})).given

    sentence = "The bridge over the river was built by Ann Lee in six years."
    assert is_right(Annotation(PASSAGE), sentence) and not is_right(YEAR, sentence)
    assert not is_right(Annotation(PASSAGE, (Span(1, 3), Span(4, 5))), "Ann Lee", "Tom")
