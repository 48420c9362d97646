"""Training the clusterer of documents."""
