"""Planners: each algorithm as a list of steps, made from scopes and sizes alone."""
