"""The ablation of a model that chooses among candidates."""

from reflectnet.config import Config

# From the least to the most: each adds one part to the one before.
ADDITIONS = {
    "head-features-alone": ["reflection.without=[encoder,choice,rivals,ranker,checker]"],
    "paper": ["reflection.without=[choice,span_states,rivals,ranker,checker]"],
    "choice": ["reflection.without=[span_states,rivals,ranker,checker]"],
    "span-states": ["reflection.without=[rivals,ranker,checker]"],
    "rivals": ["reflection.without=[ranker,checker]"],
    "ranker": ["reflection.without=[checker]"],
}


def additions(config: Config) -> dict[str, list[str]]:
    return ADDITIONS if config.reflection.candidates > 1 else {}
