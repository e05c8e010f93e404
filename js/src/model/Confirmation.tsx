import { useState } from "preact/hooks";
import { type ModelName, useAction } from "../bridge";
import { Button, FieldNote, Notice, TextField } from "../ui";

export function Confirmation({ model: { name, ownEndpoint } }: { model: ModelName }) {
  const [endpoint, setEndpoint] = useState("");
  const [keyVariable, setKeyVariable] = useState("");
  const confirm = useAction("model.confirm");
  const action = (
    <>
      {ownEndpoint && (
        <>
          <TextField
            label="Endpoint address"
            hideLabel
            mono
            placeholder="Endpoint address"
            value={endpoint}
            onChange={setEndpoint}
          />
          <TextField
            label="Key variable"
            hideLabel
            mono
            placeholder="Key variable, if any"
            value={keyVariable}
            onChange={setKeyVariable}
          />
        </>
      )}
      <Button
        once
        busy={confirm.busy}
        onClick={() => confirm.run({ name, endpoint, key_variable: keyVariable })}
      >
        Confirm model
      </Button>
    </>
  );
  return (
    <Notice tone="warn" action={action}>
      This eval was stored with the model <b>{name}</b>
      {ownEndpoint && ", at an endpoint of its own"}. No row is sent there until you confirm it.
      <FieldNote error={confirm.error} />
    </Notice>
  );
}
