import "./editors.css";
import { useSend, useSlice } from "../bridge";
import { useShell } from "../shell/state";
import { Segmented } from "../ui";
import { CheckEditor } from "./CheckEditor";
import { FixedEval } from "./FixedEval";
import { JudgeEditor } from "./JudgeEditor";

const HINTS = {
  judge: "A language model reads each row and follows your instructions.",
  check: "A Python function scores each row. It needs no model.",
};

export function SingleEditor() {
  const single = useSlice("single");
  const send = useSend();
  const { trusted } = useShell();
  if (single.editor === null) return null;
  if (single.editor === "fixed") return <FixedEval fixed={single} />;
  return (
    <div class="stack">
      {trusted && (
        <Segmented
          label="Eval type"
          hint={HINTS[single.editor]}
          value={single.editor}
          options={[
            { value: "judge", label: "Judge" },
            { value: "check", label: "Python check" },
          ]}
          onChange={(editor) => send("single.choose_editor", { editor })}
        />
      )}
      {single.editor === "judge" ? <JudgeEditor judge={single} /> : <CheckEditor check={single} />}
    </div>
  );
}
