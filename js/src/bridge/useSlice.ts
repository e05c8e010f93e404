import { useLayoutEffect, useState } from "preact/hooks";
import { useBridge } from "./context";
import type { States } from "./protocol";

/** What the Python area of this name returns from `state()`. */
export function useSlice<A extends keyof States>(area: A): States[A] {
  const { model } = useBridge().connection;
  const trait = `_${area}_state`;
  const [, setSeen] = useState(model.get(trait));
  useLayoutEffect(() => {
    const update = () => setSeen(model.get(trait));
    model.on(`change:${trait}`, update);
    update();
    return () => model.off(`change:${trait}`, update);
  }, [model, trait]);
  return model.get(trait) as States[A];
}
