"""What each command does. `townsfolk.cli` imports these only when it needs them."""
