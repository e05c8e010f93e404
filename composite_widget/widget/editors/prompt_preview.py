"""What the judge in the form would be sent. Nothing is sent, and no model is loaded."""

from composite_widget.engine.run import Run
from composite_widget.evals.judge import Judge
from composite_widget.judging.chat import criterion_of, judge_messages
from composite_widget.models.connect import named_model, open_backend
from composite_widget.models.connection import Message, Request
from composite_widget.widget.area import Json
from composite_widget.widget.form.row_run import RowRun
from composite_widget.widget.form.variables import require_mapped
from composite_widget.widget.session import Session
from composite_widget.widget.transport import error_message


def preview_prompt(session: Session) -> Json:
    """The exact prompt for the row in view, or else the prompt with gaps, and why."""
    judge = session.valid_eval()
    if not isinstance(judge, Judge):
        raise ValueError("Only a judge has a prompt.")
    try:
        if session.frame.empty:
            raise ValueError("Test Data has no rows yet.")
        require_mapped(session)
        prompts = Run(*RowRun.of(session).arguments()).prompts(judge.name, 0)
        return {"messages": prompts[judge.name], "whyNotExact": None}
    except ValueError as error:
        return {"messages": _with_gaps(judge, session), "whyNotExact": error_message(error)}


def _with_gaps(judge: Judge, session: Session) -> list[Message]:
    values = {name: f"(the row's {name})" for name in judge.all_variables}
    if model := named_model(session.model):
        return open_backend(model).prompt(Request(judge, values))
    return judge_messages(values, criterion_of(judge))
