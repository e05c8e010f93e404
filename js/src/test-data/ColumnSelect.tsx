import { useState } from "preact/hooks";
import { type ShownVariable, useSend } from "../bridge";
import { Button, Select, TextField } from "../ui";

// A column may have any name, so these options start with a character that a column's never does.
const AUTOMATIC = "!automatic";
const UNREAD = "!unread";
const PATH = "!path";
const STALE = "!stale";

interface Props {
  variable: ShownVariable;
  columns: string[];
  /** Sets this child's own mapping, not the composite's. */
  child?: number | null;
  /** Shows that the child follows Test Data, in place of the column that it gets from there. */
  inherits?: boolean;
}

export function ColumnSelect({ variable: binding, columns, child, inherits }: Props) {
  const { variable, optional, column, chosen, fault, candidates, owner } = binding;
  const [path, setPath] = useState<string | null>(null);
  const send = useSend();
  const map = (column: string | null) => send("data_pane.map", { variable, column, child });

  const following = inherits && !owner;
  const unlisted = column && !columns.includes(column) ? [column] : [];
  const names = [...new Set([...candidates, ...unlisted, ...columns])];
  const stale = Boolean(fault && chosen && !following);
  const unset = stale ? STALE : optional && chosen === "" ? UNREAD : AUTOMATIC;
  const value = following ? AUTOMATIC : column ? `=${column}` : unset;
  const automatic =
    column || stale || chosen === "" ? "Find by name" : fault ? "Choose a column…" : "Not read";
  const options = [
    ...(stale ? [{ value: STALE, label: `${chosen} (not found)`, disabled: true }] : []),
    { value: AUTOMATIC, label: inherits || owner ? "As in Test Data" : automatic },
    ...names.map((name) => ({ value: `=${name}`, label: name })),
    ...(optional ? [{ value: UNREAD, label: "Leave unread" }] : []),
    { value: PATH, label: "A path into a column…" },
  ];

  function choose(option: string) {
    setPath(option === PATH ? (chosen ?? column ?? "") : null);
    if (option === PATH) return;
    return map(option === AUTOMATIC ? null : option === UNREAD ? "" : option.slice(1));
  }

  return (
    <div class="data-variable stack tight">
      <Select
        inline
        label={variable}
        value={path === null ? value : PATH}
        options={options}
        disabled={owner?.fixed}
        hint={owner && !inherits ? `For ${owner.name} only.` : optional && "Optional."}
        error={fault}
        onChange={choose}
      />
      {candidates.length > 0 && !following && !owner?.fixed && (
        <div class="row wrap data-candidates">
          {candidates.map((name) => (
            <Button key={name} once small onClick={() => choose(`=${name}`)}>
              <span class="truncate">Use {name}</span>
            </Button>
          ))}
        </div>
      )}
      {path !== null && (
        <TextField
          inline
          mono
          label="Path"
          placeholder="messages.-1.content"
          value={path}
          onChange={(typed) => {
            setPath(typed);
            return map(typed || null);
          }}
        />
      )}
    </div>
  );
}
