"""Each provider's small, larger and decision models: offered if its key is set, never chosen."""

SUGGESTED = {
    "openai": ("gpt-6-luna", "gpt-6-sol", "decisions:gpt-6-luna"),
    "anthropic": ("claude-haiku-4-5", "claude-sonnet-4-6"),
    "gemini": ("gemini-3.1-flash-lite", "gemini-3.5-flash"),
    "systemone": ("jev-latest",),
}
