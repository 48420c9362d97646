"""What users hold: scikit-learn's interface to training and to the trained stages."""
