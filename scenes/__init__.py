"""The content that ships with townsfolk."""
