//! Which folder a request for files is about.

use std::path::PathBuf;

use studio_domain::backends::backend;
use studio_domain::chat::session::Session;
use studio_domain::gate::mode::Mode;
use studio_domain::{CommandError, ProjectId, SessionKey, WorktreeId, problem};
use studio_host::hermes::profiles::DEFAULT;

use super::files::{self, WorkspaceFolder};
use crate::access::own_folder::OwnFolder;
use crate::backends::connection::monitor;
use crate::gate::{confinement, programs};
use crate::projects::workplace::Workplace;
use crate::projects::{commands, folders, worktrees};
use crate::{Context, Error, Result};

/// The first of these that is set holds. With none, it is the caller's own workspace, which for the first owner is the
/// active profile's.
#[derive(Default)]
pub struct FolderScope {
    pub session: Option<SessionKey>,
    pub worktree: Option<WorktreeId>,
    pub project: Option<ProjectId>,
    pub profile: Option<String>,
}

impl FolderScope {
    pub async fn find(&self, ctx: &Context) -> Result<WorkspaceFolder> {
        let path = match self {
            Self { session: Some(key), .. } => return of_session(ctx, key).await,
            Self { worktree: Some(id), .. } => {
                let reader = ctx.read().await?;
                let row = worktrees::find(&reader, id).await?;
                commands::find(&reader, &row.project).await?;
                row.worktree.open_checkout()?.path.clone()
            }
            Self { project: Some(id), .. } => commands::find(&ctx.read().await?, id).await?.spec.path,
            Self { profile, .. } => return own_workspace(ctx, profile.as_deref()).await,
        };
        existing(ctx, path.into()).await
    }
}

/// An admin can also name a profile's.
async fn own_workspace(ctx: &Context, profile: Option<&str>) -> Result<WorkspaceFolder> {
    let person = ctx.person();
    let profile = profile.filter(|name| person.role.is_admin() && !name.trim().is_empty());
    match OwnFolder::of(ctx, &person.id).filter(|_| profile.is_none()) {
        Some(_) if !ctx.config().hermes_home.is_dir() => Err(Error::NoHome),
        Some(own) => WorkspaceFolder::at(ctx, own.workspace()).await,
        None => files::find_folder(ctx, profile).await,
    }
}

/// A project's folder that is missing must not be made again by a write.
async fn existing(ctx: &Context, path: PathBuf) -> Result<WorkspaceFolder> {
    if !folders::is_in_place(&path) {
        return Err(CommandError::NotFound(problem::project_folder_gone(path.display())).into());
    }
    WorkspaceFolder::at(ctx, path).await
}

/// The folder that the session's agent really works in when the caller sends it a message.
pub(crate) async fn of_session(ctx: &Context, key: &SessionKey) -> Result<WorkspaceFolder> {
    let session = ctx.store().load(Session::stream(key)).await?;
    session.require_open()?;
    let connection = monitor::connection_to(ctx, session.backend()).await;
    let workplace = Workplace::of(ctx, key, &session).await?;
    if let Some(folder) = workplace.project_folder() {
        return existing(ctx, folder.to_owned()).await;
    } else if connection.executor.is_none() && connection.probe.runs && !connection.is_of_home() {
        // A file here with the same name would be another file.
        return Err(CommandError::NotFound(problem::agent_on_another_machine()).into());
    }
    let person = ctx.person();
    let workplace = workplace.of_person(ctx, &connection, &person.id, !person.role.is_admin());
    if !person.role.is_admin() && (connection.gate.is_none() || workplace.folder.is_none()) {
        return own_workspace(ctx, None).await;
    }
    let of_program =
        programs::folder_of(ctx, &connection, &session, &workplace).transpose().map_err(CommandError::NotFound)?;
    let at_gate = || {
        let mode = session.mode.unwrap_or(Mode::Workspace);
        connection.gate.as_ref().map(|_| confinement::folder_for(ctx, session.backend(), &connection, mode))
    };
    match of_program.or(workplace.folder).or_else(at_gate) {
        Some(path) => WorkspaceFolder::at(ctx, path).await,
        None => files::find_folder(ctx, Some(backend::profile_of(session.backend()).unwrap_or(DEFAULT))).await,
    }
}
