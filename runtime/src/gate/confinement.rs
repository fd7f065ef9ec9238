//! What holds for a session on its backend: the mode that is really in force, and the sandbox that goes with it.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use studio_domain::access::member_limits;
use studio_domain::access::role::Role;
use studio_domain::backends::backend;
use studio_domain::chat::run::Prompt;
use studio_domain::gate::mode::{Mode, Safeguards};
use studio_domain::gate::sandbox::{SandboxSettings, SandboxSpec};
use studio_domain::{CommandError, Problem, problem};
use studio_host::hermes::profiles::WORKSPACE;
use studio_projections::Reader;
use studio_projections::chat::runs::RunRow;
use studio_projections::chat::sessions::SessionRow;
use studio_store::Location;

use super::{plugin, programs};
use crate::backends::connection::{self, Connection, monitor};
use crate::projects::workplace;
use crate::{Context, Result};

/// What holds for a session, in a word.
#[derive(Debug, Clone, Copy, PartialEq, Eq, serde::Serialize, utoipa::ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum Confinement {
    Plan,
    Ask,
    Workspace,
    Full,
    /// The backend can enforce no mode, and the session has asked for none.
    Unconfined,
    /// The backend cannot enforce the session's mode, so its turns are refused.
    Refused,
    /// The backend has no tools.
    NoTools,
    /// The backend does not answer.
    Unknown,
}

/// What a backend can enforce, and why it cannot enforce more.
#[derive(Debug, Clone)]
pub struct Enforcement {
    pub safeguards: Safeguards,
    pub shortfall: Option<Problem>,
    /// Set for a backend that a mode does not apply to.
    exempt: Option<Confinement>,
}

impl Enforcement {
    pub async fn of(ctx: &Context, connection: &Connection) -> Self {
        let no_sandbox = match (&connection.executor, &connection.gate) {
            (Some(_), _) => programs::why_not_confined(ctx, connection).await,
            (None, Some(gate)) => gate.no_sandbox.as_ref().map(problem::no_sandbox),
            (None, None) => plugin::missing_gate(connection),
        };
        Self {
            safeguards: Safeguards { gate: connection.gate.is_some(), sandbox: no_sandbox.is_none() },
            shortfall: no_sandbox.or_else(|| plugin::missing_gate(connection)),
            exempt: match connection.mode() {
                _ if connection.executor.is_some() => None,
                connection::Mode::Portable => Some(Confinement::NoTools),
                connection::Mode::Disconnected => Some(Confinement::Unknown),
                connection::Mode::Enhanced => None,
            },
        }
    }

    /// A profile is probed only on demand. Until then its gateway's connection stands in for it.
    async fn last_known(ctx: &Context, backend: &str) -> Self {
        let known = monitor::last_known_connection(ctx, backend).filter(|_| !backend::is_program(backend));
        let connection = match known {
            Some(connection) => connection,
            None => monitor::connection_to(ctx, backend::server_of(backend)).await,
        };
        Self::of(ctx, &connection).await
    }

    /// The mode that is in force. `None` if nothing is enforced, and an error if the chosen mode cannot be.
    pub fn mode(&self, chosen: Option<Mode>) -> Result<Option<Mode>, CommandError> {
        let Some(chosen) = chosen.filter(|_| self.exempt.is_none()) else { return Ok(self.safeguards.default_mode()) };
        let why = self.shortfall.clone().unwrap_or_else(problem::supervision_needs_gateway);
        let refusal = || CommandError::Conflict(problem::mode_not_enforceable(chosen.as_str(), &why).about("mode"));
        self.safeguards.in_force(chosen).map(Some).ok_or_else(refusal)
    }

    /// A program is confined as a whole, with the Hermes home open to it, so it cannot take a member's turn.
    pub fn can_confine_members(&self) -> bool {
        self.exempt.is_some() || (self.safeguards.gate && self.safeguards.sandbox)
    }

    /// What holds for this person. A backend that cannot take a member's turn offers them nothing.
    pub fn offer_to(&self, role: Role) -> (Confinement, Vec<Mode>, Option<Problem>) {
        if role.is_admin() || self.can_confine_members() {
            (self.confinement(None), self.choices(), self.shortfall.clone())
        } else {
            (Confinement::Refused, Vec::new(), Some(problem::member_needs_sandbox()))
        }
    }

    /// The modes that can be chosen and then hold as they are. It is empty if there is nothing to choose between.
    pub fn choices(&self) -> Vec<Mode> {
        let can_enforce = self.safeguards.gate || self.safeguards.sandbox;
        Mode::ALL.into_iter().filter(|mode| can_enforce && self.safeguards.in_force(*mode) == Some(*mode)).collect()
    }

    pub fn confinement(&self, chosen: Option<Mode>) -> Confinement {
        self.exempt.unwrap_or(match self.mode(chosen) {
            Ok(Some(Mode::Plan)) => Confinement::Plan,
            Ok(Some(Mode::Ask)) => Confinement::Ask,
            Ok(Some(Mode::Workspace)) => Confinement::Workspace,
            Ok(Some(Mode::Full)) => Confinement::Full,
            Ok(None) => Confinement::Unconfined,
            Err(_) => Confinement::Refused,
        })
    }
}

/// Fails if the backend answers, and cannot enforce the mode.
pub(crate) async fn require_enforceable(ctx: &Context, backend: &str, mode: Option<Mode>) -> Result<(), CommandError> {
    if mode.is_some() {
        Enforcement::of(ctx, &*monitor::connection_to(ctx, backend).await).await.mode(mode)?;
    }
    Ok(())
}

