import os
import subprocess
import sys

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


@pytest.fixture
def cli():
    """Run the real command in a new process. `cli("check", a, b, status=1)` expects that status."""

    def run(*arguments, status=0, env=None, cwd=None):
        command = [sys.executable, "-m", "teamform", *map(str, arguments)]
        environment = os.environ | {key: str(value) for key, value in (env or {}).items()}
        done = subprocess.run(command, capture_output=True, text=True, env=environment, cwd=cwd)
        assert "Traceback" not in done.stderr, done.stderr
        assert done.returncode == status, done.stderr
        return done

    return run
