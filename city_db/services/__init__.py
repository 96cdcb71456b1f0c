"""CITY's services. Each module serves the protocol file of the same name."""
