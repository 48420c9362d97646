"""The summarizer's features of a document's sentences, and of the terms that they share.

A saved model holds weights by the features' names, so a feature may be added, but none may change
its meaning.
"""
