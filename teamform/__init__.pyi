from .core.checker import Verdict as Verdict, check as check
from .core.formats.mission_reader import parse_mission as parse_mission
from .core.formats.plan_reader import parse_plan as parse_plan
from .core.model.data import to_data as to_data
from .core.model.mission import Mission as Mission
from .core.model.objective import Score as Score
from .core.model.plan import Coalition as Coalition, Member as Member, Plan as Plan
from .errors import InputError as InputError, TeamformError as TeamformError
from .missions.files import load_mission as load_mission, load_plan as load_plan, save as save
from .missions.generators import generate_mission as generate_mission
from .missions.importers import import_mission as import_mission
from .reports.html import report as report
from .reports.plan_csv import export_csv as export_csv
from .simulation.team import load_team as load_team
from .workflows.experiments.campaign import Campaign as Campaign, benchmark as benchmark
from .workflows.experiments.compare import Comparison as Comparison, compare as compare
from .workflows.experiments.runs import (
    export_run as export_run,
    list_runs as list_runs,
    show_run as show_run,
)
from .workflows.missions import example_mission as example_mission, mission_schema as mission_schema
from .workflows.planning.evaluate import evaluate as evaluate
from .workflows.planning.evaluation import Evaluation as Evaluation
from .workflows.planning.explain import explain as explain
from .workflows.planning.replan import Replanning as Replanning, replan as replan
from .workflows.plugins import check_conformance as check_conformance, new_plugin as new_plugin
from .workflows.selection.algorithms import (
    algorithm_tree as algorithm_tree,
    diff_algorithms as diff_algorithms,
    list_algorithms as list_algorithms,
    list_plugins as list_plugins,
    show_algorithm as show_algorithm,
)
from .workflows.selection.recommend import Recommendation as Recommendation, recommend as recommend
from .workflows.teams.evolve import (
    evolve_team as evolve_team,
    replay_team as replay_team,
    validate_team as validate_team,
)
from .workflows.teams.study import study_teams as study_teams
from .workflows.warmup import warmup as warmup
