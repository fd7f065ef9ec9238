//! Which payloads a removal changes, and what they become.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use serde_json::Value;

use super::{Needle, erase};
use crate::run::RunEvent;
use crate::{BlobHash, Position, SessionKey};

/// An event as the log holds it.
pub struct Stored {
    pub position: Position,
    pub stream_id: String,
    pub session: Option<SessionKey>,
    pub event_type: String,
    pub payload: Value,
}

/// The events that name blobs, and where: in an object, or in a list of them.
pub const BLOB_HOLDERS: [(&str, &str); 3] =
    [("run.requested", "/prompt/attachments"), ("run.prepared", "/packing"), ("revision.recorded", "/revision")];

/// The blobs that an event names.
pub fn blobs_in<'a>(event_type: &'a str, payload: &'a Value) -> impl Iterator<Item = BlobHash> {
    let places = BLOB_HOLDERS.iter().filter(move |(holder, _)| *holder == event_type);
    let parts = places.filter_map(|(_, place)| payload.pointer(place));
    parts.flat_map(|part| part.as_array().map_or(std::slice::from_ref(part), Vec::as_slice)).filter_map(blob_of)
}

fn blob_of(holder: &Value) -> Option<BlobHash> {
    holder["blob"].as_str().filter(|hash| !hash.is_empty()).map(BlobHash::new)
}

#[derive(Default)]
pub struct Plan {
    /// As JSON.
    pub payloads: BTreeMap<Position, String>,
    /// Each blob that the payload at a position no longer names.
    pub detached: BTreeSet<(BlobHash, Position)>,
    pub sessions: BTreeSet<SessionKey>,
    pub streams: BTreeSet<String>,
    pub changes_a_job: bool,
}

impl Plan {
    /// Takes out all that was written in an event.
    pub fn erase(&mut self, event: Stored) {
        let mut payload = event.payload.clone();
        erase(&event.event_type, &mut payload);
        self.detach(event.position, &mut payload, |_| true);
        self.replace(event, payload);
    }

    /// The same for a request that was copied from another, but for the text that was typed in place of that one's.
    pub fn erase_around_prompt(&mut self, request: Stored) {
        let mut payload = request.payload.clone();
        erase(&request.event_type, &mut payload);
        payload["prompt"]["text"] = request.payload["prompt"]["text"].clone();
        self.detach(request.position, &mut payload, |_| true);
        self.replace(request, payload);
    }

    fn replace(&mut self, event: Stored, payload: Value) {
        if payload != event.payload {
            self.payloads.insert(event.position, payload.to_string());
            self.sessions.extend(event.session);
            self.streams.insert(event.stream_id);
            self.changes_a_job |= event.event_type.starts_with("job.");
        }
    }

    /// A file's hash would confirm a guess at its content, so that goes too.
    fn detach(&mut self, position: Position, payload: &mut Value, goes: impl Fn(&BlobHash) -> bool) {
        for (_, place) in BLOB_HOLDERS {
            let holders = match payload.pointer_mut(place) {
                Some(Value::Array(holders)) => holders,
                Some(holder) => std::slice::from_mut(holder),
                None => continue,
            };
            for holder in holders {
                if let Some(blob) = blob_of(holder).filter(&goes) {
                    holder["blob"] = "".into();
                    self.detached.insert((blob, position));
                }
            }
        }
    }
}

/// The pieces of each of a run's messages, and apart from them those of its reasoning.
type Pieces = BTreeMap<(String, Option<u64>), Vec<Stored>>;

/// One pass over the log, in order, for one text.
pub struct Search<'a> {
    needle: &'a Needle,
    plan: Plan,
    /// By run. The text can straddle pieces, so they wait until their run has ended.
    unfinished: HashMap<String, Pieces>,
}

impl<'a> Search<'a> {
    pub fn new(needle: &'a Needle) -> Self {
        Self { needle, plan: Plan::default(), unfinished: HashMap::new() }
    }

    /// `tainted` are those of the event's blobs that hold the text.
    pub fn read(&mut self, event: Stored, tainted: &[BlobHash]) {
        match event.event_type.as_str() {
            "message.delta" | "message.reasoned" => {
                let message = (event.event_type.clone(), event.payload["message"].as_u64());
                return self
                    .unfinished
                    .entry(event.stream_id.clone())
                    .or_default()
                    .entry(message)
                    .or_default()
                    .push(event);
            }
            kind if RunEvent::ENDINGS.contains(&kind) => {
                let pieces = self.unfinished.remove(&event.stream_id);
                self.read_joined(pieces.unwrap_or_default());
            }
            _ => {}
        }
        let mut payload = event.payload.clone();
        self.needle.remove_from(&event.event_type, &mut payload);
        self.plan.detach(event.position, &mut payload, |blob| tainted.contains(blob));
        self.plan.replace(event, payload);
    }

    pub fn finish(mut self) -> Plan {
        std::mem::take(&mut self.unfinished).into_values().for_each(|pieces| self.read_joined(pieces));
        self.plan
    }

    fn read_joined(&mut self, run: Pieces) {
        for pieces in run.into_values() {
            let mut texts: Vec<_> =
                pieces.iter().map(|piece| piece.payload["text"].as_str().unwrap_or_default().to_owned()).collect();
            if self.needle.is_in(&texts.concat()) {
                self.needle.remove_across(&mut texts);
                for (piece, text) in pieces.into_iter().zip(texts) {
                    let mut payload = piece.payload.clone();
                    payload["text"] = text.into();
                    self.plan.replace(piece, payload);
                }
            }
        }
    }
}
