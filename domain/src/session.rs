//! A conversation's name, model and ties to backends. Its turns are runs, each a stream of its own.

use serde::{Deserialize, Serialize};

use crate::aggregate::{aggregate, name};
use crate::event::events;
use crate::{Position, Refusal, SessionKey, StreamId};

pub const MAX_TITLE: usize = 500;
pub const MAX_MODEL: usize = 200;

events! {
    pub enum SessionEvent {
        /// Backends know it by its key, or by `alias` if one of them may have another session with that key.
        "session.created" text("title") => Created { title: Option<String>, model: Option<String>, alias: Option<String> },
        /// Its history begins with the parent's as of `at`, less the turns requested from `before` on.
        "session.forked" => Forked { parent: SessionKey, at: Position, before: Option<Position> },
        /// Without a title, a session goes by its first message.
        "session.renamed" text("title") => Renamed { title: Option<String> },
        "session.model_changed" => ModelChanged { model: Option<String> },
        /// A backend keeps its own copy of this conversation under `backend_session`.
        "session.bound" => Bound { backend: String, backend_session: String },
        /// The session is hidden. Its events stay.
        "session.deleted" => Deleted {},
    }
}

#[derive(Debug, Clone)]
pub enum SessionCommand {
    Create {
        title: Option<String>,
        model: Option<String>,
        alias: Option<String>,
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
    Bind {
        backend: String,
        backend_session: String,
    },
    Delete,
}

#[derive(Debug, Default, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
enum Life {
    #[default]
    Unborn,
    Open,
    Deleted,
}

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Session {
    life: Life,
    title: Option<String>,
    model: Option<String>,
    alias: Option<String>,
    bindings: Vec<(String, String)>,
}

aggregate!(Session, "session", SessionCommand, SessionEvent);

impl Session {
    pub fn stream(key: &SessionKey) -> StreamId<Self> {
        StreamId::new(key.as_str(), Some(key))
    }

    pub fn not_found() -> Refusal {
        Refusal::NotFound("there is no such session; it may have been deleted".into())
    }

    pub fn exists(&self) -> bool {
        self.life != Life::Unborn
    }

    pub fn is_deleted(&self) -> bool {
        self.life == Life::Deleted
    }

    pub fn is_bound(&self) -> bool {
        !self.bindings.is_empty()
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

    fn decide(&self, command: SessionCommand) -> Result<Vec<SessionEvent>, Refusal> {
        use {SessionCommand as C, SessionEvent as E};
        let event = match command {
            C::Create { .. } if self.exists() => {
                return Err(Refusal::Conflict("a session with this key exists, or once did; choose another".into()));
            }
            C::Create { title, model, alias } => Some(E::Created {
                title: name("label", title, MAX_TITLE)?,
                model: name("model", model, MAX_MODEL)?,
                alias,
            }),
            C::Delete if self.is_deleted() => None,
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
            C::Bind { backend, backend_session } => {
                let known = self.bindings.iter().any(|(to, id)| *to == backend && *id == backend_session);
                (!known).then_some(E::Bound { backend, backend_session })
            }
            C::Delete => Some(E::Deleted {}),
        };
        Ok(event.into_iter().collect())
    }

    fn evolve(&mut self, event: SessionEvent) {
        match event {
            SessionEvent::Created { title, model, alias } => {
                (self.life, self.title, self.model, self.alias) = (Life::Open, title, model, alias);
            }
            SessionEvent::Forked { .. } => {}
            SessionEvent::Renamed { title } => self.title = title,
            SessionEvent::ModelChanged { model } => self.model = model,
            SessionEvent::Bound { backend, backend_session } => self.bindings.push((backend, backend_session)),
            SessionEvent::Deleted {} => self.life = Life::Deleted,
        }
    }
}
