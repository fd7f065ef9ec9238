//! What an agent says and does in one run. Only the run's owner writes to this stream, so streamed text never conflicts
//! with a user's command. Everything except a delta can be reported twice and is recorded once, so a recovery can
//! simply report all that the backend knows.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::run::{Failure, FailureCause};
use crate::aggregate::aggregate;
use crate::approvals::approval::CallRef;
use crate::event::events;
use crate::{CallId, CommandError, RunId, SessionKey, StreamId, problem};

/// The limit for each of a message's text, its reasoning, a tool call's arguments and a tool's result. It is about a
/// million tokens.
pub const MAX_TEXT_BYTES: usize = 4_000_000;
/// The limit for all the output of one turn.
pub const MAX_TURN_BYTES: usize = 64_000_000;
/// Counted for each event on top of its text, so that a turn cannot record empty events for ever.
const EVENT_OVERHEAD_BYTES: usize = 400;

/// The failure of a turn that passed a size limit. `what` is the subject of the error's sentence.
pub fn too_large(what: &str, limit: usize) -> Failure {
    Failure::new(FailureCause::Unfinished, problem::output_too_large(what, limit / 1_000_000))
}

events! {
    pub enum OutputEvent, OutputEventType {
        /// `message` counts the run's assistant messages from 1, and `part` the message's deltas from 0.
        "message.delta" text("text") => Delta { message: u32, part: u32, text: String },
        "message.reasoned" text("text") => Reasoned { message: u32, part: u32, text: String },
        /// The message's whole text, which replaces its deltas.
        "message.completed" text("text") => Completed { message: u32, text: String },
        "tool.started"
            text("arguments")
            safe("name")
            => ToolStarted { message: u32, call_id: CallId, name: String, arguments: Value },
        "tool.finished"
            text("result")
            safe("name")
            => ToolFinished { message: u32, call_id: CallId, name: String, result: String, failed: bool },
        /// Another node has taken over the run. This event raises the stream's version, so that the previous owner's
        /// next append conflicts.
        "output.handed_over" => HandedOver {},
    }
}

#[derive(Debug, Clone, PartialEq)]
pub enum OutputCommand {
    AppendText {
        message: u32,
        text: String,
    },
    AppendReasoning {
        message: u32,
        text: String,
    },
    CompleteMessage {
        message: u32,
        text: String,
        reasoning: Option<String>,
    },
    StartTool {
        message: u32,
        call_id: CallId,
        name: String,
        arguments: Value,
    },
    FinishTool {
        message: u32,
        call_id: CallId,
        result: String,
        failed: bool,
    },
    /// Closes each open message with the text that it has.
    CompleteOpenMessages,
    HandOver,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Call {
    pub id: CallId,
    pub name: String,
    pub arguments: Value,
    finished: bool,
}

#[derive(Debug, Default, Serialize, Deserialize)]
struct Message {
    text: String,
    parts: u32,
    reasoning_parts: u32,
    reasoning_bytes: usize,
    closed: bool,
    calls: Vec<Call>,
}

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Output {
    messages: BTreeMap<u32, Message>,
    bytes: usize,
}

aggregate!(Output, "output", OutputCommand, OutputEvent);

/// A turn's messages as one text, with a blank line between them.
pub fn join<'a>(texts: impl IntoIterator<Item = &'a str>) -> String {
    texts.into_iter().filter(|text| !text.is_empty()).collect::<Vec<_>>().join("\n\n")
}

impl Output {
    pub fn stream(run: &RunId, session: &SessionKey) -> StreamId<Self> {
        StreamId::new(run.as_str(), Some(session))
    }

    pub fn calls(&self) -> Vec<CallRef> {
        let calls =
            self.messages.iter().flat_map(|(&message, state)| state.calls.iter().map(move |call| (message, call)));
        calls.map(|(message, call)| CallRef { message, id: call.id.clone() }).collect()
    }

    /// The number of assistant messages, which is also the number of calls to the model.
    pub fn message_count(&self) -> usize {
        self.messages.len()
    }

    /// How many bytes of a message's text and of its reasoning are recorded.
    pub fn lengths(&self, message: u32) -> (usize, usize) {
        self.messages.get(&message).map_or((0, 0), |state| (state.text.len(), state.reasoning_bytes))
    }

    pub fn text(&self) -> String {
        join(self.messages.values().map(|message| message.text.as_str()))
    }

    /// Some providers number their calls afresh in each message, so an id alone does not identify a call.
    pub fn call(&self, message: u32, id: &CallId) -> Option<&Call> {
        self.messages.get(&message)?.calls.iter().find(|call| call.id == *id)
    }

