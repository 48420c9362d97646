"""The tasks that come with partwise."""
