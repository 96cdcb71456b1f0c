"""WHD, the Web Human Director: people, their bodies and their animation."""
