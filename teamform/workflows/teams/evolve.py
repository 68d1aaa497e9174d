"""Evolving a team for a construction schema, validating it, and replaying an episode."""

import logging
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from teamform.core.contract import TeamSizeMethod
from teamform.core.loader import load_plugins
from teamform.core.model.construction import MAX_ROBOTS, check_size, parse_schema
from teamform.core.runtime.progress import Progress, silent
from teamform.core.runtime.stopping import Stop
from teamform.errors import InputError
from teamform.files import StrPath, check_outputs
from teamform.simulation.checkpoints import restore_checkpoint, save_checkpoint
from teamform.simulation.episodes import Arena, Purpose, episode_seeds
from teamform.simulation.evolution import Evolution
from teamform.simulation.options import World
from teamform.simulation.performance import EPISODES, SUCCESS, Performance
from teamform.simulation.recipe import GENERATIONS, Recipe, check_generations
from teamform.simulation.team import Team, load_team, save_team
from teamform.simulation.trace import Episode, Frame
from teamform.simulation.validation import Validator

logger = logging.getLogger(__name__)

_CHECKPOINT_SECONDS = 2


@dataclass(frozen=True)
class Evolved:
    """A team, and how it did on unseen episodes."""

    team: Team = field(metadata={"json": False})
    method: str
    schema: str
    generations: int
    seed: int
    team_size: int
    blocks_mean: float
    success: float
    out: Path | None


@dataclass(frozen=True)
class Validation:
    """A team's figures at its evolved size, those of untrained teams, and the size curve."""

    method: str
    schema: str
    episodes: int
    seed: int
    team_size: int
    blocks_mean: float
    blocks_interval: tuple[float, float]
    success: float
    success_interval: tuple[float, float]
    untrained_blocks_mean: float
    untrained: Performance
    size_curve: tuple[Performance, ...]
    sufficient_size: int | None
    """The smallest size on the curve that finishes 90% of the episodes."""

    @property
    def evolved(self) -> Performance:
        blocks = self.blocks_mean, self.blocks_interval
        return Performance(self.team_size, *blocks, self.success, self.success_interval)


@dataclass(frozen=True)
class Replay:
    schema: str
    world: World
    seed: int
    team_size: int
    blocks_joined: int
    steps: list[Frame]
    """The start, and then the world after each step."""


def evolve_team(
    method: str,
    schema: str | int,
    *,
    generations: int = GENERATIONS,
    seed: int = 0,
    out: StrPath | None = None,
    rules: Mapping[str, int | str] | None = None,
    options: Mapping[str, object] | None = None,
    threads: int | None = None,
    plugins: Sequence[StrPath] = (),
    progress: Progress = silent,
) -> Evolved:
    """Evolve a team, and write it to `out`.

    While it runs, `out` + ".checkpoint" holds its state, from which the same call resumes.
    """
    check_generations(generations)
    found = load_plugins(plugins).find(method, TeamSizeMethod)
    recipe = Recipe.of(found, parse_schema(schema, rules), seed, options)
    check_outputs([out], plugins)
    evolution = Evolution(recipe, threads)
    # Nothing can be kept beside a device or a pipe.
    resumable = out is not None and (Path(out).is_file() or not Path(out).exists())
    checkpoint = Path(f"{out}.checkpoint") if resumable else None
    if checkpoint:
        _run_with_checkpoints(evolution, generations, checkpoint, progress)
    else:
        run_evolution(evolution, generations, Stop(), progress)
    team = evolution.best_team()
    if out is not None:
        save_team(team, out)
    if checkpoint:
        checkpoint.unlink(missing_ok=True)
    unseen = Validator(team, seed=seed, threads=threads).trained(len(team.members))
    return Evolved(
        team=team,
        method=team.method,
        schema=team.schema.letters,
        generations=generations,
        seed=seed,
        team_size=unseen.size,
        blocks_mean=unseen.blocks_mean,
        success=unseen.success,
        out=None if out is None else Path(out),
    )


def run_evolution(
    evolution: Evolution,
    generations: int,
    stop: Stop,
    progress: Progress,
    after_each: Callable[[], None] = lambda: None,
) -> None:
    """Advance to that generation, unless `stop` ends it sooner."""
    recipe = evolution.recipe
    task = f"Evolving {recipe.method.name} on {recipe.schema}"
    progress(task, evolution.generation, generations)
    while evolution.generation < generations and not stop():
        trial = evolution.advance()
        best = trial.outcomes.blocks.mean(axis=1).max()
        state = f"team of {len(trial.teams[0])}, {best:.1f} blocks"
        progress(f"{task}: {state}", evolution.generation, generations)
        after_each()


def _run_with_checkpoints(
    evolution: Evolution, generations: int, checkpoint: Path, progress: Progress
) -> None:
    if checkpoint.exists():
        restore_checkpoint(evolution, checkpoint)
        if evolution.generation > generations:
            raise InputError(
                f"{checkpoint} is already at generation {evolution.generation}; "
                "ask for at least that many, or delete it to start afresh"
            )
        logger.info("Resuming from generation %d.", evolution.generation)
    saved_at = time.monotonic()

    def save_if_due() -> None:
        nonlocal saved_at
        if time.monotonic() - saved_at >= _CHECKPOINT_SECONDS:
            save_checkpoint(evolution, checkpoint)
            saved_at = time.monotonic()

    stop = Stop()
    with stop.on_ctrl_c():
        run_evolution(evolution, generations, stop, progress, save_if_due)
    if stop.interrupted:
        save_checkpoint(evolution, checkpoint)
        logger.info("Saved generation %d. The same command resumes.", evolution.generation)
        raise KeyboardInterrupt


def validate_team(
    team: Team | StrPath,
    *,
    episodes: int = EPISODES,
    seed: int = 0,
    max_size: int = MAX_ROBOTS,
    threads: int | None = None,
    progress: Progress = silent,
) -> Validation:
    """Play a team, or a team file, on unseen episodes: as it is, and at sizes up to `max_size`."""
    team = team if isinstance(team, Team) else load_team(team)
    check_size(max_size)
    validator, size = Validator(team, episodes, seed, threads), len(team.members)
    curve = []
    for robots in range(1, max_size + 1):
        progress(f"Playing a team of {robots}", robots - 1, max_size)
        curve.append(validator.trained(robots))
    own = curve[size - 1] if size <= max_size else validator.trained(size)
    untrained = validator.untrained(size)
    return Validation(
        method=team.method,
        schema=team.schema.letters,
        episodes=episodes,
        seed=seed,
        team_size=size,
        blocks_mean=own.blocks_mean,
        blocks_interval=own.blocks_interval,
        success=own.success,
        success_interval=own.success_interval,
        untrained_blocks_mean=untrained.blocks_mean,
        untrained=untrained,
        size_curve=tuple(curve),
        sufficient_size=next((point.size for point in curve if point.success >= SUCCESS), None),
    )


def replay_team(team: Team | StrPath, *, seed: int = 0, size: int | None = None) -> Replay:
    """Trace the first episode that `validate_team` plays with this seed."""
    team = team if isinstance(team, Team) else load_team(team)
    members = team.lineup(len(team.members) if size is None else size)
    episode_seed = int(episode_seeds(1, seed, Purpose.VALIDATION)[0])
    frames = Episode(Arena(team.schema, team.world), members, episode_seed).play()
    joined = sum(len(frame.joins) for frame in frames)
    return Replay(team.schema.letters, team.world, seed, len(members), joined, frames)
