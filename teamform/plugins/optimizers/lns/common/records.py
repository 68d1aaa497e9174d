"""The records that kernels work on, and those that all of them have."""

from typing import Any

import numpy as np

from teamform.core.parts import SEARCH_SLACK

NONE = -1
SLACK = SEARCH_SLACK
INT, REAL = "i8", "f8"
INDEX = "u4"  # Unsigned, which spares numba the test for counting from the end.
RANGE = "range"  # Gives `x` and `x_end`: a range of `State.lists`, or for needs of `State.needs`.


def record(**kinds: str) -> np.dtype[Any]:
    fields = []
    for name, kind in kinds.items():
        fields += [(name, INT), (f"{name}_end", INT)] if kind == RANGE else [(name, kind)]
    return np.dtype(fields, align=True)


POINT = record(x=REAL, y=REAL, z=REAL)
ENTRY = record(item=INT, key=REAL)  # Of a heap.

# What the driver sets.
SETTINGS = record(
    reach=INT,
    quota=INT,  # How many holders of each need are tried.
    tries=INT,  # At forming one coalition.
    speculation=INT,  # Whether a pass takes tasks at a loss, for the required ones after them.
    depth=INT,  # The row of `State.levels` that is being improved. Those before it are held.
    keeps_count=INT,  # What is held would hardly survive the loss of a task.
    keeps_makespan=INT,
    sharpness=INT,  # How often a value is squared for a power mean.
    walks=INT,  # Whether the level, or one that is held, depends on each task's start.
    tenure=INT,  # The least number of moves for which undoing one is tabu.
    patience=INT,  # How many moves without a better plan end an episode.
    shifts=INT,  # The most changes to a list in one move.
    removals=REAL,  # The mean number of tasks in a ruin.
    longest=REAL,  # And the most in one string.
    additions=INT,  # The most draws of undone tasks for it.
    nearest=INT,  # How many of a task's neighbours that are done are looked at.
    exchanges=INT,  # How many are drawn for each ruin.
    reach_per_energy=REAL,  # The most distance that a unit of energy is likely to buy.
    cutoff=REAL,  # Where the energy is only distance: its weight.
    temperature=REAL,
    skipping=REAL,  # The greatest chance that a task is passed over, to leave its room to others.
    margin=REAL,  # How far from the present makespan insertion aims, and may stray.
    levelling=REAL,  # The chance that it aims below the ruined route's own finish instead.
    pace=REAL,  # A typical agent's.
    # The prices that guide insertion, for each unit of:
    cost_price=REAL,
    load_price=REAL,
    duration_share=REAL,  # How much of a task's duration counts in the load.
    travel_price=REAL,
    distance_price=REAL,
    agent_price=REAL,  # An agent that had no task.
    busy_price=REAL,  # Time beyond that of the busiest agent.
    change_price=REAL,  # A member that the task did not have before.
    push_price=REAL,  # Delay to the next visit.
    overrun_price=REAL,  # Time beyond the makespan that is aimed at.
    decay_price=REAL,  # Utility that is lost by ending later.
    wait_price=REAL,  # Time from the task's earliest start.
)
