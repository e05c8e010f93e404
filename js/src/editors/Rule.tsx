import type { JudgeState } from "../bridge";
import { Undo } from "../shell/Undo";
import { Button, FieldNote, Select } from "../ui";
import { LabelSelect } from "./LabelSelect";
import { RemoveButton } from "./RemoveButton";
import { useJudgeForm } from "./state";

const ANSWERS = [
  { value: "true", label: "yes" },
  { value: "false", label: "no" },
  { value: "null", label: "either" },
];

// Not "": a select whose chosen option has gone already has that value, and would stay blank.
const PROMPT = " ";

export function Rule({ judge }: { judge: JudgeState }) {
  const form = useJudgeForm();
  return (
    <div class="stack tight">
      <p>
        <span class="label">Rule</span> <span class="note">The first line that holds decides.</span>
      </p>
      {judge.rule.map((line, at) => {
        const last = at === judge.rule.length - 1;
        return (
          <fieldset key={line.id} class="editor-rule" aria-label={`Rule line ${at + 1}`}>
            <div class="row wrap">
              {!last && <Conditions judge={judge} when={line.when} at={at} />}
              <LabelSelect
                label={last ? "Otherwise" : "then"}
                value={line.label}
                labels={judge.labels}
                onChange={form.set("rule", at, "label")}
              />
            </div>
            {!last && (
              <RemoveButton what={`rule line ${at + 1}`} onClick={form.remove("rule", line.id)} />
            )}
            <FieldNote error={form.fault("rule", at)} />
          </fieldset>
        );
      })}
      <Undo place="rule" />
      <div>
        <Button small icon="plus" onClick={form.add("rule")}>
          New line
        </Button>
      </div>
    </div>
  );
}

interface ConditionsProps {
  judge: JudgeState;
  when: Record<string, boolean>;
  at: number;
}

function Conditions({ judge, when, at }: ConditionsProps) {
  const form = useJudgeForm();
  const answer = (question: string) => form.set("rule", at, "when", question);
  const asked = Object.entries(when);
  const others = judge.questions.filter(({ name }) => !Object.hasOwn(when, name));
  return (
    <>
      {asked.map(([name, yes], position) => (
        <Select
          key={name}
          label={`${position ? "and" : "If"} ${name} is`}
          inline
          value={`${yes}`}
          options={ANSWERS}
          onChange={(chosen) => answer(name)(JSON.parse(chosen))}
        />
      ))}
      {others.length > 0 && (
        <div class="editor-condition">
          <Select
            label="Another condition"
            hideLabel
            value={PROMPT}
            options={[
              { value: PROMPT, label: asked.length ? "and…" : "If…" },
              ...others.map(({ name }) => ({ value: name, label: name })),
            ]}
            onChange={(name) => name !== PROMPT && answer(name)(true)}
          />
        </div>
      )}
    </>
  );
}
