"""Judging: the large model reads a question's chunks in turn, and stops as soon as it is sure of one."""

from collections.abc import Mapping, Sequence

from reflectnet.methods.effort import Effort
from reflectnet.methods.ranked.judged.finding import TWIN, Search, likeness
from reflectnet.methods.ranked.judged.networks import Networks
from reflectnet.methods.ranked.judged.screening import Screened
from reflectnet.models.judge import Judgement

Judgements = dict[int, Judgement]
"""By a chunk's place in `Search.found`."""

SURE_ODDS = 1.5  # not a confidence, so that neither calibrating nor teaching can change what is read
_ONE_AT_A_TIME = 2  # after this many chunks, the rest are judged together
_HOPELESS = 6.0  # a chunk this far below the most relevant is not judged
_CLOSE = 1.0  # another file's chunk is a rival if its relevance is this near, or if they are twins


def judge(
    searches: Sequence[Search], screened: Sequence[Mapping[int, Screened]], networks: Networks, effort: Effort
) -> list[Judgements]:
    """All the questions take each turn together, so that they share batches. With no screen, `screened` are empty."""
    judgements: list[Judgements] = [{} for _ in searches]
    while True:
        wanted = [
            (number, place)
            for number, search in enumerate(searches)
            for place in _next_turn(search, screened[number], judgements[number], effort)
        ]
        if not wanted:
            return judgements
        pairs = [(searches[number].wording.text, searches[number].found[place].chunk.text) for number, place in wanted]
        for (number, place), judgement in zip(wanted, networks.judge.judge(pairs), strict=True):
            judgements[number][place] = judgement


def within_reach(search: Search, effort: Effort) -> list[int]:
    """The places of the chunks that are relevant enough to be judged."""
    return [
        place
        for place, found in enumerate(search.found[: effort.judged_chunks])
        if found.relevance > search.found[0].relevance - _HOPELESS
    ]


def rival_of(search: Search, place: int) -> int | None:
    """The chunk of another file that is likeliest to say otherwise, as an older copy of a handbook might."""
    chosen = search.found[place]
    for other_place, other in enumerate(search.found):
        is_ruled_out = other.lacks_name_of_other_file and not chosen.lacks_name_of_other_file
        if other.document == chosen.document or other.chunk.body == chosen.chunk.body or is_ruled_out:
            continue
        if other.relevance > chosen.relevance - _CLOSE or likeness(chosen.chunk.body, other.chunk.body) >= TWIN:
            return other_place
    return None


def sure_without_judge(search: Search, screened: Mapping[int, Screened]) -> int | None:
    """The place of the screen's best chunk, if it is sure of that one and no other file may say otherwise."""
    best = max(screened, key=lambda place: screened[place].logit, default=None)
    return best if best is not None and screened[best].is_sure and rival_of(search, best) is None else None


def _next_turn(search: Search, screened: Mapping[int, Screened], judgements: Judgements, effort: Effort) -> list[int]:
    sure = [place for place, judgement in judgements.items() if judgement.odds >= SURE_ODDS]
    if sure and not effort.reads_everything:
        rival = rival_of(search, min(sure))
        return [] if rival is None or rival in judgements else [rival]
    waiting = [place for place in within_reach(search, effort) if place not in judgements]
    if not screened:
        return waiting[:1] if len(judgements) < _ONE_AT_A_TIME else waiting
    if sure_without_judge(search, screened) is not None:
        return []
    hopeful = [place for place in waiting if place in screened and not screened[place].is_hopeless]
    return sorted(hopeful, key=lambda place: -screened[place].logit)[:1]
