//! A conversation's name, model and ties to backends. Its turns are runs, each a stream of its own.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use crate::agent::MAX_PROMPT;
use crate::aggregate::{aggregate, name};
use crate::event::{events, same_fields};
use crate::redaction::MARK;
use crate::{
    AgentId, CrewId, DispatchId, JobId, MemberId, Millis, Position, Refusal, SessionKey, StreamId, Usage, backend,
};

pub const MAX_TITLE: usize = 500;
pub const MAX_MODEL: usize = 200;

const PART: &str = ".part-";
/// Studio's plugin makes Hermes ask about every tool call in a session whose name there begins with this.
pub const SUPERVISED: &str = "supervised-";

pub fn is_supervised(alias: Option<&str>) -> bool {
    alias.is_some_and(|alias| alias.starts_with(SUPERVISED))
}

/// What a session works for.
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

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Import {
    pub backend: String,
    pub backend_session: String,
    /// Such as `cli`, `telegram` or `cron`.
    pub source: String,
    /// The backend's id for the last message, and its time.
    pub through: i64,
    pub active_at: Millis,
    /// The tokens that have been counted.
    pub counters: Usage,
}

/// Where and how an ACP agent works. Each is an id, or `None` for the default.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Workplace {
    pub workspace: Option<String>,
    pub mode: Option<String>,
    /// That of the bot which began the session. It names the MCP servers.
    pub profile: Option<String>,
}

/// What decides whether a turn can go on in the backend's last session.
pub struct TurnBasis<'a> {
    /// Of its request.
    pub position: Position,
    pub backend: &'a str,
    /// Of the summary that its history begins with.
    pub summary: Option<Position>,
    pub prompt_digest: Option<&'a str>,
}

