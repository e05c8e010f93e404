import { type OnChange, useEcho } from "../bridge";
import { useColumns } from "../test-data/state";
import { Select } from "../ui";

interface ToggleProps {
  /** What would come from the column. */
  of: string;
  checked: boolean;
  onChange: OnChange<boolean>;
}

export function FromColumn({ of, checked, onChange }: ToggleProps) {
  const [on, setOn] = useEcho(checked, onChange);
  return (
    <label class="form-from-column muted small">
      <input
        type="checkbox"
        aria-label={`From a column: ${of}`}
        checked={on}
        onChange={(event) => setOn(event.currentTarget.checked)}
      />
      From a column
    </label>
  );
}

interface ChoiceProps {
  label: string;
  column: string;
  hint?: string;
  error: string | undefined;
  onChange: OnChange<string>;
}

export function ColumnChoice({ column, hint, ...field }: ChoiceProps) {
  const columns = useColumns();
  const options = [
    ...(column ? [] : [{ value: "", label: "Choose a column…", disabled: true }]),
    ...[...new Set([...columns, column])].filter(Boolean).map((value) => ({ value, label: value })),
  ];
  const error =
    columns.length || column ? field.error : "Load rows in Test Data to choose a column.";
  return (
    <Select
      {...field}
      error={error}
      hint={hint ?? "Each row gives its own. A null or bad value leaves that cell with no score."}
      value={column}
      options={options}
    />
  );
}
