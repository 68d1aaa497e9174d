"""Mission and plan files."""

import json
from functools import partial
from pathlib import Path

import yaml

from teamform.core.formats.documents import load_document
from teamform.core.formats.mission_reader import parse_mission
from teamform.core.formats.plan_reader import parse_plan
from teamform.core.model.data import to_json
from teamform.core.model.mission import Mission
from teamform.core.model.plan import Plan
from teamform.files import StrPath, write_atomically


def load_mission(path: StrPath) -> Mission:
    """Read and validate a mission in YAML or JSON. An InputError names the file, line and cause."""
    return load_document(
        path, partial(parse_mission, name=Path(path).stem.strip()[:200] or "mission")
    )


def load_plan(path: StrPath) -> Plan:
    """Read a plan in JSON or YAML. `check` says whether it is valid for a mission."""
    return load_document(path, parse_plan)


def save(content: Mission | Plan, path: StrPath) -> None:
    """Write a mission or a plan: as YAML if the file's suffix says so, and otherwise as JSON."""
    is_yaml = Path(path).suffix.lower() in (".yaml", ".yml")
    write_atomically(path, to_yaml(content) if is_yaml else to_json(content, indent=1) + "\n")


def to_yaml(content: Mission | Plan) -> str:
    return yaml.dump(
        json.loads(to_json(content)),
        Dumper=yaml.CSafeDumper,
        default_flow_style=None,
        sort_keys=False,
        allow_unicode=True,
        width=100,
    )
