import { useState } from "preact/hooks";
import { type FitProposal, useAction } from "../bridge";
import { Button, Notice } from "../ui";
import { Notes } from "./Analysis";
import type { LabelsChoice } from "./choices";
import { useLabels, useScores } from "./state";
import { Tables } from "./Tables";

/** Fitted on request, so that the proposal does not shift while it is being read. */
export function Fit({ labels }: { labels: LabelsChoice }) {
  const fit = useAction("fit.propose");
  const apply = useAction("fit.apply");
  const { revision, outOfDate } = useScores();
  const basis = JSON.stringify([revision, labels, useLabels()]);
  const [proposal, setProposal] = useState<FitProposal & { basis: string }>();
  const [applied, setApplied] = useState(false);
  const current = proposal?.basis === basis && !outOfDate;

  async function propose() {
    setApplied(false);
    apply.clear();
    const words = await fit.run({ spec: { kind: "fit", ...labels } });
    setProposal(words && { ...words, basis });
  }
  const canApply = current && proposal.changed && !applied;
  return (
    <div class="stack tight">
      <div class="row wrap">
        <Button busy={fit.busy} onClick={propose}>
          Fit weights
        </Button>
        {canApply && (
          <Button variant="primary" onClick={async () => setApplied(Boolean(await apply.run()))}>
            Apply
          </Button>
        )}
        {!proposal && (
          <span class="muted">
            Proposes the weights and threshold that agree best with the labels.
          </span>
        )}
      </div>
      {(fit.error ?? apply.error) && <Notice tone="warn">{fit.error ?? apply.error}</Notice>}
      {applied && (
        <Notice tone="good">Applied. The form now has these weights and threshold.</Notice>
      )}
      {proposal && !current && !applied && (
        <Notice>The form or the labels have changed since this fit. Fit again to apply.</Notice>
      )}
      {proposal && (
        <>
          <p class="label results-text" role="status">
            {proposal.sentence}
          </p>
          <Notes notes={proposal.notes} />
          <div class="results-text">
            <Tables tables={proposal.tables} />
          </div>
        </>
      )}
    </div>
  );
}
