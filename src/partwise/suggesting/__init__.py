"""Which sentences are worth annotating next."""
