import type { JudgeState } from "../bridge";
import { Switch, TextField } from "../ui";
import { useJudgeForm } from "./state";

export function Levels({ judge }: { judge: JudgeState }) {
  const form = useJudgeForm();
  return (
    <>
      <Switch
        label="Describe the levels"
        hint="Say what each of the five levels means, worst first."
        checked={judge.use_levels}
        onChange={form.set("use_levels")}
      />
      {judge.use_levels && (
        <div class="editor-part stack tight">
          {judge.levels.map((level, at) => (
            <TextField
              key={at}
              label={`Level ${at + 1}`}
              inline
              rows={2}
              value={level}
              {...form.field("levels", at)}
            />
          ))}
        </div>
      )}
    </>
  );
}
