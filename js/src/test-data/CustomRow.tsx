import { useState } from "preact/hooks";
import { useQuery, useSend, useSlice } from "../bridge";
import { Empty, TextField } from "../ui";
import { useVariables } from "./state";

const CONVERSATION = "User: Where is my order?\nAssistant: It arrives on Friday.";

export function CustomRow() {
  const byColumn = new Map(useVariables().map((variable) => [variable.customColumn, variable]));
  // Typed text is row text, so it is asked for and never synced.
  const { data: earlier } = useQuery("data_pane.typed");
  const [typed, setTyped] = useState<Record<string, string>>({});
  const send = useSend();
  const { conditions } = useSlice("data_pane");
  const box = (column: string) => ({
    value: typed[column] ?? earlier?.[column] ?? "",
    onChange: (text: string) => {
      setTyped((before) => ({ ...before, [column]: text }));
      return send("data_pane.type_value", { column, text });
    },
  });
  if (!byColumn.size) {
    return (
      <Empty title="Nothing to fill in yet">
        Each variable that your eval reads gets a box here.
      </Empty>
    );
  }
  return (
    <div class="stack">
      {[...byColumn].map(([column, { variable, optional, owner }]) => (
        <TextField
          key={column}
          label={owner ? `${variable} for ${owner.name}` : variable}
          rows={variable === "conversation" ? 8 : 3}
          placeholder={variable === "conversation" ? CONVERSATION : undefined}
          hint={
            variable === "conversation"
              ? "A transcript, or messages as JSON."
              : optional && "Optional."
          }
          {...box(column)}
        />
      ))}
      {conditions.map((column) => (
        <TextField
          key={column}
          label={column}
          hint="Decides if a child applies."
          {...box(column)}
        />
      ))}
    </div>
  );
}
