import re
from itertools import permutations

import pytest

from reflectnet.config import Config, flatten, load_config
from reflectnet.errors import UserError
from tests.builders import ROOT


@pytest.fixture
def recipe(tmp_path):
    path = tmp_path / "recipe.yaml"
    path.write_text("mrc:\n  learning_rate: 3e-4\n")
    return path


def test_overrides_take_the_type_of_their_key(recipe):
    overrides = ["output=2024", "data.limit=10", "data.train=[a, b]", "runtime.gradient_checkpointing=true"]
    config = load_config(recipe, [*overrides, "data.cache=null"])
    assert (config.output, config.data.limit, config.data.train, config.data.cache) == ("2024", 10, ["a", "b"], None)
    assert config.runtime.gradient_checkpointing is True
    assert config.mrc.learning_rate == 3e-4


@pytest.mark.parametrize(
    "overrides",
    [["ranker=r", "checker.name=c", "reflection.candidates=4"], ["reflection.folds=2", "mrc.epochs=0"]],
)
def test_keys_that_depend_on_one_another_may_come_in_any_order_but_not_alone(recipe, overrides):
    first, *others = (load_config(recipe, order) for order in permutations(overrides))
    assert all(other == first for other in others)
    with pytest.raises(UserError, match="needs"):
        load_config(recipe, overrides[:-1])


def test_an_override_can_complete_a_recipe(recipe):
    recipe.write_text("reflection: {folds: 2}")
    assert load_config(recipe, ["mrc.epochs=0"]).reflection.folds == 2


def test_a_section_that_is_given_in_part_keeps_its_own_defaults(recipe):
    assert load_config(recipe, ["reflection.epochs=5"]).reflection.learning_rate == 1e-5


@pytest.mark.parametrize(
    ("override", "message"),
    [
        ("data.limt=3", "unknown key data.limt"),
        ("seed.x=3", "unknown key seed.x"),
        ("mrc.batch_size=0", ">= 1 in mrc.batch_size"),
        ("mrc.learning_rate=nan", "mrc.learning_rate"),
        ("seed", "Write key=value"),
    ],
)
def test_a_bad_override_is_named(recipe, override, message):
    with pytest.raises(UserError, match=message):
        load_config(recipe, [override])


@pytest.mark.parametrize(
    ("text", "message"),
    [("mrc: {epoch: 1}", "recipe.yaml: unknown key `epoch` in mrc"), ("seed: 1\na: b: c", "recipe.yaml, line 2")],
)
def test_a_bad_recipe_is_named(recipe, text, message):
    recipe.write_text(text)
    with pytest.raises(UserError, match=message):
        load_config(recipe)


def test_every_recipe_loads_and_has_a_folder_of_its_own():
    outputs = [load_config(path).output for path in (ROOT / "configs").glob("*.yaml")]
    assert len(set(outputs)) == len(outputs) >= 6


def test_the_manual_lists_every_key():
    manual = (ROOT / "docs/configuration.md").read_text()
    keys = [re.sub(r"^(mrc|checker|reflection)\.", "", key) for key, _ in flatten(Config())]
    assert [key for key in keys if f"{key}`" not in manual] == []
