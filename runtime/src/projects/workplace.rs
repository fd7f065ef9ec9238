//! The folder that a session works in, and what its model is told about it.

use std::path::{Path, PathBuf};

use studio_domain::backends::backend;
use studio_domain::chat::session::{Session, Team};
use studio_domain::projects::project::{Project, ProjectSpec};
use studio_domain::projects::worktree::Worktree;
use studio_domain::{CommandError, DispatchId, ProjectId, SessionKey, UserId, WorktreeId, problem};
use studio_host::fs::root::{Root, resolved};
use studio_projections::teams::dispatches::DispatchRow;
use studio_store::CommandOrigin;

use super::{folders, worktrees};
use crate::access::own_folder::OwnFolder;
use crate::backends::connection::{Connection, monitor};
use crate::chat::model_input::history::shorten;
use crate::effects::run_blocking;
use crate::{Context, Result};

/// The first of these that exists is sent.
const GUIDES: [&str; 2] = ["AGENTS.md", "CLAUDE.md"];
const MAX_GUIDE_BYTES: usize = 40_000;

#[derive(Default)]
pub(crate) struct Workplace {
    pub project: Option<(ProjectId, ProjectSpec)>,
    pub worktree: Option<WorktreeId>,
    /// Its worktree, its project's folder or its mission's. `None` is the backend's default.
    pub folder: Option<PathBuf>,
}

impl Workplace {
    /// A worktree that is not open counts as the project's folder.
    pub async fn of(ctx: &Context, key: &SessionKey, session: &Session) -> Result<Self> {
        let Some(id) = session.place.project.clone() else {
            return Ok(Self { folder: mission_folder(ctx, key, session).await?, ..Self::default() });
        };
        let spec = ctx.store().load(Project::stream(&id)).await?.spec()?.clone();
        let mut folder = PathBuf::from(&spec.path);
        if let Some(worktree) = &session.place.worktree
            && let Ok(checkout) = ctx.store().load(Worktree::stream(worktree)).await?.open_checkout()
        {
            folder = checkout.path.clone().into();
        }
        Ok(Self { project: Some((id, spec)), worktree: session.place.worktree.clone(), folder: Some(folder) })
    }

    /// Like [`Self::of`], and makes the worktree or the mission's folder. It fails if the backend cannot work there.
    pub async fn for_turn(
        ctx: &Context,
        origin: &CommandOrigin,
        key: &SessionKey,
        session: &Session,
        connection: &Connection,
    ) -> Result<Self> {
        let mut workplace = Self::of(ctx, key, session).await?;
        let has_tools = connection.executor.is_some() || connection.probe.runs;
        let can_be_placed = connection.executor.is_some() || connection.gate.is_some();
        match (&workplace.project, &workplace.folder) {
            (Some(_), _) if has_tools && !(can_be_placed && connection.is_local()) => {
                return Err(CommandError::Conflict(problem::project_needs_local_backend()).into());
            }
            (Some((_, spec)), _) if !folders::is_in_place(spec.path.as_ref()) => {
                return Err(CommandError::Conflict(problem::project_folder_gone(&spec.path)).into());
            }
            (None, Some(folder)) if connection.executor.is_some() => tokio::fs::create_dir_all(folder).await?,
            _ => {}
        }
        if let Some(id) = &workplace.worktree {
            workplace.folder = Some(worktrees::open_for_turn(ctx, origin, id).await?);
        }
        Ok(workplace)
    }

    /// Without a project, a person works in their own workspace. A member does so whatever folder a mission names.
    pub fn of_person(mut self, ctx: &Context, connection: &Connection, user: &UserId, is_member: bool) -> Self {
        if self.project.is_none() && connection.gate.is_some() {
            let own = OwnFolder::on(ctx, connection, user).map(|own| own.workspace());
            let is_own = |folder: &PathBuf| own.as_ref().is_some_and(|own| resolved(folder).starts_with(own));
            self.folder = self.folder.filter(|folder| !is_member || is_own(folder)).or(own);
        }
        self
    }

