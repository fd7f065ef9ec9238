//! One turn as the gateway stored it. Tool arguments, results and reasoning are found only here.

use serde::Deserialize;
use serde_json::Value;
use studio_domain::CallId;
use studio_domain::approvals::approval::{ApprovalPrompt, CallRef, Verdict};

use crate::{PastTurn, lenient_json};

/// Deeper arguments are kept as text, so that the event around them stays readable.
const MAX_DEPTH: usize = 32;
pub(super) const OUT_OF_CALLS: &str = "You've reached the maximum number of tool-calling iterations allowed.";

#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default)]
pub(super) struct StoredMessage {
    pub id: i64,
    pub session_id: Option<String>,
    pub timestamp: Option<f64>,
    pub role: String,
    pub content: Value,
    pub tool_calls: Value,
    pub tool_call_id: Option<String>,
    pub finish_reason: Option<String>,
    pub reasoning: Option<String>,
    pub reasoning_content: Option<String>,
}

#[derive(Debug, Default, Clone, PartialEq)]
pub(super) struct Transcript {
    /// The prompt has reached the gateway.
    pub begun: bool,
    /// In seconds since the epoch, by the gateway's clock.
    pub begun_at: Option<f64>,
    /// The assistant's messages. The first is number 1.
    pub replies: Vec<Reply>,
    /// Hermes has told the model to finish, because the turn has used all its calls.
    pub is_out_of_calls: bool,
}

#[derive(Debug, Default, Clone, PartialEq)]
pub(super) struct Reply {
    pub text: String,
    pub reasoning: Option<String>,
    pub calls: Vec<Call>,
    /// The model ended the turn with this.
    pub is_final: bool,
}

#[derive(Debug, Clone, PartialEq)]
pub(super) struct Call {
    pub id: CallId,
    pub name: String,
    pub arguments: Value,
    pub result: Option<String>,
}

impl Transcript {
    pub fn of(mut messages: Vec<StoredMessage>, after: i64) -> Self {
        messages.retain(|message| message.id > after);
        let last_prompt = messages.iter().rposition(|message| message.role == "user");
        let mut transcript = Self {
            begun: last_prompt.is_some(),
            begun_at: messages.iter().filter_map(|message| message.timestamp).reduce(f64::min),
            replies: Vec::new(),
            is_out_of_calls: last_prompt.is_some_and(|last| text_of(&messages[last].content).starts_with(OUT_OF_CALLS)),
        };
        for (index, message) in messages.into_iter().enumerate() {
            // When Hermes compacts a conversation, it stores what is left of the history again under new ids. Those
            // copies have no finish reason. A reply that was stopped has none either, but it comes last.
            let is_copy = message.finish_reason.is_none()
                && message.tool_calls.as_array().is_none_or(Vec::is_empty)
                && (Some(index) < last_prompt || PastTurn::is_compaction_note(&text_of(&message.content)));
            match message.role.as_str() {
                "assistant" if transcript.begun && !is_copy => transcript.add_reply(message),
                "tool" => transcript.add_result(message),
                _ => {}
            }
        }
        for reply in &mut transcript.replies {
            reply.text = reply.text.trim().to_owned();
        }
        transcript
    }

    /// A transcript with placeholders for the messages that are already in the log, in case Hermes no longer has them.
    pub fn outline(calls: Vec<CallRef>) -> Self {
        let mut replies = Vec::<Reply>::new();
        for CallRef { message, id } in calls {
            replies.resize_with(replies.len().max(message as usize), Reply::default);
            let call = Call { id, name: String::new(), arguments: Value::Null, result: None };
            if let Some(reply) = replies.last_mut() {
                reply.calls.push(call);
            }
        }
        Self { begun: !replies.is_empty(), replies, ..Self::default() }
    }

    /// Merges a later reading into this one. Compaction in mid-turn drops messages and prunes results, so whatever was
    /// read once is kept, and a message's number never changes.
    pub fn absorb(&mut self, later: Self) {
        self.begun |= later.begun;
        self.begun_at = self.begun_at.or(later.begun_at);
        self.is_out_of_calls = later.is_out_of_calls;
        self.replies.pop_if(|last| last.calls.is_empty());
        let first_call = |reply: &Reply| reply.calls.first().map(|call| call.id.clone());
        let mut next = 0;
        for mut reply in later.replies {
            match self
                .replies
                .iter_mut()
                .enumerate()
                .skip(next)
                .find(|(_, known)| first_call(known) == first_call(&reply))
            {
                Some((index, known)) => {
                    for (call, read_before) in reply.calls.iter_mut().zip(&mut known.calls) {
                        call.result = read_before.result.take().or(call.result.take());
                    }
                    *known = reply;
                    next = index + 1;
                }
                None => {
                    self.replies.push(reply);
                    next = self.replies.len();
                }
            }
        }
    }

