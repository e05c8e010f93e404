"""Fit weights to labels, and set the form to them."""

from composite_widget.evals.composite import Composite
from composite_widget.report.label_views import FitView
from composite_widget.widget.protocol.requests import request
from composite_widget.widget.results.analyses import AnalysisSpec, AnalysisText, in_words
from composite_widget.widget.results.scores import ScoresArea, Shown
from composite_widget.widget.results.views import ViewsArea
from composite_widget.widget.state.session import Area, Session


class FitProposal(AnalysisText):
    changed: bool


class FitArea(Area):
    name = "fit"

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._scores = session.area(ScoresArea)
        self._proposal: tuple[Shown, Composite] | None = None

    @request(visitors=True, slow=True)
    def propose(self, spec: AnalysisSpec) -> FitProposal:
        shown = self._scores.current()
        fit = self.session.area(ViewsArea).view(shown, spec | {"kind": "fit"})
        assert isinstance(fit, FitView)
        self._proposal = shown, fit.composite
        return {**in_words(fit), "changed": fit.changed}

    @request(visitors=True)
    def apply(self) -> bool:
        """Only over the form that was fitted, so that no later edit is lost."""
        scores, proposal = self._scores, self._proposal
        if proposal is None or proposal[0] is not scores.shown or scores.out_of_date:
            raise ValueError("The form has changed since this fit. Fit again to apply.")
        self.session.apply(proposal[1])
        return True
