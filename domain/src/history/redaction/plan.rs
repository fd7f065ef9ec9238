//! Which payloads a removal changes, and what they become.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use serde_json::Value;

use super::{RedactedText, erase, visit};
use crate::chat::output::OutputEventType;
use crate::chat::run::{RunEvent, RunEventType};
use crate::chat::session::SessionEventType;
use crate::gate::record::RecordEventType;
use crate::hermes::revision::RevisionEventType;
use crate::jobs::job::JobEvent;
use crate::projects::checkpoint::CheckpointEventType;
use crate::replay::proposal::ProposalEventType;
use crate::teams::task::TaskEventType;
use crate::{BlobHash, EventType, Position, SessionKey, StoredEvent};

/// An event as the log holds it.
pub struct StoredPayload {
    pub position: Position,
    pub stream_id: String,
    pub session: Option<SessionKey>,
    pub event_type: String,
    pub payload: Value,
}

/// The events that refer to blobs, each with the path to the objects that have a `blob` field. A path passes through
/// lists. An object comes after those inside it.
const BLOB_HOLDERS: [(EventType<'static>, &[&str]); 14] = [
    (TaskEventType::Attached, &["file"]),
    (SessionEventType::MadeForTesting, &["purpose", "edit"]),
    (ProposalEventType::Made, &["change", "files"]),
    (RecordEventType::ModelCallStarted, &["request", "added"]),
    (RecordEventType::ModelCallFinished, &["reply"]),
    (RunEventType::Requested, &["prompt", "attachments"]),
    (RunEventType::Prepared, &["packing"]),
    (RevisionEventType::Recorded, &["revision"]),
    (CheckpointEventType::Recorded, &["files", "before", "base"]),
    (CheckpointEventType::Recorded, &["files", "before", "patch"]),
    (CheckpointEventType::Recorded, &["files", "before"]),
    (CheckpointEventType::Recorded, &["files", "after", "base"]),
    (CheckpointEventType::Recorded, &["files", "after", "patch"]),
    (CheckpointEventType::Recorded, &["files", "after"]),
];

/// The blobs that an event names.
pub fn blobs_in(event_type: &str, payload: &Value) -> impl Iterator<Item = BlobHash> + use<> {
    fn collect(value: &Value, path: &[&str], blobs: &mut Vec<BlobHash>) {
        match (value, path) {
            (Value::Array(items), _) => items.iter().for_each(|item| collect(item, path, blobs)),
            (holder, []) => blobs.extend(blob_of(holder)),
            (value, [field, rest @ ..]) => collect(&value[field], rest, blobs),
        }
    }
    let mut blobs = Vec::new();
    for (_, path) in BLOB_HOLDERS.iter().filter(|(holder, _)| *holder == EventType(event_type)) {
        collect(payload, path, &mut blobs);
    }
    blobs.into_iter()
}

fn blob_of(holder: &Value) -> Option<BlobHash> {
    holder["blob"].as_str().filter(|hash| !hash.is_empty()).map(BlobHash::new)
}

#[derive(Default)]
pub struct RedactionPlan {
    /// The new payloads, as JSON.
    pub payloads: BTreeMap<Position, String>,
    /// Each blob that the payload at a position no longer names.
    pub detached: BTreeSet<(BlobHash, Position)>,
    pub sessions: BTreeSet<SessionKey>,
    pub streams: BTreeSet<String>,
    pub changes_a_job: bool,
}

impl RedactionPlan {
    /// Removes all free text and blobs from an event.
    pub fn erase(&mut self, event: StoredPayload) {
        let mut payload = event.payload.clone();
        erase(&event.event_type, &mut payload);
        self.detach(event.position, &mut payload, |_| true);
        self.replace(event, payload);
    }

    /// Like [`Self::erase`], for a request that was copied from an erased one. It keeps the prompt's text, which the
    /// user typed anew.
    pub fn erase_around_prompt(&mut self, request: StoredPayload) {
        let mut payload = request.payload.clone();
        erase(&request.event_type, &mut payload);
        payload["prompt"]["text"] = request.payload["prompt"]["text"].clone();
        self.detach(request.position, &mut payload, |_| true);
        self.replace(request, payload);
    }

    /// Removes what a model call was sent, or the summary that it gave. The call is of a turn that had erased content in
    /// its history.
    pub fn erase_model_input(&mut self, event: StoredPayload) {
        let holds_history =
            event.event_type == RecordEventType::ModelCallStarted || event.payload["purpose"] == "compaction";
        if holds_history && !self.payloads.contains_key(&event.position) {
            let mut payload = event.payload.clone();
            self.detach(event.position, &mut payload, |_| true);
            self.replace(event, payload);
        }
    }

    fn replace(&mut self, event: StoredPayload, payload: Value) {
        if payload != event.payload {
            self.payloads.insert(event.position, payload.to_string());
            self.sessions.extend(event.session);
            self.streams.insert(event.stream_id);
            self.changes_a_job |= JobEvent::TYPES.iter().any(|declared| declared.name == event.event_type);
        }
    }

    /// Removes references to blobs from the payload. A blob's hash could confirm a guess at its content, so it must not
    /// stay.
    fn detach(&mut self, position: Position, payload: &mut Value, should_detach: impl Fn(&BlobHash) -> bool) {
        for (_, path) in BLOB_HOLDERS {
            visit(payload, path, &mut |holder| {
                // A version that is stored as a patch loses its own hash together with either of its parts.
                let has_lost_part = ["base", "patch"].iter().any(|part| holder[part]["blob"] == "");
                if let Some(blob) = blob_of(holder).filter(|blob| has_lost_part || should_detach(blob)) {
                    holder["blob"] = "".into();
                    self.detached.insert((blob, position));
                }
            });
        }
    }
}

/// A run's deltas, grouped by event type (text or reasoning) and by message number.
type DeltasByMessage = BTreeMap<(String, Option<u64>), Vec<StoredPayload>>;

/// One pass over the log, in order, for one text.
pub struct RedactionSearch<'a> {
    redacted_text: &'a RedactedText,
    plan: RedactionPlan,
    /// By run id. The text can span several deltas, so they are kept here until their run has ended.
    unfinished: HashMap<String, DeltasByMessage>,
}

