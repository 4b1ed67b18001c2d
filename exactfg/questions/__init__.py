"""The language of questions such as `P(Voting | Favorite=Trump)`."""
