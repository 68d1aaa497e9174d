"""The ten algorithms in which agents pool amounts of resources. Each has a module of its name."""

from collections.abc import Iterable

from teamform.core.api import Algorithm, hookimpl
from teamform.plugins.resource_model.descriptors import ALGORITHMS


@hookimpl
def teamform_register() -> Iterable[Algorithm]:
    return ALGORITHMS
