//! A conversation's title, model and backend sessions. Its turns are runs, and each run has its own stream.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use crate::aggregate::{aggregate, trimmed_name};
use crate::backends::backend;
use crate::event::{events, same_fields};
use crate::gate::mode::Mode;
use crate::history::redaction::REDACTION_MARKER;
use crate::projects::project::ProjectPlace;
use crate::teams::agent::MAX_PROMPT;
use crate::{
    AgentId, CommandError, CrewId, DispatchId, JobId, MemberId, Millis, Position, SessionKey, StreamId, Usage, problem,
};

pub const MAX_TITLE: usize = 500;
pub const MAX_MODEL: usize = 200;

const MAX_COMMAND: usize = 20_000;
const MAX_TAGS: usize = 20;
const MAX_TAG: usize = 50;
const PART_SEPARATOR: &str = ".part-";
/// In a session whose alias starts with this prefix, every tool call asks.
pub const SUPERVISED_PREFIX: &str = "supervised-";

pub fn is_supervised(alias: Option<&str>) -> bool {
    alias.is_some_and(|alias| alias.starts_with(SUPERVISED_PREFIX))
}

/// The crew, mission or job that a session works for.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Team {
    Crew { crew: CrewId, member: MemberId },
    Mission { mission: DispatchId },
    Job { job: JobId },
}

impl Team {
    pub fn id(&self) -> &str {
        match self {
            Self::Crew { crew, .. } => crew.as_str(),
            Self::Mission { mission } => mission.as_str(),
            Self::Job { job } => job.as_str(),
        }
    }
}

/// The backend session that a session was imported from, and how far it has been read.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct ImportSource {
    pub backend: String,
    pub backend_session: String,
    /// Such as `cli`, `telegram` or `cron`.
    pub source: String,
    /// The backend's id for the last imported message.
    pub through: i64,
    /// The time of that message.
    pub active_at: Millis,
    /// The tokens that have been counted.
    pub counters: Usage,
}

/// Where and how an ACP agent works. Each is an id, or `None` for the default.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct AcpSettings {
    pub workspace: Option<String>,
    pub mode: Option<String>,
    /// The profile of the bot that began the session. It determines the MCP servers.
    pub profile: Option<String>,
}

/// What makes a fork another version of its parent's chat: it has an edited or regenerated turn in place of one there.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct VersionOf {
    /// The key of the chat's first session, which names the chat.
    pub chat: SessionKey,
    /// The position and the session of the turn's first version.
    pub turn: Position,
    pub turn_session: SessionKey,
}

/// The facts that decide whether a turn can continue the last backend session.
pub struct TurnContext<'a> {
    /// The position of the turn's request.
    pub position: Position,
    pub backend: &'a str,
    /// The position of the summary that the turn's history begins with.
    pub summary: Option<Position>,
    pub prompt_digest: Option<&'a str>,
}

