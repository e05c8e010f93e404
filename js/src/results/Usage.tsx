import { useState } from "preact/hooks";
import { type ResultHeadline, useAction, useQuery } from "../bridge";
import { useShell } from "../shell/state";
import { Button, Notice } from "../ui";

function ReplyCache({ version }: { version: string }) {
  const clear = useAction("cache.clear");
  const [asking, setAsking] = useState(false);
  const [cleared, setCleared] = useState(0);
  const { data } = useQuery("cache.size", {}, [version, cleared]);
  if (!data?.replies && !cleared) return null;
  async function confirm() {
    await clear.run();
    setAsking(false);
    setCleared(cleared + 1);
  }
  return (
    <>
      <div class="row">
        <span class="muted small">Reply cache: {data?.size}</span>
        <Button variant="quiet" small aria-expanded={asking} onClick={() => setAsking(!asking)}>
          Clear cache…
        </Button>
      </div>
      {asking && (
        <Notice
          tone="warn"
          action={
            <Button small variant="danger" busy={clear.busy} onClick={confirm}>
              Clear cache
            </Button>
          }
        >
          This deletes the cached replies of all your notebooks, and later runs pay for them again.
          The scores on screen stay.
        </Notice>
      )}
      {clear.error && <Notice tone="bad">{clear.error}</Notice>}
    </>
  );
}

export function Usage({
  numbers: { rule, method, columns, models, usage },
}: {
  numbers: ResultHeadline;
}) {
  const { trusted } = useShell();
  return (
    <div class="row wrap spread results-usage">
      <p class="muted small" data-testid="run-usage">
        {rule} {method} {columns} {models} {usage}
      </p>
      {models && trusted && <ReplyCache version={usage} />}
    </div>
  );
}
