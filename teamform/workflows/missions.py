"""The bundled missions, and the schema of mission files."""

from dataclasses import dataclass
from typing import Any

from teamform.core.formats.mission_schema import MissionSection
from teamform.core.model.mission import Mission
from teamform.missions.examples import EXAMPLES, example_path
from teamform.missions.files import load_mission
from teamform.missions.generators import FAMILIES


@dataclass(frozen=True)
class Choice:
    name: str
    summary: str


def list_examples() -> list[Choice]:
    return [Choice(name, summary) for name, summary in EXAMPLES.items()]


def list_families() -> list[Choice]:
    return [Choice(name, recipe.summary) for name, recipe in FAMILIES.items()]


def example_mission(name: str) -> Mission:
    """One of the bundled missions, such as `flood`."""
    return load_mission(example_path(name))


def mission_schema() -> dict[str, Any]:
    """The JSON Schema of a mission file, for editors and for programs that write missions."""
    dialect = {"$schema": "https://json-schema.org/draft/2020-12/schema"}
    return dialect | MissionSection.model_json_schema()