    /// Checks a backend's report against the size limits. `unwritten` is the number of bytes of the same text that are
    /// buffered and not yet recorded.
    pub fn check_size(&self, command: &OutputCommand, unwritten: usize) -> Result<(), Failure> {
        use OutputCommand as C;
        let so_far = |message, bytes: fn(&Message) -> usize| self.messages.get(message).map_or(0, bytes) + unwritten;
        let (what, before, added) = match command {
            C::AppendText { message, text } => ("The reply", so_far(message, |it| it.text.len()), text.len()),
            C::AppendReasoning { message, text } => {
                ("The model's reasoning", so_far(message, |it| it.reasoning_bytes), text.len())
            }
            C::CompleteMessage { text, reasoning, .. } => {
                ("The reply", 0, text.len().max(reasoning.as_ref().map_or(0, String::len)))
            }
            C::StartTool { arguments, .. } => ("A tool call", 0, arguments.to_string().len()),
            C::FinishTool { result, .. } => ("A tool's result", 0, result.len()),
            C::CompleteOpenMessages | C::HandOver => return Ok(()),
        };
        if before + added > MAX_TEXT_BYTES {
            Err(too_large(what, MAX_TEXT_BYTES))
        } else if self.bytes + unwritten + added > MAX_TURN_BYTES {
            Err(too_large("The turn's output", MAX_TURN_BYTES))
        } else {
            Ok(())
        }
    }

    fn decide(&self, command: OutputCommand) -> Result<Vec<OutputEvent>, CommandError> {
        use {OutputCommand as C, OutputEvent as E};
        let empty = Message::default();
        let state = |message| self.messages.get(&message).unwrap_or(&empty);
        Ok(match command {
            C::AppendText { message, text } | C::AppendReasoning { message, text }
                if text.is_empty() || state(message).closed =>
            {
                vec![]
            }
            C::AppendText { message, text } => {
                vec![E::Delta { message, part: state(message).parts, text }]
            }
            C::AppendReasoning { message, text } => {
                vec![E::Reasoned { message, part: state(message).reasoning_parts, text }]
            }
            C::CompleteMessage { message, .. } if state(message).closed => vec![],
            C::CompleteMessage { message, text, reasoning } => reasoning
                .filter(|reasoning| !reasoning.is_empty() && state(message).reasoning_parts == 0)
                .map(|text| E::Reasoned { message, part: 0, text })
                .into_iter()
                .chain([E::Completed { message, text }])
                .collect(),
            C::StartTool { message, call_id, .. } if self.call(message, &call_id).is_some() => {
                vec![]
            }
            C::StartTool { message, call_id, name, arguments } => {
                vec![E::ToolStarted { message, call_id, name, arguments }]
            }
            C::FinishTool { message, call_id, result, failed } => match self.call(message, &call_id) {
                Some(call) if !call.finished => {
                    vec![E::ToolFinished { message, call_id, name: call.name.clone(), result, failed }]
                }
                _ => vec![],
            },
            C::CompleteOpenMessages => self
                .messages
                .iter()
                .filter(|(_, state)| !state.closed)
                .map(|(&message, state)| E::Completed { message, text: state.text.clone() })
                .collect(),
            C::HandOver => vec![E::HandedOver {}],
        })
    }

    fn evolve(&mut self, event: OutputEvent) {
        self.bytes += EVENT_OVERHEAD_BYTES
            + match &event {
                OutputEvent::Delta { text, .. }
                | OutputEvent::Reasoned { text, .. }
                | OutputEvent::Completed { text, .. }
                | OutputEvent::ToolFinished { result: text, .. } => text.len(),
                OutputEvent::ToolStarted { arguments, .. } => arguments.to_string().len(),
                OutputEvent::HandedOver {} => 0,
            };
        match event {
            OutputEvent::Delta { message, part, text } => {
                let message = self.messages.entry(message).or_default();
                message.text.push_str(&text);
                message.parts = part + 1;
            }
            OutputEvent::Reasoned { message, text, .. } => {
                let message = self.messages.entry(message).or_default();
                message.reasoning_parts += 1;
                message.reasoning_bytes += text.len();
            }
            OutputEvent::Completed { message, text } => {
                let message = self.messages.entry(message).or_default();
                message.text = text;
                message.closed = true;
            }
            OutputEvent::ToolStarted { message, call_id, name, arguments } => {
                let call = Call { id: call_id, name, arguments, finished: false };
                self.messages.entry(message).or_default().calls.push(call);
            }
            OutputEvent::ToolFinished { message, call_id, .. } => {
                let calls = &mut self.messages.entry(message).or_default().calls;
                for call in calls.iter_mut().filter(|call| call.id == call_id) {
                    call.finished = true;
                }
            }
            OutputEvent::HandedOver {} => {}
        }
    }
}
