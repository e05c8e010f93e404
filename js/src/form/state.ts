import { type CompositeState, useSlice } from "../bridge";

export function useComposite(): CompositeState {
  return useSlice("composite");
}
