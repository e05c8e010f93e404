"""The areas that this package adds to the widget."""

from composite_widget.widget.area import Area
from composite_widget.widget.form.composite_form import CompositeArea
from composite_widget.widget.form.data_pane import DataPaneArea
from composite_widget.widget.form.drafts import DraftsArea
from composite_widget.widget.form.evals_list import EvalsArea
from composite_widget.widget.form.model_choice import ModelArea
from composite_widget.widget.form.shell import ShellArea
from composite_widget.widget.form.starters import StartersArea
from composite_widget.widget.form.trial import TrialArea

# Drafts come first, so that the other areas start from the restored form.
AREAS: tuple[type[Area], ...] = (
    DraftsArea,
    ShellArea,
    EvalsArea,
    StartersArea,
    CompositeArea,
    DataPaneArea,
    ModelArea,
    TrialArea,
)
