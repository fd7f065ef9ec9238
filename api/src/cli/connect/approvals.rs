//! The command `approvals`.

use anyhow::{Context, Result};
use serde_json::{Value, json};

use super::Shown;
use super::fields::{text, time};
use crate::cli::print;
use crate::cli::remote::{Remote, segment};

#[derive(Default, clap::Subcommand)]
pub enum Action {
    /// List the requests that wait, oldest first
    #[default]
    List,
    /// Print the whole of a request that waits
    Show { id: String },
    /// Let the agent do it
    Approve {
        id: String,
        /// `session` and `always` also permit the same call later, in this chat or in all
        #[arg(long, default_value = "once", value_parser = ["once", "session", "always"])]
        scope: String,
    },
    /// Refuse it
    Deny {
        id: String,
        /// What to tell the agent
        #[arg(long)]
        reason: Option<String>,
    },
}

/// All that someone needs in order to decide. Nothing in it is cut short.
pub(super) fn in_words(approval: &Value) -> String {
    let tool = approval["tool"].as_str().map(|name| format!(" ({})", print::one_line(name, 100))).unwrap_or_default();
    let mut lines = vec![format!("The agent asks for approval{tool}:"), print::quoted(&text(&approval["action"]))];
    for (label, field) in [("Details", "context"), ("It would change", "diff"), ("In the folder", "folder")] {
        if let Some(value) = approval[field].as_str().filter(|value| !value.trim().is_empty() && *value != ".") {
            lines.extend([format!("{label}:"), print::quoted(value.trim_end())]);
        }
    }
    if approval["leavesSandbox"] == true {
        lines.push("It would run outside the sandbox.".into());
    }
    if !approval["expiresAt"].is_null() {
        lines.push(format!("It expires at {}.", time(&approval["expiresAt"])));
    }
    lines.join("\n")
}

pub(super) async fn approve(remote: &Remote, id: &str, scope: &str) -> Result<Value> {
    remote.post(&format!("approvals/{}/approve", segment(id)), &json!({ "scope": scope })).await
}

pub(super) async fn deny(remote: &Remote, id: &str, reason: Option<&str>) -> Result<Value> {
    remote.post(&format!("approvals/{}/deny", segment(id)), &json!({ "reason": reason })).await
}

pub(super) async fn act(remote: &Remote, action: &Action) -> Result<Shown> {
    let pending = || remote.list("approvals?status=pending", "approvals");
    Ok(match action {
        Action::List => {
            let row = |it: &Value| [text(&it["id"]), time(&it["requestedAt"]), text(&it["tool"]), text(&it["action"])];
            Shown::table(pending().await?, ["REQUEST", "ASKED", "TOOL", "ACTION"], row, "No request waits.")
        }
        Action::Show { id } => {
            let approval = pending().await?.into_iter().find(|approval| approval["id"] == **id);
            let approval = approval.with_context(|| format!("no request with the id {id:?} waits"))?;
            let words = format!("{}\nIn the chat {}", in_words(&approval), text(&approval["sessionKey"]));
            Shown::text(approval, words)
        }
        Action::Approve { id, scope } => Shown::text(approve(remote, id, scope).await?, "Approved.".into()),
        Action::Deny { id, reason } => Shown::text(deny(remote, id, reason.as_deref()).await?, "Denied.".into()),
    })
}
