//! Each person's own folder in the Hermes home, with their workspace, their memory and their attachments. The first
//! owner has none: theirs are the home's own.

use std::path::{Path, PathBuf};

use studio_domain::{CommandError, UserId, problem};
use studio_host::fs::root::{optional, resolved};
use studio_host::hermes::profiles::WORKSPACE;
use studio_projections::Page;
use studio_store::CommandOrigin;

use crate::backends::connection::Connection;
use crate::workspace::files::{self, ChangedFiles, FileChange, WorkspaceFolder};
use crate::{Context, Error, Result};

const PEOPLE: &str = "people";
const MEMORIES: &str = "memories";

pub(crate) struct OwnFolder(pub PathBuf);

impl OwnFolder {
    /// On this machine.
    pub fn of(ctx: &Context, user: &UserId) -> Option<Self> {
        Self::in_home(&resolved(&std::path::absolute(&ctx.config().hermes_home).unwrap_or_default()), user)
    }

    /// On the machine where the backend's agent runs.
    pub fn on(ctx: &Context, connection: &Connection, user: &UserId) -> Option<Self> {
        match &connection.gate {
            Some(gate) if !connection.is_of_home() => Self::in_home(&gate.folders.hermes_home, user),
            _ => Self::of(ctx, user),
        }
    }

    fn in_home(home: &Path, user: &UserId) -> Option<Self> {
        (!user.is_first_owner()).then(|| Self(home.join(PEOPLE).join(user.as_str())))
    }

    /// Everybody's on this machine.
    pub fn all(ctx: &Context) -> Vec<Self> {
        let people = std::fs::read_dir(ctx.config().hermes_home.join(PEOPLE));
        people.into_iter().flatten().flatten().map(|entry| Self(entry.path())).collect()
    }

    pub fn workspace(&self) -> PathBuf {
        self.0.join(WORKSPACE)
    }

    pub fn memories(&self) -> PathBuf {
        self.0.join(MEMORIES)
    }

    pub fn attachments(&self) -> PathBuf {
        self.0.join("attachments")
    }

    /// A hash of whose memory it is, and of what that says now.
    pub fn memory_digest(&self) -> String {
        let texts = MemoryFile::ALL.map(|file| std::fs::read(self.memories().join(file.name())).unwrap_or_default());
        studio_host::digest(&[self.0.as_os_str().as_encoded_bytes(), &texts.concat()].concat())
    }
}

#[derive(Debug, Clone, Copy, serde::Serialize, serde::Deserialize, utoipa::ToSchema)]
#[serde(rename_all = "snake_case")]
#[schema(as = OwnMemoryFile)]
pub enum MemoryFile {
    /// `USER.md`: what the agent knows about the person.
    User,
    /// `MEMORY.md`: the agent's notes from their turns.
    Notes,
}

impl MemoryFile {
    pub const ALL: [Self; 2] = [Self::User, Self::Notes];

    fn name(self) -> &'static str {
        match self {
            Self::User => "USER.md",
            Self::Notes => "MEMORY.md",
        }
    }
}

async fn memory_folder(ctx: &Context) -> Result<WorkspaceFolder> {
    let home = &ctx.config().hermes_home;
    if !home.is_dir() {
        return Err(Error::NoHome);
    }
    WorkspaceFolder::at(ctx, OwnFolder::of(ctx, &ctx.person().id).map_or(home.join(MEMORIES), |own| own.memories()))
        .await
}

/// The caller's file with its version, if it exists.
pub async fn read_memory(ctx: &Context, file: MemoryFile) -> Result<Option<(String, String)>> {
    let folder = memory_folder(ctx).await?;
    if !folder.path.is_dir() {
        return Ok(None);
    }
    let text = folder.read(move |folder| optional(folder.0.read_text(file.name()))).await?;
    Ok(text.map(|text| (text.content, text.version)))
}

pub async fn write_memory(
    ctx: &Context,
    origin: &CommandOrigin,
    file: MemoryFile,
    content: String,
    version: Option<String>,
) -> Result<ChangedFiles> {
    let write = FileChange::Write { path: file.name().into(), content, version, keep_old: false };
    files::change(ctx, origin, &memory_folder(ctx).await?, write).await
}

/// Whether the folder is the caller's own, one of their projects', or a worktree that they may see of one of those.
pub(crate) async fn can_reach(ctx: &Context, folder: &Path) -> Result<bool> {
    let person = ctx.person();
    if person.role.is_admin() {
        return Ok(true);
    }
    let reader = ctx.read().await?;
    let own = OwnFolder::of(ctx, &person.id)
        .map_or_else(|| resolved(&ctx.config().default_workspace()), |own| own.workspace());
    let mut worktrees = reader.worktrees(None, true, Page::ALL).await?;
    worktrees.retain(|row| person.belongs_to(&row.project));
    Ok(folder.starts_with(own)
        || reader.projects().await?.iter().any(|row| Path::new(&row.spec.path) == folder)
        || worktrees.iter().flat_map(|row| &row.worktree.checkout).any(|checkout| Path::new(&checkout.path) == folder))
}

pub(crate) async fn require_reach(ctx: &Context, folder: &Path) -> Result<()> {
    if can_reach(ctx, folder).await? {
        Ok(())
    } else {
        Err(CommandError::Forbidden(problem::folder_out_of_reach()).into())
    }
}