    fn add_reply(&mut self, message: StoredMessage) {
        let text = text_of(&message.content);
        let calls: Vec<_> = message.tool_calls.as_array().into_iter().flatten().filter_map(parse_call).collect();
        // Hermes fills gaps with messages of its own, so that the roles keep alternating.
        let is_filler =
            text == "(empty)" || (message.finish_reason.is_none() && text.starts_with("Operation interrupted"));
        if is_filler && calls.is_empty() {
            return;
        }
        // When a provider's stream breaks, Hermes has the model continue in a new message. To the reader the two are
        // one.
        let mut reply = self.replies.pop_if(|last| last.calls.is_empty()).unwrap_or_default();
        if !is_filler {
            reply.text.push_str(&text);
        }
        reply.reasoning = reply.reasoning.or(message.reasoning).or(message.reasoning_content);
        reply.is_final = calls.is_empty() && message.finish_reason.as_deref() == Some("stop");
        reply.calls = calls;
        self.replies.push(reply);
    }

    fn add_result(&mut self, message: StoredMessage) {
        let mut calls = self.replies.last_mut().into_iter().flat_map(|reply| &mut reply.calls);
        let waiting =
            calls.find(|call| call.result.is_none() && Some(call.id.as_str()) == message.tool_call_id.as_deref());
        if let Some(call) = waiting {
            call.result = Some(text_of(&message.content));
        }
    }

    /// Every call in order, each with the number of its message.
    pub fn calls(&self) -> impl Iterator<Item = (u32, &Call)> {
        (1..).zip(&self.replies).flat_map(|(number, reply)| reply.calls.iter().map(move |call| (number, call)))
    }

    /// The running call, with its index among all calls and the number of its message.
    pub fn running(&self) -> Option<(usize, (u32, &Call))> {
        let is_running =
            |(number, call): &(u32, &Call)| *number as usize == self.replies.len() && call.result.is_none();
        self.calls().enumerate().find(|(_, call)| is_running(call))
    }

    /// `Some` once a call that asked for approval has its result, with the verdict that it shows.
    pub fn outcome_of_request(&self, question: &ApprovalPrompt) -> Option<Option<Verdict>> {
        let asking_call = question.call.as_ref()?;
        let with_its_id = self.calls().filter(|(_, call)| call.id == asking_call.id);
        let (_, call) = with_its_id.min_by_key(|(number, _)| number.abs_diff(asking_call.message))?;
        let result: Value = lenient_json::parse(call.result.as_ref()?).unwrap_or_default();
        let error = result["error"].as_str().unwrap_or_default();
        Some(match (error.starts_with("BLOCKED"), result["approval"].is_string()) {
            (true, _) => error.contains("denied by user").then_some(Verdict::Deny),
            (false, approved) => approved.then_some(Verdict::Approve),
        })
    }

    pub fn is_complete(&self) -> bool {
        self.replies.last().is_some_and(|reply| reply.is_final)
    }
}

pub(super) fn text_of(content: &Value) -> String {
    match content {
        Value::String(text) => text.clone(),
        Value::Array(parts) => parts.iter().filter_map(|part| part["text"].as_str()).collect(),
        Value::Null => String::new(),
        other => other.to_string(),
    }
}

pub(super) fn parse_call(stored: &Value) -> Option<Call> {
    let written = text_of(&stored["function"]["arguments"]);
    let parsed = lenient_json::parse(&written).ok().filter(|arguments| depth(arguments) <= MAX_DEPTH);
    Some(Call {
        id: CallId::new(stored["id"].as_str()?),
        name: stored["function"]["name"].as_str()?.to_owned(),
        arguments: parsed.unwrap_or(Value::String(written)),
        result: None,
    })
}

fn depth(value: &Value) -> usize {
    match value {
        Value::Array(items) => 1 + items.iter().map(depth).max().unwrap_or(0),
        Value::Object(fields) => 1 + fields.values().map(depth).max().unwrap_or(0),
        _ => 0,
    }
}

/// Hermes's own rule for a failed call. The live stream has this flag, but does not say which call it is for.
pub(super) fn is_failure(result: &str) -> bool {
    match lenient_json::parse::<Value>(result) {
        Ok(result) => {
            result["exit_code"].as_i64().is_some_and(|code| code != 0)
                || result["success"] == false
                || !(result["error"].is_null() || result["error"] == false || result["error"] == "")
        }
        Err(_) => ["Error", "Tool '", "[Tool execution"].iter().any(|start| result.starts_with(start)),
    }
}
