"""The default threshold, and `precision=`."""

import math
import random
from itertools import cycle

import pytest
from scipy.special import expit, logit

from reflectnet import Reader, UserError
from reflectnet.config import SPEEDS
from reflectnet.datasets.example import Label
from reflectnet.documents.annotation import Annotation, AnswerType, Span
from reflectnet.methods.base import Candidate, Scored
from reflectnet.reading.calibrating import Answered, outcomes, refit
from reflectnet.reading.labelling import Truth
from reflectnet.reading.predictor import Predictor
from reflectnet.scoring.calibration import Calibration, Calibrator, fit, shown_precisions, with_yes_no_apart
from reflectnet.scoring.nq import Outcome
from tests.builders import CPU, SAMPLE_DEV, untrained_model

SPREAD = (0.99, 0.95, 0.9, 0.8, 0.7, 0.6, 0.4, 0.2)  # the means are 0.99, 0.97, 0.95, 0.91, 0.87, 0.82, 0.76, 0.69


def reader_at(encoder, confidence, kind=AnswerType.SINGLE_SPAN, spread=SPREAD, yes_no=()):
    """It gives every answer this confidence."""
    model = untrained_model(encoder)
    model.mrc.type_head.bias.data[kind] = 100
    given = Calibrator(True, 1e-9, float(logit(confidence)), threshold=0.1, spread=spread, yes_no=yes_no)
    model.calibrations = dict.fromkeys(SPEEDS, Calibration(given=given))
    return Reader(Predictor(model, CPU))


@pytest.mark.parametrize(
    ("precision", "threshold"), [(0.8, 0.6), (0.9, 0.8), (0.995, 0.995), (0.75, 0.75**3), (0.7, 0.4), (0.5, 0.2)]
)
def test_the_threshold_is_the_lowest_that_keeps_the_precision_but_no_lower_than_its_cube(precision, threshold):
    assert Calibrator(True, spread=SPREAD).threshold_for(precision) == pytest.approx(threshold)


def test_the_threshold_gives_its_precision_on_new_answers_and_rises_with_it():
    rng = random.Random(0)
    logits = [rng.gauss(0, 3) for _ in range(12_000)]
    outcomes = [Outcome(True, True, rng.random() < expit(0.6 * each - 0.5), each) for each in logits]
    calibrator = fit(outcomes[:4000], outcomes[:4000])
    thresholds = [calibrator.threshold_for(step / 100) for step in range(1, 100)]
    assert thresholds == sorted(thresholds)
    for precision in (0.7, 0.8, 0.9):
        threshold = calibrator.threshold_for(precision)
        given = [each.right for each in outcomes[4000:] if calibrator.confidence(each.score) >= threshold]
        assert sum(given) / len(given) == pytest.approx(precision, abs=0.03)


def test_ask_keeps_to_eighty_per_cent_unless_told_another_precision(encoder):
    def given(confidence, **options):
        return bool(reader_at(encoder, confidence).ask("when", "In 1932.", **options))

    assert [given(0.59), given(0.61), given(0.61, precision=None)] == [False, True, True]
    assert [given(0.59, precision=0.5), given(0.79, precision=0.9), given(0.81, precision=0.9)] == [True, False, True]


@pytest.mark.parametrize("kind", [AnswerType.YES, AnswerType.NO])
def test_a_yes_or_no_is_given_only_where_held_out_ones_have_shown_the_precision(encoder, kind):
    def given(confidence, yes_no, **options):
        return bool(reader_at(encoder, confidence, kind, yes_no=yes_no).ask("is it", "It is.", **options))

    shown = ((-100.0, 0.7), (100.0, 0.9))  # the model's logit lies between these
    assert not given(0.95, ()) and not given(0.95, shown) and given(0.95, shown, precision=0.7)
    assert [given(each, ((-100.0, 0.8),)) for each in (0.59, 0.61)] == [False, True]


def test_an_abstention_says_what_confidence_its_best_guess_needed(encoder):
    def needed(yes_no):
        return reader_at(encoder, 0.59, AnswerType.YES, yes_no=yes_no).ask("is it", "It is.").to_dict()["threshold"]

    assert needed(((-100.0, 0.8),)) == pytest.approx(0.6) and needed(()) is None


def test_a_yes_or_no_is_trusted_from_where_those_like_it_are_right_that_often():
    def threshold(count, chance):
        rng = random.Random(0)
        scores = [rng.gauss(0, 2) for _ in range(count)]
        answers = [Outcome(True, True, rng.random() < chance(score), score) for score in scores]
        answers = list(zip(answers, cycle(["YES", "NO"])))
        return Calibrator(True, yes_no=shown_precisions(answers)).yes_no_threshold(0.8)

    assert threshold(3000, lambda score: expit(score - 1)) == pytest.approx(expit(1 + math.log(4)), abs=0.02)
    assert threshold(3000, lambda score: expit(-score)) == threshold(3000, lambda _: 0.7) == math.inf
    assert threshold(19, lambda _: 1) == math.inf and threshold(20, lambda _: 1) < 0.5


