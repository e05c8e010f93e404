"""The customer's side of a conversation."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from composite_widget.models.connection import CallFailed, ChatConnection, Message
from composite_widget.sources.simulation.scenarios import Scenario
from composite_widget.values.conversations import Turn
from composite_widget.values.conversations.transcript_text import indented

_MAX_TOKENS = 200
_END = re.compile(r"[\[<(]END[\]>)]|^\W*END\W*$|\bEND\s*$")
_OWN_LABEL = re.compile(r"\A\W*(?:Customer|User|You)\W*:\W*?\s", re.IGNORECASE)
_AGENT_LINE = re.compile(r"^\W*(?:Agent|Assistant)\W*:", re.MULTILINE)

_ROLE = """\
You play a customer who is chatting with a company's support agent.

Who you are: {persona}
What you want: {goal}

Write only the customer's next message, in the first person, in one to three sentences. \
Never write the agent's side. \
If the agent asks for a detail that you were not given, make one up."""
_FIRST = "Write the customer's first message to the agent."
_NEXT = """\
The chat so far:

{chat}

If the customer has what they want, or the agent has finally refused or handed the chat over, \
write only [END]. Otherwise write the customer's next message."""


@dataclass(frozen=True, slots=True)
class Said:
    text: str
    leaves: bool


async def next_message(
    connection: ChatConnection, scenario: Scenario, turns: Sequence[Turn], seed: int
) -> Said:
    if not turns and scenario.opening:
        return Said(scenario.opening, leaves=False)
    reply = await connection.chat(_prompt(scenario, turns), max_tokens=_MAX_TOKENS, seed=seed)
    # A small model may go on to write the agent's answer too.
    own_part = _AGENT_LINE.split(_OWN_LABEL.sub("", reply.strip()))[0]
    text = _END.sub("", own_part).strip()
    if text.startswith('"') and text.endswith('"') and text.count('"') == 2:
        text = text[1:-1]
    # Nobody leaves before they have spoken, or straight after asking a question.
    leaves = bool(turns and _END.search(own_part)) and not text.endswith("?")
    if not text and not leaves:
        raise CallFailed("The model wrote no message for the customer.")
    return Said(text, leaves)


def _prompt(scenario: Scenario, turns: Sequence[Turn]) -> list[Message]:
    """A customer sees the agent's words, and not its tools."""
    chat = "\n".join(
        indented(f"{'Customer' if turn.role == 'user' else 'Agent'}: {turn.text}")
        for turn in turns
        if turn.role in ("user", "assistant") and turn.text
    )
    persona = scenario.persona or "An ordinary customer."
    return [
        {"role": "system", "content": _ROLE.format(persona=persona, goal=scenario.goal)},
        {"role": "user", "content": _NEXT.format(chat=chat) if turns else _FIRST},
    ]
