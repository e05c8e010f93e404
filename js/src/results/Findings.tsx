import type { AnalysisOffer } from "../bridge";
import { Analysis } from "./Analysis";

export function Findings({ offer }: { offer: AnalysisOffer }) {
  return (
    <>
      <Analysis spec={{ kind: "findings" }} />
      {offer.kinds.includes("functions") && (
        <div class="stack tight results-part">
          <h3>The five functions, side by side</h3>
          <Analysis spec={{ kind: "functions" }} />
        </div>
      )}
    </>
  );
}
