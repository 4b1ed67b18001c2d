"""Enumeration, which shares no arithmetic with the algorithms that it checks."""
