//! The person whose turn it is, and what that lets the turn do.

use std::path::{Path, PathBuf};

use studio_domain::access::person::Person;
use studio_domain::access::role::Role;
use studio_domain::access::visibility::{Access, Resource};
use studio_domain::gate::sandbox::SandboxSpec;
use studio_projections::chat::runs::RunRow;
use studio_projections::chat::sessions::SessionRow;

use super::own_folder::OwnFolder;
use super::people;
use crate::backends::studio_yaml;
use crate::projects::{commands, worktrees};
use crate::{Context, Principal, Result};

pub(crate) struct Requester {
    /// `None` if they have been disabled, or have lost their place in the chat or in its project.
    pub person: Option<Person>,
    /// Set unless they are an admin.
    pub wall: Option<Wall>,
    own_attachments: Option<PathBuf>,
}

/// The folders in which people work. A walled program sees only the one that it is given.
pub(crate) struct Wall(Vec<PathBuf>);

impl Wall {
    pub async fn load(ctx: &Context) -> Result<Self> {
        let of_agents: Vec<_> =
            studio_yaml::current(ctx).studio_yaml.workspaces.iter().map(|it| PathBuf::from(&it.path)).collect();
        let default = ctx.config().workspace.clone().into_iter().chain([ctx.config().default_workspace()]);
        Ok(Self(
            commands::all_folders(&ctx.unrestricted()).await?.into_iter().chain(default).chain(of_agents).collect(),
        ))
    }

    /// Git is also given the worktree that it is run in, so the worktrees are not hidden by name.
    pub fn around_repository(&self, folder: &Path, spec: SandboxSpec) -> SandboxSpec {
        let mut spec = self.around(folder, spec);
        spec.hide.retain(|hidden| hidden.parent().is_none_or(|parent| !parent.ends_with(worktrees::FOLDER)));
        spec
    }

    pub fn around(&self, folder: &Path, mut spec: SandboxSpec) -> SandboxSpec {
        spec.hide.extend(self.0.iter().filter(|other| *other != folder).cloned());
        SandboxSpec { is_walled: true, ..spec }
    }
}

impl Requester {
    pub async fn of(ctx: &Context, run: &RunRow) -> Result<Self> {
        let mut person = people::find(ctx, &run.user).await?.filter(|person| person.role >= Role::Member);
        if let Some(known) = person.as_ref().filter(|person| !person.is_alone)
            && !takes_part(ctx, known, run).await?
        {
            person = None;
        }
        let is_admin = person.as_ref().is_some_and(|person| person.role.is_admin());
        let wall = if is_admin { None } else { Some(Wall::load(ctx).await?) };
        let own_attachments = OwnFolder::of(ctx, &run.user).map(|own| own.attachments());
        Ok(Self { person, wall, own_attachments })
    }

    pub fn is_member(&self) -> bool {
        self.wall.is_some()
    }

    pub fn is_alone(&self) -> bool {
        self.person.as_ref().is_some_and(|person| person.is_alone)
    }

    /// Where their attachments are put, unless they are the first owner.
    pub fn own_attachments(&self) -> Option<&Path> {
        self.own_attachments.as_deref()
    }

    /// The sandbox for work in `folder`. A member's has none of the folders that the settings add for admins.
    pub fn narrow(&self, folder: &Path, mut spec: SandboxSpec) -> SandboxSpec {
        let Some(wall) = &self.wall else {
            spec.read.extend(self.own_attachments.clone());
            return spec;
        };
        spec.write.retain(|other| other == folder);
        spec.read.retain(|other| other == folder);
        spec.read.extend(self.own_attachments.clone());
        wall.around(folder, spec)
    }
}

async fn takes_part(ctx: &Context, person: &Person, run: &RunRow) -> Result<bool> {
    let theirs = ctx.acting_as(Principal::Person(person.clone().into()));
    let reader = theirs.read().await?.without_timeout();
    let Some(session) = reader.get::<SessionRow>(run.session_key.as_str()).await? else { return Ok(false) };
    Ok(session.place.project.as_ref().is_none_or(|project| person.belongs_to(project))
        && reader.access_to(&Resource::session(&run.session_key)).await? >= Some(Access::TakePart))
}
