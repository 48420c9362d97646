"""Training the classifier of documents."""
