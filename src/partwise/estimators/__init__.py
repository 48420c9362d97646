"""The classes that users call: scikit-learn's interface to training and to the trained stages."""
