import { useSend } from "../bridge";
import { FUNCTIONS } from "../form/Configuration";
import { useComposite } from "../form/state";
import { useShell } from "../shell/state";
import { NumberField, Select } from "../ui";

/** While the form is folded, its rule stands beside the numbers that it moves. */
export function Tuning() {
  const { weighted, aggregation, threshold, children } = useComposite();
  const { faults } = useShell();
  const send = useSend();
  return (
    <fieldset class="results-inset results-tuning" aria-label="Tuning">
      {weighted && (
        <div class="results-weights">
          {children.map(({ id, name, weight, share }) => (
            <fieldset key={id} aria-label={name}>
              <p class="row spread">
                <span class="label truncate" title={name}>
                  {name}
                </span>
                <span class="muted small number" title="Its share of the score">
                  {share === null ? "–" : `${Math.round(share * 100)}%`}
                </span>
              </p>
              <NumberField
                label="Weight"
                hideLabel
                slider="Share slider"
                min={0}
                max={10}
                step={0.1}
                value={weight}
                error={faults[`${id}.weight`]}
                onChange={(weight) => send("composite.edit", { child: id, weight })}
              />
            </fieldset>
          ))}
        </div>
      )}
      <div class="results-rule">
        <NumberField
          label="Pass threshold"
          slider="Passing score"
          min={0}
          max={1}
          step={0.01}
          value={threshold}
          error={faults.threshold}
          onChange={(threshold) => send("composite.configure", { threshold })}
        />
        <Select
          label="Aggregation function"
          value={aggregation}
          options={FUNCTIONS}
          onChange={(aggregation) => send("composite.configure", { aggregation })}
        />
      </div>
    </fieldset>
  );
}
