//! Finding, creating, changing and deleting sessions.

use std::time::Duration;

use studio_domain::approvals::grant::{Grant, GrantCommand};
use studio_domain::backends::backend;
use studio_domain::chat::run::{Prompt, Run, RunCommand};
use studio_domain::chat::session::{SUPERVISED_PREFIX, Session, SessionCommand, SessionEventType, Team};
use studio_domain::projects::project::ProjectPlace;
use studio_domain::{AgentId, CommandError, ProjectId, SessionKey, problem};
use studio_projections::chat::sessions::SessionRow;
use studio_projections::{Page, Reader};
use studio_store::{Change, CommandOrigin, Commit, Loaded, new_id};

use super::bulk::{self, BulkAction};
use super::{rooms, versions};
use crate::backends::acp_session;
use crate::backends::connection::monitor;
use crate::projects::placement;
use crate::teams::agents;
use crate::version::{require_version, version_of};
use crate::{Context, Error, Result};

/// The backend, model and agent that a caller asks for. `None` keeps the current one, and an empty name is the default.
#[derive(Debug, Default)]
pub struct TargetRequest {
    pub backend: Option<String>,
    pub model: Option<String>,
    pub agent: Option<String>,
    /// The session keeps this and the fields after it.
    pub mode: Option<String>,
    /// The agents of a room, or none for an ordinary chat.
    pub room: Option<Vec<AgentId>>,
    /// A project's id.
    pub project: Option<String>,
    /// Whether it works in a worktree of its own.
    pub worktree: Option<bool>,
    /// This and the fields after it apply to ACP agents.
    pub agent_mode: Option<String>,
    pub workspace: Option<String>,
    pub profile: Option<String>,
}

/// `None` leaves a field as it is.
#[derive(Debug, Default)]
pub struct SessionChanges {
    pub title: Option<String>,
    pub target: TargetRequest,
    pub pinned: Option<bool>,
    pub archived: Option<bool>,
    pub tags: Option<Vec<String>>,
    /// The version of the title that the edit began from.
    pub version: Option<String>,
}

/// The backend, model and agent that answer a turn, after they have been checked.
#[derive(Clone)]
pub(crate) struct Target {
    pub backend: String,
    pub model: Option<String>,
    pub agent: Option<AgentId>,
}

impl Target {
    pub fn of(session: &Session) -> Self {
        Self {
            backend: session.backend().to_owned(),
            model: session.model().map(str::to_owned),
            agent: session.agent.clone(),
        }
    }

    fn backend_override(&self) -> Option<String> {
        (self.backend != backend::DEFAULT).then(|| self.backend.clone())
    }

    /// The commands that begin a session.
    pub fn create_commands(&self, title: Option<String>, alias: Option<String>) -> [SessionCommand; 2] {
        [
            SessionCommand::Create { title, model: self.model.clone(), alias, backend: self.backend_override() },
            SessionCommand::ChooseAgent(self.agent.clone()),
        ]
    }

    /// The commands that switch an existing session to this target.
    pub fn switch_commands(self) -> [SessionCommand; 3] {
        [
            SessionCommand::ChooseBackend { backend: self.backend_override() },
            SessionCommand::ChooseModel { model: self.model },
            SessionCommand::ChooseAgent(self.agent),
        ]
    }

    pub fn request(self, prompt: Prompt) -> RunCommand {
        RunCommand::Request { prompt: Prompt { agent: self.agent, ..prompt }, backend: self.backend, model: self.model }
    }
}

/// A session that Studio itself creates, under a key that is known to be new.
pub(crate) struct NewSession {
    pub title: Option<String>,
    pub target: Target,
    pub team: Option<Team>,
    pub supervised: bool,
    pub fork: Option<SessionCommand>,
    pub place: ProjectPlace,
}

impl NewSession {
    pub fn in_project(self, project: Option<ProjectId>) -> Self {
        Self { place: ProjectPlace::in_folder_of(project), ..self }
    }

