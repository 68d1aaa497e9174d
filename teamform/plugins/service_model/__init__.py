"""Algorithms for agents that fill service slots."""

from teamform.core.api import Algorithm, hookimpl
from teamform.plugins.service_model.descriptors import ALGORITHMS


@hookimpl
def teamform_register() -> tuple[Algorithm, ...]:
    return ALGORITHMS
