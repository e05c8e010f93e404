import { useSlice } from "../bridge";

export interface ModelName {
  name: string;
  /** The address itself never leaves Python. */
  ownEndpoint: boolean;
}

export interface Models {
  chosen: ModelName | null;
  /** The model that the environment names. */
  default: string | null;
  fault: string | null;
  /** Judges that the embedded model will not run by default. */
  tooHard: string[];
  unconfirmed: ModelName[];
  /** Stored models that the user has agreed to, and may take back. */
  confirmed: ModelName[];
}

export function useModels(): Models {
  return useSlice<Models>("model");
}

export const PROVIDER_NAMES: Record<string, string> = {
  local: "On this machine",
  openai: "OpenAI or compatible",
  anthropic: "Anthropic",
  gemini: "Gemini",
  azure: "Azure OpenAI",
  ollama: "Ollama",
};

/** `key` is the variable that the provider's key is read from. */
export type Providers = Record<string, { key: string; isSet: boolean; suggested: string[] }>;
