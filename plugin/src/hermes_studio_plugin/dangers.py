"""What Hermes finds dangerous in a call. Studio asks about that in Hermes's place, so that nobody is asked twice."""

from collections.abc import Iterator
from contextlib import contextmanager

from tools import approval, terminal_tool, tirith_security

from .channel import Json

SCRIPT_DANGER = "execute_code script execution. The script can start programs and change files without asking."


def dangers_of(tool: str, args: Json) -> list[Json]:
    if tool not in ("terminal", "execute_code") or _runs_in_container():
        return []
    if tool == "execute_code":
        return [{"pattern": "execute_code", "description": SCRIPT_DANGER}]
    command = args.get("command")
    # Hermes refuses the worst commands whatever anyone says, so there is nothing to ask.
    if not isinstance(command, str) or approval.detect_hardline_command(command)[0]:
        return []
    dangers = []
    scan = tirith_security.check_command_security(command)
    if scan["action"] in ("block", "warn"):
        rule = next((finding.get("rule_id") for finding in scan.get("findings") or []), "unknown")
        dangers.append({"pattern": f"tirith:{rule}", "description": approval._format_tirith_description(scan)})
    is_dangerous, pattern, description = approval.detect_dangerous_command(command)
    if is_dangerous:
        dangers.append({"pattern": pattern, "description": description})
    return dangers


def is_waived(tool: str, args: Json, dangers: list[Json]) -> bool:
    """Whether Hermes's own settings would let the call run unasked. With `approvals.mode: smart`, a model decides."""
    if not dangers:
        return False
    command = args["command"] if tool == "terminal" else f"execute_code <<'PY'\n{args.get('code')}\nPY"
    if approval.is_approval_bypass_active() or approval._command_matches_permanent_allowlist(command):
        return True
    if all(approval.is_approved("", danger["pattern"]) for danger in dangers):
        return True
    description = "; ".join(danger["description"] for danger in dangers)
    return bool(approval._get_approval_mode() == "smart" and approval._smart_approve(command, description) == "approve")


@contextmanager
def already_approved(task_id: str) -> Iterator[None]:
    """Inside this, Hermes asks nothing. It also keeps the shell's folder under `task_id`, where its file tools look."""
    approval.enable_session_yolo(task_id)
    token = approval.set_current_session_key(task_id)
    try:
        yield
    finally:
        approval.reset_current_session_key(token)
        approval.disable_session_yolo(task_id)


def _runs_in_container() -> bool:
    config = terminal_tool._get_env_config()
    has_host_access = terminal_tool._docker_has_host_access(config)
    return bool(approval._should_skip_container_guards(config["env_type"], has_host_access=has_host_access))
