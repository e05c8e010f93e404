"""What every pane shares: the session, its drafts and its allowance."""
