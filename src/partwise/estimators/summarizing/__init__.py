"""The pieces of `Summarizer`."""
