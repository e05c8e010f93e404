import type { JudgeState } from "../bridge";
import { Undo } from "../shell/Undo";
import { Button, FieldNote, Switch, TextField } from "../ui";
import { ChoiceScore } from "../ui/ChoiceScore";
import { RemoveButton } from "./RemoveButton";
import { useJudgeForm } from "./state";

export function Choices({ judge }: { judge: JudgeState }) {
  const form = useJudgeForm();
  return (
    <div class="editor-part stack">
      <div class="stack tight">
        <div class="editor-choice label" aria-hidden="true">
          <span>Choice</span>
          <span>Score</span>
        </div>
        {judge.choices.map((choice, at) => (
          <div key={choice.id} class="editor-choice">
            <TextField
              label={`Choice ${at + 1}`}
              hideLabel
              value={choice.label}
              {...form.field("choices", at, "label")}
            />
            <ChoiceScore
              of={`Choice ${at + 1}`}
              label={`Score of choice ${at + 1}`}
              hideLabel
              value={choice.score}
              {...form.field("choices", at, "score")}
            />
            <RemoveButton
              what={`choice ${at + 1}`}
              disabled={judge.choices.length <= 2}
              onClick={form.remove("choices", choice.id)}
            />
          </div>
        ))}
        <FieldNote error={form.fault("choices")} />
        <Undo place="choices" />
        <div>
          <Button small icon="plus" onClick={form.add("choices")}>
            New choice
          </Button>
        </div>
      </div>
      <Switch
        label="Allow several choices"
        hint="The score is then the mean of those picked."
        checked={judge.multiple}
        onChange={form.set("multiple")}
      />
    </div>
  );
}
