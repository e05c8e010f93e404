import type { AnalysisOffer } from "../bridge";
import { Tabs } from "../ui";
import { Overview } from "./Analysis";
import { Compare } from "./Compare";
import type { Choices } from "./choices";
import { Explore } from "./Explore";
import { Findings } from "./Findings";
import { Label } from "./Label";

const TABS = [
  { value: "overview", label: "Overview" },
  { value: "explore", label: "Explore" },
  { value: "findings", label: "Findings" },
  { value: "compare", label: "Compare" },
  { value: "label", label: "Label" },
] as const;

export type Tab = (typeof TABS)[number]["value"];

interface Props {
  tab: Tab;
  onTab(tab: Tab): void;
  offer: AnalysisOffer;
  choices: Choices;
  onChange(choices: Choices): void;
}

export function Views({ tab, onTab, offer, choices, onChange }: Props) {
  const set = (changes: Partial<Choices>) => onChange({ ...choices, ...changes });
  return (
    <Tabs label="Result views" value={tab} tabs={TABS} onChange={onTab}>
      {tab === "overview" && <Overview />}
      {tab === "explore" && (
        <Explore offer={offer} choice={choices.explore} onChange={(explore) => set({ explore })} />
      )}
      {tab === "findings" && <Findings offer={offer} />}
      {tab === "compare" && (
        <Compare offer={offer} choice={choices.compare} onChange={(compare) => set({ compare })} />
      )}
      {tab === "label" && (
        <Label
          offer={offer}
          choice={choices.labels}
          onChange={(labels) => set({ labels, corrected: false })}
          onCorrected={() => set({ corrected: true })}
        />
      )}
    </Tabs>
  );
}
