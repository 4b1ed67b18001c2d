"""Variables, factors, models, and the tables that come back as answers."""
