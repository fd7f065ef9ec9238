//! Removing content from the log. Only an event's declared free-text fields are ever changed. A redaction event records
//! the hash of each new payload, so the chain still verifies.

mod plan;

use serde::{Deserialize, Serialize};
use serde_json::Value;

pub use self::plan::{RedactionPlan, RedactionSearch, StoredPayload, blobs_in};
use crate::aggregate::aggregate;
use crate::chat::output::OutputEventType;
use crate::chat::session::SessionEventType;
use crate::event::{events, same_fields};
use crate::jobs::job::JobEventType;
use crate::jobs::job::spec::DERIVED_NAME_LENGTH;
use crate::teams::dispatch::Mission;
use crate::teams::task::{REVIEW_TITLE_LENGTH, TaskEventType};
use crate::{CommandError, DispatchId, Event, EventType, Millis, Position, SessionKey, StreamId, problem};

/// What stands in place of removed text.
pub const REDACTION_MARKER: &str = "[redacted]";
pub(crate) const MIN_LENGTH: usize = 4;
const MAX_LENGTH: usize = 10_000;
/// The names that are made by truncating a longer text: the event, the JSON pointer to the name, and its length.
const TRUNCATED_NAMES: [(EventType<'static>, &str, usize); 4] = [
    (JobEventType::Created, "/terms/name", DERIVED_NAME_LENGTH),
    (JobEventType::Changed, "/terms/name", DERIVED_NAME_LENGTH),
    (SessionEventType::Created, "/title", DERIVED_NAME_LENGTH),
    (TaskEventType::Created, "/card/title", REVIEW_TITLE_LENGTH),
];

/// The salted hash of the payload that now stands at `position`.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct RedactedPayloadHash {
    pub position: Position,
    pub hash: String,
}

events! {
    pub enum RedactionEvent, RedactionEventType {
        /// The named session or dispatch was erased. If neither is named, the requests to models from before
        /// `requestsBefore` were. Without that either, one text was removed from the whole log.
        "log.redacted"
            safe("replacements.hash")
            upcast(same_fields)
            => Redacted {
                session_key: Option<SessionKey>,
                dispatch: Option<DispatchId>,
                requests_before: Option<Millis>,
                replacements: Vec<RedactedPayloadHash>,
            },
    }
}

/// All redactions are in one stream, so that two cannot each put back what the other removed.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Redaction;

aggregate!(Redaction, "redaction", RedactionEvent, RedactionEvent);

impl Redaction {
    pub fn stream(about: Option<&SessionKey>) -> StreamId<Self> {
        StreamId::new("log", about)
    }

    fn decide(&self, redacted: RedactionEvent) -> Result<Vec<RedactionEvent>, CommandError> {
        Ok(vec![redacted])
    }

    fn evolve(&mut self, _: RedactionEvent) {}
}

/// Calls `change` on each value at a path, which passes through lists.
fn visit(value: &mut Value, path: &[&str], change: &mut impl FnMut(&mut Value)) {
    match (value, path) {
        (Value::Array(items), _) => items.iter_mut().for_each(|item| visit(item, path, change)),
        (value, []) => change(value),
        (value, [field, rest @ ..]) => {
            if let Some(inner) = value.get_mut(field) {
                visit(inner, rest, change);
            }
        }
    }
}

/// Calls `change` on each free-text value of a payload.
fn visit_free_text(event_type: &str, payload: &mut Value, change: &mut impl FnMut(&mut Value)) {
    for path in Event::types().filter(|(_, kind)| kind.name == event_type).flat_map(|(_, kind)| kind.free_text) {
        visit(payload, &path.split('.').collect::<Vec<_>>(), change);
    }
}

/// Removes all free text from a payload.
pub fn erase(event_type: &str, payload: &mut Value) {
    let replacement = if matches!(EventType(event_type), OutputEventType::Delta | OutputEventType::Reasoned) {
        ""
    } else {
        REDACTION_MARKER
    };
    visit_free_text(event_type, payload, &mut |value| {
        if !value.is_null() && value != "" {
            *value = replacement.into();
        }
    });
}

/// Whether `redacted` is what `original` became when some text was removed from it.
pub fn is_redaction_of(redacted: &str, original: &str) -> bool {
    let Some((start, end)) = redacted.split_once(REDACTION_MARKER) else { return false };
    let (middle, end) = end.rsplit_once(REDACTION_MARKER).unwrap_or(("", end));
    let between = original.strip_prefix(start).and_then(|rest| rest.strip_suffix(end));
    between
        .and_then(|between| {
            middle.split(REDACTION_MARKER).try_fold(between, |rest, kept| Some(rest.split_once(kept)?.1))
        })
        .is_some()
}

