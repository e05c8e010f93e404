import { type EvalEntry, useSend } from "../bridge";
import { Badge, Description } from "../ui";
import { TYPES, typeLabel } from "./entries";
import { Variables } from "./Variables";

export function EvalRow({ entry }: { entry: EvalEntry }) {
  const send = useSend();
  const { origin, name, description, version } = entry;
  // The name's button is the keyboard's way in: its click reaches the row.
  return (
    <tr onClick={() => send("evals.open", { origin, name })}>
      <td>
        <button type="button" class="evals-name">
          {name}
        </button>
        <p class="muted evals-description" title={description}>
          <Description text={description} />
        </p>
      </td>
      <td class="muted small evals-needs">
        <Variables entry={entry} />
      </td>
      <td class="muted">{typeLabel(entry)}</td>
      <td>
        <Badge tone={origin === "builtin" ? "neutral" : "accent"}>
          {origin === "saved" ? `v${version}` : TYPES[origin]}
        </Badge>
      </td>
    </tr>
  );
}
