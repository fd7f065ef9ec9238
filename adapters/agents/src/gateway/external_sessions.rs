//! Conversations that Hermes had without Studio: in the terminal, through its bots, its jobs or other clients.

use serde::Deserialize;
use studio_domain::chat::output::OutputCommand;
use studio_domain::{CallId, Millis, Usage};

use super::api::StoredSession;
use super::compaction::{has_summary, without_copies};
use super::transcript::{Call, OUT_OF_CALLS, StoredMessage, is_failure, parse_call, text_of};

/// The beginnings of the messages that Hermes writes in the user's name to keep a turn going.
const HERMES_PROMPTS: [&str; 3] = ["[System:", "[Your active task list was preserved", OUT_OF_CALLS];

/// A conversation as the gateway lists it.
#[derive(Debug, Clone, Deserialize)]
pub struct ListedSession {
    pub id: String,
    /// Compaction can move a conversation to a new id. This is the first that it had.
    #[serde(rename = "_lineage_root_id")]
    root: Option<String>,
    pub parent_session_id: Option<String>,
    pub source: Option<String>,
    started_at: Option<f64>,
    last_active: Option<f64>,
    ended_at: Option<f64>,
    pub message_count: Option<u64>,
    #[serde(default)]
    pinned: serde_json::Value,
    #[serde(flatten)]
    stored: StoredSession,
}

fn millis(seconds: Option<f64>) -> Millis {
    Millis((seconds.unwrap_or_default() * 1000.0) as i64)
}

impl ListedSession {
    pub fn root(&self) -> &str {
        self.root.as_deref().unwrap_or(&self.id)
    }

    pub fn started_at(&self) -> Millis {
        millis(self.started_at)
    }

    pub fn active_at(&self) -> Millis {
        millis(self.last_active.or(self.started_at))
    }

    pub(super) fn is_pinned(&self) -> bool {
        self.pinned == true || self.pinned == 1
    }

    pub fn has_ended(&self) -> bool {
        self.ended_at >= self.last_active && self.ended_at.is_some()
    }

    pub fn cost_usd(&self) -> Option<f64> {
        self.stored.cost_usd()
    }

    pub fn usage(&self) -> Usage {
        self.stored.usage()
    }

    pub fn title(&self) -> Option<&str> {
        self.stored.title.as_deref()
    }

    pub fn model(&self) -> Option<&str> {
        self.stored.model.as_deref()
    }
}

/// The part of a conversation after a given message.
#[derive(Debug, Default)]
pub struct Conversation {
    /// The given message is gone, so these turns may repeat earlier ones under new ids.
    pub is_rewritten: bool,
    /// Some messages are missing, because Hermes has compacted or forked the conversation.
    pub is_partial: bool,
    pub turns: Vec<PastTurn>,
    /// The usage of the whole conversation.
    pub counters: Usage,
}

#[derive(Debug, Default)]
pub struct PastTurn {
    /// Empty if the turn began before the given message.
    pub prompt: String,
    pub began_at: Millis,
    pub output: Vec<(Millis, OutputCommand)>,
    pub replies: u32,
    /// The model finished the turn.
    pub is_complete: bool,
    /// The last reply has a finish reason. The copies that compaction stores have none.
    pub is_original: bool,
    /// The id of the turn's last message.
    pub through: i64,
    pub ended_at: Millis,
}

/// Hermes puts its own instructions ahead of a job's prompt.
fn without_preamble(prompt: String) -> String {
    let rest = prompt
        .strip_prefix("[IMPORTANT: You are running as a scheduled cron job")
        .and_then(|rest| rest.split_once("]\n\n"));
    rest.map(|(_, job_prompt)| job_prompt.to_owned()).unwrap_or(prompt)
}

impl PastTurn {
    pub fn texts(&self) -> impl Iterator<Item = &str> {
        self.output.iter().filter_map(|(_, command)| {
            if let OutputCommand::CompleteMessage { text, .. } = command { Some(text.as_str()) } else { None }
        })
    }

    /// Whether the text is Hermes's own summary of what it has compacted away.
    pub fn is_compaction_note(text: &str) -> bool {
        text.starts_with("[CONTEXT ")
    }
}

impl Conversation {
    pub(super) fn of(messages: Vec<StoredMessage>, after: i64, counters: Usage) -> Self {
        let is_rewritten = after > 0 && !messages.iter().any(|message| message.id == after);
        let mut messages = without_copies(messages);
        messages.retain(|message| message.id > after);
        let is_partial = messages.iter().any(has_summary);
        let mut turns = Vec::<PastTurn>::new();
        for stored in messages {
            let at = millis(stored.timestamp);
            let text = text_of(&stored.content);
            let is_prompt = stored.role == "user" && !HERMES_PROMPTS.iter().any(|start| text.starts_with(start));
            if is_prompt || (turns.is_empty() && stored.role == "assistant") {
                turns.push(PastTurn { began_at: at, ..PastTurn::default() });
            }
            let Some(turn) = turns.last_mut() else { continue };
            turn.through = stored.id;
            turn.ended_at = at;
            match (stored.role.as_str(), stored.tool_call_id) {
                _ if is_prompt => turn.prompt = without_preamble(text),
                ("assistant", _) => {
                    turn.replies += 1;
                    let message = turn.replies;
                    let reasoning = stored.reasoning.or(stored.reasoning_content);
                    let calls: Vec<_> =
                        stored.tool_calls.as_array().into_iter().flatten().filter_map(parse_call).collect();
                    turn.is_complete = calls.is_empty();
                    turn.is_original = stored.finish_reason.is_some();
                    turn.output.push((
                        at,
                        OutputCommand::CompleteMessage { message, text: text.trim().to_owned(), reasoning },
                    ));
                    for Call { id: call_id, name, arguments, .. } in calls {
                        turn.output.push((at, OutputCommand::StartTool { message, call_id, name, arguments }));
                    }
                }
                ("tool", Some(id)) => {
                    let message = turn.replies;
                    let call_id = CallId::new(id);
                    let failed = is_failure(&text);
                    turn.output.push((at, OutputCommand::FinishTool { message, call_id, result: text, failed }));
                }
                _ => {}
            }
        }
        Self { is_rewritten, is_partial, turns, counters }
    }
}
