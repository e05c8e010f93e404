import { useState } from "preact/hooks";
import { Button } from "../ui";

interface Props {
  columns: string[];
  offered: string[];
  mostColumns: number;
  onChange(columns: string[]): void;
}

const bringIntoView = (list: HTMLElement | null) => list?.scrollIntoView({ block: "nearest" });

/** Which of the data's columns the table shows. One always stays, since it opens the row. */
export function RowColumns({ columns, offered, mostColumns, onChange }: Props) {
  const [open, setOpen] = useState(false);
  if (offered.length < 2) return null;
  function onFocusOut({ currentTarget, relatedTarget }: FocusEvent) {
    if (!(currentTarget as Element).contains(relatedTarget as Node | null)) setOpen(false);
  }
  return (
    // biome-ignore lint/a11y/noStaticElementInteractions: it only closes the list
    <div
      class="results-columns"
      onFocusOut={onFocusOut}
      onKeyDown={(event) => event.key === "Escape" && setOpen(false)}
    >
      <Button aria-expanded={open} onClick={() => setOpen(!open)}>
        Columns
      </Button>
      {open && (
        <fieldset ref={bringIntoView} class="card" aria-label="Columns shown" tabIndex={-1}>
          {offered.map((name) => {
            const shown = columns.includes(name);
            return (
              <label key={name} class="row">
                <input
                  type="checkbox"
                  checked={shown}
                  disabled={columns.length === (shown ? 1 : mostColumns)}
                  onChange={() =>
                    onChange(shown ? columns.filter((other) => other !== name) : [...columns, name])
                  }
                />
                <span class="truncate">{name}</span>
              </label>
            );
          })}
        </fieldset>
      )}
    </div>
  );
}
