"""WHD's services and orders, by subject. Each module serves the .protocol file of its name."""
