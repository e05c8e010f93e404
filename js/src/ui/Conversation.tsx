import type { ShownTurn } from "../bridge";

const ROLES = { system: "System", user: "User", assistant: "Assistant", tool: "Tool result" };

export function Conversation({ turns }: { turns: ShownTurn[] }) {
  return (
    <ol class="conversation">
      {turns.map((turn, position) => (
        <li key={position} class={`turn from-${turn.role}`}>
          {turn.role === "tool" || turn.role === "system" ? (
            <details class={turn.isError ? "aside tone-bad" : "aside"}>
              <summary class="truncate">
                <b>{turn.isError ? "Tool error" : ROLES[turn.role]}</b> {turn.name}{" "}
                <span class="aside-preview">{turn.text.slice(0, 120)}</span>
              </summary>
              <pre>{turn.text}</pre>
            </details>
          ) : (
            <>
              <span class="speaker">{turn.name ?? ROLES[turn.role]}</span>
              {turn.text && <p class="bubble prose">{turn.text}</p>}
              {turn.calls.map((call, number) => (
                <p key={number} class="aside prose">
                  <b>Tool call</b> <code>{`${call.name}(${call.arguments})`}</code>
                </p>
              ))}
            </>
          )}
        </li>
      ))}
    </ol>
  );
}
