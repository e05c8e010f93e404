import { useSend } from "../bridge";
import { useShell } from "../shell/state";
import { Button, Notice } from "../ui";
import { Confirmation } from "./Confirmation";
import { useModels } from "./state";

export function ModelNotices() {
  const { fault, download, tooHard, unconfirmed, confirmed } = useModels();
  const { trusted } = useShell();
  const send = useSend();
  return (
    <>
      {fault && <Notice tone="bad">{fault}</Notice>}
      {download && (
        <Notice
          tone="warn"
          action={
            <div class="row">
              <Button once small onClick={() => send("model.download", { agreed: true })}>
                Download
              </Button>
              <Button small onClick={() => send("model.download", { agreed: false })}>
                Not now
              </Button>
            </div>
          }
        >
          This first needs a download{trusted ? "" : " to the server"}: {download}.
        </Notice>
      )}
      {tooHard.length > 0 && (
        <Notice tone="warn">
          The embedded judge has not been shown to handle {tooHard.join(", ")}.{" "}
          {trusted
            ? "Choose a larger model, or choose “On this machine” to try it regardless."
            : "This app offers no larger model."}
        </Notice>
      )}
      {unconfirmed.map((model) =>
        trusted ? (
          <Confirmation key={model.name} model={model} />
        ) : (
          <Notice key={model.name} tone="warn">
            This eval was stored with the model <b>{model.name}</b>, which this app does not offer.
          </Notice>
        ),
      )}
      {confirmed.map(({ name, ownEndpoint }) => (
        <Notice
          key={name}
          action={
            <Button once small onClick={() => send("model.withdraw", { name })}>
              {ownEndpoint ? "Change address" : "Withdraw"}
            </Button>
          }
        >
          You confirmed <b>{name}</b>
          {ownEndpoint && ", at an endpoint of its own"}.
        </Notice>
      ))}
    </>
  );
}
