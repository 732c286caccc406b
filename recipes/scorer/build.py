"""Builds the package's model around a trained reader: `python -m recipes.scorer.build DATA OUTPUT`.

Stage one's candidates are kept under OUTPUT, so the same command continues, and another `--without` takes a minute.
"""

import dataclasses
from collections import Counter
from collections.abc import Iterator, Sequence
from enum import StrEnum
from functools import partial
from pathlib import Path
from typing import NamedTuple, cast

import msgspec
import numpy as np
import torch
import typer
from msgspec.structs import replace

from recipes.scorer import questions
from recipes.scorer.fitting import Rows, Settings, fit
from recipes.scorer.screen import Row, fit_screen
from reflectnet.config import Speed
from reflectnet.datasets import read_examples
from reflectnet.datasets.example import Label
from reflectnet.methods.effort import BALANCED, EXHAUSTIVE, FAST, Effort
from reflectnet.methods.ranked.judged.features import GROUPS, CheckFeatures, JudgeFeatures
from reflectnet.methods.ranked.judged.replying import ChunkCandidate, replies
from reflectnet.methods.ranked.judged.screening import Screen
from reflectnet.methods.runner import scored_by, scorer_rows
from reflectnet.models.embedder import DEFAULT_EMBEDDER
from reflectnet.models.model import DEFAULT_MODEL, Companion, Model
from reflectnet.models.pretrained import Source
from reflectnet.models.reflection import ReflectionModel, ReflectionShape
from reflectnet.models.scorer import Scorer
from reflectnet.reading.calibrating import Answered, labelled_questions, refit
from reflectnet.reading.driver import in_groups, propose_for_reuse
from reflectnet.reading.labelling import Truth, judge, targets
from reflectnet.reading.predictor import Predictor
from reflectnet.scoring.calibration import Calibration
from reflectnet.system import progress
from reflectnet.system.files import share_out, whole

COMPANIONS = {
    "embedder": DEFAULT_EMBEDDER,
    "ranker": Source("cross-encoder/ms-marco-MiniLM-L6-v2", "233902d25c440f23af6f7d6e94d2946bac0bee0a"),
    "judge": Source("google/flan-t5-large", "0613663d0d48ea86ba8cb3d7a44f0f65dc596a2a"),
}
# The reader's other head features only added noise. Those of yes and no would teach that yes is the safer guess.
_HEAD_FEATURES = (
    "heuristic_score",
    "no_answer_probability",
    "long_only_probability",
    "single_span_probability",
    "multi_span_probability",
    "type_probability",
)
FEATURES = (*_HEAD_FEATURES, *(name for group in GROUPS for name in group._fields))
_WITHOUT_JUDGE = [name for name in FEATURES if name not in (*JudgeFeatures._fields, *CheckFeatures._fields)]
_JUDGE_STATE_SIZE = 1024
_READ_AT_ONCE = 48
_TELLTALE = "ndas"  # its wordings alone tell yes from no, so its short answers teach nothing
_GENERATED = "like-files"  # too easy, and too unlike real questions, to set probabilities by


class _Way(NamedTuple):
    effort: Effort
    weight: float


# One scorer serves every speed. What the screen lets through is too little to learn the judge's state from, so the
# judge also reads without it.
_WAYS = {
    "fast": _Way(FAST, 0.3),
    "balanced": _Way(BALANCED, 0.4),
    "unscreened": _Way(dataclasses.replace(BALANCED, screens=False), 0.7),
}


class Without(StrEnum):
    """For ablations."""

    STATE = "state"
    JUDGE = "judge"
    """Its state, and the features that come from it."""
    FEATURES = "features"


class Mined(NamedTuple):
    """One question's candidates by one way of reading."""

    corpus: str
    way: str
    label: Label
    candidates: list[ChunkCandidate]

    @property
    def truth(self) -> Truth:
        return Truth((), self.label)


def main(data: Path, output: Path, reader: Path = DEFAULT_MODEL, without: Without | None = None) -> None:
    """`data` is the reference data folder, and `reader` a model folder. The model is left under `output`."""
    if not (output / "questions").exists():
        with whole(output / "questions") as draft:
            questions.write(data, draft)
    corpora = sorted((output / "questions").glob("*.jsonl"))
    # The screen decides what the judge reads, so it is fitted first, on what the speed without a judge finds.
    unjudged = mine(_with_judge(reader, FEATURES), corpora, "fast", output / "mined")
    screen = fit_screen(list(_screen_rows(unjudged)), _WITHOUT_JUDGE)
    screened = _with_judge(reader, FEATURES, screen)
    mined = [
        *unjudged,
        *(row for way in ("unscreened", "balanced") for row in mine(screened, corpora, way, output / "mined")),
    ]

    names, settings = _ablated(without)
    model = _with_judge(reader, names, screen)
    scorer = cast(ReflectionModel, model.reflection).scorer
    scorer.load_state_dict(fit(rows_of(mined, scorer), names, settings).state_dict())
    model.calibrations = calibrate(answer_unseen(mined, scorer, settings))
    learnt = [(question.key, question.page) for question in labelled_questions(corpora, None, model)]
    model.seen = np.union1d(model.seen, np.array(learnt, np.int64))
    model.save(output / (f"without-{without}" if without else "model"))


