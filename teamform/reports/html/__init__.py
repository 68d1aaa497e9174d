"""A plan as one self-contained page. What is past a figure's limit is counted, not drawn."""

from collections.abc import Mapping

from jinja2 import Environment, PackageLoader, StrictUndefined

from teamform.core.model.objective import COUNT, Term
from teamform.core.model.plan import Coalition, Member
from teamform.core.wording import counted, listed, number
from teamform.files import StrPath, write_atomically
from teamform.reports.catalogue import describe_values
from teamform.reports.evaluation import shown_terms
from teamform.reports.html import curves
from teamform.reports.html.drawing import WIDTH
from teamform.reports.html.journeys import journeys, service_colours
from teamform.reports.html.network import network
from teamform.reports.html.routes import route_map
from teamform.reports.html.schedule import AXIS, panels
from teamform.reports.recommendation import describe_belief
from teamform.simulation.performance import SUCCESS
from teamform.workflows.planning.evaluation import Evaluation

MAX_ROWS = 400  # Of one table.
MAX_MEMBERS = 10  # Named in one row.
MAX_CURVES = 12


def report(result: Evaluation, path: StrPath) -> None:
    """Write the result of `evaluate` or `replan` as an HTML page that works offline."""
    write_atomically(path, _page(result).encode(errors="replace"))


def _page(result: Evaluation) -> str:
    mission, plan = result.mission, result.plan
    colours = service_colours(plan)
    ways = journeys(mission, plan) if mission.timed else []
    left_out = [(mission.task(entry.task), entry) for entry in plan.unassigned]
    sizings = [(sized, curve) for sized in result.sizings for curve in sized.curves]
    template = _environment().get_template("page.html")
    return template.render(
        result=result,
        mission=mission,
        advice=result.recommendation,
        changes=getattr(result, "changes", None),
        used=len({name for coalition in plan.coalitions for name in coalition.agents}),
        terms=shown_terms(result),
        earning=Term.UTILITY in result.objective.terms,
        counts_only=result.objective.measure == COUNT,
        colours=colours,
        journeys=ways,
        panels=panels(mission, ways, colours),
        map=route_map(mission, plan, ways, colours),
        network=network(mission, plan),
        coalitions=sorted(plan.coalitions, key=Coalition.span),
        left_out=sorted(left_out, key=lambda pair: (not pair[0].required, -pair[0].utility)),
        curves=[(sized, curve, curves.marks(curve)) for sized, curve in sizings[:MAX_CURVES]],
        curve_count=len(sizings),
    )


def _part(member: Member) -> str:
    gives = [f"{number(amount)} {name}" for name, amount in member.resources.items()]
    return listed([*filter(None, [member.service]), *gives])


def _marks(shared: Mapping[str, str]) -> str:
    """What a cluster's members have in common. What they all lack says less, so it comes last."""
    telling = {name: value for name, value in shared.items() if value not in ("no", "none")}
    return describe_values(dict(list((telling or shared).items())[:3]))


def _environment() -> Environment:
    environment = Environment(
        loader=PackageLoader("teamform.reports", "templates/report"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {
        "number": number,
        "counted": counted,
        "listed": listed,
        "percent": "{:.1%}".format,
        "belief": describe_belief,
        "part": _part,
        "marks": _marks,
    }
    environment.globals |= {
        "WIDTH": WIDTH,
        "AXIS": AXIS,
        "MAX_ROWS": MAX_ROWS,
        "MAX_MEMBERS": MAX_MEMBERS,
        "SUCCESS": SUCCESS,
        "success_scale": curves.SUCCESS_SCALE,
    }
    return environment
