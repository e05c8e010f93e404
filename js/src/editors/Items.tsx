import type { JudgeState } from "../bridge";
import { ColumnChoice, FromColumn } from "../form/FromColumn";
import { Undo } from "../shell/Undo";
import { Button, FieldNote, NumberField, TextField } from "../ui";
import { RemoveButton } from "./RemoveButton";
import { useJudgeForm } from "./state";

const SCORING =
  "The score is the points of the items met over all positive points, and at least 0. Give negative points to what must not happen.";

/** A checklist's items: typed here, or each row's own. */
export function Items({ judge }: { judge: JudgeState }) {
  const form = useJudgeForm();
  return (
    <div class="editor-part stack tight">
      <div class="form-parameter">
        {judge.items_by_row ? (
          <ColumnChoice
            label="Items"
            column={judge.items_column}
            hint='Each row holds a list of texts, or of {"criterion": …, "points": …}. A row whose list is empty is not applicable.'
            error={form.fault("items")}
            onChange={form.set("items_column")}
          />
        ) : (
          <TypedItems judge={judge} />
        )}
        <FromColumn of="Items" checked={judge.items_by_row} onChange={form.set("items_by_row")} />
      </div>
      <FieldNote hint={SCORING} />
    </div>
  );
}

function TypedItems({ judge }: { judge: JudgeState }) {
  const form = useJudgeForm();
  return (
    <div class="stack tight">
      <p class="label">Items</p>
      <div class="editor-choice muted small" aria-hidden="true">
        <span>What to check</span>
        <span>Points</span>
      </div>
      {judge.items.map((item, at) => (
        <div key={item.id} class="editor-choice">
          <TextField
            label={`Item ${at + 1}`}
            hideLabel
            value={item.criterion}
            {...form.field("items", at, "criterion")}
          />
          <NumberField
            label={`Points of item ${at + 1}`}
            hideLabel
            value={item.points}
            {...form.field("items", at, "points")}
          />
          <RemoveButton
            what={`item ${at + 1}`}
            disabled={judge.items.length <= 1}
            onClick={form.remove("items", item.id)}
          />
        </div>
      ))}
      <FieldNote error={form.fault("items")} />
      <Undo place="items" />
      <div>
        <Button small icon="plus" onClick={form.add("items")}>
          New item
        </Button>
      </div>
    </div>
  );
}
