//! The catalogue of events, and how a stored payload of any version becomes today's type.

use std::fmt::Display;

use cqrs_es::{Aggregate, DomainEvent};
use serde_json::Value;

use crate::access::api_token::{ApiToken, ApiTokenEvent};
use crate::access::identity::{Identity, IdentityEvent};
use crate::access::login::{Login, LoginEvent};
use crate::access::push::{PushEvent, PushSubscription};
use crate::access::sharing::{Sharing, SharingEvent};
use crate::access::user::{User, UserEvent};
use crate::approvals::grant::{Grant, GrantEvent};
use crate::approvals::rule::{Rule, RuleEvent};
use crate::backends::backend::{BackendEvent, Backends};
use crate::backends::settings::{Settings, SettingsEvent};
use crate::bots::bot_chat::{BotChat, BotChatEvent};
use crate::chat::output::{Output, OutputEvent};
use crate::chat::run::{Run, RunEvent};
use crate::chat::session::{Session, SessionEvent};
use crate::chat::snippet::{Snippet, SnippetEvent};
use crate::chat::voice::{Voice, VoiceEvent};
use crate::gate::record::{Record, RecordEvent};
use crate::gate::sandbox::{Sandbox, SandboxEvent};
use crate::hermes::host_events::{Host, HostEvent};
use crate::hermes::revision::{RevisionEvent, Revisions};
use crate::history::backend_copies::{BackendCopies, BackendCopiesEvent};
use crate::history::redaction::{Redaction, RedactionEvent};
use crate::history::saved_query::{SavedQuery, SavedQueryEvent};
use crate::inbox::dismissal::{Dismissal, DismissalEvent};
use crate::inbox::read_mark::{ReadMark, ReadMarkEvent};
use crate::jobs::channel::{Channel, ChannelEvent};
use crate::jobs::job::{Job, JobEvent};
use crate::noop_command::{NoopCommand, NoopCommandEvent};
use crate::projects::check::{Check, CheckEvent};
use crate::projects::checkpoint::{CheckpointEvent, Checkpoints};
use crate::projects::git::{Git, GitEvent};
use crate::projects::project::{Project, ProjectEvent};
use crate::projects::storage::{CheckpointStorage, StorageEvent};
use crate::projects::turn_changes::{TurnChanges, TurnChangesEvent};
use crate::projects::undo::{Undo, UndoEvent};
use crate::projects::worktree::{Worktree, WorktreeEvent};
use crate::replay::case::{Case, CaseEvent};
use crate::replay::case_run::{CaseRun, CaseRunEvent};
use crate::replay::proposal::{Proposal, ProposalEvent};
use crate::replay::rating::{Rating, RatingEvent};
use crate::replay::suite::{Suite, SuiteEvent};
use crate::replay::suite_run::{SuiteRun, SuiteRunEvent};
use crate::spending::budget::{Budget, BudgetEvent};
use crate::spending::pricing::{Pricing, PricingEvent};
use crate::storage::backups::{BackupEvent, Backups};
use crate::storage::retention::{Retention, RetentionEvent};
use crate::teams::agent::{Agent, AgentEvent};
use crate::teams::board::{Board, BoardEvent};
use crate::teams::crew::{Crew, CrewEvent};
use crate::teams::dispatch::{Dispatch, DispatchEvent};
use crate::teams::task::{Task, TaskEvent};
use crate::teams::template::{Template, TemplateEvent};
use crate::teams::workflow::{Workflow, WorkflowEvent};
use crate::triggers::trigger::{Trigger, TriggerEvent};
use crate::triggers::trigger_delivery::{TriggerDelivery, TriggerDeliveryEvent};
use crate::triggers::webhook::{Webhook, WebhookEvent};
use crate::triggers::webhook_delivery::{WebhookDelivery, WebhookDeliveryEvent};
use crate::workspace::trash::{TrashEntry, TrashEvent};

/// The stored name of a kind of event. Each aggregate has a constant for each of its own, such as
/// `RunEventType::Requested`, so code can pick out events without decoding them, and a wrong name does not compile.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct EventType<'a>(pub &'a str);

impl PartialEq<EventType<'_>> for String {
    fn eq(&self, event_type: &EventType<'_>) -> bool {
        self == event_type.0
    }
}

impl From<EventType<'_>> for String {
    fn from(event_type: EventType<'_>) -> Self {
        event_type.0.to_owned()
    }
}

