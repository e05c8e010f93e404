import { type ShownVariable, useQuery, useSlice } from "../bridge";
import { useShell } from "../shell/state";

export function useVariables(): ShownVariable[] {
  return useSlice("data_pane").variables;
}

export function useColumns(): string[] {
  return useQuery("data_pane.columns", {}, useShell().dataVersion).data ?? [];
}
