import { type Params, useSend } from "../bridge";
import { Badge, Button } from "../ui";
import { Versions } from "../versions/Versions";
import { CopyAsPython } from "./CopyAsPython";
import { useShell } from "./state";

export function Header() {
  const { name, opened, unsaved, addingChild } = useShell();
  const send = useSend();
  const back: Params<"shell.show"> = addingChild
    ? { screen: "editor", mode: "composite" }
    : { screen: "list" };
  const origin = opened?.name === name ? opened : null;
  return (
    <div class="shell-head">
      <div class="row shell-title">
        <Button variant="quiet" icon="left" onClick={() => send("shell.show", back)}>
          {addingChild ? "Back to composite" : "Evals"}
        </Button>
        <h2 class="truncate" tabIndex={-1} data-arrival>
          {name || "New eval"}
        </h2>
        {origin && <Badge>{origin.builtin ? "Built-in" : `v${origin.version}`}</Badge>}
        {unsaved && <Badge>Unsaved</Badge>}
      </div>
      <div class="row">
        {Boolean(opened?.version) && <Versions />}
        <CopyAsPython />
      </div>
    </div>
  );
}