    pub async fn create(self, change: &mut Change, key: &SessionKey) -> Result<Loaded<Session>> {
        let mut session = change.create(Session::stream(key));
        let [create, choose_agent] = self
            .target
            .create_commands(self.title, self.supervised.then(|| format!("{SUPERVISED_PREFIX}{}", new_id())));
        for command in [
            Some(create),
            self.fork,
            Some(choose_agent),
            self.team.map(SessionCommand::Join),
            Some(SessionCommand::Place(self.place)),
        ]
        .into_iter()
        .flatten()
        {
            change.decide(&mut session, command).await?;
        }
        Ok(session)
    }
}

/// Checks a request and applies it to the `current` target. A model is kept only while the backend stays the same, and
/// a newly chosen agent's own model replaces it.
pub(crate) async fn resolve_target(ctx: &Context, requested: &TargetRequest, mut current: Target) -> Result<Target> {
    let backend =
        requested.backend.as_deref().map(str::trim).map(|id| if id.is_empty() { backend::DEFAULT } else { id });
    if let Some(id) = backend {
        monitor::require_backend(ctx, id).await?;
    }
    let backend = backend.unwrap_or(&current.backend).to_owned();
    monitor::require_model(ctx, &backend, requested.model.as_deref()).await?;
    let agent = match requested.agent.as_deref().map(str::trim) {
        None => current.agent.clone(),
        Some(id) => (!id.is_empty()).then(|| AgentId::new(id)),
    };
    if let Some(id) = agent.as_ref().filter(|_| agent != current.agent) {
        let unknown = || CommandError::Invalid(problem::no_such_agent(id).about("agentId"));
        let has_model = agents::find_persona(ctx, id).await?.ok_or_else(unknown)?.model.is_some();
        if has_model {
            current.model = None;
        }
    }
    let model = requested.model.clone().or(current.model.filter(|_| backend == current.backend));
    Ok(Target { backend, model, agent })
}

/// Fails if there is no such session, or if it has been deleted.
pub async fn find(reader: &Reader<'_>, key: &SessionKey) -> Result<SessionRow> {
    Ok(reader.session(key).await?.ok_or_else(Session::not_found)?)
}

/// Checks that the named session exists. Without a key, it returns that of the latest session, if there is any.
pub async fn key_or_latest(reader: &Reader<'_>, key: Option<SessionKey>) -> Result<Option<SessionKey>> {
    match key {
        Some(key) if reader.has_session(&key).await? => Ok(Some(key)),
        Some(_) => Err(Session::not_found().into()),
        None => Ok(reader.sessions(Page::last(1)).await?.pop().map(|row| row.key)),
    }
}

/// Creates a session under `key`, or else under a random one. Returns the key.
pub async fn create(
    ctx: &Context,
    origin: &CommandOrigin,
    key: Option<SessionKey>,
    title: Option<String>,
    system_prompt: Option<String>,
    requested: &TargetRequest,
) -> Result<(SessionKey, Commit)> {
    let decide = |mut change: Change| async {
        let target = resolve_target(ctx, requested, placement::initial_target(ctx, requested).await?).await?;
        let own_key = key.clone().unwrap_or_else(|| SessionKey::new(new_id()));
        let (mut session, alias) = match &key {
            Some(key) => (change.load(Session::stream(key)).await?, alias_for(ctx, &target.backend, key).await),
            None => (change.create(Session::stream(&own_key)), None),
        };
        let instruct = system_prompt.clone().map(SessionCommand::SetSystemPrompt);
        for command in target.create_commands(title.clone(), alias).into_iter().chain(instruct) {
            change.decide(&mut session, command).await?;
        }
        acp_session::apply_settings(ctx, &mut change, &mut session, requested).await?;
        rooms::apply(ctx, &mut change, &mut session, requested).await?;
        placement::apply(ctx, &mut change, &own_key, &mut session, requested).await?;
        Ok::<_, Error>(change)
    };
    let commit = ctx.store().commit(origin, decide).await?;
    let key = commit.find(SessionEventType::Created).and_then(|created| created.subject.clone());
    Ok((key.ok_or_else(Session::not_found)?, commit))
}

