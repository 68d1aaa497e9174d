import math
from itertools import combinations, pairwise

import numpy as np
import pytest
from scipy.special import expit

from teamform.core.model.construction import parse_schema
from teamform.simulation.controllers import scripted, untrained
from teamform.simulation.episodes import Arena, Purpose, episode_seeds
from teamform.simulation.network import Network
from teamform.simulation.options import World
from teamform.simulation.trace import Episode
from tests.simulation.scenes import follow_inputs, sensors

SEEDS = episode_seeds(40, 0, Purpose.VALIDATION)


def mixed_team(size):
    rng = np.random.default_rng(size)
    return [untrained(rng) if seat % 3 == 2 else scripted() for seat in range(size)]


@pytest.mark.parametrize(("schema", "needed"), [("ABAB", 1), ("CBCB", 2), ("CBBB", 3)])
def test_scripted_robots_finish_only_when_there_are_enough_for_every_joint(schema, needed):
    arena = Arena(parse_schema(schema))
    assert (arena.play_team([scripted()] * needed, SEEDS).blocks == 4).mean() > 0.5
    if needed > 1:
        assert arena.play_team([scripted()] * (needed - 1), SEEDS).blocks.max() < 4


def test_results_depend_on_neither_threads_nor_the_episodes_played_before():
    team, schema = mixed_team(5), parse_schema(7)
    one, three = (Arena(schema, threads=n).play_team(team, SEEDS) for n in (1, 3))
    backward = Arena(schema).play_team(team, SEEDS[::-1])
    assert len(set(one.steps)) > 5
    for first, second, third in zip(one, three, backward, strict=True):
        assert np.array_equal(first, second)
        assert np.array_equal(first, third[::-1])


def test_validation_episodes_are_never_those_of_evolution():
    assert not (episode_seeds(500, 3, Purpose.VALIDATION) % 2).any()
    for purpose in Purpose.TRAINING, Purpose.SELECTION:
        assert (episode_seeds(500, 3, purpose) % 2).all()


@pytest.mark.parametrize(("letters", "size"), [("ABCBBB", 6), ("CB" * 20, 20)])
def test_a_trace_obeys_the_rules_and_ends_as_the_fast_path_does(letters, size):
    schema, team = parse_schema(letters), mixed_team(size)
    arena = Arena(schema, World(steps=700))
    frames = Episode(arena, team, SEEDS[0]).play()
    assert all(math.dist(at, (0.5, 0.5)) > 0.08 for at in frames[0].robots + frames[0].blocks)
    for before, after in pairwise(frames):
        for start, end in zip(before.robots, after.robots, strict=True):
            assert round(math.dist(start, end), 4) in (0, 0.01)
            assert 0 <= min(end) <= max(end) <= 1
        for pair in combinations(range(size), 2):
            was, now = (math.dist(*(f.robots[seat] for seat in pair)) for f in (before, after))
            assert now >= min(was, 0.02) - 1e-4
    joins = [join for frame in frames for join in frame.joins]
    assert len(joins) >= 3
    assert "".join(letters[join.block] for join in joins) == letters[: len(joins)]
    assert tuple(len(join.robots) for join in joins) == schema.joints[: len(joins)]
    fast = arena.play_team(team, SEEDS[:1])
    assert (fast.blocks[0], fast.steps[0]) == (len(joins), frames[-1].step)


def test_sensing_in_a_crowd_agrees_with_trigonometry():
    letters = "ABCB" * 10
    episode = Episode(Arena(parse_schema(letters), World(reach=0.1)), mixed_team(20), SEEDS[1])
    frame, joined, readings = episode.step(), set(), 0
    for _ in range(300):
        joined |= {join.block for join in frame.joins}
        hidden = joined | set(frame.grips) - {frame.waiting} | {frame.grips[0]}
        bodies = [
            (ord(letters[b]) - 65, at) for b, at in enumerate(frame.blocks) if b not in hidden
        ]
        heading = complex(episode.robots[0]["cos"], episode.robots[0]["sin"])
        expected, on_an_edge = np.zeros((4, 4)), False
        for kind, place in bodies + [(3, place) for place in frame.robots[1:]]:
            offset = (complex(*place) - complex(*frame.robots[0])) / heading
            on_an_edge |= abs(abs(offset) - 0.1) < 1e-4
            if abs(offset) <= 0.1:
                on_an_edge |= abs(abs(offset.real) - abs(offset.imag)) < 1e-4
                quadrant = [2, 0, 3, 1][round(np.angle(offset) / (np.pi / 2)) % 4]
                reading = min(1, (0.02 / abs(offset)) ** 2) if offset else 1
                expected[kind, quadrant] = max(expected[kind, quadrant], reading)
        frame = episode.step()
        if not on_an_edge:  # The trace's positions are rounded.
            assert sensors(episode) == pytest.approx(expected.ravel(), abs=2e-3)
            readings += np.count_nonzero(expected)
    assert readings > 200


@pytest.mark.parametrize("seed", range(6))
def test_every_step_has_the_networks_outputs_whether_computed_or_remembered(seed):
    rng = np.random.default_rng(seed)
    network = untrained(rng)
    network = Network(network.topology, network.weights * (1 + seed))
    hidden, output = network.weights[:220].reshape(10, 22), network.weights[220:].reshape(3, 10)
    episode = Episode(Arena(parse_schema("AB" * 10)), [network], SEEDS[seed])
    previous = np.zeros(3)
    for inputs, outputs in follow_inputs(episode, 600):
        expected = expit(output @ expit(hidden @ np.concatenate([inputs, previous])))
        assert outputs == pytest.approx(expected, abs=1e-5)
        previous = outputs
