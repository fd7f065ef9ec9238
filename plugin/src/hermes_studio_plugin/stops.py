"""Notes when a person stops the gateway, so that Studio asks before it resumes the turns that this cut short."""

import functools
import json
import logging
import signal
import time
from pathlib import Path
from typing import Any

import psutil
from gateway import shutdown_forensics, status
from hermes_constants import get_default_hermes_root

logger = logging.getLogger("hermes_studio")


def _note_path() -> Path:
    root: Path = get_default_hermes_root()
    return root / "cache" / "studio-last-stop"


def seconds_since_last() -> float | None:
    try:
        return time.time() - _note_path().stat().st_mtime
    except OSError:
        return None


def _note_stop() -> None:
    try:
        _note_path().parent.mkdir(exist_ok=True)
        _note_path().touch()
    except OSError:
        logger.exception("The gateway's stop could not be noted")


def _is_stop_command() -> bool:
    """`hermes gateway restart` and `hermes update` leave the same marker as `hermes gateway stop`."""
    try:
        stopper = json.loads(status._get_planned_stop_marker_path().read_text())["stopper_pid"]
        return "stop" in psutil.Process(stopper).cmdline()
    except (OSError, ValueError, KeyError, psutil.Error):
        return False


@functools.cache
def install() -> None:
    """Hermes's handler for a shutdown looks both of these functions up each time."""
    consume_marker = status.consume_planned_stop_marker_for_self
    describe_shutdown = shutdown_forensics.snapshot_shutdown_context

    def consume_marker_and_note() -> bool:
        is_stop_command = _is_stop_command()
        is_planned: bool = consume_marker()
        if is_planned and is_stop_command:
            _note_stop()
        return is_planned

    def describe_shutdown_and_note(received_signal: Any = None) -> Any:
        if received_signal == signal.SIGINT:
            _note_stop()
        return describe_shutdown(received_signal)

    status.consume_planned_stop_marker_for_self = consume_marker_and_note
    shutdown_forensics.snapshot_shutdown_context = describe_shutdown_and_note
