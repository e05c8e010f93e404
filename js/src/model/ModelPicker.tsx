import { useState } from "preact/hooks";
import { type PickedPanel, type PickerStart, useAction, useQuery } from "../bridge";
import { Button, Drawer, FieldNote, NumberField, Segmented, type Typed } from "../ui";
import { Members } from "./Members";
import { ModelFields } from "./ModelFields";
import { blankMember, formOf, isHosted, type MemberForm, picked } from "./memberForm";
import { useModels } from "./state";

interface Props {
  fallback: string;
  child: number | undefined;
  onClose: () => void;
}

type Kind = "one" | PickedPanel["kind"];

interface Choice {
  kind: Kind;
  members: MemberForm[];
  selected: number;
  minConfidence: Typed;
  samples: Typed;
}

const KINDS = [
  { value: "one", label: "One model" },
  { value: "cascade", label: "Cascade" },
  { value: "jury", label: "Jury" },
] as const;

const ABOUT = {
  one: false,
  cascade:
    "A cell moves on when a step declines it, fails or is under the minimum confidence. One chat model is taken as sure.",
  jury: "The majority decides, or on a scale the median. Each vote is a call, until that is settled. Make the total odd, as a tie is undecided.",
} as const;

const EMBEDDED =
  "Small models on this machine, each fetched on first use. They run only the judges that they are measured to handle.";

function startingChoice({ kind, members, minConfidence, samples }: PickerStart): Choice {
  return { kind: kind ?? "one", members: members.map(formOf), selected: 0, minConfidence, samples };
}

/** A new cascade starts with the embedded default, and both start with the model in the fields. */
function withKind(choice: Choice, kind: Kind, provider: string): Choice {
  const [only, ...others] = choice.members;
  if (kind === "one" || !only || others.length) return { ...choice, kind };
  const hosted = isHosted(only) ? only : blankMember(provider);
  const members = kind === "jury" ? [hosted] : [isHosted(only) ? blankMember("") : only, hosted];
  return { ...choice, kind, members, selected: members.length - 1 };
}

export function ModelPicker({ fallback, child, onClose }: Props) {
  const models = useModels();
  const start = useQuery("model.providers", { child }).data;
  const [edited, setChoice] = useState<Choice | null>(null);
  const choice = edited ?? (start && startingChoice(start));
  const form = choice?.members[choice.selected];
  const panel = choice &&
    choice.kind !== "one" && {
      kind: choice.kind,
      members: choice.members.map(picked),
      setting: choice.kind === "cascade" ? choice.minConfidence : choice.samples,
    };
  const cost = useQuery(panel ? "model.panel_cost" : null, { panel: panel as PickedPanel, child });
  const chooseOne = useAction("model.choose");
  const choosePanel = useAction("model.choose_panel");
  const choose = panel ? choosePanel : chooseOne;

  async function use() {
    if (!form) return;
    const { keyVariable, ...one } = picked(form);
    const chosen = panel
      ? choosePanel.run({ panel, child })
      : chooseOne.run({ ...one, key_variable: keyVariable, child });
    if ((await chosen) !== undefined) onClose();
  }

  const footer = (
    <div class="stack tight grow">
      <FieldNote error={choose.error} hint={panel && cost.data} />
      <div class="row">
        <Button variant="primary" busy={choose.busy || !start} onClick={use}>
          Use this {panel ? panel.kind : "model"}
        </Button>
        <Button onClick={onClose}>Cancel</Button>
      </div>
    </div>
  );

  function fields(start: PickerStart, choice: Choice, form: MemberForm) {
    const { kind, members, selected } = choice;
    const change = (changes: Partial<Choice>) => setChoice({ ...choice, ...changes });
    const provider = Object.entries(start.providers).find(([, key]) => key.isSet)?.[0] ?? "openai";
    const place = kind === "cascade" ? "Step" : "Member";
    const isEmbedded = child === undefined && !models.default;
    return (
      <>
        <Segmented<Kind>
          label="Judged by"
          hideLabel
          value={kind}
          options={KINDS}
          hint={ABOUT[kind]}
          onChange={(kind) => setChoice(withKind(choice, kind, provider))}
        />
        {panel && (
          <Members
            place={place}
            members={members}
            selected={selected}
            provider={provider}
            onChange={(members, selected) => change({ members, selected })}
          >
            {kind === "cascade" ? (
              <NumberField
                label="Minimum confidence"
                inline
                value={choice.minConfidence}
                min={0}
                max={1}
                step={0.05}
                onChange={(minConfidence) => change({ minConfidence })}
              />
            ) : (
              <NumberField
                label="Votes for each member"
                inline
                value={choice.samples}
                min={1}
                onChange={(samples) => change({ samples })}
              />
            )}
          </Members>
        )}
        {panel && (
          <h3 class="model-editing">
            {place} {selected + 1}
          </h3>
        )}
        {form.was?.isPanel ? (
          <p class="muted">
            <code>{form.was.name}</code> was made in code. It can be moved or removed here.
          </p>
        ) : (
          <ModelFields
            key={`${selected} of ${members.length}`}
            form={form}
            providers={start.providers}
            fallback={
              panel
                ? { label: "Embedded", hint: EMBEDDED }
                : { label: `${fallback} (default)`, hint: isEmbedded && EMBEDDED }
            }
            child={child}
            onChange={(changed) =>
              change({ members: members.map((each) => (each === form ? changed : each)) })
            }
            onEnter={use}
          />
        )}
      </>
    );
  }

  return (
    <Drawer title="Choose a model" footer={footer} onClose={onClose}>
      {start && choice && form && fields(start, choice, form)}
    </Drawer>
  );
}
