"""Conversations in any provider's shape, read into one."""

from composite_widget.values.conversations.chat_formats import read_conversation, tool_calls
from composite_widget.values.conversations.transcript_text import conversation_text
from composite_widget.values.conversations.turns import Role, ToolCall, Turn, to_messages

__all__ = [
    "Role",
    "ToolCall",
    "Turn",
    "conversation_text",
    "read_conversation",
    "to_messages",
    "tool_calls",
]
