import os
from contextlib import ExitStack

os.environ["HAYSTACK_TELEMETRY_ENABLED"] = "False"
os.environ["LANGSMITH_TRACING_V2"] = "false"  # the first of the names that LangChain looks at
os.environ["SE_AVOID_STATS"] = os.environ["SE_OFFLINE"] = "true"  # Selenium

import pytest

from reflectnet import Reader
from reflectnet.serving.app import create_app
from tests.serving.running import serving
from tests.serving.scripted import ScriptedReader


@pytest.fixture(scope="session")
def reader(tiny_model):
    return Reader.from_pretrained(tiny_model)


@pytest.fixture
def scripted():
    return ScriptedReader()


@pytest.fixture
def start(scripted):
    """Starts a server, by default on the scripted reader, and gives a client of it."""
    with ExitStack() as stack:
        yield lambda reader=scripted, **settings: stack.enter_context(serving(create_app(reader, **settings)))
        scripted.may_go_on.set()
