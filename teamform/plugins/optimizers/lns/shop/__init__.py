"""The neighbourhood for a makespan where nobody travels, and each task takes one agent."""
