import os

import pytest
from hypothesis import settings

settings.register_profile("quick", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("quick")


@pytest.fixture(scope="session", autouse=True)
def home(tmp_path_factory):
    """Keep the tests' database out of the user's data folder."""
    folder = tmp_path_factory.mktemp("home")
    os.environ["TEAMFORM_HOME"] = str(folder)
    return folder
