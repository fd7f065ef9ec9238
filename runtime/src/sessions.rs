//! Commands on sessions.

use std::time::Duration;

use studio_domain::grant::{Grant, GrantCommand};
use studio_domain::run::{Prompt, Run, RunCommand};
use studio_domain::session::{SUPERVISED, Session, SessionCommand, Team, Workplace};
use studio_domain::{AgentId, Position, Refusal, RunId, SessionKey, backend};
use studio_projections::Page;
use studio_projections::sessions::SessionRow;
use studio_store::{Change, Commit, Loaded, Origin, new_id};

use crate::{Result, Studio};
use crate::{require_version, version_of};

/// What is to answer. `None` leaves it as it is, and an empty name is the default.
#[derive(Debug, Default)]
pub struct Choice {
    pub backend: Option<String>,
    pub model: Option<String>,
    pub agent: Option<String>,
    /// These three are for ACP agents, and are kept by the session.
    pub workspace: Option<String>,
    pub mode: Option<String>,
    pub profile: Option<String>,
}

/// `None` leaves a field as it is.
#[derive(Debug, Default)]
pub struct SessionChanges {
    pub title: Option<String>,
    pub choice: Choice,
    pub pinned: Option<bool>,
    pub archived: Option<bool>,
    /// Of the name as it was read.
    pub version: Option<String>,
}

/// A choice that has been checked.
#[derive(Clone)]
pub(crate) struct Chosen {
    pub backend: String,
    pub model: Option<String>,
    pub agent: Option<AgentId>,
}

impl Chosen {
    pub fn of(session: &Session) -> Self {
        Self {
            backend: session.backend().to_owned(),
            model: session.model().map(str::to_owned),
            agent: session.agent.clone(),
        }
    }

    fn unless_default(&self) -> Option<String> {
        Some(self.backend.clone()).filter(|id| id != backend::DEFAULT)
    }

    /// The commands that begin a session.
    pub fn create(&self, title: Option<String>, alias: Option<String>) -> [SessionCommand; 2] {
        [
            SessionCommand::Create { title, model: self.model.clone(), alias, backend: self.unless_default() },
            SessionCommand::ChooseAgent(self.agent.clone()),
        ]
    }

    /// The commands that bring a session round to it.
    pub fn choose(self) -> [SessionCommand; 3] {
        [
            SessionCommand::ChooseBackend { backend: self.unless_default() },
            SessionCommand::ChooseModel { model: self.model },
            SessionCommand::ChooseAgent(self.agent),
        ]
    }

    pub fn request(self, prompt: Prompt) -> RunCommand {
        RunCommand::Request { prompt: Prompt { agent: self.agent, ..prompt }, backend: self.backend, model: self.model }
    }
}

/// A session that Studio begins, under a key that is new.
pub(crate) struct Founding {
    pub title: Option<String>,
    pub chosen: Chosen,
    pub team: Option<Team>,
    pub supervised: bool,
    pub fork: Option<SessionCommand>,
}

impl Founding {
    pub async fn found(self, change: &mut Change, key: &SessionKey) -> Result<Loaded<Session>> {
        let mut session = change.create(Session::stream(key));
        let [create, choose_agent] =
            self.chosen.create(self.title, self.supervised.then(|| format!("{SUPERVISED}{}", new_id())));
        for command in
            [Some(create), self.fork, Some(choose_agent), self.team.map(SessionCommand::Join)].into_iter().flatten()
        {
            change.decide(&mut session, command).await?;
        }
        Ok(session)
    }
}

pub enum ForkPoint {
    At(Position),
    /// Everything before this turn, whole. The turn's prompt is then sent again, with `text` if there is one.
    Redo {
        run: RunId,
        text: Option<String>,
    },
}

impl Studio {
    /// What answers after a choice, given what did before. A model stays only with its backend, and gives way to
    /// that of a newly chosen agent.
    pub(crate) async fn choose(&self, choice: &Choice, mut before: Chosen) -> Result<Chosen> {
        let backend =
            choice.backend.as_deref().map(str::trim).map(|id| if id.is_empty() { backend::DEFAULT } else { id });
        if let Some(id) = backend {
            self.require_backend(id).await?;
        }
        let backend = backend.unwrap_or(&before.backend).to_owned();
        self.require_model(&backend, choice.model.as_deref()).await?;
        let agent = match choice.agent.as_deref().map(str::trim) {
            None => before.agent.clone(),
            Some(id) => (!id.is_empty()).then(|| AgentId::new(id)),
        };
        if let Some(id) = agent.as_ref().filter(|_| agent != before.agent) {
            let unknown = || Refusal::Invalid(format!("agentId: there is no agent {id}; GET /api/agents lists them"));
            let has_model = self.persona(id).await?.ok_or_else(unknown)?.model.is_some();
            before.model.take_if(|_| has_model);
        }
        let model = choice.model.clone().or(before.model.filter(|_| backend == before.backend));
        Ok(Chosen { backend, model, agent })
    }

