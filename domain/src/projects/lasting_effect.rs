//! What a tool call may have done that no undo reaches.

use std::path::Path;

use serde::Serialize;
use serde_json::Value;
use utoipa::ToSchema;

use crate::gate::tool_call::ToolKind;

/// Programs that are run in order to reach another machine.
const NETWORK_PROGRAMS: [&str; 16] = [
    "curl",
    "wget",
    "ssh",
    "scp",
    "rsync",
    "gh",
    "glab",
    "aws",
    "gcloud",
    "az",
    "kubectl",
    "terraform",
    "docker",
    "psql",
    "mail",
    "sendmail",
];
const NETWORK_CALLS: [&str; 5] = ["requests.", "urllib", "httpx", "fetch(", "smtplib"];

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum LastingEffect {
    Push,
    /// A commit, or another change to a repository's history.
    Commit,
    /// A request to another machine.
    Request,
    /// A command that ran outside the sandbox, or a write outside the folder.
    Outside,
    /// A call of the browser, an MCP server, the scheduler or the like.
    OtherTool,
}

/// This reads the call's words, so it cannot see what a script that is called does.
pub fn lasting_effect(tool: &str, arguments: &Value, sandboxed: bool, folder: &Path) -> Option<LastingEffect> {
    let command = arguments["command"].as_str().or(arguments["code"].as_str());
    match (ToolKind::of(tool, arguments), command) {
        (ToolKind::Command | ToolKind::Unconfined, Some(command)) => {
            let words: Vec<_> = command.split(|c: char| c.is_whitespace() || ";&|()'\"`,[]".contains(c)).collect();
            let has = |wanted: &[&str]| words.iter().any(|word| wanted.contains(word));
            if has(&["git"]) && has(&["push"]) {
                Some(LastingEffect::Push)
            } else if has(&NETWORK_PROGRAMS) || has(&["publish"]) || NETWORK_CALLS.iter().any(|it| command.contains(it))
            {
                Some(LastingEffect::Request)
            } else if has(&["git"]) && has(&["commit", "merge", "rebase", "reset", "tag", "cherry-pick", "stash"]) {
                Some(LastingEffect::Commit)
            } else {
                (!sandboxed).then_some(LastingEffect::Outside)
            }
        }
        (ToolKind::Write, _) => {
            let path = arguments["path"].as_str()?;
            let is_outside = path.starts_with('~') || path.contains("../") || !folder.join(path).starts_with(folder);
            is_outside.then_some(LastingEffect::Outside)
        }
        (ToolKind::Board | ToolKind::Scheduling | ToolKind::Unconfined, _) => Some(LastingEffect::OtherTool),
        (ToolKind::Read | ToolKind::Fetch | ToolKind::Learning | ToolKind::Command, _) => None,
    }
}
