"""The world's rules, on scenes that are worked out by hand."""

import math

import pytest
from pytest import approx

from teamform.simulation.controllers import scripted
from teamform.simulation.network import BIAS
from tests.simulation.scenes import (
    ALWAYS_GRIPS,
    EAST,
    EASTWARD,
    GRIP,
    GRIPS_ONCE,
    NORTH,
    STILL,
    demand,
    scene,
    sensors,
    steps,
    wired,
)

FAR = (0.9, 0.9)


def outside_zone(place):
    return math.dist(place, (0.5, 0.5)) > 0.08


def test_a_robot_moves_one_stride_in_its_own_frame():
    north_east = wired((BIAS, EAST, 1), (BIAS, NORTH, 1), (BIAS, GRIP, -9))
    robots = [(EASTWARD, 0.2, 0.2), (EASTWARD, 0.2, 0.4, 90), (north_east, 0.2, 0.7, 45)]
    moved = scene("A", [FAR], robots).step().robots
    assert moved == [approx(place, abs=1e-5) for place in [(0.21, 0.2), (0.2, 0.41), (0.2, 0.71)]]


@pytest.mark.parametrize(
    "robots", [[(EASTWARD, 0.995, 0.3)], [(EASTWARD, 0.3, 0.3), (STILL, 0.325, 0.3)]]
)
def test_a_wall_or_a_robot_turns_the_frame_and_one_step_is_tried_along_it(robots):
    moves = set()
    for seed in range(20):
        episode = scene("A", [FAR], robots)
        episode.world["random"] = seed * 2**40
        start, (place, *others) = robots[0][1:], episode.step().robots
        forward = episode.robots[0]["cos"], episode.robots[0]["sin"]
        tried = [at + 0.01 * along for at, along in zip(start, forward, strict=True)]
        free = tried[0] <= 1 and all(math.dist(tried, other) >= 0.02 for other in others)
        assert place == approx(tried if free else start, abs=1e-5)
        moves.add(bool(free))
    assert moves == {True, False}


def test_overlapping_robots_may_part_and_blocks_obstruct_nothing():
    episode = scene("A", [(0.315, 0.3)], [(EASTWARD, 0.305, 0.3), (STILL, 0.3, 0.3)])
    assert episode.step().robots[0] == approx((0.315, 0.3))


def test_sensors_show_the_nearest_of_each_kind_in_each_quadrant_of_the_frame():
    blocks = [(0.2, 0.23), (0.21, 0.2), (0.2, 0.238), (0.2, 0.159), (0.175, 0.2)]
    robots = [(STILL, 0.2, 0.2, 90), (STILL, 0.2, 0.168)]
    episode = scene("ABABC", blocks, robots)
    episode.step()
    # Turned a quarter to the left, its east is the world's north. Order: north, south, east, west.
    a, b, c, robot = [0, 0, 4 / 9, 0], [0, 1, 0, 0], [0.64, 0, 0, 0], [0, 0, 0, 400 / 32**2]
    assert sensors(episode) == approx([*a, *b, *c, *robot], abs=1e-4)


def test_demand_is_one_for_the_next_type_and_a_half_for_the_one_after():
    episode = scene("CBB", [(0.4, 0.5), FAR, FAR], [(GRIPS_ONCE, 0.4, 0.5)])
    assert demand(episode) == [0, 0.5, 1]
    steps(episode, 5)
    assert demand(episode) == [0, 1, 0]


def test_the_gripper_takes_the_nearest_block_in_range_and_lets_go_where_the_robot_is():
    episode = scene("AB", [(0.23, 0.2), (0.2, 0.22)], [(ALWAYS_GRIPS, 0.2, 0.2)])
    gripped, released = steps(episode, 2)
    assert (gripped.grips, released.grips) == ([1], [None])
    assert released.blocks == [[0.23, 0.2], [0.2, 0.2]]
    assert not sensors(episode)[4:8].any(), "it sensed the block that it held"
    assert scene("A", [(0.241, 0.2)], [(ALWAYS_GRIPS, 0.2, 0.2)]).step().grips == [None]


def test_a_carrier_heads_for_the_zone_and_earns_the_reward_over_the_time_taken():
    episode = scene("C", [(0.5, 0.2)], [(GRIPS_ONCE, 0.5, 0.205)])
    *_, last = episode.play()
    # One step to grip, and 22 strides from 0.205 to the zone's edge at 0.42.
    assert (last.step, last.joins[0].robots) == (23, [0])
    assert episode.world["fitness"][0] == approx(10 / 23)


def test_a_block_of_the_wrong_type_goes_back():
    episode = scene("AB", [FAR, (0.405, 0.5)], [(GRIPS_ONCE, 0.405, 0.5)])
    _, carried, arrived = steps(episode, 3)
    assert (carried.grips, arrived.grips, arrived.joins) == ([1], [None], [])
    assert outside_zone(arrived.blocks[1])


def calling(schema, *others, blocks=()):
    """A scene in which the first block is joined at once, and robot 0 calls from step 2."""
    robots = [(GRIPS_ONCE, 0.415, 0.5), (GRIPS_ONCE, 0.5, 0.57), *others]
    episode = scene(schema, [(0.5, 0.585), (0.415, 0.5), *blocks], robots)
    assert steps(episode, 2)[-1].waiting == 1
    return episode


def test_a_call_is_unanswered_after_fifty_steps():
    episode = calling("CB")
    *waiting, over = steps(episode, 50)
    assert {(frame.waiting, *frame.robots[0]) for frame in waiting} == {(1, 0.425, 0.5)}
    assert (over.waiting, over.grips) == (None, [None, None])
    assert outside_zone(over.blocks[1])
    assert episode.world["unanswered"][:2].tolist() == [1, 0]


def test_a_helper_heads_for_the_waiting_block_and_both_holders_are_paid():
    episode = calling("CB", (scripted(), 0.2, 0.5, 180))
    last = episode.play()[-1]
    assert [(join.block, join.robots) for join in last.joins] == [(1, [0, 2])]
    assert last.robots[2] == approx((0.39, 0.5), abs=1e-5)
    assert episode.world["fitness"][:3] == approx([5 / last.step, 10, 5 / last.step])


def test_each_new_grip_restarts_the_wait():
    episode = calling("BB", (scripted(), 0.2, 0.5))
    frames = steps(episode, 90)
    gripped = next(frame.step for frame in frames if frame.grips[2] == 1)
    assert gripped > 10
    assert next(frame.step for frame in frames if frame.waiting is None) == gripped + 50
    assert not any(frame.joins for frame in frames)


def test_a_waiting_block_is_gripped_before_a_nearer_one():
    episode = calling("CBA", (scripted(), 0.2, 0.5), blocks=[(0.38, 0.5)])
    assert episode.world["joined"] == 1
    joins = [join for frame in steps(episode, 25) for join in frame.joins]
    assert (joins[0].block, joins[0].robots) == (1, [0, 2])


def test_a_second_block_that_arrives_during_a_call_goes_back():
    episode = calling("CBB", (GRIPS_ONCE, 0.5, 0.385), blocks=[(0.5, 0.385)])
    *_, carried, arrived = steps(episode, 3)
    assert (carried.grips[2], arrived.grips[2], arrived.waiting) == (2, None, 1)
    assert outside_zone(arrived.blocks[2])
