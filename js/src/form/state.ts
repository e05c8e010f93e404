import { useSlice } from "../bridge";
import type { Kind, Output } from "../evals-list/entries";
import type { ModelName } from "../model/state";
import type { Variable } from "../test-data/state";
import type { Typed } from "../ui";

/** The part of JSON Schema that evals describe their parameters with. */
export interface Schema {
  type?: string;
  title?: string;
  description?: string;
  default?: unknown;
  enum?: string[];
  minimum?: number;
  maximum?: number;
  properties?: Record<string, Schema>;
}

export interface Settings {
  description: string;
  /** Null leaves a nested composite its own verdict. */
  threshold: Typed | null;
  schema: Schema;
  params: Record<string, unknown>;
  variables: Variable[];
  usesModel: boolean;
  model: ModelName | null;
}

export interface Child {
  id: number;
  name: string;
  evalName: string;
  kind: Kind;
  output: Output;
  version: number | null;
  /** Its saved eval has since been renamed or deleted. */
  detached: boolean;
  newer: number | null;
  weight: Typed;
  share: number | null;
  required: boolean;
  summary: string;
  /** Only the open card has them. */
  settings: Settings | null;
}

export interface CompositeForm {
  childType: string;
  aggregate: boolean;
  aggregation: string;
  weighted: boolean;
  threshold: Typed;
  children: Child[];
}

export function useComposite(): CompositeForm {
  return useSlice<CompositeForm>("composite");
}
