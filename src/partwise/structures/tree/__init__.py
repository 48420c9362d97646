"""Dependency trees, scored by their arcs and, at second order, by pairs of adjacent siblings.

Words count from 1 and 0 is the root. In kernels `heads[word]` is a word's head, and `heads[0]` is
unused. Only the arcs listed in a `TreeParts` exist, so pruned arcs cost neither time nor memory.
"""
