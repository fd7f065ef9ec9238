"""The gateway hook, loaded by Hermes's own hook loader and reporting on real MCP connections."""

import hashlib
import json
import shutil
import subprocess
import sys
from pathlib import Path
from typing import Any

import pytest

TESTS = Path(__file__).parent
SOURCE = TESTS.parent / "src/hermes_studio_hook"
NO_DOWNLOADS = {
    "security": {"tirith_enabled": False, "allow_lazy_installs": False},
    "model_catalog": {"enabled": False},
}

Observed = dict[str, Any]


def server_with_tool(tool: str) -> dict[str, Any]:
    return {"command": sys.executable, "args": [str(TESTS / "mcp_server.py"), tool]}


def write_home(home: Path, config: dict[str, Any], env_file: str = "") -> None:
    home.mkdir(parents=True)
    (home / "config.yaml").write_text(json.dumps(NO_DOWNLOADS | config))
    (home / ".env").write_text(env_file)


def load_hook(hermes_python: str, home: Path, *options: str) -> Observed:
    shutil.copytree(SOURCE, home / "hooks/hermes-studio")
    user = home.parent
    output = user / "observed.json"
    variables = {"PATH": "/usr/bin:/bin", "HOME": str(user), "HERMES_HOME": str(home), "LANG": "C.UTF-8"}
    command = [hermes_python, str(TESTS / "load_hook.py"), str(output), *options]
    subprocess.run(command, env=variables, cwd=user, check=True, timeout=180)
    return {"user": user, "home": home, **json.loads(output.read_text())}


@pytest.fixture(scope="module")
def one_profile(hermes_python: str, tmp_path_factory: pytest.TempPathFactory) -> Observed:
    home = tmp_path_factory.mktemp("user").resolve() / "hermes"
    servers = {
        "works": server_with_tool("${TOOL}"),
        "off": {"enabled": False, "command": "é${TOOL}"},
        "missing": {"command": "no-such-program", "connect_timeout": 1},
        "crashes": {
            "command": "false",
            "connect_timeout": 1,
            "env": {"TOKEN": "token-from-env", "LEVEL": "3"},
            "headers": {"Authorization": "token-in-header"},
        },
        "malformed": "not a mapping",
    }
    write_home(home, {"mcp_servers": servers}, "TOOL=search\n")
    return load_hook(hermes_python, home)


@pytest.fixture(scope="module")
def four_profiles(hermes_python: str, tmp_path_factory: pytest.TempPathFactory) -> Observed:
    user = tmp_path_factory.mktemp("user").resolve()
    home = user / "hermes"
    shared = server_with_tool("read")
    default_servers = {"shared": shared, "wiki": server_with_tool("public"), "private": server_with_tool("pay")}
    write_home(home, {"multiplex_profiles": True, "mcp_servers": default_servers})
    work = {"mcp_servers": {"shared": shared, "wiki": server_with_tool("internal")}, "terminal": {"cwd": "~/work"}}
    write_home(home / "profiles/work", work, "TERMINAL_CWD=~/overruled\n")
    write_home(home / "profiles/env", {"terminal": {"cwd": "."}}, f"MESSAGING_CWD={user}/from-env\n")
    write_home(home / "profiles/bare", {"platform_toolsets": {"api_server": ["file", "private"]}})
    return load_hook(hermes_python, home)


@pytest.mark.parametrize(
    ("name", "status", "error", "tools"),
    [
        ("works", "connected", None, ["mcp__works__search"]),
        ("off", "disabled", None, []),
        ("missing", "failed", "the command no-such-program was not found", []),
        ("malformed", "failed", "Hermes refused its settings; see the gateway's log", []),
    ],
)
def test_each_server_is_reported_as_the_gateway_has_it(
    one_profile: Observed, name: str, status: str, error: str | None, tools: list[str]
) -> None:
    server = one_profile["report"]["default"][name]
    assert (server["status"], server["error"], server["tools"]) == (status, error, tools)


def test_the_digest_is_of_the_entry_as_written_with_its_keys_sorted(one_profile: Observed) -> None:
    entry = '{"command":"é${TOOL}","enabled":false}'
    assert one_profile["report"]["default"]["off"]["digest"] == hashlib.sha256(entry.encode()).hexdigest()


def test_only_the_owner_can_read_the_report(one_profile: Observed) -> None:
    assert one_profile["mode"] == 0o600


def test_a_later_error_is_reported_without_its_secrets(one_profile: Observed) -> None:
    assert one_profile["after_error"]["default"]["crashes"]["error"] == "refused … and … at level 3"


def test_a_report_that_can_no_longer_be_updated_is_removed(one_profile: Observed) -> None:
    assert one_profile["after_crash"] is None


def test_profiles_share_an_identical_server_and_a_different_one_is_renamed(four_profiles: Observed) -> None:
    report = four_profiles["report"]
    assert report["work"]["shared"]["tools"] == report["default"]["shared"]["tools"] == ["mcp__shared__read"]
    assert report["default"]["wiki"]["tools"] == ["mcp__wiki__public"]
    assert report["work"]["wiki"]["tools"] == ["mcp__wiki__work__internal"]


@pytest.mark.parametrize(
    ("profile", "servers"),
    [("default", {"shared", "wiki", "private"}), ("work", {"shared", "wiki__work"}), ("bare", set())],
)
def test_a_profile_is_offered_only_its_own_servers(four_profiles: Observed, profile: str, servers: set[str]) -> None:
    toolsets = set(four_profiles["profiles"][profile]["toolsets"])
    assert toolsets & {"shared", "wiki", "wiki__work", "private"} == servers
    assert "file" in toolsets


@pytest.mark.parametrize(
    ("profile", "folder"), [("work", "work"), ("env", "from-env"), ("bare", "hermes/profiles/bare/workspace")]
)
def test_a_profile_works_in_its_own_folder(four_profiles: Observed, profile: str, folder: str) -> None:
    assert four_profiles["profiles"][profile]["folders"] == [str(four_profiles["user"] / folder)] * 3


def test_the_default_profiles_folder_is_left_to_hermes(four_profiles: Observed) -> None:
    assert four_profiles["profiles"]["default"]["folders"] == [str(four_profiles["user"]), None, None]


def test_there_is_no_report_if_profiles_could_not_be_separated(hermes_python: str, tmp_path: Path) -> None:
    home = tmp_path / "hermes"
    write_home(home, {"multiplex_profiles": True})
    write_home(home / "profiles/work", {})
    assert load_hook(hermes_python, home, "--without-server-registration")["report"] is None
