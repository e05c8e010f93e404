import { useState } from "preact/hooks";
import { SelectEvaluation } from "../evals-list/SelectEvaluation";
import { useShell } from "../shell/state";
import { Undo } from "../shell/Undo";
import { Button, Empty, FieldNote } from "../ui";
import { ChildCard } from "./ChildCard";
import { useComposite } from "./state";

export function Children() {
  const { children, weighted } = useComposite();
  const { faults } = useShell();
  const [selecting, setSelecting] = useState(false);
  return (
    <div class="stack tight form-children">
      <div class="row spread">
        <h4 class="shell-section">Children</h4>
        <Button icon="plus" onClick={() => setSelecting(true)}>
          Add evaluation
        </Button>
      </div>
      {children.map((child) => (
        <ChildCard key={child.id} child={child} weighted={weighted} />
      ))}
      <Undo place="children" />
      {children.length ? (
        <FieldNote error={faults.weights ?? faults.children ?? faults.child_type} />
      ) : (
        <Empty title="No children yet">Add the judges and checks that should score each row.</Empty>
      )}
      {selecting && <SelectEvaluation onClose={() => setSelecting(false)} />}
    </div>
  );
}
