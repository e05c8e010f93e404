import type { HeadlineFigures, ResultHeadline } from "../bridge";
import { Badge, counted } from "../ui";

function Interval({ of, numbers }: { of: string; numbers: ResultHeadline }) {
  if (!numbers.intervalName || !of) return null;
  return (
    <dd class="note">
      {numbers.intervalName} {of}
    </dd>
  );
}

function Overall({ figures, numbers }: { figures: HeadlineFigures; numbers: ResultHeadline }) {
  return (
    <dl class="results-figures">
      <div class="results-lead">
        <dt>
          Pass rate{numbers.coverage === "filter" && " in the filter"}
          {numbers.gate && numbers.coverage === "sample" && " in the sample"}
        </dt>
        <dd data-testid="pass-rate">{figures.passRate}</dd>
        <Interval of={figures.passRateInterval} numbers={numbers} />
      </div>
      <div>
        <dt>Mean score</dt>
        <dd data-testid="mean-score">{figures.mean}</dd>
        <Interval of={figures.meanInterval} numbers={numbers} />
      </div>
      <div>
        <dt>Verdicts</dt>
        <dd class="row wrap results-verdicts">
          <Badge tone="good">{counted(figures.passed, "passed", "passed")}</Badge>
          <Badge tone="bad">{counted(figures.failed, "failed", "failed")}</Badge>
          <Badge tone={figures.undecided ? "warn" : "neutral"}>
            {counted(figures.undecided, "undecided", "undecided")}
          </Badge>
          {figures.notApplicable > 0 && (
            <Badge>{counted(figures.notApplicable, "not applicable", "not applicable")}</Badge>
          )}
        </dd>
      </div>
    </dl>
  );
}

export function Headline({ numbers }: { numbers: ResultHeadline }) {
  return numbers.overall ? (
    <Overall figures={numbers.overall} numbers={numbers} />
  ) : (
    <dl class="results-figures results-children">
      {numbers.children.map((child) => (
        <div key={child.name}>
          <dt class="truncate" title={child.name}>
            {child.name}
          </dt>
          <dd>
            {child.passed + child.failed + child.undecided === 0
              ? "Does not apply"
              : `${child.passRate} pass`}
          </dd>
          <Interval of={child.passRateInterval} numbers={numbers} />
        </div>
      ))}
    </dl>
  );
}
