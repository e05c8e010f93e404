import { type Call, type DraftBrief, useSend, useSlice } from "../bridge";
import { Button, counted, Notice } from "../ui";
import { useShell } from "./state";
import { Undo } from "./Undo";

function describe({ mode, name, children }: DraftBrief): string {
  const what = name || `an unnamed ${mode === "single" ? "eval" : "composite"}`;
  return children ? `${what}, with ${counted(children, "child", "children")}` : what;
}

export function DraftNotices() {
  const { inForm, setAside, restored, sameKernel, problem } = useSlice("drafts");
  const { screen, replaced } = useShell();
  const send = useSend();
  if (replaced) {
    return (
      <Notice tone="warn">
        This builder was replaced when its cell ran again, and takes no edits. The newer one has
        your draft: run this cell again to show it.
      </Notice>
    );
  }
  const button = (label: string, [method, params]: Call, variant: "plain" | "quiet" = "plain") => (
    <Button once small variant={variant} onClick={() => send(method, params)}>
      {label}
    </Button>
  );
  const dismiss = button("Dismiss", ["drafts.dismiss", {}], "quiet");
  const [newest, ...older] = setAside.map((draft) => (
    <Notice
      key={draft.id}
      action={
        <>
          {button("Restore draft", ["drafts.bring_back", { draft: draft.id }])}
          {button("Discard", ["drafts.discard", { draft: draft.id }], "quiet")}
        </>
      }
    >
      An earlier draft was not saved: {describe(draft)}.
    </Notice>
  ));
  return (
    <>
      {problem && (
        <Notice tone="warn" action={dismiss}>
          {problem}
        </Notice>
      )}
      {restored && (
        <Notice
          action={
            <>
              {button("Discard", ["drafts.discard", { draft: restored }])}
              {dismiss}
            </>
          }
        >
          Your unsaved draft is back.
          {!sameKernel &&
            " A picked model, and test data that was typed or loaded here, ended with the last kernel."}
        </Notice>
      )}
      {screen === "list" &&
        inForm.map((draft) => (
          <Notice
            key={draft.id}
            action={
              <>
                {button("Continue editing", ["shell.show", { screen: "editor", mode: draft.mode }])}
                {button("Discard", ["drafts.discard", { draft: draft.id }], "quiet")}
              </>
            }
          >
            Unsaved draft: {describe(draft)}.
          </Notice>
        ))}
      <Undo place="drafts" />
      {newest}
      {older.length > 0 && (
        <details>
          <summary class="muted small">{counted(older.length, "older draft")}</summary>
          <div class="stack tight">{older}</div>
        </details>
      )}
    </>
  );
}
