//! A conversation's title, model and backend sessions. Its turns are runs, and each run has its own stream.

mod bindings;
mod events;
mod tags;

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use self::bindings::BackendBinding;
pub use self::bindings::TurnContext;
pub use self::events::{AcpSettings, ImportSource, SessionEvent, SessionEventType, Team, VersionOf};
use self::tags::clean_tags;
pub use self::tags::is_same_tag;
use crate::aggregate::{aggregate, trimmed_name};
use crate::backends::backend;
use crate::gate::mode::Mode;
use crate::history::redaction::REDACTION_MARKER;
use crate::projects::project::ProjectPlace;
use crate::replay::purpose::TestPurpose;
use crate::teams::agent::MAX_PROMPT;
use crate::{AgentId, CommandError, DispatchId, Position, SessionKey, StreamId, problem};

pub const MAX_TITLE: usize = 500;
pub const MAX_MODEL: usize = 200;

const MAX_COMMAND: usize = 20_000;
/// In a session whose alias starts with this prefix, every tool call asks.
pub const SUPERVISED_PREFIX: &str = "supervised-";

pub fn is_supervised(alias: Option<&str>) -> bool {
    alias.is_some_and(|alias| alias.starts_with(SUPERVISED_PREFIX))
}

#[derive(Debug, Clone)]
pub enum SessionCommand {
    Create {
        title: Option<String>,
        model: Option<String>,
        alias: Option<String>,
        backend: Option<String>,
    },
    /// Follows `Create` in the same change.
    Fork {
        parent: SessionKey,
        at: Position,
        before: Option<Position>,
    },
    /// Follows `Fork` in the same change.
    BecomeVersion(VersionOf),
    Supersede {
        chat: SessionKey,
    },
    MakeCurrent,
    Tag(Vec<String>),
    ApproveCommand {
        command: String,
        attempt: String,
    },
    Rename {
        title: Option<String>,
    },
    ChooseModel {
        model: Option<String>,
    },
    /// Also resets the model and an ACP agent's mode to their defaults, because each backend has its own.
    ChooseBackend {
        backend: Option<String>,
    },
    ChooseAgent(Option<AgentId>),
    ChooseRoom(Vec<AgentId>),
    ChooseMode(Option<Mode>),
    ChangeAcpSettings(AcpSettings),
    ApplyPattern {
        id: String,
        applied: bool,
    },
    /// Follows `Create` in the same change.
    SetSystemPrompt(String),
    Join(Team),
    /// Follows `Create` in the same change.
    MakeForTesting(TestPurpose),
    Place(ProjectPlace),
    /// A title that the user did not choose. It never replaces an earlier title.
    SuggestTitle {
        title: Option<String>,
    },
    Pin(bool),
    Archive(bool),
    Import(ImportSource),
    ImportExternalTurns {
        backend_session: String,
        through: i64,
    },
    Bind {
        backend: String,
        backend_session: String,
        prompt_digest: Option<String>,
    },
    Delete,
    Undelete,
    /// Committed together with the removal of the session's content.
    Erase,
}

#[derive(Debug, Default, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
enum SessionStatus {
    #[default]
    NotCreated,
    Open,
    Deleted,
    Erased,
}

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Session {
    status: SessionStatus,
    title: Option<String>,
    model: Option<String>,
    alias: Option<String>,
    backend: Option<String>,
    pub agent: Option<AgentId>,
    /// The agents of a room. It is empty for any other session.
    pub room: Vec<AgentId>,
    pub mode: Option<Mode>,
    pub parent: Option<SessionKey>,
    /// The mission that it works for.
    pub mission: Option<DispatchId>,
    pub place: ProjectPlace,
    pub system_prompt: Option<String>,
    pub patterns: Vec<String>,
    pub acp_settings: AcpSettings,
    earlier_backends: Vec<String>,
    bindings: Vec<BackendBinding>,
    rejoined: BTreeMap<String, i64>,
    was_named: bool,
    pub pinned: bool,
    pub archived: bool,
    pub tags: Vec<String>,
    /// Set if its chat has several versions.
    pub chat: Option<SessionKey>,
    pub is_superseded: bool,
    pub import: Option<ImportSource>,
    pub test_purpose: Option<TestPurpose>,
}

aggregate!(Session, "session", SessionCommand, SessionEvent);

impl Session {
    pub fn stream(key: &SessionKey) -> StreamId<Self> {
        StreamId::new(key.as_str(), Some(key))
    }

    pub fn not_found() -> CommandError {
        CommandError::NotFound(problem::session_gone())
    }

