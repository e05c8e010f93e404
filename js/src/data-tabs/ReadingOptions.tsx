import { useEffect, useLayoutEffect, useState } from "preact/hooks";
import type { TypedOptions } from "../bridge";
import { Button, NumberField, Select, TextField, type Typed } from "../ui";

interface Props {
  options: TypedOptions;
  attempts: number;
  isWorkbook: boolean;
  failed: boolean;
  onApply: (options: TypedOptions) => unknown;
}

const CHOICES: Record<string, Record<string, string> | undefined> = {
  delimiter: { ",": "Comma", ";": "Semicolon", "\t": "Tab", "|": "Pipe" },
  decimal: { ".": "Point, as in 1.5", ",": "Comma, as in 1,5" },
  quoting: { csv: "Enclose cells", none: "Are plain text" },
};

const PREFIXES: Record<string, string | undefined> = {
  header_row: "Header in row ",
  decimal: "Decimal mark: ",
  quoting: "Quote marks: ",
};

export function choiceLabel(option: string, value: string | number): string {
  return `${PREFIXES[option] ?? ""}${CHOICES[option]?.[value] ?? value}`;
}

function choices(option: string) {
  const labels = Object.entries({ "": "Automatic", ...CHOICES[option] });
  return labels.map(([value, label]) => ({ value, label }));
}

export function ReadingOptions({ options, attempts, isWorkbook, failed, onApply }: Props) {
  const [open, setOpen] = useState(false);
  const [typed, setTyped] = useState<TypedOptions>({});
  useEffect(() => {
    if (failed) setOpen(true);
  }, [failed]);
  // Python's options take over again, so none is carried to another file or sheet unseen.
  useLayoutEffect(() => setTyped({}), [attempts]);
  const field = <K extends keyof TypedOptions>(key: K) => ({
    value: typed[key] ?? options[key] ?? "",
    onChange: (value: Typed) => setTyped((before) => ({ ...before, [key]: value })),
  });
  return (
    <details open={open} onToggle={(event) => setOpen(event.currentTarget.open)}>
      <summary class="muted small">Reading options</summary>
      <div class="reading-options">
        <NumberField
          label="Header row"
          placeholder="Auto"
          min={1}
          step={1}
          {...field("header_row")}
        />
        {!isWorkbook && (
          <>
            <Select label="Delimiter" options={choices("delimiter")} {...field("delimiter")} />
            <Select label="Decimal mark" options={choices("decimal")} {...field("decimal")} />
            <Select label="Quote marks" options={choices("quoting")} {...field("quoting")} />
            <TextField label="Encoding" placeholder="Auto, or cp1252…" {...field("encoding")} />
          </>
        )}
        <TextField label="Keep as text" placeholder="id, postcode" {...field("text_columns")} />
        <Button onClick={() => onApply(typed)}>Read again</Button>
      </div>
    </details>
  );
}
