import { useSlice } from "../bridge";

export type Mode = "single" | "composite";
export type Source = "dataset" | "tracing" | "simulation" | "custom";

interface Origin {
  name: string;
  version: number | null;
  builtin: boolean;
}

export interface Shell {
  /** False for a served app's visitor. It only hides controls: Python refuses what they send. */
  trusted: boolean;
  /** The cell has run again, and a newer builder has the draft. */
  replaced: boolean;
  screen: "list" | "editor";
  mode: Mode;
  name: string;
  description: string;
  /** The library's eval that the form is editing. */
  opened: Origin | null;
  /** What was just saved, until the next edit. */
  saved: Origin | null;
  /** The newer version that Save stopped at, to ask first. */
  savesOver: number | null;
  unsaved: boolean;
  /** Whether the single eval in the form is to become a child of the composite. */
  addingChild: boolean;
  /** Whether the form builds an eval that can run. */
  valid: boolean;
  faults: Record<string, string>;
  source: Source;
  label: string;
  rows: number;
  row: number;
  dataVersion: number;
  draftVersion: number;
  libraryVersion: number;
}

export function useShell(): Shell {
  return useSlice<Shell>("shell");
}