    pub fn erased() -> CommandError {
        CommandError::Conflict(problem::session_erased())
    }

    pub fn exists(&self) -> bool {
        self.status != SessionStatus::NotCreated
    }

    pub fn is_deleted(&self) -> bool {
        matches!(self.status, SessionStatus::Deleted | SessionStatus::Erased)
    }

    pub fn is_supervised(&self) -> bool {
        is_supervised(self.alias.as_deref())
    }

    pub fn backend(&self) -> &str {
        self.backend.as_deref().unwrap_or(backend::DEFAULT)
    }

    pub fn require_open(&self) -> Result<(), CommandError> {
        if self.status == SessionStatus::Open { Ok(()) } else { Err(Self::not_found()) }
    }

    pub fn require_not_erased(&self) -> Result<(), CommandError> {
        if self.status == SessionStatus::Erased { Err(Self::erased()) } else { Ok(()) }
    }

    /// For whatever would give the session another turn.
    pub fn require_not_for_testing(&self) -> Result<(), CommandError> {
        if self.test_purpose.is_none() { Ok(()) } else { Err(CommandError::Conflict(problem::session_for_testing())) }
    }

    pub fn title(&self) -> Option<&str> {
        self.title.as_deref()
    }

    pub fn model(&self) -> Option<&str> {
        self.model.as_deref()
    }

    fn decide(&self, command: SessionCommand) -> Result<Vec<SessionEvent>, CommandError> {
        use {SessionCommand as C, SessionEvent as E};
        let event = match command {
            C::Create { .. } if self.exists() => {
                return Err(CommandError::Conflict(problem::session_key_taken()));
            }
            C::Create { title, model, alias, backend } => Some(E::Created {
                title: trimmed_name("label", title, MAX_TITLE)?,
                model: trimmed_name("model", model, MAX_MODEL)?,
                alias,
                backend,
            }),
            C::Delete if self.is_deleted() => None,
            C::Undelete if self.status == SessionStatus::Deleted => Some(E::Undeleted {}),
            C::Undelete if self.status == SessionStatus::Erased => return Err(Self::erased()),
            C::Erase if self.is_deleted() => (self.status != SessionStatus::Erased).then_some(E::Erased {}),
            _ if self.status != SessionStatus::Open => return Err(Self::not_found()),
            C::Fork { parent, at, before } => Some(E::Forked { parent, at, before }),
            C::BecomeVersion(of) => Some(E::Versioned { of }),
            C::Supersede { chat } => (!self.is_superseded).then_some(E::Superseded { chat }),
            C::MakeCurrent => self.is_superseded.then_some(E::MadeCurrent {}),
            C::ApproveCommand { command, attempt } => {
                let command = trimmed_name("command", Some(command), MAX_COMMAND)?;
                Some(E::CommandApproved {
                    command: command.ok_or(CommandError::Invalid(problem::is_required("command")))?,
                    attempt,
                })
            }
            C::Tag(tags) => {
                let tags = clean_tags(tags)?;
                (tags != self.tags).then_some(E::Tagged { tags })
            }
            C::Rename { title } => {
                let title = trimmed_name("label", title, MAX_TITLE)?;
                (title != self.title).then_some(E::Renamed { title })
            }
            C::ChooseModel { model } => {
                let model = trimmed_name("model", model, MAX_MODEL)?;
                (model != self.model).then_some(E::ModelChanged { model })
            }
            C::ChooseBackend { backend } if backend == self.backend => None,
            C::ChooseBackend { backend } => {
                let reset_model = self.model.is_some().then_some(E::ModelChanged { model: None });
                let reset_mode =
                    self.decide(C::ChangeAcpSettings(AcpSettings { mode: None, ..self.acp_settings.clone() }))?;
                return Ok([E::BackendChanged { backend }].into_iter().chain(reset_model).chain(reset_mode).collect());
            }
            C::ChooseMode(mode) => (mode != self.mode).then_some(E::ModeChanged { mode }),
            C::ChooseAgent(agent) => (agent != self.agent).then_some(E::AgentChanged { agent }),
            C::ChooseRoom(agents) => {
                let agents = super::room::validated(agents)?;
                (agents != self.room).then_some(E::RoomChanged { agents })
            }
            C::ChangeAcpSettings(acp_settings) => {
                (acp_settings != self.acp_settings).then_some(E::AcpSettingsChanged { acp_settings })
            }
            C::ApplyPattern { id, applied } => (self.patterns.contains(&id) != applied).then(|| {
                let mut patterns: Vec<_> = self.patterns.iter().filter(|known| **known != id).cloned().collect();
                if applied {
                    patterns.push(id);
                }
                E::PatternsChanged { patterns }
            }),
            C::SetSystemPrompt(text) => {
                trimmed_name("systemPrompt", Some(text), MAX_PROMPT)?.map(|text| E::Instructed { text })
            }
            C::MakeForTesting(purpose) => Some(E::MadeForTesting { purpose }),
            C::Join(team) => Some(E::Joined { team }),
            C::Place(place) => (place != self.place).then_some(E::Placed { place }),
            C::SuggestTitle { title } => trimmed_name("title", title, MAX_TITLE)?
                .filter(|_| !self.was_named)
                .map(|title| E::Renamed { title: Some(title) }),
            C::Pin(pinned) => (pinned != self.pinned).then_some(if pinned { E::Pinned {} } else { E::Unpinned {} }),
            C::Archive(archived) => {
                (archived != self.archived).then_some(if archived { E::Archived {} } else { E::Restored {} })
            }
            C::ImportExternalTurns { backend_session, through } => {
                Some(E::ExternalTurnsImported { backend_session, through })
            }
            C::Import(import) => Some(E::Imported { import }),
            C::Bind { backend, backend_session, prompt_digest } => {
                let is_bound = self
                    .bindings
                    .iter()
                    .any(|binding| binding.backend == backend && binding.backend_session == backend_session);
                (!is_bound).then_some(E::Bound { backend, backend_session, prompt_digest })
            }
            C::Delete => Some(E::Deleted {}),
            C::Undelete => None,
            C::Erase => {
                return Err(CommandError::Conflict(problem::restored_during_erasure()));
            }
        };
        Ok(event.into_iter().collect())
    }

