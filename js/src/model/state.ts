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
  bedrock: "Amazon Bedrock",
  vertex: "Google Vertex AI",
  ollama: "Ollama",
  systemone: "TypeSafe or compatible",
};

/** What each cloud is opened with when its key's variable is not set. */
export const SIGN_INS: Record<string, string> = {
  azure: "your Azure sign-in, as AZURE_OPENAI_API_KEY is not set",
  bedrock: "your AWS credentials and region",
  vertex: "your Google Cloud sign-in, GOOGLE_CLOUD_PROJECT and GOOGLE_CLOUD_LOCATION",
};
