"""Questions for the user get their ids here, and none is asked twice."""

from collections.abc import Iterable

from planproof.review.ledger import next_id
from planproof.review.likeness import same_title
from planproof.review.model import Question
from planproof.review.replies import Ask
from planproof.review.state import State


def new_questions(state: State, asked: Iterable[tuple[str, Ask]], round: int) -> list[Question]:
    """`asked` pairs each question with who asks it."""
    known = dict(state.questions)
    for by, ask in asked:
        if not any(same_title(ask.question, question.question) for question in known.values()):
            key = next_id("Q", known)
            known[key] = Question(id=key, asked_by=by, round=round, **ask.model_dump())
    return [question for key, question in known.items() if key not in state.questions]