    /// The folder, if it is a project's or a worktree's.
    pub fn project_folder(&self) -> Option<&Path> {
        self.project.as_ref().and(self.folder.as_deref())
    }

    /// With `reads_guide`, the agent reads the folder's guide itself.
    pub async fn instructions(&self, reads_guide: bool) -> Result<Option<String>> {
        let (Some((_, spec)), Some(folder)) = (&self.project, self.folder.clone()) else { return Ok(None) };
        let mut parts = vec![format!("You work on the project “{}”, in {}.", spec.name, folder.display())];
        parts.extend(self.worktree.as_ref().map(|id| {
            format!(
                "That folder is a Git worktree of your own, on the branch {}. Do not commit: your changes are committed \
                 when the user merges them.",
                Worktree::branch(id)
            )
        }));
        if !spec.instructions.is_empty() {
            parts.push(format!("The project's instructions:\n\n{}", spec.instructions));
        }
        if !reads_guide {
            let read = move || {
                let root = Root::open(&folder)?;
                Ok(GUIDES.iter().find_map(|name| Some((name, root.read_text(name).ok()?.content))))
            };
            let guide = run_blocking(read).await?;
            parts.extend(
                guide.map(|(name, text)| format!("The project's {name}:\n\n{}", shorten(&text, MAX_GUIDE_BYTES))),
            );
        }
        Ok(Some(parts.join("\n\n")))
    }
}

/// The folder of the mission that the session, or the session that it was forked from, works for.
async fn mission_folder(ctx: &Context, key: &SessionKey, session: &Session) -> Result<Option<PathBuf>> {
    let mut mission = session.mission.clone();
    if mission.is_none() && session.parent.is_some() {
        let lineage = ctx.read().await?.without_timeout().lineage(key).await?;
        mission = lineage.into_iter().find_map(|row| match row.team {
            Some(Team::Mission { mission }) => Some(mission),
            _ => None,
        });
    }
    if let Some(id) = mission { folder_of_mission(ctx, &id).await } else { Ok(None) }
}

async fn folder_of_mission(ctx: &Context, id: &DispatchId) -> Result<Option<PathBuf>> {
    let row = ctx.read().await?.without_timeout().get::<DispatchRow>(id.as_str()).await?;
    let Some(DispatchRow { spec, .. }) = row.filter(|row| row.spec.project.is_none()) else { return Ok(None) };
    let Some(mission) = spec.mission() else { return Ok(None) };
    let folder = absolute_on(ctx, &mission.backend, &mission.folder(id, &spec.goal)).await;
    // An agent in the workspace can have put a link there.
    if folder.is_symlink() {
        return Err(CommandError::Conflict(problem::not_a_folder(folder.display())).into());
    }
    Ok(Some(folder))
}

/// A folder on a backend's machine. It may begin with `~`, and a relative one is inside the default workspace there.
pub(crate) async fn absolute_on(ctx: &Context, backend: &str, written: &str) -> PathBuf {
    let connection = monitor::connection_to(ctx, backend).await;
    let user_home = connection.gate.as_ref().map_or(&ctx.config().user_home, |gate| &gate.folders.user_home);
    let absolute = match Path::new(written).strip_prefix("~") {
        Ok(rest) => user_home.join(rest),
        Err(_) => default_folder(ctx, backend, &connection).join(written),
    };
    absolute.components().collect()
}

/// `HERMES_WORKSPACE_DIR`, if it holds for this backend.
pub(crate) fn chosen_workspace(ctx: &Context, backend: &str, connection: &Connection) -> Option<PathBuf> {
    let folder = ctx.config().workspace.as_ref().filter(|_| backend == backend::DEFAULT && connection.is_of_home());
    std::path::absolute(folder?).ok()
}

/// Where a confined session without a project works.
pub(crate) fn default_folder(ctx: &Context, backend: &str, connection: &Connection) -> PathBuf {
    let Some(gate) = &connection.gate else { return ctx.config().default_workspace() };
    gate.folders.folder_in_place_of(chosen_workspace(ctx, backend, connection).or(gate.folders.configured.clone()))
}