events! {
    pub enum SessionEvent {
        /// Backends know it by its key, or by `alias` if one of them may have another session with that key.
        "session.created" text("title") => Created { title: Option<String>, model: Option<String>, alias: Option<String>, backend: Option<String> },
        /// Its history begins with the parent's as of `at`, less the turns requested from `before` on.
        "session.forked" => Forked { parent: SessionKey, at: Position, before: Option<Position> },
        /// Without a title, a session goes by its first message.
        "session.renamed" text("title") => Renamed { title: Option<String> },
        "session.model_changed" => ModelChanged { model: Option<String> },
        /// Without one, it is the default.
        "session.backend_changed" => BackendChanged { backend: Option<String> },
        "session.agent_changed" => AgentChanged { agent: Option<AgentId> },
        "session.workplace_changed" => WorkplaceChanged { workplace: Workplace },
        /// The ids of the patterns in memory that its turns are told to follow.
        "session.patterns_changed" => PatternsChanged { patterns: Vec<String> },
        /// From its start. Each turn of it and of its forks is told this.
        "session.instructed" text("text") => Instructed { text: String },
        /// From its start. What it uses counts towards the team's usage and budgets.
        "session.joined" => Joined { team: Team },
        "session.pinned" => Pinned {},
        "session.unpinned" => Unpinned {},
        /// It leaves the list, and stays in the history and in search.
        "session.archived" => Archived {},
        "session.restored" => Restored {},
        /// Its turns so far were had elsewhere, and have been read up to here.
        "session.imported" => Imported { import: Import },
        /// Turns that were added elsewhere to one of its own copies have been read up to this message.
        "session.rejoined" => Rejoined { backend_session: String, through: i64 },
        /// A backend keeps its own copy of this conversation under `backend_session`. It fixes its system prompt when it
        /// begins one, and `prompt_digest` is a hash of the files that this was made from.
        "session.bound" upcast(same_fields) => Bound { backend: String, backend_session: String, prompt_digest: Option<String> },
        /// The session is hidden. Its events stay.
        "session.deleted" => Deleted {},
        "session.undeleted" => Undeleted {},
        /// The `log.redacted` that follows takes out its content.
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
    Rename {
        title: Option<String>,
    },
    ChooseModel {
        model: Option<String>,
    },
    /// The model and the mode go back to the default, as another backend has others.
    ChooseBackend {
        backend: Option<String>,
    },
    ChooseAgent(Option<AgentId>),
    Settle(Workplace),
    ApplyPattern {
        id: String,
        applied: bool,
    },
    /// Follows `Create` in the same change.
    Instruct(String),
    Join(Team),
    /// A title from elsewhere, which never replaces one that was given.
    Suggest {
        title: Option<String>,
    },
    Pin(bool),
    Archive(bool),
    Import(Import),
    Rejoin {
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
    /// Goes with the removal of its content.
    Erase,
}

#[derive(Debug, Default, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
enum Life {
    #[default]
    Unborn,
    Open,
    Deleted,
    Erased,
}

#[derive(Debug, Serialize, Deserialize)]
struct Binding {
    backend: String,
    backend_session: String,
    prompt_digest: Option<String>,
}

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Session {
    life: Life,
    title: Option<String>,
    model: Option<String>,
    alias: Option<String>,
    backend: Option<String>,
    pub agent: Option<AgentId>,
    pub parent: Option<SessionKey>,
    pub system_prompt: Option<String>,
    pub patterns: Vec<String>,
    pub workplace: Workplace,
    earlier_backends: Vec<String>,
    bindings: Vec<Binding>,
    rejoined: BTreeMap<String, i64>,
    was_named: bool,
    pinned: bool,
    archived: bool,
    pub import: Option<Import>,
}

aggregate!(Session, "session", SessionCommand, SessionEvent);

impl Session {
    pub fn stream(key: &SessionKey) -> StreamId<Self> {
        StreamId::new(key.as_str(), Some(key))
    }

    pub fn not_found() -> Refusal {
        Refusal::NotFound("there is no such session; it may have been deleted".into())
    }

    pub fn erased() -> Refusal {
        Refusal::Conflict("this session has been erased, so there is nothing to restore".into())
    }

    pub fn exists(&self) -> bool {
        self.life != Life::Unborn
    }

    pub fn is_deleted(&self) -> bool {
        matches!(self.life, Life::Deleted | Life::Erased)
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

    pub fn require_open(&self) -> Result<(), Refusal> {
        if self.life == Life::Open { Ok(()) } else { Err(Self::not_found()) }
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

    /// The backend's session for the turn that was requested at `turn`. A new one begins after a summary, so that none
    /// grows for ever, and when the system prompt would be another.
    pub fn copy_for_turn(&self, key: &SessionKey, turn: &TurnBasis) -> String {
        let name = self.backend_name(key);
        let follows_summary = |copy: &str| turn.summary.is_none_or(|summary| Self::split_copy(copy).1 >= summary);
        match self.bindings.iter().rfind(|binding| binding.backend == turn.backend) {
            Some(last)
                if last.prompt_digest.as_deref() == turn.prompt_digest && follows_summary(&last.backend_session) =>
            {
                last.backend_session.clone()
            }
            None if turn.summary.is_none() => name.to_owned(),
            _ => format!("{name}{PART}{}", turn.position),
        }
    }

    /// Whether one of its backends' sessions began with these files.
    pub fn copy_has_prompt(&self, copy: &str, digest: Option<&str>) -> bool {
        self.bindings
            .iter()
            .any(|binding| binding.backend_session == copy && binding.prompt_digest.as_deref() == digest)
    }

    /// The [`Self::backend_name`] that such a session was made from.
    pub fn name_of_copy(copy: &str) -> &str {
        Self::split_copy(copy).0
    }

    /// With the position from which it is used.
    fn split_copy(copy: &str) -> (&str, Position) {
        let parts = copy.rsplit_once(PART).and_then(|(name, part)| Some((name, Position(part.parse().ok()?))));
        parts.unwrap_or((copy, Position::START))
    }

    pub fn rejoined_through(&self, copy: &str) -> i64 {
        self.rejoined.get(copy).copied().unwrap_or(0)
    }

    /// The backend that should list it, and under which name. An imported one is listed there already.
    pub fn listing<'a>(&'a self, key: &'a SessionKey) -> Option<(&'a str, &'a str)> {
        self.import.is_none().then(|| (self.backend(), self.backend_name(key)))
    }

    /// Where Hermes had it first, if not through Studio. That is removed only on request.
    pub fn origin(&self) -> Option<(&str, &str)> {
        self.import.as_ref().map(|import| (import.backend.as_str(), import.backend_session.as_str()))
    }

    /// Everywhere that Studio may have put it, as backends and their names for it.
    pub fn copies<'a>(&'a self, key: &'a SessionKey) -> BTreeSet<(&'a str, &'a str)> {
        let listed = self.earlier_backends.iter().map(|backend| (backend.as_str(), self.backend_name(key)));
        let bound = self.bindings.iter().map(|binding| (binding.backend.as_str(), binding.backend_session.as_str()));
        listed.chain(self.listing(key)).chain(bound).collect()
    }

    fn decide(&self, command: SessionCommand) -> Result<Vec<SessionEvent>, Refusal> {
        use {SessionCommand as C, SessionEvent as E};
        let event = match command {
            C::Create { .. } if self.exists() => {
                return Err(Refusal::Conflict("a session with this key exists, or once did; choose another".into()));
            }
            C::Create { title, model, alias, backend } => Some(E::Created {
                title: name("label", title, MAX_TITLE)?,
                model: name("model", model, MAX_MODEL)?,
                alias,
                backend,
            }),
            C::Delete if self.is_deleted() => None,
            C::Undelete if self.life == Life::Deleted => Some(E::Undeleted {}),
            C::Undelete if self.life == Life::Erased => return Err(Self::erased()),
            C::Erase if self.is_deleted() => (self.life != Life::Erased).then_some(E::Erased {}),
            _ if self.life != Life::Open => return Err(Self::not_found()),
            C::Fork { parent, at, before } => Some(E::Forked { parent, at, before }),
            C::Rename { title } => {
                let title = name("label", title, MAX_TITLE)?;
                (title != self.title).then_some(E::Renamed { title })
            }
            C::ChooseModel { model } => {
                let model = name("model", model, MAX_MODEL)?;
                (model != self.model).then_some(E::ModelChanged { model })
            }
            C::ChooseBackend { backend } if backend == self.backend => None,
            C::ChooseBackend { backend } => {
                let reset = self.model.is_some().then_some(E::ModelChanged { model: None });
                let usual_mode = self.decide(C::Settle(Workplace { mode: None, ..self.workplace.clone() }))?;
                return Ok([E::BackendChanged { backend }].into_iter().chain(reset).chain(usual_mode).collect());
            }
            C::ChooseAgent(agent) => (agent != self.agent).then_some(E::AgentChanged { agent }),
            C::Settle(workplace) => (workplace != self.workplace).then_some(E::WorkplaceChanged { workplace }),
            C::ApplyPattern { id, applied } => (self.patterns.contains(&id) != applied).then(|| {
                let others = self.patterns.iter().filter(|known| **known != id).cloned();
                E::PatternsChanged { patterns: others.chain(applied.then(|| id.clone())).collect() }
            }),
            C::Instruct(text) => name("systemPrompt", Some(text), MAX_PROMPT)?.map(|text| E::Instructed { text }),
            C::Join(team) => Some(E::Joined { team }),
            C::Suggest { title } => name("title", title, MAX_TITLE)?
                .filter(|_| !self.was_named)
                .map(|title| E::Renamed { title: Some(title) }),
            C::Pin(pinned) => (pinned != self.pinned).then_some(if pinned { E::Pinned {} } else { E::Unpinned {} }),
            C::Archive(archived) => {
                (archived != self.archived).then_some(if archived { E::Archived {} } else { E::Restored {} })
            }
            C::Rejoin { backend_session, through } => Some(E::Rejoined { backend_session, through }),
            C::Import(import) => Some(E::Imported { import }),
            C::Bind { backend, backend_session, prompt_digest } => {
                let known =
                    self.bindings.iter().any(|it| it.backend == backend && it.backend_session == backend_session);
                (!known).then_some(E::Bound { backend, backend_session, prompt_digest })
            }
            C::Delete => Some(E::Deleted {}),
            C::Undelete => None,
            C::Erase => return Err(Refusal::Conflict("the session has just been restored; erase it again".into())),
        };
        Ok(event.into_iter().collect())
    }

    fn evolve(&mut self, event: SessionEvent) {
        match event {
            SessionEvent::Created { title, model, alias, backend } => {
                (self.backend, self.was_named) = (backend, title.is_some());
                (self.life, self.title, self.model, self.alias) = (Life::Open, title, model, alias);
            }
            SessionEvent::Joined { .. } => {}
            SessionEvent::Forked { parent, .. } => self.parent = Some(parent),
            SessionEvent::Instructed { text } => self.system_prompt = Some(text).filter(|text| text != MARK),
            SessionEvent::Renamed { title } => (self.title, self.was_named) = (title, true),
            SessionEvent::BackendChanged { backend } => {
                self.earlier_backends.push(self.backend().to_owned());
                self.backend = backend;
            }
            SessionEvent::AgentChanged { agent } => self.agent = agent,
            SessionEvent::WorkplaceChanged { workplace } => self.workplace = workplace,
            SessionEvent::PatternsChanged { patterns } => self.patterns = patterns,
            SessionEvent::Pinned {} => self.pinned = true,
            SessionEvent::Unpinned {} => self.pinned = false,
            SessionEvent::Archived {} => self.archived = true,
            SessionEvent::Restored {} => self.archived = false,
            SessionEvent::Rejoined { backend_session, through } => drop(self.rejoined.insert(backend_session, through)),
            SessionEvent::Imported { import } => self.import = Some(import),
            SessionEvent::ModelChanged { model } => self.model = model,
            SessionEvent::Bound { backend, backend_session, prompt_digest } => {
                self.bindings.push(Binding { backend, backend_session, prompt_digest });
            }
            SessionEvent::Deleted {} => self.life = Life::Deleted,
            SessionEvent::Undeleted {} => self.life = Life::Open,
            SessionEvent::Erased {} => self.life = Life::Erased,
        }
    }
}
