import "./form.css";
import { type Aggregation, type ChildType, useSend } from "../bridge";
import { OUTPUTS } from "../evals-list/entries";
import { useShell } from "../shell/state";
import { NumberField, Segmented, Select, Switch } from "../ui";
import { useComposite } from "./state";

const CHILD_TYPES = Object.entries({ ...OUTPUTS, code: "Code", mixed: "Mixed" }) as [
  ChildType,
  string,
][];

export const FUNCTIONS: { value: Aggregation; label: string; use: string }[] = [
  {
    value: "weighted_avg",
    label: "Weighted Average",
    use: "When some children matter more than others.",
  },
  { value: "avg", label: "Average", use: "When every child matters equally." },
  {
    value: "min",
    label: "Minimum",
    use: "When one bad score should sink the row, as in a safety gate.",
  },
  { value: "max", label: "Maximum", use: "When any one good score is enough." },
  { value: "pass_rate", label: "Pass Rate", use: "When what counts is how many children pass." },
];

export function Configuration() {
  const { childType, aggregate, aggregation, threshold, children } = useComposite();
  const { faults } = useShell();
  const send = useSend();
  const locked = children.length > 0;
  const setType = (child_type: ChildType) => send("composite.set_child_type", { child_type });
  const widen = childType !== "mixed" && (
    <button type="button" class="link" onClick={() => setType("mixed")}>
      Allow any type
    </button>
  );
  return (
    <>
      <Segmented
        label="Child evaluation type"
        value={childType}
        options={CHILD_TYPES.map(([value, label]) => ({ value, label, disabled: locked }))}
        hint={
          locked ? (
            <>Locked while there are children, which must all fit it. {widen}</>
          ) : childType === "mixed" ? (
            "Any eval can be added, and so can a column of scores."
          ) : (
            "Only evals of this type can be added."
          )
        }
        onChange={setType}
      />
      <Switch
        label="Aggregate child eval scores"
        hint={
          aggregate
            ? "Each row gets one combined score."
            : "The children run side by side, with no combined score."
        }
        checked={aggregate}
        onChange={(aggregate) => send("composite.configure", { aggregate })}
      />
      {aggregate && (
        <div class="form-pair">
          <Select
            label="Aggregation function"
            value={aggregation}
            options={FUNCTIONS}
            hint={FUNCTIONS.find(({ value }) => value === aggregation)?.use}
            onChange={(aggregation) => send("composite.configure", { aggregation })}
          />
          <NumberField
            label="Pass threshold"
            slider="Threshold slider"
            min={0}
            max={1}
            step={0.01}
            value={threshold}
            hint="A row passes at this score or above."
            error={faults.threshold}
            onChange={(threshold) => send("composite.configure", { threshold })}
          />
        </div>
      )}
    </>
  );
}
