"""From any format to any other that can hold the data."""
