import { useEffect, useState } from "preact/hooks";
import { useRequest } from "../bridge";
import type { Health } from "../bridge/connection";
import { Button, Notice } from "../ui";
import { CodeCopy } from "./CodeCopy";
import { useShell } from "./state";

const SETTLE_MS = 700;

const MESSAGES = {
  silent:
    "The kernel is not answering. If a cell is running, this will catch up when it ends. If the kernel is idle or was restarted, run this cell again.",
  lost: "This view has lost its kernel. Run its cell again to carry on with your draft.",
};

/** The last draft that had no fault, fetched while the kernel can still give it. */
function useLastCode(): string | undefined {
  const { valid, draftVersion } = useShell();
  const request = useRequest();
  const [code, setCode] = useState<string>();
  useEffect(() => {
    if (!valid) return;
    const fetchCode = () => request("shell.code").then(setCode, () => setCode(undefined));
    const timer = setTimeout(fetchCode, SETTLE_MS);
    return () => clearTimeout(timer);
  }, [request, valid, draftVersion]);
  return code;
}

export function KernelNotice({ health }: { health: Health }) {
  const code = useLastCode();
  const [shown, setShown] = useState(false);
  if (health === "fine") return null;
  const copy = code && (
    <Button small icon="code" onClick={() => setShown(true)}>
      Copy draft as Python
    </Button>
  );
  return (
    <>
      <Notice tone="warn" action={copy}>
        {MESSAGES[health]}
      </Notice>
      {shown && code && <CodeCopy code={code} />}
    </>
  );
}
