import { useState } from "preact/hooks";
import { type Call, useRequest } from "../bridge";
import { Button, FieldNote, TextField } from "../ui";

interface Props {
  name: string;
  dependents: string[];
  locked: boolean;
  onDone: () => void;
}

export function CopyOrDelete({ name, dependents, locked, onDone }: Props) {
  const request = useRequest();
  const [newName, setNewName] = useState("");
  const [fault, setFault] = useState<string>();
  const ask =
    (...[method, params]: Call) =>
    () =>
      request(method, params).then(onDone, (error: Error) => setFault(error.message));
  const hint = dependents.length
    ? `Used by ${dependents.join(", ")}, so it can be copied but not renamed or deleted.`
    : "Rename makes a copy at v1 and deletes this eval. A deleted eval can be recovered from the Evals list, with all its versions.";
  return (
    <div class="stack tight grow">
      <div class="versions-actions">
        <TextField
          label="New name"
          hideLabel
          mono
          placeholder="new_name"
          value={newName}
          onChange={(text) => {
            setNewName(text);
            setFault(undefined);
          }}
        />
        <Button onClick={ask("versions.copy", { name, new_name: newName })}>Copy</Button>
        {!locked && (
          <>
            <Button onClick={ask("versions.rename", { name, new_name: newName })}>Rename</Button>
            <Button variant="danger" onClick={ask("versions.delete", { name })}>
              Delete
            </Button>
          </>
        )}
      </div>
      <FieldNote
        hint={locked ? "This eval belongs to the app. A copy is yours to change." : hint}
        error={fault}
      />
    </div>
  );
}