/// A key that a caller chose may name one of the gateway's own sessions, which Studio must not
/// rename, write to or delete. Unless the gateway says that the key is free, it gets another name.
pub(crate) async fn alias_for(ctx: &Context, backend: &str, key: &SessionKey) -> Option<String> {
    let is_taken = async { monitor::connection_to(ctx, backend).await.backend()?.has_session(key.as_str()).await };
    let is_free = tokio::time::timeout(Duration::from_secs(3), is_taken).await == Ok(Ok(false));
    (!is_free || key.as_str().starts_with(SUPERVISED_PREFIX)).then(new_id)
}

pub async fn change(
    ctx: &Context,
    origin: &CommandOrigin,
    key: &SessionKey,
    changes: &SessionChanges,
) -> Result<Commit> {
    let decide = |mut change: Change| async {
        let mut session = change.load(Session::stream(key)).await?;
        session.require_open()?;
        require_version(changes.version.as_deref(), &version_of(&session.title()), "session")?;
        versions::bring_back(ctx, &mut change, key, &mut session).await?;
        let target = resolve_target(ctx, &changes.target, Target::of(&session)).await?;
        let commands = [
            changes.title.clone().map(|title| SessionCommand::Rename { title: Some(title) }),
            changes.pinned.map(SessionCommand::Pin),
            changes.archived.map(SessionCommand::Archive),
            changes.tags.clone().map(SessionCommand::Tag),
        ];
        for command in commands.into_iter().flatten().chain(target.switch_commands()) {
            change.decide(&mut session, command).await?;
        }
        acp_session::apply_settings(ctx, &mut change, &mut session, &changes.target).await?;
        rooms::apply(ctx, &mut change, &mut session, &changes.target).await?;
        placement::apply(ctx, &mut change, key, &mut session, &changes.target).await?;
        Ok(change)
    };
    ctx.store().commit(origin, decide).await
}

/// Deletes a session, together with the other versions of its chat.
pub async fn delete(ctx: &Context, origin: &CommandOrigin, key: &SessionKey) -> Result<Commit> {
    bulk::apply(ctx, origin, std::slice::from_ref(key), &BulkAction::Delete).await
}

/// Restores a deleted session and its other versions. Their grants stay revoked.
pub async fn restore(ctx: &Context, origin: &CommandOrigin, key: &SessionKey) -> Result<Commit> {
    bulk::apply(ctx, origin, std::slice::from_ref(key), &BulkAction::Restore).await
}

pub(super) async fn undelete(ctx: &Context, change: &mut Change, key: &SessionKey) -> Result<()> {
    if ctx.read().await?.get::<SessionRow>(key.as_str()).await?.is_some_and(|row| row.erased) {
        return Err(Session::erased().into());
    }
    Ok(change.execute(Session::stream(key), SessionCommand::Undelete).await?)
}

/// Deletes a session and revokes its grants. Its runners see the deletion and stop.
pub(crate) async fn end_session(ctx: &Context, change: &mut Change, key: &SessionKey) -> Result<()> {
    change.execute(Session::stream(key), SessionCommand::Delete).await?;
    // A parked turn has no runner that could see the deletion.
    for run in ctx.read().await?.open_runs(Some(key)).await?.iter().filter(|run| run.is_gated) {
        change.execute(Run::stream(&run.id, key), RunCommand::Stop).await?;
    }
    let grants = ctx.read().await?.grants(Some(key)).await?;
    for granted_row in grants.iter().map(|granted| &granted.grant).filter(|grant| grant.session_key.is_some()) {
        let mut grant = change.load(Grant::stream(&granted_row.id, Some(key))).await?;
        if grant.is_in_force() {
            change.decide(&mut grant, GrantCommand::Revoke).await?;
        }
    }
    Ok(())
}
