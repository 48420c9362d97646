"""From options and data to a plan, and from a plan to a trained stage."""
