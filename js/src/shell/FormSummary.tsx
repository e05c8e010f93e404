import { FUNCTIONS } from "../form/Configuration";
import { useComposite } from "../form/state";
import { Button, counted } from "../ui";
import { useShell } from "./state";

/** One line that says what the form holds, and folds or opens it. */
export function FormSummary({ folded, onToggle }: { folded: boolean; onToggle(): void }) {
  const { mode, description, source, label, rows } = useShell();
  const { aggregate, aggregation, children } = useComposite();
  const rule = aggregate ? FUNCTIONS.find(({ value }) => value === aggregation)?.label : null;
  const parts = counted(children.length, "child", "children");
  const summary = [
    mode === "single" ? "A single eval" : rule ? `${rule} of ${parts}` : `${parts} side by side`,
    `${counted(rows, "row")} from ${label || source[0]?.toUpperCase() + source.slice(1)}`,
    mode === "single" ? description : children.map(({ name }) => name).join(", "),
  ]
    .filter(Boolean)
    .join(" · ");
  return (
    <div class="row shell-summary">
      <Button small icon={folded ? "down" : "up"} aria-expanded={!folded} onClick={onToggle}>
        {folded ? "Edit" : "Fold"}
      </Button>
      <p class="muted truncate" title={summary}>
        {summary}
      </p>
    </div>
  );
}
