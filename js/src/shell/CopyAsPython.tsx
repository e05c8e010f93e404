import { useState } from "preact/hooks";
import { useAction } from "../bridge";
import { Button, Drawer, Notice } from "../ui";
import { CodeCopy } from "./CodeCopy";

export function CopyAsPython() {
  const { run, busy, error, clear } = useAction("shell.code");
  const [code, setCode] = useState<string | undefined>();
  function close() {
    setCode(undefined);
    clear();
  }
  return (
    <>
      <Button icon="code" busy={busy} onClick={() => run().then(setCode)}>
        Copy as Python
      </Button>
      {(code || error) && (
        <Drawer title="Python" wide onClose={close}>
          {code ? (
            <CodeCopy code={code} />
          ) : (
            <Notice tone="bad">Fix the form first. {error}</Notice>
          )}
        </Drawer>
      )}
    </>
  );
}
