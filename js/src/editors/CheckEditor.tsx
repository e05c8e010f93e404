import { type CheckState, useSend } from "../bridge";
import { OUTPUTS } from "../evals-list/entries";
import { useShell } from "../shell/state";
import { Badge, counted } from "../ui";
import { CodeEditor } from "./CodeEditor";

export function CheckEditor({ check }: { check: CheckState }) {
  const send = useSend();
  const { faults } = useShell();
  return (
    <>
      <CodeEditor
        value={check.source}
        error={faults.source}
        faultLine={check.faultLine}
        onChange={(source) => send("single.write", { source })}
      />
      <div class="editor-guide stack tight small">
        {check.output && (
          <p class="row wrap">
            <code class="truncate">{check.function}</code>
            <Badge tone="accent">{OUTPUTS[check.output]}</Badge>
            {check.concurrency && <Badge>{counted(check.concurrency, "row")} at a time</Badge>}
            {check.timeout && <Badge>Time limit {check.timeout} s</Badge>}
            {check.version && <Badge>Code version {check.version}</Badge>}
          </p>
        )}
        <p class="muted">
          The last function is the check, and its arguments are its variables. Annotate it{" "}
          <code>{"-> bool"}</code> for Pass / Fail or <code>{"-> float"}</code> for a Score from 0
          to 1, and return <code>(value, reason)</code> to say why. Import what it needs here: it
          does not see the notebook. It runs only when you test or run it.
        </p>
      </div>
    </>
  );
}