    fn evolve(&mut self, event: SessionEvent) {
        match event {
            SessionEvent::Created { title, model, alias, backend } => {
                self.backend = backend;
                self.was_named = title.is_some();
                self.status = SessionStatus::Open;
                self.title = title;
                self.model = model;
                self.alias = alias;
            }
            SessionEvent::Joined { team: Team::Mission { mission } } => self.mission = Some(mission),
            SessionEvent::Joined { .. } | SessionEvent::CommandApproved { .. } => {}
            SessionEvent::MadeForTesting { purpose } => self.test_purpose = Some(purpose),
            SessionEvent::Versioned { of } => self.chat = Some(of.chat),
            SessionEvent::Superseded { chat } => {
                self.chat = Some(chat);
                self.is_superseded = true;
            }
            SessionEvent::MadeCurrent {} => self.is_superseded = false,
            SessionEvent::Tagged { tags } => self.tags = tags,
            SessionEvent::Forked { parent, .. } => self.parent = Some(parent),
            SessionEvent::Instructed { text } => self.system_prompt = (text != REDACTION_MARKER).then_some(text),
            SessionEvent::Renamed { title } => {
                self.title = title;
                self.was_named = true;
            }
            SessionEvent::BackendChanged { backend } => {
                self.earlier_backends.push(self.backend().to_owned());
                self.backend = backend;
            }
            SessionEvent::ModeChanged { mode } => self.mode = mode,
            SessionEvent::AgentChanged { agent } => self.agent = agent,
            SessionEvent::RoomChanged { agents } => self.room = agents,
            SessionEvent::AcpSettingsChanged { acp_settings } => self.acp_settings = acp_settings,
            SessionEvent::PatternsChanged { patterns } => self.patterns = patterns,
            SessionEvent::Placed { place } => self.place = place,
            SessionEvent::Pinned {} => self.pinned = true,
            SessionEvent::Unpinned {} => self.pinned = false,
            SessionEvent::Archived {} => self.archived = true,
            SessionEvent::Restored {} => self.archived = false,
            SessionEvent::ExternalTurnsImported { backend_session, through } => {
                self.rejoined.insert(backend_session, through);
            }
            SessionEvent::Imported { import } => self.import = Some(import),
            SessionEvent::ModelChanged { model } => self.model = model,
            SessionEvent::Bound { backend, backend_session, prompt_digest } => {
                self.bindings.push(BackendBinding { backend, backend_session, prompt_digest });
            }
            SessionEvent::Deleted {} => self.status = SessionStatus::Deleted,
            SessionEvent::Undeleted {} => self.status = SessionStatus::Open,
            SessionEvent::Erased {} => self.status = SessionStatus::Erased,
        }
    }
}
