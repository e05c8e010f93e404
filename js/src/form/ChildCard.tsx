import { type ShownChild, useSend } from "../bridge";
import { typeLabel } from "../evals-list/entries";
import { useShell } from "../shell/state";
import { Badge, Button, FieldNote, Notice, NumberField } from "../ui";
import { ChildSettings } from "./ChildSettings";

/** One child's faults, by field. */
export function faultsOf(faults: Record<string, string>, childId: number): Record<string, string> {
  const prefix = `${childId}.`;
  const own = Object.entries(faults).filter(([field]) => field.startsWith(prefix));
  return Object.fromEntries(own.map(([field, message]) => [field.slice(prefix.length), message]));
}

export function ChildCard({ child, weighted }: { child: ShownChild; weighted: boolean }) {
  const { id, name, version, newer, settings, share } = child;
  const { weight: weightFault, scale: scaleFault, ...faults } = faultsOf(useShell().faults, id);
  const send = useSend();
  const facts = [name !== child.evalName && child.evalName, typeLabel(child), child.summary];
  return (
    <fieldset class="card stack tight" aria-label={name}>
      <div class="row form-child-head">
        <div class="grow">
          <p class="row wrap">
            <span class="evals-name">{name}</span>
            {Boolean(version) && <Badge>v{version}</Badge>}
            {child.detached && (
              <Badge tone="warn" title="The composite keeps its own copy.">
                No longer in the library
              </Badge>
            )}
            {child.required && <Badge tone="accent">Must pass</Badge>}
          </p>
          <p class="muted small truncate">{facts.filter(Boolean).join(" · ")}</p>
        </div>
        <Button
          small
          variant="quiet"
          icon={settings ? "up" : "down"}
          aria-expanded={Boolean(settings)}
          onClick={() => send("composite.expand", { child: settings ? null : id })}
        >
          Settings
        </Button>
      </div>
      {newer && (
        <Notice
          tone="accent"
          action={
            <Button small onClick={() => send("composite.update", { child: id })}>
              Update
            </Button>
          }
        >
          A newer version, v{newer}, is in the library.
        </Notice>
      )}
      {scaleFault && (
        <Notice
          tone="warn"
          action={
            <Button small onClick={() => send("composite.accept_scale", { child: id })}>
              Use this scale
            </Button>
          }
        >
          The values fit a scale of {child.summary.split(" · ")[0]}, but would fit a wider one too.
          Confirm it, or type the lowest and highest possible value.
        </Notice>
      )}
      {weighted && (
        <div class="form-weight">
          <NumberField
            label="Weight"
            inline
            slider="Share slider"
            min={0}
            max={10}
            step={0.1}
            value={child.weight}
            error={weightFault}
            onChange={(weight) => send("composite.edit", { child: id, weight })}
          />
          <span class="muted number" title="Its share of the score">
            {share === null ? "–" : `${Math.round(share * 100)}%`}
          </span>
        </div>
      )}
      {settings ? (
        <ChildSettings child={child} settings={settings} faults={faults} />
      ) : (
        <FieldNote error={Object.values(faults)[0]} />
      )}
    </fieldset>
  );
}
