"""What changes when events overtake a plan: the mission, the plan, and the list of changes."""
