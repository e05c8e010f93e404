import { type ShellState, useSlice } from "../bridge";

export function useShell(): ShellState {
  return useSlice("shell");
}
