"""Agents that are in several coalitions at once, and what each of their slots then takes."""

from collections.abc import Mapping

from frozendict import frozendict

from teamform.core.fields import Amounts, Flag, Map, Name
from teamform.core.model.features import Feature
from teamform.core.rules.draft import Draft
from teamform.core.rules.reading import Reading
from teamform.core.rules.rule import Field, Rule
from teamform.errors import FieldError, Location

Claims = Mapping[str, Mapping[str, float]]


def _read(stated: Claims, reading: Reading, at: Location) -> Claims:
    if stated and not reading.source.overlap:
        raise FieldError(at, "claims apply only with `overlap: true`")
    claims = {}
    for service, amounts in stated.items():
        for resource in amounts:
            reading.in_use(reading.resources, resource, (*at, service, resource))
        service = reading.in_use(reading.services, service, (*at, service))
        claims[service] = reading.resources.add_amounts(amounts)
    return frozendict(claims)


def _allow_overlap(draft: Draft) -> None:
    draft.data["overlap"] = True


def _draw_claims(draft: Draft) -> None:
    offered = sorted({name for agent in draft.agents for name in agent["services"]})
    claiming = draft.rng.sample(offered, max(1, len(offered) - 1))
    draft.data["claims"] = {name: {"cpu": draft.rng.randint(2, 6)} for name in claiming}
    for agent in draft.agents:
        agent.setdefault("resources", {})["cpu"] = draft.rng.randint(6, 12)


OVERLAP = Rule(
    Feature.OVERLAP,
    lambda mission: mission.overlap,
    mission=[Field("overlap", Flag, "An agent may be in several coalitions at once.")],
    generate=_allow_overlap,
)
CLAIMS = Rule(
    Feature.CLAIMS,
    lambda mission: bool(mission.claims),
    mission=[Field("claims", Map[Name, Amounts], "What a slot takes.", _read)],
    implies=[Feature.OVERLAP, Feature.SERVICES],
    generate=_draw_claims,
)
