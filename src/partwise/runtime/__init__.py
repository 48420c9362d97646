"""Compilation, threads, files, progress and errors."""
