import type { ParameterSchema, Params } from "../bridge";
import { FieldNote, NumberField, Select, Switch, TextField, type Typed } from "../ui";
import { ChoiceScore } from "../ui/ChoiceScore";
import { ColumnChoice, FromColumn } from "./FromColumn";
import { StructuredField } from "./StructuredField";

export type Change = Params<"single.set_param">;

interface Props {
  path: string[];
  schema: ParameterSchema;
  /** Undefined while the default applies. */
  value: unknown;
  error?: string | undefined;
  onChange: (change: Change) => unknown;
}

export function lines(text: string): string[] {
  return text.split("\n").filter((line) => line.trim() !== "");
}

interface SourceProps extends Props {
  /** The column that it comes from: "" until one is chosen, undefined while it is typed. */
  column: string | undefined;
}

/** A parameter that is typed, or else comes from a column. */
export function ParameterOrColumn({ column, ...parameter }: SourceProps) {
  const { path, schema, error, onChange } = parameter;
  const label = schema.title ?? path.at(-1) ?? "";
  const choose = (value: string) => onChange({ path, value, as_column: true });
  return (
    <div class="form-parameter">
      {column === undefined ? (
        <Parameter {...parameter} />
      ) : (
        <ColumnChoice label={label} column={column} error={error} onChange={choose} />
      )}
      <FromColumn
        of={label}
        checked={column !== undefined}
        onChange={(on) => (on ? choose("") : onChange({ path, value: null }))}
      />
    </div>
  );
}

/** The control for one parameter, chosen by its JSON Schema. */
export function Parameter({ path, schema, value, error, onChange }: Props) {
  const label = schema.title ?? path.at(-1) ?? "";
  const field = { label, hint: schema.description, error };
  const placeholder = String(schema.default ?? "");
  const set = (value: unknown) => onChange({ path, value });

  if (schema.properties) {
    const values = (value ?? {}) as Record<string, unknown>;
    return (
      <fieldset class="stack tight" aria-label={label}>
        <p class="label">{label}</p>
        <div class="form-group">
          {Object.entries(schema.properties).map(([key, inner]) => (
            <Parameter
              key={key}
              path={[...path, key]}
              schema={inner}
              value={values[key]}
              onChange={onChange}
            />
          ))}
        </div>
        <FieldNote error={error} />
      </fieldset>
    );
  }
  if (path.length === 2 && path[0] === "choices" && schema.type === "number") {
    const score = (value ?? "") as Typed;
    return (
      <div class="stack tight">
        <ChoiceScore {...field} of={label} value={score} fallback={schema.default} onChange={set} />
      </div>
    );
  }
  if (schema.enum) {
    const choices = schema.default === undefined ? ["", ...schema.enum] : schema.enum;
    const options = choices.map((choice) => ({ value: choice, label: choice || "Not set" }));
    return (
      <Select {...field} options={options} value={String(value ?? placeholder)} onChange={set} />
    );
  }
  switch (schema.type) {
    case "boolean":
      return (
        <Switch
          label={label}
          hint={schema.description}
          checked={Boolean(value ?? schema.default)}
          onChange={set}
        />
      );
    case "integer":
    case "number":
      return (
        <NumberField
          {...field}
          min={schema.minimum}
          max={schema.maximum}
          placeholder={placeholder}
          value={(value ?? "") as Typed}
          onChange={set}
        />
      );
    case "string":
      return (
        <TextField
          {...field}
          mono
          placeholder={placeholder}
          value={String(value ?? "")}
          onChange={set}
        />
      );
    case "array":
      return (
        <StructuredField
          {...field}
          placeholder="One on each line"
          text={[value ?? schema.default ?? []].flat().join("\n")}
          onChange={(text) => set(lines(text))}
        />
      );
    default:
      return (
        <StructuredField
          {...field}
          placeholder="JSON"
          text={typeof value === "string" ? value : (JSON.stringify(value, null, 2) ?? "")}
          onChange={(text) => onChange({ path, value: text, as_json: true })}
        />
      );
  }
}
