"""The neighbourhood for a makespan where nobody travels, and like agents need only be counted."""
