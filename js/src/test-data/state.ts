import { useQuery, useSlice } from "../bridge";
import { useShell } from "../shell/state";

export interface Variable {
  variable: string;
  optional: boolean;
  /** The column that it reads, whether chosen or found by name. */
  column: string | null;
  chosen: string | null;
  customColumn: string;
  fault: string | null;
  /** The columns that could be meant, when it is not mapped. */
  candidates: string[];
  /** The child that has its own column for it. */
  owner: { id: number; name: string; fixed: boolean } | null;
}

export function useVariables(): Variable[] {
  return useSlice<{ variables: Variable[] }>("data_pane").variables;
}

export function useColumns(): string[] {
  return useQuery<string[]>("data_pane.columns", {}, useShell().dataVersion).data ?? [];
}
