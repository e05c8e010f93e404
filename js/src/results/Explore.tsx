import type { AnalysisKind, AnalysisOffer } from "../bridge";
import { type Option, Select } from "../ui";
import { Analysis } from "./Analysis";
import { ColumnSelect, ColumnsSelect } from "./ColumnSelect";
import type { ExploreChoice } from "./choices";

const KINDS: Option<AnalysisKind>[] = [
  { value: "summary", label: "Pass rates and means" },
  { value: "failures", label: "Who fails the rows" },
  { value: "categories", label: "Why rows fail" },
  { value: "items", label: "Checklist items" },
  { value: "contributions", label: "Contributions" },
  { value: "heat_map", label: "Heat map" },
  { value: "choices", label: "Label counts" },
];
const GROUPED = ["summary", "categories", "choices"];
const PERIODS = (["", "hour", "day", "week", "month", "quarter", "year"] as const).map((value) => ({
  value,
  label: value || "Best fit",
}));

interface Props {
  offer: AnalysisOffer;
  choice: ExploreChoice;
  onChange(choice: ExploreChoice): void;
}

export function Explore({ offer, choice, onChange }: Props) {
  const set = (changes: Partial<ExploreChoice>) => onChange({ ...choice, ...changes });
  const { kind, by, every, cluster } = choice;
  const isSummary = kind === "summary";
  return (
    <>
      <div class="results-controls">
        <Select
          label="Show"
          value={kind}
          options={KINDS.filter(({ value }) => offer.kinds.includes(value))}
          onChange={(kind) => set({ kind })}
        />
        {GROUPED.includes(kind) && (
          <ColumnSelect
            label="Break down by"
            none="Nothing"
            columns={offer.columns}
            value={by}
            onChange={(by) => set({ by })}
          />
        )}
        {isSummary && offer.dates.includes(by) && (
          <Select
            label="Every"
            value={every}
            options={PERIODS}
            onChange={(every) => set({ every })}
          />
        )}
        {isSummary && (
          <ColumnsSelect
            label="Cluster by"
            none="Repeated trials, if any"
            columns={offer.columns}
            value={cluster}
            onChange={(cluster) => set({ cluster })}
          />
        )}
      </div>
      <Analysis key={kind} spec={{ ...choice }} />
    </>
  );
}