/// A text to remove, in each of its spellings: as written, as escaped inside a tool's JSON, and as escaped again
/// inside a request to the model.
pub struct RedactedText(Vec<String>);

impl RedactedText {
    pub fn new(text: &str) -> Result<Self, CommandError> {
        let text = text.trim();
        if !(MIN_LENGTH..=MAX_LENGTH).contains(&text.len()) || REDACTION_MARKER.contains(text) {
            return Err(CommandError::Invalid(problem::bad_redaction_text(MIN_LENGTH, MAX_LENGTH, REDACTION_MARKER)));
        }
        let escape = |text: &str| {
            let quoted = Value::from(text).to_string();
            quoted[1..quoted.len() - 1].to_owned()
        };
        let escaped = escape(text);
        let ascii_escape =
            |unit| if unit < 128 { char::from(unit as u8).to_string() } else { format!("\\u{unit:04x}") };
        let in_ascii: String = escaped.encode_utf16().map(ascii_escape).collect();
        let mut spellings = vec![escape(&in_ascii), escape(&escaped), in_ascii, escaped, text.to_owned()];
        spellings.dedup();
        Ok(Self(spellings))
    }

    pub fn spellings(&self) -> &[String] {
        &self.0
    }

    pub fn is_in(&self, text: &str) -> bool {
        self.0.iter().any(|spelling| text.contains(spelling))
    }

    pub fn remove_from(&self, event_type: &str, payload: &mut Value) {
        for (_, pointer, length) in TRUNCATED_NAMES.iter().filter(|(kind, ..)| *kind == EventType(event_type)) {
            if let Some(Value::String(name)) = payload.pointer_mut(pointer) {
                self.remove_truncated_text(name, *length);
            }
        }
        visit_free_text(event_type, payload, &mut |value| self.remove_from_value(value));
        if EventType(event_type) == SessionEventType::Created
            && let (Some(title), Some(text)) = (payload["title"].as_str(), self.0.last())
            && let Some(title) = Mission::title_without(title, text)
        {
            payload["title"] = title.into();
        }
    }

    /// Handles a name that was truncated at `length` in the middle of the text to remove. The name can be one character
    /// shorter, because a space at the cut is trimmed.
    fn remove_truncated_text(&self, name: &mut String, length: usize) {
        let is_cut = (length - 1..=length).contains(&name.chars().count());
        let begins_text = |end: &str| end.len() >= MIN_LENGTH && self.0.iter().any(|text| text.starts_with(end));
        if let Some(at) = name.char_indices().map(|(at, _)| at).find(|at| is_cut && begins_text(&name[*at..])) {
            name.replace_range(at.., REDACTION_MARKER);
        }
    }

    fn remove_from_value(&self, value: &mut Value) {
        match value {
            Value::String(text) => self.remove_across(std::slice::from_mut(text)),
            Value::Number(number) if self.is_in(&number.to_string()) => *value = REDACTION_MARKER.into(),
            Value::Array(items) => items.iter_mut().for_each(|item| self.remove_from_value(item)),
            Value::Object(fields) => {
                for (mut name, mut field) in std::mem::take(fields) {
                    self.remove_across(std::slice::from_mut(&mut name));
                    self.remove_from_value(&mut field);
                    fields.insert(name, field);
                }
            }
            _ => {}
        }
    }

    /// Removes the text from parts that are read as one, such as a message's deltas. The marker goes in the part where
    /// the text began, and the rest of each part stays where it was.
    pub fn remove_across(&self, parts: &mut [String]) {
        for spelling in &self.0 {
            let whole = parts.concat();
            let mut found = whole.match_indices(spelling).map(|(at, _)| at).peekable();
            let mut copied = 0;
            let mut end = 0;
            for part in parts.iter_mut() {
                end += std::mem::take(part).len();
                while let Some(at) = found.next_if(|at| *at < end) {
                    part.extend([&whole[copied..at], REDACTION_MARKER]);
                    copied = at + spelling.len();
                }
                if copied < end {
                    part.push_str(&whole[copied..end]);
                    copied = end;
                }
            }
        }
    }
}
