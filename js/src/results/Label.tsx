import { useState } from "preact/hooks";
import { type AnalysisOffer, type Queue, useQuery } from "../bridge";
import { useShell } from "../shell/state";
import { NumberField, Segmented, Select } from "../ui";
import { Analysis } from "./Analysis";
import { ColumnSelect } from "./ColumnSelect";
import type { LabelsChoice } from "./choices";
import { Fit } from "./Fit";
import { LabelCard } from "./LabelCard";
import { OtherMarks } from "./Marking";
import { useLabels, useScores } from "./state";

const QUEUES = [
  { value: "sample", label: "A random sample" },
  { value: "table", label: "The table's rows" },
] as const;

type Use = "none" | "agreement" | "fit" | "corrected";

interface Props {
  offer: AnalysisOffer;
  choice: LabelsChoice;
  onChange(choice: LabelsChoice): void;
  onCorrected(): void;
}

export function Label({ offer, choice, onChange, onCorrected }: Props) {
  const column = choice.labels;
  const [queue, setQueue] = useState<Queue>("sample");
  const { headline } = useScores();
  const labels = useLabels();
  const version = [headline?.scope, labels];
  const marked = useQuery("labels.count", {}, version).data;
  const { mode } = useShell();
  const uses = [
    { value: "agreement", label: "Agreement", shown: true },
    { value: "fit", label: "Fit", shown: mode === "composite" },
    { value: "corrected", label: "Corrected pass rate", shown: Boolean(headline?.overall) },
  ] as const;
  // Nothing is worked out until it is asked for: agreement would give each verdict away.
  const [wanted, setWanted] = useState<Use>("none");
  const fallback = column ? "agreement" : "none";
  const use = uses.some((u) => u.shown && u.value === wanted) ? wanted : fallback;
  return (
    <>
      <div class="results-controls">
        <ColumnSelect
          label="Labels from"
          none="My marks"
          columns={offer.columns}
          value={column}
          onChange={(labels) => onChange({ labels, passMark: "" })}
        />
        {offer.ratings.includes(column) && (
          <NumberField
            label="Lowest passing rating"
            placeholder="None"
            value={choice.passMark}
            onChange={(passMark) => onChange({ ...choice, passMark })}
          />
        )}
        {!column && (
          <Select label="Rows to mark" value={queue} options={QUEUES} onChange={setQueue} />
        )}
      </div>
      {!column && <OtherMarks />}
      {!column && (
        <LabelCard
          key={`${queue} ${headline?.scope} ${labels.question} ${labels.judged}`}
          queue={queue}
        />
      )}
      {Boolean(column || marked) && (
        <>
          <Segmented<Use>
            label="Use the labels"
            value={use}
            options={uses.filter((u) => u.shown)}
            onChange={(chosen) => {
              setWanted(chosen);
              if (chosen === "corrected") onCorrected();
            }}
          />
          {use === "fit" && <Fit labels={choice} />}
          {(use === "agreement" || use === "corrected") && (
            <Analysis key={use} spec={{ kind: use, ...choice }} filters={false} />
          )}
        </>
      )}
    </>
  );
}
