"""How the tests are run: which of them are quick, and in how many processes. The fixtures are in tests/conftest.py."""

import joblib
import pytest

COSTLY_FIXTURES = {"browser", "checker", "checkpoint", "encoders", "finished_run", "gpu", "ranker"}
"""They build or train a model, or start a browser. A fixture that uses one of them need not be listed."""

SLOW_PATHS = (
    "tests/cli/test_download.py",
    "tests/models/test_word_level.py",
    "tests/retrieval/test_embedding.py",
    "tests/retrieval/test_index.py",
    "tests/system/test_launch.py",
    "tests/test_default_model.py",
    "tests/training/test_launcher.py",
    "tests/training/test_loop.py",
    "tests/training/test_resuming.py",
)
"""Most of their tests start processes, train, or load a pretrained model."""


@pytest.hookimpl(tryfirst=True)  # before `-m` selects
def pytest_collection_modifyitems(items):
    for item in items:
        if item.nodeid.startswith(SLOW_PATHS):
            item.add_marker(pytest.mark.slow)
        if not item.get_closest_marker("slow") and COSTLY_FIXTURES.isdisjoint(item.fixturenames):
            item.add_marker(pytest.mark.quick)


@pytest.hookimpl(optionalhook=True)
def pytest_xdist_auto_num_workers():
    """In a container, xdist would count the host's cores. joblib heeds the container's limits."""
    return joblib.cpu_count()
