import type { Spec } from "./state";

/** What the result on screen can be analysed by. */
export interface Offer {
  columns: string[];
  dates: string[];
  /** Columns of numbers other than 0 and 1. */
  ratings: string[];
  /** The kinds of analysis that have something to show. */
  kinds: string[];
}

export const NO_OFFER: Offer = { columns: [], dates: [], ratings: [], kinds: ["summary"] };

export interface ExploreChoice {
  kind: string;
  by: string;
  every: string;
  cluster: string[];
}

export interface CompareChoice {
  against: "groups" | "previous" | "saved";
  column: string;
  /** Positions among the column's values. */
  a: number;
  b: number;
  path: string;
  on: string[];
  cluster: string[];
  trials: boolean;
  different: boolean;
}

export interface LabelsChoice {
  /** A column of labels, or "" for the marks made here. */
  labels: string;
  passMark: number | string;
}

/** Kept above the tabs, so that they last, and so that Export can put them in a report. */
export interface Choices {
  explore: ExploreChoice;
  compare: CompareChoice;
  labels: LabelsChoice;
  /** The corrected pass rate has been asked for, with these labels. */
  corrected: boolean;
}

export const FIRST_CHOICES: Choices = {
  explore: { kind: "summary", by: "", every: "", cluster: [] },
  compare: {
    against: "groups",
    column: "",
    a: 0,
    b: 1,
    path: "",
    on: [],
    cluster: [],
    trials: false,
    different: false,
  },
  labels: { labels: "", passMark: "" },
  corrected: false,
};

/** Without what other data, or another composite, no longer offers. */
export function stillOffered(choices: Choices, offer: Offer): Choices {
  const { explore, compare, labels } = choices;
  const one = (name: string) => (offer.columns.includes(name) ? name : "");
  return {
    ...choices,
    explore: {
      kind: offer.kinds.includes(explore.kind) ? explore.kind : "summary",
      by: one(explore.by),
      every: offer.dates.includes(explore.by) ? explore.every : "",
      cluster: explore.cluster.filter(one),
    },
    compare: {
      ...compare,
      column: one(compare.column),
      on: compare.on.filter(one),
      cluster: compare.cluster.filter(one),
    },
    labels: { ...labels, labels: one(labels.labels) },
  };
}

/** Null until there is something to compare with. */
export function comparison(choice: CompareChoice, hasPrevious: boolean): Spec | null {
  const ready = { groups: choice.column, previous: hasPrevious, saved: choice.path };
  return ready[choice.against] ? { kind: "comparison", ...choice } : null;
}
