"""What a confined program is given. The product tests try the real launcher."""

import subprocess

from hermes_studio_plugin import sandbox

SECRETS = ["OPENAI_API_KEY", "github_token", "AWS_SECRET_ACCESS_KEY", "PGPASSWORD", "DATABASE_URL"]
OTHERS = ["KEYBOARD", "TOKENIZERS_PARALLELISM", "HERMES_RPC_TOKEN"]


def variables_seen() -> set[str]:
    output = subprocess.check_output(["/usr/bin/env"], env=dict.fromkeys(SECRETS + OTHERS, "1"), text=True)
    return {line.partition("=")[0] for line in output.splitlines()}


def test_only_a_confined_program_goes_through_the_launcher_and_loses_secret_variables() -> None:
    sandbox.install()
    with sandbox.confined(["/usr/bin/env", "LAUNCHED=1"]):
        assert variables_seen() == {*OTHERS, "LAUNCHED"}
    assert variables_seen() == {*OTHERS, *SECRETS}