@pytest.mark.parametrize("word", ["YES", "NO"])
@pytest.mark.parametrize(("count", "others"), [(20, 0), (20, 2), (60, 6), (500, 40)])
def test_labels_that_are_nearly_all_one_word_do_not_vouch_for_a_reader_that_always_says_it(word, count, others):
    rng = random.Random(0)
    said = [(Outcome(True, True, at >= others, rng.gauss(0, 1)), word) for at in range(count)]
    assert Calibrator(True, yes_no=shown_precisions(said)).yes_no_threshold(0.8) == math.inf


def test_withheld_answers_of_yes_or_no_do_not_raise_the_threshold_of_the_others():
    spans = [Outcome(True, True, True, at / 25) for at in range(-25, 75)]
    doubtful = [Outcome(True, True, at % 2 == 0, 0.5) for at in range(100)]
    pooled = Calibrator(True).spread_over(spans + doubtful)
    apart = with_yes_no_apart(pooled, spans + doubtful, ["NONE"] * 100 + ["YES"] * 100)
    assert (
        apart.threshold_for(0.8) == Calibrator(True).spread_over(spans).threshold_for(0.8) < pooled.threshold_for(0.8)
    )
    assert apart.yes_no_threshold(0.8) == math.inf


@pytest.mark.parametrize(("skill", "gives"), [(0, False), (1.5, True)])
def test_a_reader_that_only_guesses_yes_is_never_trusted_with_it(skill, gives):
    rng, answers = random.Random(0), []
    for number in range(600):
        score, is_yes = rng.gauss(0, 2), number % 4 == 0
        right = rng.random() < expit(0.5 + (skill if is_yes else 1.5) * score)
        answer = Annotation(Span(0, 2), yes_no="YES") if is_yes else Annotation(Span(0, 2), (Span(0, 1),))
        scored = Scored(Candidate(answer, 0, ["yes"], 0, {}), score, score, score)
        answers.append(Answered(Truth((answer if right else Annotation(),)), scored))
    given = refit(Calibration(), answers).given
    assert given.threshold_for(0.8) < 0.8 and (given.yes_no_threshold(0.8) < 1) == gives
    quotes = refit(Calibration(), [each for each in answers if each.yes_no == "NONE"]).given
    assert (given.slope, given.intercept, given.spread) == (quotes.slope, quotes.intercept, quotes.spread)


@pytest.mark.parametrize(
    ("text", "exact_spans", "is_right"), [("in 1932", False, True), ("in 1932", True, False), ("1932", True, True)]
)
def test_a_short_score_is_calibrated_on_what_it_claims_and_a_near_span_is_still_given(text, exact_spans, is_right):
    answer = Annotation(Span(0, 2), (Span(0, 1),))
    scored = Scored(Candidate(answer, 0, [text], 0, {}), 1, 1, 1, short_is_exact=exact_spans)
    answers = [Answered(Truth((), Label("span", (("1932",),))), scored)]
    assert [outcomes(answers, part)[0].right for part in ("short", "given")] == [is_right, True]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        *(({"precision": value}, "between 0 and 1") for value in (0, 1, 80, -0.5, float("nan"))),
        ({"precision": 0.9, "always_answer": True}, "Leave out always_answer"),
        ({"precision": 0.9, "guaranteed": True}, "Leave out guaranteed or precision"),
    ],
)
def test_a_precision_that_cannot_be_kept_is_refused(encoder, options, message):
    with pytest.raises(UserError, match=message):
        reader_at(encoder, 0.9).ask("when", "In 1932.", **options)


def test_a_model_that_is_not_calibrated_keeps_its_own_threshold_and_refuses_a_precision(encoder):
    reader = reader_at(encoder, 0.2, spread=())
    assert reader.ask("when", "In 1932.")
    with pytest.raises(UserError, match="needs a calibrated model"):
        reader.ask("when", "In 1932.", precision=0.9)


def test_the_commands_refuse_it_too(command, finished_run, tmp_path):
    options = "--model", finished_run / "model", "--precision", "0.9"
    predicting = "predict", SAMPLE_DEV, "--output", tmp_path / "p.json", *options
    assert "needs a calibrated model" in command("ask", "when", SAMPLE_DEV, *options, fails=True).error
    assert "needs a calibrated model" in command(*predicting, fails=True).error
    assert "Leave out always_answer or score" in command(*predicting, "--score", "heuristic", fails=True).error
