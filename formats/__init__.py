"""Readers and writers of outside files. They know nothing of the simulator."""
