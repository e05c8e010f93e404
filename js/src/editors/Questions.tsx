import type { JudgeState } from "../bridge";
import { Undo } from "../shell/Undo";
import { Button, Switch, TextField } from "../ui";
import { RemoveButton } from "./RemoveButton";
import { Rule } from "./Rule";
import { useJudgeForm } from "./state";

export function Questions({ judge }: { judge: JudgeState }) {
  const form = useJudgeForm();
  return (
    <>
      <Switch
        label="Decide by questions"
        hint={
          judge.use_questions
            ? "The embedded model reads only the questions. Others use the rule to settle doubt."
            : "Yes-or-no questions and a rule, which help a small model."
        }
        checked={judge.use_questions}
        onChange={form.set("use_questions")}
      />
      {judge.use_questions && (
        <div class="editor-part stack">
          <div class="stack tight">
            {judge.questions.map(({ id, name, text }, at) => (
              <div key={id} class="editor-removable">
                <TextField
                  label={name}
                  rows={2}
                  value={text}
                  error={form.fault("questions", at)}
                  onChange={form.set("questions", at, "text")}
                />
                <RemoveButton
                  what={name}
                  disabled={judge.questions.length === 1}
                  onClick={form.remove("questions", id)}
                />
              </div>
            ))}
            <Undo place="questions" />
            <div>
              <Button small icon="plus" onClick={form.add("questions")}>
                New question
              </Button>
            </div>
          </div>
          <Rule judge={judge} />
        </div>
      )}
    </>
  );
}
