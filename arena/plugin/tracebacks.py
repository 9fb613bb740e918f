"""Tracebacks of users' code."""

import traceback
from pathlib import Path

_OWN_FRAMES = (f"{Path(__file__).parents[1]}/", "arena/", "<frozen")


def users_traceback(error: BaseException) -> traceback.TracebackException:
    """The traceback without Arena's own frames, which are no help to a bot's author."""
    report = traceback.TracebackException.from_exception(error)
    report.stack[:] = [each for each in report.stack if not each.filename.startswith(_OWN_FRAMES)]
    return report
