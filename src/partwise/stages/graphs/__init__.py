"""The labeller of graphs."""