/// What `events!` declares about one kind of event.
#[derive(Debug)]
pub struct EventDeclaration {
    pub name: &'static str,
    /// The lines of its doc comment, for docs/events.md.
    pub notes: &'static [&'static str],
    /// Paths to the payload's fields that hold what a person or an agent wrote, such as `card.title`. A path passes
    /// through lists. Only these fields may be redacted.
    pub free_text: &'static [&'static str],
    /// Paths to the payload's other strings: ids, names from a fixed set, and the like. They are never redacted.
    pub safe_text: &'static [&'static str],
    /// The first turns version 1 into version 2, and so on. A stored shape never changes.
    pub upcasters: &'static [fn(Value) -> Value],
}

impl EventDeclaration {
    /// The version that is written today.
    pub fn version(&self) -> usize {
        self.upcasters.len() + 1
    }
}

#[derive(Debug, thiserror::Error)]
pub enum DecodeError {
    #[error("{name} version {version} is not an event that this release knows")]
    Unknown { name: String, version: String },
    #[error("the payload of {name} is malformed: {source}")]
    Malformed { name: String, source: serde_json::Error },
}

/// The events of one aggregate.
pub trait StoredEvent: DomainEvent + 'static {
    const TYPES: &'static [EventDeclaration];

    fn payload(&self) -> serde_json::Result<Value> {
        Ok(serde_json::to_value(self)?["payload"].take())
    }

    /// `payload` is written as JSON.
    fn decode(name: &str, version: &str, payload: impl Display) -> Result<Self, DecodeError> {
        let upcasters = Self::TYPES
            .iter()
            .find(|known| known.name == name)
            .and_then(|known| known.upcasters.get(version.parse::<usize>().ok()?.checked_sub(1)?..))
            .ok_or_else(|| DecodeError::Unknown { name: name.to_owned(), version: version.to_owned() })?;
        let read = |payload: &dyn Display| serde_json::from_str(&format!(r#"{{"type":"{name}","payload":{payload}}}"#));
        let event = match upcasters {
            [] => read(&payload),
            _ => serde_json::from_str(&payload.to_string())
                .and_then(|old| read(&upcasters.iter().fold(old, |old, upcast| upcast(old)))),
        };
        event.map_err(|source| DecodeError::Malformed { name: name.to_owned(), source })
    }
}

/// The upcaster for a version that only adds nullable fields, or makes a field nullable.
pub(crate) fn same_fields(old: Value) -> Value {
    old
}

/// Declares an aggregate's events, each as
/// `"stored.name" [text(fields)] [safe(fields)] [upcast(functions)] => Variant { .. }`.
/// Every string in a payload must be listed in `text` or in `safe`; `tests/guards` checks that.
macro_rules! events {
    (pub enum $events:ident, $types:ident {$(
        $(#[doc = $doc:literal])*
        $name:literal
        $(text($($text:literal),+))?
        $(safe($($safe:literal),+))?
        $(upcast($($upcaster:path),+))?
        => $variant:ident { $($fields:tt)* },
    )+}) => {
        #[derive(Debug, Clone, PartialEq, serde::Serialize, serde::Deserialize)]
        #[serde(tag = "type", content = "payload", rename_all_fields = "camelCase")]
        pub enum $events {$(
            $(#[doc = $doc])*
            #[serde(rename = $name)]
            $variant { $($fields)* },
        )+}

        /// The stored name of each of this aggregate's events.
        pub enum $types {}

        #[allow(non_upper_case_globals, reason = "each is spelt like the event's variant")]
        impl $types {$(
            pub const $variant: $crate::EventType<'static> = $crate::EventType($name);
        )+}

        impl $crate::StoredEvent for $events {
            const TYPES: &'static [$crate::EventDeclaration] = &[$($crate::EventDeclaration {
                name: $name,
                notes: &[$($doc),*],
                free_text: &[$($($text),+)?],
                safe_text: &[$($($safe),+)?],
                upcasters: &[$($($upcaster),+)?],
            }),+];
        }

        impl cqrs_es::DomainEvent for $events {
            fn event_type(&self) -> String {
                match self { $(Self::$variant { .. } => $name),+ }.to_owned()
            }

            fn event_version(&self) -> String {
                match self {$(
                    Self::$variant { .. } => 1 + <[&str]>::len(&[$($(stringify!($upcaster)),+)?]),
                )+}.to_string()
            }
        }
    };
}
pub(crate) use events;

