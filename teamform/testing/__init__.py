"""What plugin authors test with: the conformance suite, generated missions and brute force."""

from teamform.missions.generators import mission_with
from teamform.testing.brute_force import optimum
from teamform.testing.conformance import check_plugin, checks_for, parametrize_with_checks

__all__ = ["check_plugin", "checks_for", "mission_with", "optimum", "parametrize_with_checks"]