/// The modes that a turn asks for, apart from its session's.
#[derive(Clone, Copy)]
pub(crate) struct RequestedModes {
    /// The stricter of its work's and its agent's.
    of_work: Option<Mode>,
    of_project: Option<Mode>,
}

impl RequestedModes {
    pub async fn of(ctx: &Context, run: &RunRow, prompt: &Prompt) -> Result<Self> {
        let agent = match &prompt.agent {
            Some(id) => ctx.read_at(run.position).without_timeout().agent(id).await?,
            None => None,
        };
        let project = ctx.read().await?.without_timeout().project_of(&run.session_key).await?;
        let of_work = Mode::strictest([prompt.mode, agent.and_then(|row| row.persona.mode)]);
        Ok(Self { of_work, of_project: project.and_then(|row| row.spec.mode) })
    }

    /// The session's own mode comes first, then the work's, then the project's. A member gets the strictest of them.
    pub fn with(self, of_session: Option<Mode>, is_member: bool) -> Option<Mode> {
        if is_member {
            return Some(member_limits::mode_for_member(of_session, self.of_work, self.of_project));
        }
        of_session.or(self.of_work).or(self.of_project)
    }
}

/// A session's mode, and what holds for its next turn.
pub struct SessionMode {
    /// The mode that is in force, or else the one that is asked for.
    pub mode: Mode,
    pub confinement: Confinement,
}

/// It goes by what each backend could do when it was last probed, so a list of sessions waits for no probe but the first.
pub async fn of_sessions(ctx: &Context, reader: &Reader<'_>, sessions: &[SessionRow]) -> Result<Vec<SessionMode>> {
    let has_agents = sessions.iter().any(|session| session.agent.is_some());
    let catalog = if has_agents { Some(reader.agent_catalog().await?) } else { None };
    let has_projects = sessions.iter().any(|session| session.place.project.is_some());
    let projects = if has_projects { reader.projects().await? } else { Vec::new() };
    let mut enforcements = HashMap::new();
    let mut modes = Vec::new();
    for session in sessions {
        let backend = session.backend.as_deref().unwrap_or(backend::DEFAULT);
        if !enforcements.contains_key(backend) {
            enforcements.insert(backend, Enforcement::last_known(ctx, backend).await);
        }
        let enforcement = &enforcements[backend];
        let of_agent = session.agent.as_ref().and_then(|id| catalog.as_ref()?.get(id)?.1.mode);
        let project = projects.iter().find(|row| Some(&row.id) == session.place.project.as_ref());
        let of_work = Mode::strictest([session.turn_mode, of_agent]);
        let is_member = !ctx.person().role.is_admin();
        let chosen =
            RequestedModes { of_work, of_project: project.and_then(|row| row.spec.mode) }.with(session.mode, is_member);
        let in_force = enforcement.mode(chosen).ok().flatten();
        modes.push(SessionMode {
            mode: in_force.or(chosen).unwrap_or(Mode::Workspace),
            confinement: if is_member && !enforcement.can_confine_members() {
                Confinement::Refused
            } else {
                enforcement.confinement(chosen)
            },
        });
    }
    Ok(modes)
}

/// The folder that a turn at the gate works in, if it has none of its own. In the mode `full` it is wherever Hermes would
/// have worked.
pub(crate) fn folder_for(ctx: &Context, backend: &str, connection: &Connection, mode: Mode) -> PathBuf {
    let configured = connection.gate.as_ref().and_then(|gate| gate.folders.configured.clone());
    let unconfined =
        workplace::chosen_workspace(ctx, backend, connection).or(configured).filter(|_| mode == Mode::Full);
    unconfined.unwrap_or_else(|| workplace::default_folder(ctx, backend, connection))
}

/// The files and folders that hold Studio's own secrets and data.
pub(crate) fn studio_secrets(ctx: &Context) -> Vec<PathBuf> {
    let mut secrets = vec![ctx.config().data_folder.clone(), ctx.config().studio_yaml.clone()];
    let backups = &ctx.config().backups.0;
    secrets.extend((!backups.starts_with(&ctx.config().data_folder)).then(|| backups.clone()));
    if let Location::Sqlite(log) = &ctx.store().location
        && !log.starts_with(&ctx.config().data_folder)
    {
        secrets.extend(ctx.store().location.files());
    }
    secrets
}

pub(crate) fn sandbox_for(ctx: &Context, mode: Mode, folder: &Path, settings: &SandboxSettings) -> SandboxSpec {
    let mut spec = SandboxSpec::for_session(mode, folder.to_owned(), settings);
    spec.hide = studio_secrets(ctx);
    spec.read.push(ctx.config().hermes_home.join(WORKSPACE).join("attachments"));
    spec
}

/// Tells the model where it works and what it may do, so that it does not have to find out by failing.
pub(crate) fn instructions(mode: Mode, folder: &Path, settings: &SandboxSettings) -> Option<String> {
    let folder = folder.display();
    let others: String = settings.folders.iter().map(|folder| format!(", in {folder}")).collect();
    let network = if settings.network { "" } else { " It has no network." };
    Some(match mode {
        Mode::Full => return None,
        Mode::Plan => format!(
            "You work in {folder}, in plan mode. You can read, but you can change nothing. If changes are needed, end \
             with a plan for them, which the user can accept."
        ),
        Mode::Ask => format!("You work in {folder}. The user is asked before each of your writes and commands."),
        Mode::Workspace => format!(
            "You work in {folder}. Your tools run in a sandbox, and can write only there{others} and in $TMPDIR (not in \
             /tmp). The sandbox cannot read keys or logins.{network}"
        ),
    })
}
