"""The bundled missions, whose comments tell their stories."""

from pathlib import Path

from teamform.errors import InputError, fold, unknown

EXAMPLES = {
    "flood": "Boats, drones and medics race rising water: services, travel and deadlines",
    "warehouse": "Robots pool their lift and battery for heavy loads: resources and costs",
    "radio": "Teams in a mine must stay in radio contact: a network with managers",
    "construction": "Nobody knows how many builders a levee takes: team sizing",
}


def example_path(name: str) -> Path:
    if fold(name) not in EXAMPLES:
        raise InputError(unknown("example", name, EXAMPLES))
    return Path(__file__).with_name(f"{fold(name)}.yaml")
