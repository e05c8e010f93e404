import { type ShownCondition, useQuery, useSend } from "../bridge";
import { useShell } from "../shell/state";
import { useColumns, useVariables } from "../test-data/state";
import { FieldNote, Select } from "../ui";
import { lines } from "./Parameter";
import { StructuredField } from "./StructuredField";

const TESTS = [
  { value: "set", label: "has a value, or is true" },
  { value: "values", label: "is one of…" },
];

interface Props {
  child: number;
  when: ShownCondition;
  fault: string | undefined;
}

export function AppliesWhen({ child, when, fault }: Props) {
  const { column, values, fixed } = when;
  const send = useSend();
  const set = (column: string, values: string[] | null) =>
    send("composite.set_condition", { child, column, values });
  const version = [when, useShell().dataVersion, useVariables()];
  const met = useQuery(column && !fault ? "composite.rows_met" : null, { child }, version);
  const columns = [...new Set([...useColumns(), column].filter(Boolean))];
  const options = fixed
    ? [{ value: column, label: fixed }]
    : columns.map((name) => ({ value: name, label: name }));
  return (
    <div class="stack tight">
      <div class="form-pair">
        <Select
          label="Applies when"
          options={[{ value: "", label: "Always" }, ...options]}
          value={column}
          onChange={(column) => set(column, values && [])}
        />
        {column && !fixed && (
          <Select
            label="That column"
            options={TESTS}
            value={values ? "values" : "set"}
            onChange={(test) => set(column, test === "values" ? [] : null)}
          />
        )}
      </div>
      {values && !fixed && (
        <StructuredField
          label="Values"
          placeholder="One on each line"
          text={values.join("\n")}
          onChange={(text) => set(column, lines(text))}
        />
      )}
      <FieldNote
        error={fault ?? met.error}
        hint={column ? met.data : "On other rows it is left out, and the rest share its weight."}
      />
    </div>
  );
}
