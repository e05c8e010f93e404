import type { JudgeState } from "../bridge";
import { FieldNote, Select, Switch } from "../ui";
import { useJudgeForm } from "./state";

export function Sentences({ judge }: { judge: JudgeState }) {
  const form = useJudgeForm();
  const choice = (label: string, part: "checked" | "source") => (
    <Select
      label={label}
      value={judge[part]}
      options={[...new Set([...judge.variables, judge[part]])].map((value) => ({
        value,
        label: value,
      }))}
      onChange={form.set(part)}
    />
  );
  return (
    <>
      <Switch
        label="Sentence by sentence"
        hint="Scores the share of sentences that are supported, and marks the others in the row."
        checked={judge.by_sentence}
        onChange={form.set("use_sentences")}
      />
      {judge.by_sentence && (
        <div class="editor-part stack tight">
          <div class="form-pair">
            {choice("Check each sentence of", "checked")}
            {choice("Against", "source")}
          </div>
          <FieldNote error={form.fault("sentences")} />
        </div>
      )}
    </>
  );
}

export function QuoteSwitch({ judge }: { judge: JudgeState }) {
  return (
    <Switch
      label="Quote the evidence"
      hint="A hosted model also gives the words that decided it, to be marked in the row."
      checked={judge.evidence}
      onChange={useJudgeForm().set("evidence")}
    />
  );
}