events! {
    pub enum SessionEvent, SessionEventType {
        /// Backends know the session by its key, or by `alias` if a backend may already have another session with that
        /// key.
        "session.created"
            text("title")
            safe("alias", "backend", "model")
            => Created { title: Option<String>, model: Option<String>, alias: Option<String>, backend: Option<String> },
        /// The session's history begins with the parent's history as of `at`, without the turns requested at or after
        /// `before`.
        "session.forked" => Forked { parent: SessionKey, at: Position, before: Option<Position> },
        /// Recorded when a fork is created. Of a chat's versions, only the current one is listed.
        "session.versioned" => Versioned { of: VersionOf },
        /// Another version of the chat has become the current one.
        "session.superseded" => Superseded { chat: SessionKey },
        "session.made_current" => MadeCurrent {},
        /// The user has Studio run a command that the sandbox of the session's program would stop. `attempt` tells a
        /// request from its repeat. The output follows as a message.
        "session.command_approved" text("command") safe("attempt") => CommandApproved { command: String, attempt: String },
        "session.tagged" text("tags") => Tagged { tags: Vec<String> },
        /// A session without a title is shown by its first message.
        "session.renamed" text("title") => Renamed { title: Option<String> },
        "session.model_changed" safe("model") => ModelChanged { model: Option<String> },
        /// A null `backend` means the default backend.
        "session.backend_changed" safe("backend") => BackendChanged { backend: Option<String> },
        /// A null `mode` means the default mode.
        "session.mode_changed" => ModeChanged { mode: Option<Mode> },
        "session.agent_changed" => AgentChanged { agent: Option<AgentId> },
        "session.workplace_changed"
            safe("workplace.mode", "workplace.profile", "workplace.workspace")
            => AcpSettingsChanged { #[serde(rename = "workplace")] acp_settings: AcpSettings },
        /// The ids of the patterns in memory that the session's turns are told to follow.
        "session.patterns_changed" safe("patterns") => PatternsChanged { patterns: Vec<String> },
        /// Recorded when the session is created. The text is sent with every turn of the session and of its forks.
        "session.instructed" text("text") => Instructed { text: String },
        /// Recorded when the session is created. The session's usage counts towards the team's usage and budgets.
        "session.joined" => Joined { team: Team },
        /// The session's next turns work in this project's folder, or in this worktree of it.
        "session.placed" => Placed { place: ProjectPlace },
        "session.pinned" => Pinned {},
        "session.unpinned" => Unpinned {},
        /// The session leaves the list, but stays in the history and in search.
        "session.archived" => Archived {},
        "session.restored" => Restored {},
        /// The session's turns so far ran outside Studio, and have been imported up to this point.
        "session.imported"
            safe("import.backend", "import.backendSession", "import.source")
            => Imported { import: ImportSource },
        /// Turns were added outside Studio to one of the session's backend sessions. They have been imported up to
        /// message `through`.
        "session.rejoined" safe("backendSession") => ExternalTurnsImported { backend_session: String, through: i64 },
        /// A backend keeps its own copy of this conversation under `backendSession`. The backend fixes the system
        /// prompt when it begins a copy, and `promptDigest` is a hash of the files that the prompt was made from.
        "session.bound"
            safe("backend", "backendSession", "promptDigest")
            upcast(same_fields)
            => Bound { backend: String, backend_session: String, prompt_digest: Option<String> },
        /// The session is hidden. Its events stay.
        "session.deleted" => Deleted {},
        "session.undeleted" => Undeleted {},
        /// The `log.redacted` event that follows removes the session's content.
        "session.erased" => Erased {},
    }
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
    ChooseMode(Option<Mode>),
    ChangeAcpSettings(AcpSettings),
    ApplyPattern {
        id: String,
        applied: bool,
    },
    /// Follows `Create` in the same change.
    SetSystemPrompt(String),
    Join(Team),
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

#[derive(Debug, Serialize, Deserialize)]
struct BackendBinding {
    backend: String,
    backend_session: String,
    prompt_digest: Option<String>,
}

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Session {
    status: SessionStatus,
    title: Option<String>,
    model: Option<String>,
    alias: Option<String>,
    backend: Option<String>,
    pub agent: Option<AgentId>,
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

    pub fn is_bound_to(&self, backend: &str) -> bool {
        self.bindings.iter().any(|binding| binding.backend == backend)
            || self.import.as_ref().is_some_and(|import| import.backend == backend)
    }

    pub fn backend(&self) -> &str {
        self.backend.as_deref().unwrap_or(backend::DEFAULT)
    }

    pub fn require_open(&self) -> Result<(), CommandError> {
        if self.status == SessionStatus::Open { Ok(()) } else { Err(Self::not_found()) }
    }

    pub fn title(&self) -> Option<&str> {
        self.title.as_deref()
    }

    pub fn model(&self) -> Option<&str> {
        self.model.as_deref()
    }

    /// What backends call the session with this key.
    pub fn backend_name<'a>(&'a self, key: &'a SessionKey) -> &'a str {
        self.alias.as_deref().unwrap_or(key.as_str())
    }

    /// The name of the backend session that `turn` runs in. A new backend session begins after a summary, so that none
    /// grows for ever, and whenever the system prompt would change.
    pub fn backend_session_for_turn(&self, key: &SessionKey, turn: &TurnContext) -> String {
        let name = self.backend_name(key);
        let follows_summary = |copy: &str| turn.summary.is_none_or(|summary| Self::split_copy(copy).1 >= summary);
        match self.bindings.iter().rfind(|binding| binding.backend == turn.backend) {
            Some(last)
                if last.prompt_digest.as_deref() == turn.prompt_digest && follows_summary(&last.backend_session) =>
            {
                last.backend_session.clone()
            }
            None if turn.summary.is_none() => name.to_owned(),
            _ => format!("{name}{PART_SEPARATOR}{}", turn.position),
        }
    }

    /// Whether the backend session `copy` began with the prompt files that have this digest.
    pub fn backend_session_has_prompt(&self, copy: &str, digest: Option<&str>) -> bool {
        self.bindings
            .iter()
            .any(|binding| binding.backend_session == copy && binding.prompt_digest.as_deref() == digest)
    }

    /// The [`Self::backend_name`] that the backend session `copy` was named after.
    pub fn base_name_of(copy: &str) -> &str {
        Self::split_copy(copy).0
    }

    /// Splits a backend session's name into its base name and the position from which it is used.
    fn split_copy(copy: &str) -> (&str, Position) {
        let parts =
            copy.rsplit_once(PART_SEPARATOR).and_then(|(name, part)| Some((name, Position(part.parse().ok()?))));
        parts.unwrap_or((copy, Position::START))
    }

    /// The last message imported from the backend session `copy`, or 0 if there is none.
    pub fn external_turns_imported_through(&self, copy: &str) -> i64 {
        self.rejoined.get(copy).copied().unwrap_or(0)
    }

    /// The backend that should list this session, and the name to list it under. `None` for an imported session, which
    /// its backend lists already.
    pub fn listing<'a>(&'a self, key: &'a SessionKey) -> Option<(&'a str, &'a str)> {
        self.import.is_none().then(|| (self.backend(), self.backend_name(key)))
    }

    /// The backend and backend session that this session was imported from. That original is removed only on request.
    pub fn origin(&self) -> Option<(&str, &str)> {
        self.import.as_ref().map(|import| (import.backend.as_str(), import.backend_session.as_str()))
    }

    /// Every copy that Studio may have made, as pairs of a backend and the session's name there.
    pub fn copies<'a>(&'a self, key: &'a SessionKey) -> BTreeSet<(&'a str, &'a str)> {
        let listed = self.earlier_backends.iter().map(|backend| (backend.as_str(), self.backend_name(key)));
        let bound = self.bindings.iter().map(|binding| (binding.backend.as_str(), binding.backend_session.as_str()));
        listed.chain(self.listing(key)).chain(bound).collect()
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

/// Tags that differ only in case are one tag.
pub fn is_same_tag(one: &str, other: &str) -> bool {
    one.trim().to_lowercase() == other.trim().to_lowercase()
}

fn clean_tags(written: Vec<String>) -> Result<Vec<String>, CommandError> {
    let mut tags = Vec::<String>::new();
    for tag in written {
        let tag = trimmed_name("tags", Some(tag), MAX_TAG)?;
        match tag.filter(|tag| !tags.iter().any(|known| is_same_tag(known, tag))) {
            Some(tag) if tags.len() == MAX_TAGS => {
                return Err(CommandError::Invalid(problem::too_many_tags(MAX_TAGS, tag).about("tags")));
            }
            new => tags.extend(new),
        }
    }
    Ok(tags)
}
