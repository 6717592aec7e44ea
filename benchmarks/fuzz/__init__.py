"""Fuzzing of every parser that cas has, from the project's own fixtures and from what cas itself writes."""
