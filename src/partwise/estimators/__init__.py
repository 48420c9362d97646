"""What users train: features, a structure or task, and a learner, behind one `fit`."""
