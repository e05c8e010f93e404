import { useSlice } from "../bridge";
import type { Verdict } from "../ui";

export interface TrialState {
  status: "none" | "running" | "done" | "stopping" | "stopped";
  /** Calls of the user's checks that could not be stopped. */
  stillRunning: number;
  version: number;
  setup: { note: string; done: number; total: number } | null;
  progress: [number, number] | null;
}

export interface ChildOutcome {
  name: string;
  verdict: Verdict;
  score: string;
  label: string | null;
  reason: string | null;
  error: string | null;
  model: string | null;
  seconds: number;
}

export interface Outcome {
  row: number;
  outOfDate: boolean;
  overall: { verdict: Verdict; score: string; threshold: number; working: string } | null;
  children: ChildOutcome[];
  cached: number;
  /** A judge gave no score, since it would not see the row's media. */
  holdsMedia: boolean;
  /** Says which judges saw the text alone, if any did. */
  mediaOmitted: string;
}

export function useTrial(): TrialState {
  return useSlice<TrialState>("trial");
}
