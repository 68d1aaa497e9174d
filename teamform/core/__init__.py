"""Missions, plans, the checker, the plugin contract and the dispatcher."""
