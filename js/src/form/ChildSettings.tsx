import { type CardSettings, type Params, type ShownChild, useSend } from "../bridge";
import { ModelButton } from "../model/ModelButton";
import { ColumnSelect } from "../test-data/ColumnSelect";
import { useColumns } from "../test-data/state";
import { Button, Description, FieldNote, NumberField, Switch, TextField } from "../ui";
import { AppliesWhen } from "./AppliesWhen";
import { Parameter, ParameterOrColumn } from "./Parameter";

interface Props {
  child: ShownChild;
  settings: CardSettings;
  faults: Record<string, string>;
}

export function ChildSettings({ child: { id, name, kind, required }, settings, faults }: Props) {
  const send = useSend();
  const columns = useColumns();
  const edit = (changes: Omit<Params<"composite.edit">, "child">) =>
    send("composite.edit", { child: id, ...changes });
  const parameters = Object.entries(settings.schema.properties ?? {});
  const Control = settings.paramColumns ? ParameterOrColumn : Parameter;
  const placed = ["name", "threshold", "when", ...parameters.map(([key]) => `params.${key}`)];
  const unplaced = Object.entries(faults).find(([field]) => !placed.includes(field));
  return (
    <div class="stack form-settings">
      {settings.description && (
        <p class="muted prose">
          <Description text={settings.description} />
        </p>
      )}
      {parameters.map(([key, schema]) => (
        <Control
          key={key}
          column={settings.paramColumns?.[key]}
          path={[key]}
          schema={schema}
          value={settings.params[key]}
          error={faults[`params.${key}`]}
          onChange={(change) => send("composite.set_param", { child: id, ...change })}
        />
      ))}
      <FieldNote error={unplaced?.[1]} />
      <div class="form-pair">
        <TextField
          label="Column heading"
          mono
          value={name}
          error={faults.name}
          onChange={(name) => edit({ name })}
        />
        <NumberField
          label="Own threshold"
          slider="Passing score slider"
          min={0}
          max={1}
          step={0.01}
          value={settings.threshold ?? ""}
          hint={kind === "composite" && "Left empty, it passes when it passes alone."}
          error={faults.threshold}
          onChange={(threshold) => edit({ threshold })}
        />
      </div>
      <Switch
        label="Required"
        hint="A row on which this child fails scores 0 and fails."
        checked={required}
        onChange={(required) => edit({ required })}
      />
      <AppliesWhen child={id} when={settings.when} fault={faults.when} />
      {columns.length > 0 && settings.variables.length > 0 && (
        <div class="stack tight">
          <p class="label">Columns for this child only</p>
          {settings.variables.map((variable) => (
            <ColumnSelect
              key={variable.variable}
              variable={variable}
              columns={columns}
              child={id}
              inherits
            />
          ))}
        </div>
      )}
      <div class="row spread wrap">
        <div class="row">
          {settings.usesModel && (
            <ModelButton model={settings.model} fallback="Same as the run" child={id} />
          )}
        </div>
        <div class="row">
          <Button small onClick={() => send("composite.duplicate", { child: id })}>
            Duplicate
          </Button>
          <Button small variant="danger" onClick={() => send("composite.remove", { child: id })}>
            Remove
          </Button>
        </div>
      </div>
    </div>
  );
}
