import { useState } from "preact/hooks";
import { useAction, useQuery } from "../bridge";
import { useShell } from "../shell/state";
import { Badge, Button, Drawer, Notice, Progress } from "../ui";
import { Comparison, type Pair } from "./Comparison";
import { CopyOrDelete } from "./CopyOrDelete";

export function VersionsDrawer({ name, onClose }: { name: string; onClose: () => void }) {
  const { libraryVersion, unsaved } = useShell();
  const { data, error } = useQuery("versions.history", { name }, libraryVersion);
  const restoring = useAction("versions.restore");
  const [chosen, choose] = useState<Pair>();
  const [outcome, setOutcome] = useState("");

  const readable = data?.versions.filter((v) => v.readable).map((v) => v.version) ?? [];
  const [newest, previous] = readable;
  const pair = chosen ?? (newest && previous ? { before: previous, after: newest } : undefined);

  async function restore(version: number) {
    const made = await restoring.run({ name, version });
    if (made === undefined) return setOutcome("");
    choose(undefined);
    const done = made
      ? `Restored v${version} as v${made}.`
      : `The newest already equals v${version}.`;
    setOutcome(
      unsaved ? `${done} Your unsaved edits are kept: Restore draft brings them back.` : done,
    );
  }

  return (
    <Drawer
      title={`Versions of ${name}`}
      wide
      onClose={onClose}
      footer={
        <CopyOrDelete
          name={name}
          dependents={data?.dependents ?? []}
          locked={data?.locked ?? true}
          onDone={onClose}
        />
      }
    >
      {(error || restoring.error) && <Notice tone="bad">{error || restoring.error}</Notice>}
      {outcome && <Notice tone="good">{outcome}</Notice>}
      {!data && !error && <Progress label="Reading the versions…" />}
      {data && (
        <>
          <ol class="versions-list" aria-label="History">
            {data.versions.map(({ version, summary, readable }) => (
              <li key={version} class="row">
                <b class="number">v{version}</b>
                <span class={readable ? "grow muted prose" : "grow note fault"}>{summary}</span>
                {version === newest && <Badge tone="accent">Newest</Badge>}
                {readable && !data.locked && version !== data.versions[0]?.version && (
                  <Button
                    once
                    small
                    aria-label={`Restore v${version} as a new version`}
                    busy={restoring.busy}
                    onClick={() => restore(version)}
                  >
                    Restore
                  </Button>
                )}
              </li>
            ))}
          </ol>
          {pair ? (
            <Comparison name={name} versions={readable} pair={pair} onChoose={choose} />
          ) : (
            <p class="muted">Save a change to make a second version, and compare the two here.</p>
          )}
        </>
      )}
    </Drawer>
  );
}