impl<'a> RedactionSearch<'a> {
    pub fn new(redacted_text: &'a RedactedText) -> Self {
        Self { redacted_text, plan: RedactionPlan::default(), unfinished: HashMap::new() }
    }

    /// Examines the next event. `matching_blobs` are those of its blobs that contain the text.
    pub fn read(&mut self, event: StoredPayload, matching_blobs: &[BlobHash]) {
        match EventType(&event.event_type) {
            OutputEventType::Delta | OutputEventType::Reasoned => {
                let message = (event.event_type.clone(), event.payload["message"].as_u64());
                let run = self.unfinished.entry(event.stream_id.clone()).or_default();
                run.entry(message).or_default().push(event);
                return;
            }
            kind if RunEvent::ENDINGS.contains(&kind) => {
                let deltas = self.unfinished.remove(&event.stream_id);
                self.redact_deltas(deltas.unwrap_or_default());
            }
            _ => {}
        }
        let mut payload = event.payload.clone();
        self.redacted_text.remove_from(&event.event_type, &mut payload);
        self.plan.detach(event.position, &mut payload, |blob| matching_blobs.contains(blob));
        self.plan.replace(event, payload);
    }

    pub fn finish(mut self) -> RedactionPlan {
        for deltas in std::mem::take(&mut self.unfinished).into_values() {
            self.redact_deltas(deltas);
        }
        self.plan
    }

    fn redact_deltas(&mut self, run: DeltasByMessage) {
        for deltas in run.into_values() {
            let mut texts: Vec<_> =
                deltas.iter().map(|delta| delta.payload["text"].as_str().unwrap_or_default().to_owned()).collect();
            if self.redacted_text.is_in(&texts.concat()) {
                self.redacted_text.remove_across(&mut texts);
                for (delta, text) in deltas.into_iter().zip(texts) {
                    let mut payload = delta.payload.clone();
                    payload["text"] = text.into();
                    self.plan.replace(delta, payload);
                }
            }
        }
    }
}
