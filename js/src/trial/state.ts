import { type TrialState, useSlice } from "../bridge";

export function useTrial(): TrialState {
  return useSlice("trial");
}
