"""The page of `partwise annotate`: its project on disk, its server, and its trainer."""
