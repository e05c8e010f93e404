import { useLayoutEffect, useState } from "preact/hooks";
import type { SimulationForm, TypedScenario } from "../bridge";
import { RemoveButton } from "../editors/RemoveButton";
import { Button, FieldNote, Icon, Notice, NumberField, TextField, type Typed } from "../ui";
import type { FaultAt } from "./simulation";

interface Props {
  scenarios: TypedScenario[];
  form: SimulationForm;
  faultAt: FaultAt;
  onChange: (scenarios: TypedScenario[]) => void;
}

const BLANK = { name: "", persona: "", goal: "", max_turns: 4 };

export function Scenarios({ scenarios, form, faultAt, onChange }: Props) {
  const [expanded, expand] = useState(-1);
  const [removed, setRemoved] = useState<{ scenario: TypedScenario; at: number }[]>([]);
  const last = removed.at(-1);
  const atFault = scenarios.findIndex((_, at) =>
    Object.keys(BLANK).some((key) => faultAt(`scenarios.${at}.${key}`)),
  );
  useLayoutEffect(() => {
    if (atFault >= 0) expand(atFault);
  }, [atFault]);
  const unused = form.shipped.filter(({ name }) => !scenarios.some((own) => own.name === name));

  function add() {
    expand(scenarios.length);
    onChange([...scenarios, { ...BLANK }]);
  }
  function remove(scenario: TypedScenario, at: number) {
    expand(-1);
    setRemoved([...removed, { scenario, at }]);
    onChange(scenarios.filter((other) => other !== scenario));
  }
  function putBack(scenario: TypedScenario, at: number) {
    expand(-1);
    setRemoved(removed.slice(0, -1));
    if (!scenarios.includes(scenario)) {
      onChange([...scenarios.slice(0, at), scenario, ...scenarios.slice(at)]);
    }
  }

  return (
    <div class="stack tight">
      <span class="label">Scenarios</span>
      <ol class="scenarios">
        {scenarios.map((scenario, at) => {
          const name = scenario.name || `scenario_${at + 1}`;
          const field = <K extends keyof TypedScenario>(key: K) => ({
            value: scenario[key],
            error: faultAt(`scenarios.${at}.${key}`),
            onChange: (value: Typed) =>
              onChange(scenarios.map((s) => (s === scenario ? { ...s, [key]: value } : s))),
          });
          return (
            <li key={at}>
              <div class="row">
                <button
                  type="button"
                  class="scenario-head row grow"
                  aria-expanded={at === expanded}
                  onClick={() => expand(at === expanded ? -1 : at)}
                >
                  <Icon name={at === expanded ? "down" : "right"} />
                  <span class="label truncate">{name}</span>
                  <span class="muted truncate grow">{scenario.goal}</span>
                </button>
                <RemoveButton what={name} onClick={() => remove(scenario, at)} />
              </div>
              {at === expanded && (
                <div class="scenario-fields stack tight">
                  <TextField
                    label="Goal"
                    rows={2}
                    placeholder="What they want"
                    {...field("goal")}
                  />
                  <TextField
                    label="Persona"
                    rows={2}
                    placeholder="Who they are"
                    {...field("persona")}
                  />
                  <div class="scenario-pair">
                    <TextField label="Title" placeholder={name} {...field("name")} />
                    <NumberField
                      label="Turn limit"
                      min={1}
                      max={form.maxTurns}
                      step={1}
                      {...field("max_turns")}
                    />
                  </div>
                </div>
              )}
            </li>
          );
        })}
      </ol>
      <FieldNote error={faultAt("scenarios")} />
      {last && (
        <Notice
          action={
            <Button once small onClick={() => putBack(last.scenario, last.at)}>
              Undo
            </Button>
          }
        >
          Deleted {last.scenario.name || "a scenario"}.
        </Notice>
      )}
      <div class="row">
        <Button small icon="plus" onClick={add}>
          New scenario
        </Button>
        {unused.length > 0 && (
          <Button small variant="quiet" onClick={() => onChange([...scenarios, ...unused])}>
            Bring back the samples
          </Button>
        )}
      </div>
    </div>
  );
}
