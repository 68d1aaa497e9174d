"""The neighbourhood for any mission: routes that meet in coalitions."""
