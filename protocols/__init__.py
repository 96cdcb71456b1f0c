"""What clients share: messages, the stimulus/reaction language and the connection."""
