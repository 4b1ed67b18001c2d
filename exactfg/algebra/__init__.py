"""Reading entries, the rings that hold them, and the table with its contraction."""
