"""Hermes's review of its memory and skills. Hermes would run it after the turn, where no budget counts it. Here it is
the turn's last step, so its calls go through the gate."""

import contextvars
import logging
import threading
from contextvars import ContextVar
from typing import Any

from agent import background_review
from tools.thread_context import propagate_context_to_thread

from .turn import GatedAgent, Turn

logger = logging.getLogger("hermes_studio")

# The turn whose review is about to make its agent.
reviewed_turn: ContextVar[Turn | None] = ContextVar("studio_reviewed_turn", default=None)


def postpone(agent: GatedAgent, *args: Any, **options: Any) -> None:
    """Takes the place of the function with which Hermes starts a review."""
    agent.due_review = (args, options)


def run_if_due(agent: GatedAgent) -> None:
    """Returns when the review has ended. Whatever becomes of it, the turn's reply stands."""
    if agent.due_review is None or not agent.may_review or agent.is_interrupted():
        return
    args, options = agent.due_review

    def run() -> None:
        reviewed_turn.set(agent.turn)
        review, _prompt = background_review.spawn_background_review_thread(agent.hermes, *args, **options)
        # The review changes what its thread may do, and the gateway's threads are used again.
        thread = threading.Thread(target=propagate_context_to_thread(review), daemon=True, name="studio-review")
        thread.start()
        thread.join()

    try:
        contextvars.copy_context().run(run)
    except Exception:
        logger.exception("Hermes's review could not be started")