def mine(model: Model, corpora: Sequence[Path], way: str, cache: Path) -> list[Mined]:
    """By the path that `ask` takes. Several processes that run the recipe share out the corpora."""
    predictor = Predictor(model, frozen=True)
    jobs = {cache / f"{corpus.stem}-{way}.msgpack": partial(_mine_corpus, predictor, corpus, way) for corpus in corpora}
    cache.mkdir(exist_ok=True)
    list(progress.bar("Mining", "corpora", share_out(jobs), total=len(jobs)))
    return [mined for path in jobs for mined in msgspec.msgpack.decode(path.read_bytes(), type=list[Mined])]


def rows_of(mined: Sequence[Mined], scorer: Scorer) -> Rows:
    pairs = [(question, candidate) for question in mined for candidate in question.candidates]
    return Rows(
        *scorer_rows([candidate for _, candidate in pairs], scorer),
        targets=torch.tensor([targets(question.truth, candidate) for question, candidate in pairs]),
        weights=torch.tensor([weights for question in mined for weights in _weights(question)]),
    )


def _weights(question: Mined) -> list[tuple[float, float]]:
    """Of each candidate's long and short label. A chunk's label counts once, however many answers it has."""
    weight = _WAYS[question.way].weight
    chunks = [(candidate.document, candidate.chunk) for candidate in question.candidates]
    answer_counts = Counter(chunks)
    return [(weight / answer_counts[chunk], weight * (question.corpus != _TELLTALE)) for chunk in chunks]


def answer_unseen(mined: Sequence[Mined], like: Scorer, settings: Settings) -> Iterator[tuple[Mined, Answered]]:
    """Each question's answer by a scorer that was fitted on all the other corpora."""
    rows = rows_of(mined, like)
    corpus_of_row = np.array([question.corpus for question in mined for _ in question.candidates])
    for corpus in progress.bar("Leaving out", "corpora", sorted(set(corpus_of_row))):
        scorer = fit(rows.where(torch.tensor(corpus_of_row != corpus)), like.feature_names, settings)
        for question in (question for question in mined if question.corpus == corpus):
            best = replies(scored_by(scorer, question.candidates), count=1)
            yield question, Answered(question.truth, best[0] if best else None)


def calibrate(unseen: Iterator[tuple[Mined, Answered]]) -> dict[Speed, Calibration]:
    real = [(question.way, answered) for question, answered in unseen if question.corpus != _GENERATED]
    calibrations = {
        speed: refit(Calibration(), [answered for way, answered in real if way == speed])
        for speed in (BALANCED.speed, FAST.speed)
    }
    return {EXHAUSTIVE.speed: calibrations[BALANCED.speed].borrowed()} | calibrations


def _with_judge(reader: Path, feature_names: Sequence[str], screen: Screen | None = None) -> Model:
    """The reader with its companions, and a scorer that is still to be fitted."""
    model = Model.from_pretrained(reader)
    model.method = "ranked"
    model.settings = {"screen": msgspec.to_builtins(screen)}
    model.prefers_int8 = True
    model.companions = {name: Companion(source) for name, source in COMPANIONS.items()}
    model.windows = replace(model.windows, length=384, step=256)
    shape = ReflectionShape(
        Settings().hidden_size, tuple(feature_names), ("encoder",), given_state_size=_JUDGE_STATE_SIZE
    )
    model.reflection = ReflectionModel(model.mrc.encoder, shape).eval()
    return model


def _screen_rows(unjudged: Sequence[Mined]) -> Iterator[Row]:
    for question in unjudged:
        for candidate in question.candidates:  # with no check, a chunk has one
            right = judge(question.truth, candidate)
            yield Row(candidate.features, right.long, right.short if candidate.answer.short else None)


def _mine_corpus(predictor: Predictor, corpus: Path, way: str, draft: Path) -> None:
    mined = [
        Mined(corpus.stem, way, cast(Label, example.label), cast(list[ChunkCandidate], proposed.candidates))
        for examples in in_groups(read_examples([corpus]), _READ_AT_ONCE)
        for example, proposed in zip(examples, propose_for_reuse(predictor, examples, _WAYS[way].effort), strict=True)
    ]
    draft.write_bytes(msgspec.msgpack.encode(mined))


def _ablated(without: Without | None) -> tuple[Sequence[str], Settings]:
    if without == Without.FEATURES:
        return (), Settings()
    names = _WITHOUT_JUDGE if without == Without.JUDGE else FEATURES
    return names, Settings(components=0) if without else Settings()


if __name__ == "__main__":
    typer.run(main)
