"""Methods that find how many robots a task needs."""

from teamform.core.api import TeamSizeMethod, hookimpl
from teamform.plugins.team_size.options import Breeding, NeatBreeding

_REFERENCE = "Nitschke and Tolkamp, Approaches to Dynamic Team Sizes"

CONE2 = TeamSizeMethod(
    name="cone2",
    code="CONE-2",
    summary="Adds a robot when calls for help go unanswered: small teams for cooperative work.",
    reference=_REFERENCE,
    run="teamform.plugins.team_size.cone2:Cone2",
    attributes={
        "adaptation_signal": "behaviour",
        "controller_topology": "fixed",
        "cooperation": "high",
        "team_size": "small",
    },
    options=Breeding.options(),
)

NEAT = TeamSizeMethod(
    name="neat",
    code="NEAT",
    summary="Seats one robot for each species: larger teams, best where little help is needed.",
    reference=_REFERENCE,
    run="teamform.plugins.team_size.neat:Neat",
    attributes={
        "adaptation_signal": "diversity",
        "controller_topology": "evolved",
        "cooperation": "low",
        "team_size": "large",
    },
    options=NeatBreeding.options(),
)


@hookimpl
def teamform_register() -> list[TeamSizeMethod]:
    return [CONE2, NEAT]
