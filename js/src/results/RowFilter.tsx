import { type Filter, useSend } from "../bridge";
import { Button, type Option, Segmented } from "../ui";
import { useFilter, useScores } from "./state";

export function RowFilter({ picked, childCount }: { picked: string | null; childCount: number }) {
  const { filter } = useFilter();
  const { changed, doubtful, unscoredCells, hasNotApplicable } = useScores().headline ?? {};
  const send = useSend();
  const choose = (name: Filter) => send("rows.set_filter", { name });
  const options: Option<Filter>[] = [
    { value: "all", label: "All" },
    { value: "failed", label: "Failed" },
    { value: "undecided", label: "Undecided" },
  ];
  if (doubtful || filter === "doubtful") options.push({ value: "doubtful", label: "Doubtful" });
  if (childCount > 1) options.push({ value: "disagree", label: "Children disagree" });
  if (unscoredCells || filter === "unscored")
    options.push({ value: "unscored", label: "Unscored" });
  if (hasNotApplicable || filter === "not_applicable")
    options.push({ value: "not_applicable", label: "Not applicable" });
  if (changed || filter === "changed") options.push({ value: "changed", label: "Changed" });
  return (
    <div class="row wrap">
      <Segmented label="Show rows" hideLabel value={filter} options={options} onChange={choose} />
      {filter === "picked" && picked && (
        <span class="results-chip tone-accent">
          <span class="truncate" title={picked}>
            {picked}
          </span>
          <Button
            variant="quiet"
            small
            icon="close"
            aria-label="Clear filter"
            onClick={() => choose("all")}
          />
        </span>
      )}
    </div>
  );
}
