import { type ModelState, useSlice } from "../bridge";

export function useModels(): ModelState {
  return useSlice("model");
}

export const PROVIDER_NAMES: Record<string, string> = {
  local: "On this machine",
  openai: "OpenAI or compatible",
  anthropic: "Anthropic",
  gemini: "Gemini",
  azure: "Azure OpenAI",
  ollama: "Ollama",
  systemone: "TypeSafe or compatible",
};
