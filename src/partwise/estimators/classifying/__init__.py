"""The pieces of `DocumentClassifier`."""
