"""Work that runs in someone else's process: its threads, its progress, and stopping it."""
