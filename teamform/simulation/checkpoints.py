"""Saving an evolution part-way, as JSON, so that it can go on as if it had never stopped."""

import hashlib
import json
from pathlib import Path
from typing import Any

from teamform.errors import InputError
from teamform.files import MEGABYTE, read_bytes, write_atomically
from teamform.simulation.evolution import Evolution
from teamform.simulation.network import Network

CHECKPOINT_VERSION = 1
_LARGEST = 1024 * MEGABYTE


def save_checkpoint(evolution: Evolution, path: Path) -> None:
    """Write two lines: a header with the checksum of the second, and the state."""
    state = {
        "generation": evolution.generation,
        "champions": [[member.to_data() for member in team] for team in evolution.champions],
        "populations": evolution.populations.save(),
    }
    body = json.dumps(state).encode()
    header = {
        "version": CHECKPOINT_VERSION,
        "recipe": evolution.recipe.to_data(),
        "sha256": hashlib.sha256(body).hexdigest(),
    }
    write_atomically(path, json.dumps(header).encode() + b"\n" + body)


def restore_checkpoint(evolution: Evolution, path: Path) -> None:
    """Take a new evolution to where the checkpoint of the same recipe left off."""
    first_line, _, body = read_bytes(path, _LARGEST).partition(b"\n")
    if fault := _fault(first_line, body, evolution.recipe.to_data()):
        raise InputError(f"{path} {fault}; delete it to start afresh, or choose another --out")
    state = json.loads(body)
    evolution.generation = state["generation"]
    evolution.populations.restore(state["populations"])
    for team in state["champions"]:
        evolution.champions.append([Network.from_links(**member) for member in team])


def _fault(first_line: bytes, body: bytes, recipe: dict[str, Any]) -> str | None:
    try:
        header = json.loads(first_line)
        if header["version"] > CHECKPOINT_VERSION:
            return "is from a newer teamform"
        if header["sha256"] != hashlib.sha256(body).hexdigest():
            return "is damaged"
        differing = [name for name, value in recipe.items() if header["recipe"][name] != value]
    except (ValueError, LookupError, TypeError):
        return "is damaged"
    return f"is of a run that differs in its {' and '.join(differing)}" if differing else None
