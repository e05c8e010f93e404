import { useSend, useSlice } from "../bridge";
import { Button, Notice } from "../ui";

/** Offers back the last thing that was removed at this place. */
export function Undo({ place }: { place: string }) {
  const removal = useSlice("drafts").undo[place];
  const send = useSend();
  if (!removal) return null;
  const actions = (
    <>
      <Button once small onClick={() => send("drafts.undo", { removal: removal.id })}>
        Undo
      </Button>
      <Button once small variant="quiet" onClick={() => send("drafts.forget_removals", { place })}>
        Dismiss
      </Button>
    </>
  );
  return <Notice action={actions}>{removal.what}</Notice>;
}
