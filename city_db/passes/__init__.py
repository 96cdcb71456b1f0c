"""The passes that make a city of a sketch. None of them knows a file format."""
