"""CITY: builds, stores and answers questions about an informed environment."""
