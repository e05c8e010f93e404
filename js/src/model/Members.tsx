import type { ComponentChildren } from "preact";
import { Button } from "../ui";
import { blankMember, isHosted, type MemberForm, nameOf } from "./memberForm";

interface Props {
  /** What each is called: "Step" or "Member". */
  place: string;
  members: MemberForm[];
  selected: number;
  /** The provider that a new one starts with. */
  provider: string;
  /** The setting, shown beside the button that adds one. */
  children: ComponentChildren;
  onChange: (members: MemberForm[], selected: number) => void;
}

function shownName(form: MemberForm): string {
  if (isHosted(form) && !form.id.trim() && !form.was?.isPanel) return "Choose a model below";
  return nameOf(form) || "Embedded";
}

/** A cascade's steps or a jury's members, in the order asked. The selected one is edited below. */
export function Members({ place, members, selected, provider, children, onChange }: Props) {
  const without = (at: number) => members.filter((_, other) => other !== at);
  function moveUp(form: MemberForm, at: number) {
    const moved = without(at);
    moved.splice(at - 1, 0, form);
    onChange(moved, at - 1);
  }
  return (
    <div class="stack tight">
      <ol class="model-offers" aria-label={`${place}s`}>
        {members.map((form, at) => {
          const label = `${place.toLowerCase()} ${at + 1}`;
          return (
            <li key={label} class="model-member">
              <button
                type="button"
                class="model-offer"
                aria-pressed={at === selected}
                onClick={() => onChange(members, at)}
              >
                <span class="truncate">
                  <span class="muted number">{at + 1}</span> <b>{shownName(form)}</b>
                  {form.ownEndpoint && <span class="muted"> · own endpoint</span>}
                  {form.batch && <span class="muted"> · batch</span>}
                </span>
              </button>
              {at > 0 && (
                <Button
                  variant="quiet"
                  small
                  icon="up"
                  aria-label={`Move ${label} up`}
                  onClick={() => moveUp(form, at)}
                />
              )}
              {members.length > 1 && (
                <Button
                  variant="quiet"
                  small
                  once
                  icon="close"
                  aria-label={`Remove ${label}`}
                  onClick={() =>
                    onChange(without(at), Math.max(selected - Number(at <= selected), 0))
                  }
                />
              )}
            </li>
          );
        })}
      </ol>
      <div class="row wrap spread">
        <Button
          small
          icon="plus"
          onClick={() => onChange([...members, blankMember(provider)], members.length)}
        >
          Add a {place.toLowerCase()}
        </Button>
        {children}
      </div>
    </div>
  );
}
