//! The folder, mode and MCP servers that an ACP agent gets for a session, and whether the agent's own session can be
//! resumed.

use std::path::PathBuf;

use studio_agents::{AcpAgent, McpServer, ResumableSession, SessionOptions};
use studio_domain::chat::run::{Prompt, RecoveryPoint, Run};
use studio_domain::chat::session::{AcpSettings, Session, SessionCommand};
use studio_domain::gate::mode::Mode;
use studio_domain::{CommandError, Problem, problem};
use studio_host::studio_yaml::{self, DEFAULT_WORKSPACE};
use studio_projections::Page;
use studio_projections::chat::runs::{RunRow, RunStatus};
use studio_store::{Change, Loaded};

use super::connection::monitor;
use crate::chat::model_input::assemble;
use crate::chat::sessions::TargetRequest;
use crate::gate::confinement::Enforcement;
use crate::history::erasure;
use crate::{Context, Result, backends};

/// How many earlier runs to search for the previous turn. This is enough to skip the summaries between two turns.
const EARLIER_RUNS: i64 = 5;

/// Checks that a value is one of the known ones. An empty value means the default, and gives `None`.
fn check_choice(field: &str, wanted: &str, known: &[String]) -> Result<Option<String>, CommandError> {
    match wanted.trim() {
        "" => Ok(None),
        id if known.iter().any(|known| known == id) => Ok(Some(id.to_owned())),
        _ if known.is_empty() => Err(CommandError::Invalid(problem::no_choices().about(field))),
        id => Err(CommandError::Invalid(problem::not_a_choice(field, format!("{id:.60}"), known.join(", ")))),
    }
}

fn to_agent_server(server: &studio_yaml::McpServer) -> McpServer {
    let studio_yaml::McpServer { name, command, args, env, url, headers } = server.clone();
    match url {
        Some(url) => McpServer::Http { name, url, headers },
        None => McpServer::Program { name, command: command.unwrap_or_default(), arguments: args, environment: env },
    }
}

async fn agent_modes(ctx: &Context, session: &Session) -> Vec<String> {
    monitor::settled_connection(ctx, session.backend()).await.capabilities().modes.ids()
}

/// Applies a request's workspace, modes and profile to a session.
pub(crate) async fn apply_settings(
    ctx: &Context,
    change: &mut Change,
    session: &mut Loaded<Session>,
    requested: &TargetRequest,
) -> Result<()> {
    let mut acp_settings = session.acp_settings.clone();
    if let Some(id) = &requested.workspace {
        acp_settings.workspace = check_choice("workspace", id, &backends::studio_yaml::current(ctx).workspace_ids())?
            .filter(|id| id != DEFAULT_WORKSPACE);
    }
    if let Some(id) = &requested.agent_mode {
        acp_settings.mode = check_choice("agentMode", id, &agent_modes(ctx, session).await)?;
    }
    if let Some(id) = requested.mode.as_deref().map(str::trim) {
        // `mode` also takes an ACP agent's own modes. A name that both have, such as `plan`, chooses both.
        let of_agent = agent_modes(ctx, session).await;
        let is_agents = of_agent.iter().any(|known| known == id);
        let only_of_agent = of_agent.into_iter().filter(|known| Mode::named(known).is_none());
        check_choice(
            "mode",
            id,
            &Vec::from_iter(Mode::ALL.map(|mode| mode.as_str().to_owned()).into_iter().chain(only_of_agent)),
        )?;
        if requested.agent_mode.is_none()
            && (is_agents || id.is_empty() || acp_settings.mode.as_deref().and_then(Mode::named).is_some())
        {
            acp_settings.mode = is_agents.then(|| id.to_owned());
        }
        if !is_agents || Mode::named(id).is_some() {
            let mode = Mode::named(id);
            let connection = monitor::connection_to(ctx, session.backend()).await;
            match Enforcement::of(ctx, &connection).await.mode(mode) {
                Ok(_) => change.decide(session, SessionCommand::ChooseMode(mode)).await?,
                Err(_) if is_agents => {}
                Err(refusal) => return Err(refusal.into()),
            }
        }
    }
    acp_settings.profile = requested.profile.clone().or(acp_settings.profile);
    Ok(change.decide(session, SessionCommand::ChangeAcpSettings(acp_settings)).await?)
}

