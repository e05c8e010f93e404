import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { useComposite } from "../form/state";
import { Results } from "../results/Results";
import { useScores } from "../results/state";
import { TestData } from "../test-data/TestData";
import { useTrial } from "../trial/state";
import { Actions } from "./Actions";
import { Boundary } from "./Boundary";
import { Details } from "./Details";
import { FormSummary } from "./FormSummary";
import { Header } from "./Header";
import { useShell } from "./state";

function useOnChange(value: unknown, react: () => unknown) {
  const last = useRef(value);
  useLayoutEffect(() => {
    if (value !== last.current) react();
    last.current = value;
  }, [value]);
}

/** Whether the form is folded away, so that the weights, the numbers and the plot fit together. */
function useFolding() {
  const element = useRef<HTMLDivElement>(null);
  const { headline, outOfDate } = useScores();
  const { faults, mode, addingChild } = useShell();
  const { children } = useComposite();
  const trial = useTrial().status;
  const hasResult = headline !== null && !outOfDate;
  const [folded, setFolded] = useState(hasResult);
  // The form folds by itself only once. After that it is as the user left it.
  const hasFolded = useRef(hasResult);
  const wantsScroll = useRef(false);

  const focused = () => (element.current?.getRootNode() as ShadowRoot | undefined)?.activeElement;
  function fold() {
    hasFolded.current = true;
    wantsScroll.current = Boolean(focused());
    setFolded(true);
  }
  useLayoutEffect(() => {
    const isEditing = focused()?.closest(".shell-panes, [role=dialog]");
    if (hasResult && !hasFolded.current && !isEditing) fold();
  }, [hasResult]);
  useLayoutEffect(() => {
    // Each child makes the plot taller, until only the results themselves fit a laptop.
    const isTall =
      children.length > 3 || Boolean(headline?.caveats.length || headline?.unscoredCells);
    const top = isTall
      ? element.current?.querySelector(".results")
      : element.current?.parentElement;
    if (wantsScroll.current) top?.scrollIntoView({ block: "start" });
    wantsScroll.current = false;
  }, [folded]);

  // What needs the form brings it back: a test of its row, or a fault in one of its own fields.
  const hasFault = Object.keys(faults).some((field) => !/weights?$|^threshold$/.test(field));
  useOnChange(hasFault, () => hasFault && setFolded(false));
  useOnChange(trial, () => trial !== "none" && setFolded(false));
  useOnChange(`${mode} ${addingChild}`, () => setFolded(false));
  return { element, folded, fold, unfold: () => setFolded(false), foldable: headline !== null };
}

export function Editor() {
  const { element, folded, fold, unfold, foldable } = useFolding();
  return (
    <div ref={element} class={folded ? "shell-folded" : undefined}>
      <Header />
      <div class="shell-form">
        {foldable && <FormSummary folded={folded} onToggle={folded ? unfold : fold} />}
        {!folded && (
          <div class="shell-panes">
            <Details />
            <TestData />
          </div>
        )}
        <Actions />
      </div>
      <Boundary>
        <Results folded={folded} onFold={fold} />
      </Boundary>
    </div>
  );
}
