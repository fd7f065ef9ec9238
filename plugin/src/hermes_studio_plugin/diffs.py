"""The files that a call names, and what it would change in them."""

import difflib
import re
from pathlib import Path

from agent.redact import redact_sensitive_text
from tools import file_tools
from tools.fuzzy_match import fuzzy_find_and_replace

from . import sandbox
from .channel import Json

MAX_FILE_BYTES = 1_000_000
PATCH_HEADER = re.compile(r"^\*\*\*\s*(?:Update|Add|Delete|Move)\s+File:\s*(.+)$", re.MULTILINE)


def paths_of(tool: str, args: Json, task_id: str) -> list[str]:
    """As Hermes will resolve them."""
    named = [args.get("path")] if tool in ("read_file", "write_file", "patch") else []
    if tool == "search_files":
        named.append(args.get("path") or ".")
    if tool == "patch" and isinstance(args.get("patch"), str):
        named += [path.strip() for paths in PATCH_HEADER.findall(args["patch"]) for path in paths.split("->")]
    address = args.get("image_url") if tool == "vision_analyze" else None
    if isinstance(address, str) and not address.startswith(("http://", "https://", "data:")):
        named.append(address.removeprefix("file://"))
    return [str(file_tools._resolve_path_for_task(path, task_id)) for path in named if isinstance(path, str) and path]


def diff_of(tool: str, args: Json, paths: list[str]) -> str | None:
    """None if the call is not a write, or if its file is hidden from the sandbox, too large or not text."""
    if tool == "patch" and args.get("mode") == "patch":
        return str(args.get("patch"))
    if tool not in ("write_file", "patch") or not paths:
        return None
    path = Path(paths[0])
    with sandbox.confined_unless_in_call():
        if not sandbox.can_read(str(path)):
            return None
    if path.exists() and (not path.is_file() or path.stat().st_size > MAX_FILE_BYTES):
        return None
    try:
        before = path.read_text(encoding="utf-8") if path.exists() else ""
    except (OSError, UnicodeDecodeError):
        return None
    if tool == "write_file":
        after = str(args.get("content", ""))
    else:
        old, new = str(args.get("old_string", "")), str(args.get("new_string", ""))
        after = fuzzy_find_and_replace(before, old, new, bool(args.get("replace_all")))[0]
    old_name = str(path) if path.exists() else "/dev/null"
    lines = difflib.unified_diff(before.splitlines(), after.splitlines(), old_name, str(path), lineterm="")
    # The model wrote the new lines, and has never seen the old ones.
    return "\n".join(line if line.startswith("+") else redact_sensitive_text(line, force=True) for line in lines)
