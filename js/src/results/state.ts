import { useSlice } from "../bridge";

export interface Figures {
  name: string;
  passed: number;
  failed: number;
  undecided: number;
  passRate: string;
  passRateInterval: string;
  mean: string;
  meanInterval: string;
}

export interface Headline {
  /** Differs when the result is of other rows. */
  scope: number;
  /** Differs when the result has other children or another function. */
  shape: string;
  name: string;
  rows: number;
  /** A phrase, such as "a random sample of 50 of the 422 rows". */
  covers: string;
  coverage: "all" | "sample" | "filter";
  hasIntervals: boolean;
  /** Which column each variable read. */
  columns: string;
  /** What the figures alone would hide. */
  caveats: string[];
  mediaOmitted: boolean;
  /** Null side by side, where `children` stand in for it. */
  overall: Figures | null;
  children: Figures[];
  rule: string;
  /** How the ranges and intervals were worked out. */
  method: string;
  models: string;
  usage: string;
  failedCalls: number;
  unscoredCells: number;
  /** Rows that the last run had too, and those of them whose verdict differs. */
  compared: number;
  changed: number;
  hasPrevious: boolean;
}

export interface Scores {
  /** Grows whenever the result on screen changes. */
  revision: number;
  headline: Headline | null;
  outOfDate: string | null;
}

export interface Estimate {
  figures: [label: string, value: string][];
  notes: string[];
  canLimit: boolean;
}

export interface Runs {
  phase: "idle" | "planning" | "confirming" | "running" | "cancelling";
  estimate: Estimate | null;
  /** Calls already sent, whose replies a cancelled run is waiting for. */
  waitingFor: number;
  progress: { label: string; done: number; total: number } | null;
  /** Numbers the run, if it failed or was stopped. */
  endedEarly: number | null;
}

export type Filter =
  "all" | "failed" | "undecided" | "disagree" | "unscored" | "changed" | "picked";

/** Names an analysis, and holds the options chosen for it. */
export interface Spec {
  kind: string;
  [option: string]: unknown;
}

/** `sort` is a child's position, or -1 for the combined score. */
export interface Order {
  sort: number | null;
  descending: boolean;
}

export const useScores = () => useSlice<Scores>("scores");
export const useRuns = () => useSlice<Runs>("runs");
export const useFilter = () =>
  useSlice<{ filter: Filter; searching: boolean; version: number }>("rows");

interface Labels {
  version: number;
  loans: number;
  /** The eval that marks are made for, and the columns that they are about. */
  question: string;
  judged: string[];
  canUndo: boolean;
}

/** It differs whenever the marks on screen do. */
export const useLabels = () => useSlice<Labels>("labels");
