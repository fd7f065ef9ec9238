//! The command `sessions`.

use anyhow::{Result, ensure};
use reqwest::Method;
use serde_json::{Value, json};

use super::Shown;
use super::fields::{cost, items, text, time, tool_call};
use crate::cli::print;
use crate::cli::remote::{Remote, segment};

const DEFAULT_LIMIT: u16 = 20;

#[derive(clap::Args)]
pub struct Limit {
    /// How many of the latest
    #[arg(long, short = 'n', default_value_t = DEFAULT_LIMIT, value_parser = clap::value_parser!(u16).range(1..=1000))]
    pub limit: u16,
}

#[derive(clap::Subcommand)]
pub enum Action {
    /// List the chats, the most recently used first
    List {
        /// Only this project's
        #[arg(long)]
        project: Option<String>,
        #[command(flatten)]
        limit: Limit,
    },
    /// Find a text in all prompts, replies and tool calls
    Search {
        text: String,
        #[command(flatten)]
        limit: Limit,
    },
    /// Print a chat's latest turns
    Show {
        chat: String,
        #[command(flatten)]
        limit: Limit,
    },
    /// Stop a chat's current turn
    Stop { chat: String },
}

impl Default for Action {
    fn default() -> Self {
        Self::List { project: None, limit: Limit { limit: DEFAULT_LIMIT } }
    }
}

fn state(chat: &Value) -> String {
    match chat["waitingFor"].as_str() {
        Some(reason) => format!("waiting: {reason}"),
        None if chat["status"] == "idle" && chat["failed"] == true => "failed".into(),
        None => text(&chat["status"]),
    }
}

fn turn_in_words(turn: &Value) -> String {
    let run = &turn["run"];
    let mut lines = vec![format!("{}  {}", time(&run["requestedAt"]), text(&run["status"]))];
    if turn["room"]["isHandedOver"] != true {
        lines.push(print::quoted(&text(&turn["text"])));
    }
    lines.extend(turn["room"]["speaker"].as_str().map(|name| format!("{}:", print::one_line(name, usize::MAX))));
    for reply in items(&turn["replies"]) {
        lines.push(text(&reply["text"]));
        let calls = items(&reply["tools"]).iter();
        lines.extend(calls.map(|call| format!("→ {}", tool_call(&text(&call["name"]), &call["arguments"]))));
    }
    lines.push(text(&run["error"]));
    lines.retain(|line| !line.is_empty());
    lines.join("\n")
}

pub(super) async fn act(remote: &Remote, action: &Action) -> Result<Shown> {
    Ok(match action {
        Action::List { project, limit: Limit { limit } } => {
            let mut path = format!("sessions?limit={limit}");
            if let Some(name) = project {
                path += &format!("&projectId={}", segment(&remote.id_of("projects", name).await?));
            }
            let row = |chat: &Value| {
                [
                    text(&chat["key"]),
                    time(&chat["updatedAt"]),
                    state(chat),
                    cost(&chat["costUsd"]),
                    text(&chat["title"]),
                ]
            };
            let chats = remote.list(&path, "sessions").await?;
            Shown::table(chats, ["CHAT", "USED", "STATE", "COST", "TITLE"], row, "There are no chats yet.")
        }
        Action::Search { text: wanted, limit: Limit { limit } } => {
            let request = remote.request(Method::GET, &format!("search?limit={limit}")).query(&[("q", wanted)]);
            let hits = items(&remote.send(request).await?["results"]).to_vec();
            let row = |hit: &Value| {
                [text(&hit["sessionKey"]), time(&hit["createdAt"]), text(&hit["role"]), text(&hit["snippet"])]
            };
            Shown::table(hits, ["CHAT", "WHEN", "FROM", "TEXT"], row, "No chat has that text.")
        }
        Action::Show { chat, limit: Limit { limit } } => {
            let turns = remote.list(&format!("sessions/{}/turns?limit={limit}", segment(chat)), "turns").await?;
            let words = turns.iter().map(turn_in_words).collect::<Vec<_>>().join("\n\n");
            Shown::text(turns.into(), words)
        }
        Action::Stop { chat } => {
            let reply = remote.post(&format!("sessions/{}/stop", segment(chat)), &json!({})).await?;
            ensure!(!reply["runId"].is_null(), "that chat has no turn to stop");
            Shown::text(reply, "The turn is being stopped.".into())
        }
    })
}
