//! What an agent says and does in one run. Only the run's owner writes here, so a token never
//! conflicts with a click. Everything but a delta can be reported twice and is recorded once,
//! which lets a recovery simply report all that the backend knows.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::aggregate::aggregate;
use crate::event::events;
use crate::run::{CallRef, Cause, Failure};
use crate::{CallId, Refusal, RunId, SessionKey, StreamId};

/// Of one message's text, of its reasoning, and of one tool call's arguments or result. It is about a million tokens.
pub const MAX_TEXT_BYTES: usize = 4_000_000;
/// Of all these together in one turn.
pub const MAX_TURN_BYTES: usize = 64_000_000;
/// What an event takes besides its text, so that a turn cannot have empty ones without end.
const EVENT_BYTES: usize = 400;

/// Why a turn is ended at one of the limits. `what` begins the sentence.
pub fn too_large(what: &str, limit: usize) -> Failure {
    let why = format!("{what} is larger than Studio's limit of {} MB, so the turn was stopped.", limit / 1_000_000);
    Failure::new(Cause::Unfinished, why)
}

events! {
    pub enum OutputEvent {
        /// `message` counts the run's assistant messages from 1, and `part` the message's deltas from 0.
        "message.delta" text("text") => Delta { message: u32, part: u32, text: String },
        "message.reasoned" text("text") => Reasoned { message: u32, part: u32, text: String },
        /// The whole text, which replaces the deltas.
        "message.completed" text("text") => Completed { message: u32, text: String },
        "tool.started" text("arguments") => ToolStarted { message: u32, call_id: CallId, name: String, arguments: Value },
        "tool.finished" text("result") => ToolFinished { message: u32, call_id: CallId, name: String, result: String, failed: bool },
        /// Moves the stream on, so that the previous owner's next append conflicts.
        "output.handed_over" => HandedOver {},
    }
}

#[derive(Debug, Clone, PartialEq)]
pub enum OutputCommand {
    Say {
        message: u32,
        text: String,
    },
    Think {
        message: u32,
        text: String,
    },
    Close {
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
    Seal,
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
    thoughts: u32,
    thought_bytes: usize,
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

    /// Each is one call to the model.
    pub fn message_count(&self) -> usize {
        self.messages.len()
    }

    pub fn text(&self) -> String {
        join(self.messages.values().map(|message| message.text.as_str()))
    }

    /// Some providers number their calls afresh in each message, so an id alone names none.
    pub fn call(&self, message: u32, id: &CallId) -> Option<&Call> {
        self.messages.get(&message)?.calls.iter().find(|call| call.id == *id)
    }

    /// Checks what a backend reports against the limits. `unwritten` bytes of the same text are still to be recorded.
    pub fn check_size(&self, command: &OutputCommand, unwritten: usize) -> Result<(), Failure> {
        use OutputCommand as C;
        let so_far = |message, bytes: fn(&Message) -> usize| self.messages.get(message).map_or(0, bytes) + unwritten;
        let (what, before, added) = match command {
            C::Say { message, text } => ("The reply", so_far(message, |it| it.text.len()), text.len()),
            C::Think { message, text } => ("The model's reasoning", so_far(message, |it| it.thought_bytes), text.len()),
            C::Close { text, reasoning, .. } => {
                ("The reply", 0, text.len().max(reasoning.as_ref().map_or(0, String::len)))
            }
            C::StartTool { arguments, .. } => ("A tool call", 0, arguments.to_string().len()),
            C::FinishTool { result, .. } => ("A tool's result", 0, result.len()),
            C::Seal | C::HandOver => return Ok(()),
        };
        if before + added > MAX_TEXT_BYTES {
            Err(too_large(what, MAX_TEXT_BYTES))
        } else if self.bytes + unwritten + added > MAX_TURN_BYTES {
            Err(too_large("The turn's output", MAX_TURN_BYTES))
        } else {
            Ok(())
        }
    }

    fn decide(&self, command: OutputCommand) -> Result<Vec<OutputEvent>, Refusal> {
        use {OutputCommand as C, OutputEvent as E};
        let unwritten = Message::default();
        let state = |message| self.messages.get(&message).unwrap_or(&unwritten);
        Ok(match command {
            C::Say { message, text } | C::Think { message, text } if text.is_empty() || state(message).closed => {
                vec![]
            }
            C::Say { message, text } => {
                vec![E::Delta { message, part: state(message).parts, text }]
            }
            C::Think { message, text } => vec![E::Reasoned { message, part: state(message).thoughts, text }],
            C::Close { message, .. } if state(message).closed => vec![],
            C::Close { message, text, reasoning } => reasoning
                .filter(|reasoning| !reasoning.is_empty() && state(message).thoughts == 0)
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
            C::Seal => self
                .messages
                .iter()
                .filter(|(_, state)| !state.closed)
                .map(|(&message, state)| E::Completed { message, text: state.text.clone() })
                .collect(),
            C::HandOver => vec![E::HandedOver {}],
        })
    }

    fn evolve(&mut self, event: OutputEvent) {
        self.bytes += EVENT_BYTES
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
                (message.thoughts, message.thought_bytes) = (message.thoughts + 1, message.thought_bytes + text.len());
            }
            OutputEvent::Completed { message, text } => {
                let message = self.messages.entry(message).or_default();
                (message.text, message.closed) = (text, true);
            }
            OutputEvent::ToolStarted { message, call_id, name, arguments } => {
                let call = Call { id: call_id, name, arguments, finished: false };
                self.messages.entry(message).or_default().calls.push(call);
            }
            OutputEvent::ToolFinished { message, call_id, .. } => {
                let calls = &mut self.messages.entry(message).or_default().calls;
                calls.iter_mut().filter(|call| call.id == call_id).for_each(|call| call.finished = true);
            }
            OutputEvent::HandedOver {} => {}
        }
    }
}
