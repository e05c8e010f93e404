import { type Mode, useSend } from "../bridge";
import { SingleEditor } from "../editors/SingleEditor";
import { Children } from "../form/Children";
import { Configuration } from "../form/Configuration";
import { Segmented } from "../ui";
import { Boundary } from "./Boundary";
import { Identity } from "./Identity";
import { useShell } from "./state";

const MODES: { value: Mode; label: string }[] = [
  { value: "single", label: "Single" },
  { value: "composite", label: "Composite" },
];

export function Details() {
  const { mode } = useShell();
  const send = useSend();
  return (
    <div class="shell-pane stack">
      <div class="row spread shell-pane-head">
        <h3>Eval details</h3>
        <Segmented
          label="Eval details"
          hideLabel
          value={mode}
          options={MODES}
          onChange={(mode) => send("shell.show", { screen: "editor", mode })}
        />
      </div>
      {mode === "single" ? (
        <div key="single" class="stack">
          <Identity />
          <Boundary>
            <SingleEditor />
          </Boundary>
        </div>
      ) : (
        <div key="composite" class="stack">
          <h4 class="shell-section">Composite Configuration</h4>
          <Identity />
          <Configuration />
          <Children />
        </div>
      )}
    </div>
  );
}
