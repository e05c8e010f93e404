import { useState } from "preact/hooks";
import { type FixedState, useAction, useSend } from "../bridge";
import { Samples } from "../evals-list/Samples";
import { ParameterOrColumn } from "../form/Parameter";
import { useShell } from "../shell/state";
import { Button, FieldNote, Notice } from "../ui";
import { Highlighted } from "./Highlighted";
import { INSTRUCTIONS, PYTHON } from "./highlight";
import { PromptPreview } from "./PromptPreview";

/** An eval with nothing to type: a built-in, a column, or a function that needs its notebook. */
export function FixedEval({ fixed }: { fixed: FixedState }) {
  const copy = useAction("single.copy_builtin");
  const send = useSend();
  const { faults, trusted } = useShell();
  const [previewing, setPreviewing] = useState(false);
  return (
    <div class="stack">
      {fixed.builtin && (trusted || fixed.kind === "judge") && (
        <div class="stack tight">
          <Notice
            tone="accent"
            action={
              <Button small busy={copy.busy} onClick={() => copy.run()}>
                Copy and edit
              </Button>
            }
          >
            {fixed.kind === "judge"
              ? "A built-in judge. Test it as it is, or copy it to change the wording."
              : "A built-in check. A copy is a Python check that calls it with these parameters, one row at a time, which is slower."}
          </Notice>
          <FieldNote error={copy.error} />
        </div>
      )}
      {trusted && fixed.whyFixed && <Notice tone="warn">{fixed.whyFixed}</Notice>}
      {fixed.facts.map(({ title, text, is_code }) => (
        <div key={title} class="field editor-fact">
          <span class="label muted">{title}</span>
          {is_code ? (
            <div class="text-editor code editor-listing">
              <Highlighted text={text.trimEnd()} grammar={PYTHON} />
            </div>
          ) : (
            <Highlighted text={text} grammar={INSTRUCTIONS} />
          )}
        </div>
      ))}
      {Object.entries(fixed.schema?.properties ?? {}).map(([key, schema]) => (
        <ParameterOrColumn
          key={key}
          column={fixed.paramColumns[key]}
          path={[key]}
          schema={schema}
          value={fixed.params[key]}
          error={faults[`params.${key}`]}
          onChange={(change) => {
            copy.clear();
            return send("single.set_param", { ...change });
          }}
        />
      ))}
      {fixed.code && (
        <details>
          <summary class="label">How it is computed</summary>
          <div class="text-editor code editor-listing">
            <Highlighted text={fixed.code.trimEnd()} grammar={PYTHON} />
          </div>
        </details>
      )}
      {fixed.kind === "judge" && (
        <details>
          <summary class="label">Sample verdicts</summary>
          <div class="editor-listing">
            <Samples name={fixed.name} />
          </div>
        </details>
      )}
      {fixed.kind === "judge" && (
        <div>
          <Button onClick={() => setPreviewing(true)}>Preview prompt</Button>
        </div>
      )}
      {previewing && <PromptPreview onClose={() => setPreviewing(false)} />}
    </div>
  );
}