macro_rules! catalogue {
    ($($aggregate:ident($events:ty),)+) => {
        /// Any event in the log.
        #[derive(Debug, Clone, PartialEq)]
        pub enum Event {
            $($aggregate($events),)+
        }

        impl Event {
            /// Every kind of event, with the type of the stream that holds it.
            pub fn types() -> impl Iterator<Item = (&'static str, &'static EventDeclaration)> {
                [$(($aggregate::TYPE, <$events>::TYPES)),+]
                    .into_iter()
                    .flat_map(|(stream, types)| types.iter().map(move |kind| (stream, kind)))
            }

            pub fn decode(
                stream_type: &str,
                name: &str,
                version: &str,
                payload: impl Display,
            ) -> Result<Self, DecodeError> {
                match stream_type {
                    $($aggregate::TYPE => <$events>::decode(name, version, payload).map(Self::$aggregate),)+
                    _ => Err(DecodeError::Unknown { name: name.to_owned(), version: version.to_owned() }),
                }
            }

            pub fn payload(&self) -> serde_json::Result<Value> {
                match self { $(Self::$aggregate(event) => event.payload(),)+ }
            }
        }
    };
}

catalogue! {
    Agent(AgentEvent),
    ApiToken(ApiTokenEvent),
    Backends(BackendEvent),
    Backups(BackupEvent),
    Board(BoardEvent),
    Budget(BudgetEvent),
    Case(CaseEvent),
    CaseRun(CaseRunEvent),
    Channel(ChannelEvent),
    Check(CheckEvent),
    Checkpoints(CheckpointEvent),
    CheckpointStorage(StorageEvent),
    BotChat(BotChatEvent),
    NoopCommand(NoopCommandEvent),
    BackendCopies(BackendCopiesEvent),
    Crew(CrewEvent),
    Dismissal(DismissalEvent),
    Dispatch(DispatchEvent),
    Git(GitEvent),
    Grant(GrantEvent),
    Host(HostEvent),
    Identity(IdentityEvent),
    Job(JobEvent),
    Login(LoginEvent),
    Output(OutputEvent),
    Pricing(PricingEvent),
    Project(ProjectEvent),
    Proposal(ProposalEvent),
    PushSubscription(PushEvent),
    Rating(RatingEvent),
    SavedQuery(SavedQueryEvent),
    ReadMark(ReadMarkEvent),
    Record(RecordEvent),
    Redaction(RedactionEvent),
    Retention(RetentionEvent),
    Revisions(RevisionEvent),
    Rule(RuleEvent),
    Run(RunEvent),
    Sandbox(SandboxEvent),
    Session(SessionEvent),
    Settings(SettingsEvent),
    Sharing(SharingEvent),
    Snippet(SnippetEvent),
    Suite(SuiteEvent),
    SuiteRun(SuiteRunEvent),
    Task(TaskEvent),
    Template(TemplateEvent),
    TrashEntry(TrashEvent),
    Trigger(TriggerEvent),
    TriggerDelivery(TriggerDeliveryEvent),
    TurnChanges(TurnChangesEvent),
    Undo(UndoEvent),
    User(UserEvent),
    Voice(VoiceEvent),
    Webhook(WebhookEvent),
    WebhookDelivery(WebhookDeliveryEvent),
    Workflow(WorkflowEvent),
    Worktree(WorktreeEvent),
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn rename_label(old: Value) -> Value {
        json!({ "title": old["label"] })
    }

    fn add_pinned(mut old: Value) -> Value {
        old["pinned"] = json!(false);
        old
    }

    events! {
        pub enum NoteEvent, NoteEventType {
            "note.written" text("title") upcast(rename_label, add_pinned) => Written { title: String, pinned: bool },
        }
    }

    #[test]
    fn every_older_version_is_read_as_the_current_one() {
        let current = NoteEvent::Written { title: "a".into(), pinned: false };
        assert_eq!(current.event_type(), NoteEventType::Written);
        assert_eq!(current.event_version(), "3");
        for (version, payload) in
            [("1", json!({ "label": "a" })), ("2", json!({ "title": "a" })), ("3", current.payload().unwrap())]
        {
            assert_eq!(NoteEvent::decode("note.written", version, payload).unwrap(), current);
        }
    }

    #[test]
    fn a_version_from_the_future_is_an_error_and_not_a_guess() {
        for version in ["0", "4", "one"] {
            let error = NoteEvent::decode("note.written", version, r#"{"title": "a", "pinned": true}"#);
            assert!(matches!(error, Err(DecodeError::Unknown { .. })), "{version}");
        }
    }
}
