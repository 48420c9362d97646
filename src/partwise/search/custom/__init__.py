"""Users' tasks: their interface, and how the engine runs them."""