/// The MCP servers of the session's profile. A session that was not started by a bot uses the profile `default`.
pub(crate) fn mcp_servers(ctx: &Context, acp_settings: &AcpSettings) -> Vec<studio_yaml::McpServer> {
    let studio_yaml = &backends::studio_yaml::current(ctx).studio_yaml;
    let names = studio_yaml
        .profile(acp_settings.profile.as_deref().unwrap_or("default"))
        .map(|profile| &profile.mcp_server_names);
    studio_yaml
        .mcp_servers
        .iter()
        .filter(|server| names.is_some_and(|names| names.contains(&server.name)))
        .cloned()
        .collect()
}

pub(crate) fn acp_folder(ctx: &Context, acp_settings: &AcpSettings) -> Result<PathBuf, Problem> {
    let loaded_yaml = backends::studio_yaml::current(ctx);
    let id = acp_settings.workspace.as_deref().unwrap_or(DEFAULT_WORKSPACE);
    let listed = loaded_yaml
        .studio_yaml
        .workspaces
        .iter()
        .find(|workspace| workspace.id == id)
        .map(|workspace| workspace.path.clone());
    match listed.or_else(|| (id == DEFAULT_WORKSPACE).then(|| ctx.config().default_workspace())) {
        Some(folder) if folder.is_dir() => Ok(folder),
        Some(folder) => Err(problem::workspace_not_a_folder(id, folder.display())),
        None => Err(problem::workspace_gone(id, loaded_yaml.path.display())),
    }
}

pub(crate) async fn session_options(
    ctx: &Context,
    agent: &AcpAgent,
    run: &RunRow,
    prompt: &Prompt,
    session: &Session,
    prompt_digest: Option<&str>,
    (folder, sandbox): (PathBuf, Option<String>),
) -> Result<SessionOptions> {
    let is_outside_conversation = prompt.summary_through.is_some() || !prompt.history.is_empty();
    let mut options = SessionOptions {
        earlier: None,
        folder,
        sandbox,
        mcp_servers: mcp_servers(ctx, &session.acp_settings).iter().map(to_agent_server).collect(),
        // A single turn can be sent to another agent, which may not have the session's mode.
        mode: session.acp_settings.mode.clone().filter(|_| run.backend == session.backend()),
        model: run.model.clone(),
        command: agent.command_in(&prompt.text).filter(|_| !is_outside_conversation),
    };
    if !is_outside_conversation {
        let earlier = resumable_session(ctx, run, &options.environment()).await?;
        options.earlier = earlier.filter(|earlier| session.backend_session_has_prompt(&earlier.session, prompt_digest));
    }
    Ok(options)
}

/// The agent's own session, if it has seen the whole conversation and nothing that has since been removed. Otherwise
/// the agent gets a new session, and is sent the history.
async fn resumable_session(ctx: &Context, run: &RunRow, wanted_place: &str) -> Result<Option<ResumableSession>> {
    let page = Page { before: Some(run.position), limit: EARLIER_RUNS };
    let runs = ctx.read().await?.without_timeout().runs(&run.session_key, page).await?;
    let is_in_history = |run: &RunRow| run.summary_through.is_none() && !run.is_withdrawn();
    let Some(last) = runs.into_iter().find(is_in_history) else { return Ok(None) };
    if last.backend != run.backend
        || !matches!(last.status, RunStatus::Completed | RunStatus::Cancelled)
        || erasure::latest_removal_of_content(ctx, last.position).await?.is_some()
        || !assemble::prompt_of(ctx, &last).await?.history.is_empty()
    {
        return Ok(None);
    }
    Ok(match ctx.store().load(Run::stream(&last.id, &last.session_key)).await?.recovery_point.clone() {
        Some(RecoveryPoint::Acp { backend_session: session, environment, has_history, .. })
            if environment == wanted_place =>
        {
            Some(ResumableSession { session, has_history })
        }
        _ => None,
    })
}
