import type { PickedMember, ShownMember } from "../bridge";

/** What the picker's fields hold for one model. An empty provider is the default. */
export interface MemberForm {
  provider: string;
  id: string;
  ownEndpoint: boolean;
  address: string;
  batch: boolean;
  typedKey: string | null;
  /** The member that the picker started with, and its place. */
  was: (ShownMember & { place: number }) | null;
}

export function blankMember(provider: string): MemberForm {
  return {
    provider,
    id: "",
    ownEndpoint: false,
    address: "",
    batch: false,
    typedKey: null,
    was: null,
  };
}

export function formOf(shown: ShownMember, place: number): MemberForm {
  const [provider = "", ...rest] = shown.name.split(":");
  const { ownEndpoint, batch = false } = shown;
  return {
    ...blankMember(provider),
    id: rest.join(":"),
    ownEndpoint,
    batch,
    was: { ...shown, place },
  };
}

export function isHosted({ provider }: MemberForm): boolean {
  return provider !== "" && provider !== "local";
}

export function nameOf(form: MemberForm): string {
  if (form.was?.isPanel) return form.was.name;
  const id = form.id.trim();
  return form.provider && (id || isHosted(form)) ? `${form.provider}:${id}` : form.provider;
}

export function keepsProvider({ provider, was }: MemberForm): boolean {
  return was?.name.split(":")[0] === provider;
}

/** A key is meant for one endpoint, so its variable does not follow a change of address. */
export function keyVariableOf(form: MemberForm): string {
  const { was, typedKey } = form;
  const same = keepsProvider(form) && form.ownEndpoint === was?.ownEndpoint && !form.address.trim();
  return typedKey ?? (was && same ? was.keyVariable : "");
}

export function picked(form: MemberForm): PickedMember {
  const hosted = isHosted(form);
  return {
    name: nameOf(form),
    endpoint: hosted && form.ownEndpoint ? form.address : null,
    keyVariable: hosted ? keyVariableOf(form) : "",
    batch: form.batch,
    was: form.was?.place ?? null,
  };
}
