//! Removing content from the log. Only an event's declared free-text fields are ever changed, and a
//! redaction event vouches for each replacement, so the chain still verifies.

mod plan;

use serde::{Deserialize, Serialize};
use serde_json::Value;

pub use self::plan::{Plan, Search, Stored, blobs_in};
use crate::aggregate::aggregate;
use crate::dispatch::Mission;
use crate::event::events;
use crate::job::terms::DERIVED_NAME;
use crate::task::REVIEW_TITLE;
use crate::{DispatchId, Event, Position, Refusal, SessionKey, StreamId};

pub const MARK: &str = "[redacted]";
pub(crate) const MIN_LENGTH: usize = 4;
const MAX_LENGTH: usize = 10_000;
/// The names that are cut from the start of a longer text, with their length.
const GISTS: [(&str, &str, usize); 4] = [
    ("job.created", "/terms/name", DERIVED_NAME),
    ("job.changed", "/terms/name", DERIVED_NAME),
    ("session.created", "/title", DERIVED_NAME),
    ("task.created", "/card/title", REVIEW_TITLE),
];

/// The salted hash of the payload that now stands at `position`.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Voucher {
    pub position: Position,
    pub hash: String,
}

events! {
    pub enum RedactionEvent {
        /// That session or dispatch was erased. With neither, one text was removed everywhere.
        "log.redacted" => Redacted { session_key: Option<SessionKey>, dispatch: Option<DispatchId>, replacements: Vec<Voucher> },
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

    fn decide(&self, redacted: RedactionEvent) -> Result<Vec<RedactionEvent>, Refusal> {
        Ok(vec![redacted])
    }

    fn evolve(&mut self, _: RedactionEvent) {}
}

/// Calls `change` on each free-text value of a payload.
fn free_text(event_type: &str, payload: &mut Value, change: &mut impl FnMut(&mut Value)) {
    fn visit(value: &mut Value, path: &[&str], change: &mut impl FnMut(&mut Value)) {
        match (value, path) {
            (Value::Array(items), _) => items.iter_mut().for_each(|item| visit(item, path, change)),
            (value, []) => change(value),
            (value, [field, rest @ ..]) => {
                value.get_mut(field).into_iter().for_each(|inner| visit(inner, rest, change))
            }
        }
    }
    for path in Event::types().filter(|(_, kind)| kind.name == event_type).flat_map(|(_, kind)| kind.free_text) {
        visit(payload, &path.split('.').collect::<Vec<_>>(), change);
    }
}

/// Takes everything that was written out of a payload.
pub fn erase(event_type: &str, payload: &mut Value) {
    let mark = if matches!(event_type, "message.delta" | "message.reasoned") { "" } else { MARK };
    free_text(event_type, payload, &mut |value| {
        if !value.is_null() && value != "" {
            *value = mark.into();
        }
    });
}

/// Whether `redacted` is what `original` became when some text was removed from it.
pub fn is_redaction_of(redacted: &str, original: &str) -> bool {
    let Some((start, end)) = redacted.split_once(MARK) else { return false };
    let (middle, end) = end.rsplit_once(MARK).unwrap_or(("", end));
    let between = original.strip_prefix(start).and_then(|rest| rest.strip_suffix(end));
    between
        .and_then(|between| middle.split(MARK).try_fold(between, |rest, kept| Some(rest.split_once(kept)?.1)))
        .is_some()
}

/// A text to remove, as it is written and as it is escaped inside a tool's JSON.
pub struct Needle(Vec<String>);

impl Needle {
    pub fn new(text: &str) -> Result<Self, Refusal> {
        let text = text.trim();
        if !(MIN_LENGTH..=MAX_LENGTH).contains(&text.len()) || MARK.contains(text) {
            return Err(Refusal::Invalid(format!(
                "text must be {MIN_LENGTH} to {MAX_LENGTH} bytes, and no part of {MARK}"
            )));
        }
        let quoted = Value::from(text).to_string();
        let escaped = &quoted[1..quoted.len() - 1];
        let unit = |unit| if unit < 128 { char::from(unit as u8).to_string() } else { format!("\\u{unit:04x}") };
        let mut spellings = vec![escaped.encode_utf16().map(unit).collect(), escaped.to_owned(), text.to_owned()];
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
        for (_, place, length) in GISTS.iter().filter(|(kind, ..)| *kind == event_type) {
            if let Some(Value::String(gist)) = payload.pointer_mut(place) {
                self.remove_from_end(gist, *length);
            }
        }
        free_text(event_type, payload, &mut |value| self.scrub(value));
        let title = payload["title"].as_str().filter(|_| event_type == "session.created").zip(self.0.last());
        if let Some(title) = title.and_then(|(title, text)| Mission::title_without(title, text)) {
            payload["title"] = title.into();
        }
    }

    /// Where `gist` was cut at `length` in the middle of the text. A space at the cut will have been trimmed.
    fn remove_from_end(&self, gist: &mut String, length: usize) {
        let is_cut = (length - 1..=length).contains(&gist.chars().count());
        let begins_text = |end: &str| end.len() >= MIN_LENGTH && self.0.iter().any(|text| text.starts_with(end));
        if let Some(at) = gist.char_indices().map(|(at, _)| at).find(|at| is_cut && begins_text(&gist[*at..])) {
            gist.replace_range(at.., MARK);
        }
    }

    fn scrub(&self, value: &mut Value) {
        match value {
            Value::String(text) => self.remove_across(std::slice::from_mut(text)),
            Value::Number(number) if self.is_in(&number.to_string()) => *value = MARK.into(),
            Value::Array(items) => items.iter_mut().for_each(|item| self.scrub(item)),
            Value::Object(fields) => {
                for (mut name, mut field) in std::mem::take(fields) {
                    self.remove_across(std::slice::from_mut(&mut name));
                    self.scrub(&mut field);
                    fields.insert(name, field);
                }
            }
            _ => {}
        }
    }

    /// Removes the text from parts that are read as one, such as a message's deltas. The mark goes
    /// in the part where the text began, and the rest of each part stays where it was.
    pub fn remove_across(&self, parts: &mut [String]) {
        for spelling in &self.0 {
            let whole = parts.concat();
            let mut found = whole.match_indices(spelling).map(|(at, _)| at).peekable();
            let (mut copied, mut end) = (0, 0);
            for part in parts.iter_mut() {
                end += std::mem::take(part).len();
                while let Some(at) = found.next_if(|at| *at < end) {
                    part.extend([&whole[copied..at], MARK]);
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