    /// A fork holds a position and no copy. It inherits supervision but no grants, and its parent does not change.
    pub async fn fork_session(
        &self,
        origin: &Origin,
        parent: &SessionKey,
        point: &ForkPoint,
        choice: &Choice,
    ) -> Result<Commit> {
        let decide = |mut change: Change| async {
            let now = self.projections.read().await?;
            let (at, redone) = match point {
                ForkPoint::At(at) => (*at, None),
                ForkPoint::Redo { run, .. } => {
                    let turns = now.turns(parent, Page::ALL).await?;
                    (
                        now.position,
                        Some(turns.into_iter().find(|turn| turn.run.id == *run).ok_or_else(Run::not_found)?.run),
                    )
                }
            };
            let Some(then) = self.projections.read_at(at).session(parent).await? else {
                let exists = self.store.load(Session::stream(parent)).await?.exists();
                let outside = Refusal::Invalid(format!("at: the session was not there at position {at}"));
                return Err(if exists { outside } else { Session::not_found() }.into());
            };
            let supervised = then.is_supervised();
            let backend = then.backend.unwrap_or_else(|| backend::DEFAULT.to_owned());
            let chosen =
                self.choose(choice, Chosen { backend: backend.clone(), model: then.model, agent: then.agent }).await?;
            let key = SessionKey::new(new_id());
            let fork =
                SessionCommand::Fork { parent: parent.clone(), at, before: redone.as_ref().map(|run| run.position) };
            let founding = Founding { title: None, chosen: chosen.clone(), team: None, supervised, fork: Some(fork) };
            let mut session = founding.found(&mut change, &key).await?;
            let mode = then.workplace.mode.filter(|_| chosen.backend == backend);
            change.decide(&mut session, SessionCommand::Settle(Workplace { mode, ..then.workplace })).await?;
            for id in then.patterns {
                change.decide(&mut session, SessionCommand::ApplyPattern { id, applied: true }).await?;
            }

            if let (Some(old), ForkPoint::Redo { text, .. }) = (redone, point) {
                // The copy must not bring back what is being removed from the original.
                change.expect_at_most(0, "log.redacted", now.position);
                let prompt = self.prompt_of(&old).await?;
                let prompt = Prompt {
                    text: text.clone().unwrap_or(prompt.text),
                    redoes: Some(old.id),
                    auto_approve: false,
                    ..prompt
                };
                let request = self.cast(chosen).await?.request(prompt);
                let mut run = change.create(Run::stream(&RunId::new(new_id()), &key));
                change.decide(&mut run, request).await?;
            }
            Ok(change)
        };
        self.store.commit(origin, decide).await
    }

    pub async fn create_session(
        &self,
        origin: &Origin,
        key: Option<SessionKey>,
        title: Option<String>,
        system_prompt: Option<String>,
        choice: &Choice,
    ) -> Result<Commit> {
        let decide = |mut change: Change| async {
            let chosen = self.choose(choice, Chosen::of(&Session::default())).await?;
            let (mut session, alias) = match &key {
                Some(key) => (change.load(Session::stream(key)).await?, self.alias_for(&chosen.backend, key).await),
                None => (change.create(Session::stream(&SessionKey::new(new_id()))), None),
            };
            let instruct = system_prompt.clone().map(SessionCommand::Instruct);
            for command in chosen.create(title.clone(), alias).into_iter().chain(instruct) {
                change.decide(&mut session, command).await?;
            }
            self.place(&mut change, &mut session, choice).await?;
            Ok(change)
        };
        self.store.commit(origin, decide).await
    }

    /// A key that a caller chose may name one of the gateway's own sessions, which Studio must not
    /// rename, write to or delete. Unless the gateway says that the key is free, it gets another name.
    pub(crate) async fn alias_for(&self, backend: &str, key: &SessionKey) -> Option<String> {
        let is_taken = async { self.connection_to(backend).await.backend()?.has(key.as_str()).await };
        let is_free = tokio::time::timeout(Duration::from_secs(3), is_taken).await == Ok(Ok(false));
        (!is_free || key.as_str().starts_with(SUPERVISED)).then(new_id)
    }

    pub async fn change_session(&self, origin: &Origin, key: &SessionKey, changes: &SessionChanges) -> Result<Commit> {
        let decide = |mut change: Change| async {
            let mut session = change.load(Session::stream(key)).await?;
            session.require_open()?;
            require_version(changes.version.as_deref(), &version_of(&session.title()), "session")?;
            let chosen = self.choose(&changes.choice, Chosen::of(&session)).await?;
            let commands = [
                changes.title.clone().map(|title| SessionCommand::Rename { title: Some(title) }),
                changes.pinned.map(SessionCommand::Pin),
                changes.archived.map(SessionCommand::Archive),
            ];
            for command in commands.into_iter().flatten().chain(chosen.choose()) {
                change.decide(&mut session, command).await?;
            }
            self.place(&mut change, &mut session, &changes.choice).await?;
            Ok(change)
        };
        self.store.commit(origin, decide).await
    }

    pub async fn delete_session(&self, origin: &Origin, key: &SessionKey) -> Result<Commit> {
        self.store
            .commit(origin, |mut change| async { self.end_session(&mut change, key).await.map(|()| change) })
            .await
    }

    /// Its grants stay revoked.
    pub async fn restore_session(&self, origin: &Origin, key: &SessionKey) -> Result<Commit> {
        let decide = |mut change: Change| async {
            if self.projections.read().await?.get::<SessionRow>(key.as_str()).await?.is_some_and(|row| row.erased) {
                return Err(Session::erased().into());
            }
            change.execute(Session::stream(key), SessionCommand::Undelete).await?;
            Ok(change)
        };
        self.store.commit(origin, decide).await
    }

    /// Its grants end with it. Its runs notice, and stop.
    pub(crate) async fn end_session(&self, change: &mut Change, key: &SessionKey) -> Result<()> {
        change.execute(Session::stream(key), SessionCommand::Delete).await?;
        let grants = self.projections.read().await?.grants(Some(key)).await?;
        for own in grants.iter().map(|granted| &granted.grant).filter(|grant| grant.session_key.is_some()) {
            let mut grant = change.load(Grant::stream(&own.id, Some(key))).await?;
            if grant.is_in_force() {
                change.decide(&mut grant, GrantCommand::Revoke).await?;
            }
        }
        Ok(())
    }
}
