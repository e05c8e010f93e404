"""A cell as text, a number, a list, media or a conversation. Each rule is here once."""
