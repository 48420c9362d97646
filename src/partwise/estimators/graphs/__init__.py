"""The pieces of `GraphLabeler`."""
