//! Conversations that Hermes had without Studio: in the terminal, through its bots, its jobs or other clients.

use serde::Deserialize;
use studio_domain::output::OutputCommand;
use studio_domain::{CallId, Millis, Usage};

use super::api::StoredSession;
use super::compaction::{has_summary, without_copies};
use super::transcript::{OUT_OF_CALLS, StoredMessage, call, failed, text_of};

/// How the messages begin that Hermes writes in the user's name, to keep a turn going.
const HERMES_PROMPTS: [&str; 3] = ["[System:", "[Your active task list was preserved", OUT_OF_CALLS];

/// A conversation as the gateway lists it.
#[derive(Debug, Clone, Deserialize)]
pub struct Listed {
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

impl Listed {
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

/// What a conversation has after some message.
#[derive(Debug, Default)]
pub struct Conversation {
    /// That message is gone, so these turns may repeat earlier ones under new ids.
    pub is_rewritten: bool,
    /// Some of its messages were not given, as Hermes has compacted or forked it.
    pub is_partial: bool,
    pub turns: Vec<PastTurn>,
    /// Of the whole conversation.
    pub counters: Usage,
}

#[derive(Debug, Default)]
pub struct PastTurn {
    /// Empty for the rest of a turn that began before.
    pub prompt: String,
    pub began_at: Millis,
    pub output: Vec<(Millis, OutputCommand)>,
    pub replies: u32,
    /// The model ended it.
    pub is_complete: bool,
    /// Its last reply has a finish reason, which the copies that compaction stores lack.
    pub is_original: bool,
    /// Its last message's id and time.
    pub through: i64,
    pub ended_at: Millis,
}

/// Hermes puts its own instructions ahead of a job's prompt.
fn without_preamble(prompt: String) -> String {
    let rest = prompt
        .strip_prefix("[IMPORTANT: You are running as a scheduled cron job")
        .and_then(|rest| rest.split_once("]\n\n"));
    rest.map(|(_, own)| own.to_owned()).unwrap_or(prompt)
}

impl PastTurn {
    pub fn texts(&self) -> impl Iterator<Item = &str> {
        self.output.iter().filter_map(|(_, command)| {
            if let OutputCommand::Close { text, .. } = command { Some(text.as_str()) } else { None }
        })
    }

    /// Hermes's own summary of what it has compacted away.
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
            let (at, text) = (millis(stored.timestamp), text_of(&stored.content));
            let is_prompt = stored.role == "user" && !HERMES_PROMPTS.iter().any(|start| text.starts_with(start));
            if is_prompt || (turns.is_empty() && stored.role == "assistant") {
                turns.push(PastTurn { began_at: at, ..PastTurn::default() });
            }
            let Some(turn) = turns.last_mut() else { continue };
            (turn.through, turn.ended_at) = (stored.id, at);
            match (stored.role.as_str(), stored.tool_call_id) {
                _ if is_prompt => turn.prompt = without_preamble(text),
                ("assistant", _) => {
                    turn.replies += 1;
                    let (message, reasoning) = (turn.replies, stored.reasoning.or(stored.reasoning_content));
                    let calls: Vec<_> = stored.tool_calls.as_array().into_iter().flatten().filter_map(call).collect();
                    (turn.is_complete, turn.is_original) = (calls.is_empty(), stored.finish_reason.is_some());
                    turn.output.push((at, OutputCommand::Close { message, text: text.trim().to_owned(), reasoning }));
                    turn.output.extend(calls.into_iter().map(|call| {
                        (
                            at,
                            OutputCommand::StartTool {
                                message,
                                call_id: call.id,
                                name: call.name,
                                arguments: call.arguments,
                            },
                        )
                    }));
                }
                ("tool", Some(id)) => {
                    let (message, call_id, failed) = (turn.replies, CallId::new(id), failed(&text));
                    turn.output.push((at, OutputCommand::FinishTool { message, call_id, result: text, failed }));
                }
                _ => {}
            }
        }
        Self { is_rewritten, is_partial, turns, counters }
    }
}
