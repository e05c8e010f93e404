"""What we say to users: errors, their remedies and common phrases. It imports nothing of ours."""
