"""Models behind an HTTP endpoint, on the official OpenAI and Anthropic clients."""
