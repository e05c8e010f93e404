import type { EvalEntry } from "../bridge";
import "./evals-list.css";
import { Select, TextField } from "../ui";
import { type Filter, hasType, TYPES } from "./entries";

interface Props {
  entries: EvalEntry[];
  filter: Filter;
  onChange: (filter: Filter) => void;
}

export function Filters({ entries, filter, onChange }: Props) {
  const types = Object.entries(TYPES)
    .filter(([type]) => entries.some((entry) => hasType(entry, type)))
    .map(([value, label]) => ({ value, label }));
  const tags = [...new Set(entries.flatMap((entry) => entry.tags))]
    .sort()
    .map((tag) => ({ value: tag, label: tag }));
  return (
    <div class="evals-filters">
      <TextField
        label="Search"
        hideLabel
        type="search"
        placeholder="Search"
        value={filter.search}
        onChange={(search) => onChange({ ...filter, search })}
      />
      <Select
        label="Type"
        hideLabel
        value={filter.type}
        options={[{ value: "", label: "All types" }, ...types]}
        onChange={(type) => onChange({ ...filter, type })}
      />
      <Select
        label="Tag"
        hideLabel
        value={filter.tag}
        options={[{ value: "", label: "All tags" }, ...tags]}
        onChange={(tag) => onChange({ ...filter, tag })}
      />
    </div>
  );
}
