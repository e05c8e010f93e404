import { useRef } from "preact/hooks";
import { type JudgeState, useEcho, useSend } from "../bridge";
import { Field, FieldNote } from "../ui";
import { Checkboxes } from "./Checkboxes";
import { Highlighted } from "./Highlighted";
import { INSTRUCTIONS } from "./highlight";
import { apply } from "./indent";
import { useJudgeForm } from "./state";

const GUIDES = {
  pass_fail: {
    hint: "Say what passes. If you ask a question, yes is a pass.",
    sample: "Pass if {{output}} answers {{input}} and is warm and brief.",
  },
  score: {
    hint: "Say what earns the top score. The judge picks one of five levels, scored 0 to 1.",
    sample: "How completely does {{output}} answer {{input}}?",
  },
  checklist: {
    hint: "Say what the items are checked against.",
    sample: "Check the answer in {{output}} to the question in {{input}}.",
  },
  choices: {
    hint: "Say when each choice applies.",
    sample: "Choose good if {{output}} resolves {{input}}, and bad if it does not.",
  },
};

export function Instructions({ judge }: { judge: JudgeState }) {
  const form = useJudgeForm();
  const send = useSend();
  const [text, setText] = useEcho(judge.instructions, form.set("instructions"));
  const area = useRef<HTMLTextAreaElement>(null);
  const { hint, sample } = GUIDES[judge.output];

  function insert(variable: string) {
    if (!area.current) return;
    const { selectionStart: from, selectionEnd: to } = area.current;
    apply(area.current, { from, to, text: `{{${variable}}}` });
  }

  return (
    <div class="stack tight">
      <Field
        label="Instructions"
        hint={hint}
        error={judge.instructions && form.fault("instructions")}
      >
        {(control) => (
          <div class="text-editor">
            <div class="text-editor-sheet">
              <Highlighted text={text} grammar={INSTRUCTIONS} backdrop />
              <textarea
                {...control}
                ref={area}
                value={text}
                placeholder={sample}
                onInput={(event) => setText(event.currentTarget.value)}
              />
            </div>
          </div>
        )}
      </Field>
      <div class="editor-chips small">
        <span class="muted">Insert</span>
        {judge.usual.map((variable) => (
          <button
            key={variable}
            type="button"
            aria-label={`Insert {{${variable}}}`}
            onClick={() => insert(variable)}
          >
            {variable}
          </button>
        ))}
      </div>
      {(judge.variables.length > 1 || form.fault("optional")) && (
        <Checkboxes
          label="May be missing"
          options={judge.variables}
          checked={judge.optional}
          onChange={(variable, optional) => send("single.set_optional", { variable, optional })}
        />
      )}
      <FieldNote error={form.fault("optional")} />
    </div>
  );
}
