import { useEffect, useRef, useState } from "preact/hooks";
import { useAction } from "../bridge";
import { Button, NumberField, type Typed } from "../ui";
import { useRuns } from "./state";

/** Asks for the pass rate that a run is to settle. It remembers the last one while closed. */
export function UntilSure({ open, onClose }: { open: boolean; onClose(): void }) {
  const [percent, setPercent] = useState<Typed>(90);
  const { phase } = useRuns();
  const start = useAction("runs.until_sure");
  const panel = useRef<HTMLElement>(null);
  useEffect(onClose, [phase]);
  useEffect(() => panel.current?.querySelector("input")?.focus(), [open]);
  if (!open) return null;
  async function run() {
    if ((await start.run({ percent })) !== undefined) onClose();
  }
  return (
    <section ref={panel} class="results-inset stack" aria-label="Run until sure">
      <p class="muted small">
        Scores rows in a random order, and stops once it is 99% sure whether this share of all the
        rows pass. Near the line it scores every row.
      </p>
      <div class="row wrap">
        <NumberField
          label="Minimum pass rate (%)"
          inline
          min={0}
          max={100}
          value={percent}
          onChange={setPercent}
          error={start.error}
        />
        <Button variant="primary" onClick={run}>
          Start
        </Button>
        <Button onClick={onClose}>Cancel</Button>
      </div>
    </section>
  );
}
