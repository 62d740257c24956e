"""Lazaretto behind other frameworks' interfaces. Each module needs only its own framework."""
