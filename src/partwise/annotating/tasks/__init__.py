"""What can be annotated. Each task reads, guesses, trains and exports in its own way."""
