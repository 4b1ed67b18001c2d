"""The one evaluator, and the queries and runs built on it."""
