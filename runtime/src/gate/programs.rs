//! The sandbox for a backend that is a program: an ACP agent or the Hermes command line. The whole program is started
//! through the launcher.

use std::path::{Path, PathBuf};

use serde_json::json;
use studio_agents::Program;
use studio_domain::chat::session::Session;
use studio_domain::gate::mode::Mode;
use studio_domain::gate::sandbox::{SandboxSettings, SandboxSpec};
use studio_domain::{Problem, problem};
use studio_host::hermes::home::HermesHome;
use studio_host::hermes::plugin::{Plugin, PluginOnDisk};
use studio_host::sandbox;

use super::confinement;
use crate::backends::connection::{Connection, Executor};
use crate::backends::{acp_session, studio_yaml};
use crate::effects::run_blocking;
use crate::projects::workplace::Workplace;
use crate::{Context, Result};

/// Hermes's tools that the sandbox can confine.
const CONFINED_TOOLS: [&str; 8] =
    ["terminal", "execute_code", "process", "read_file", "search_files", "write_file", "patch", "vision_analyze"];
const OTHER_TOOLS_FOR_PLANNING: [&str; 7] =
    ["skills_list", "skill_view", "session_search", "todo", "delegate_task", "web_search", "web_extract"];

fn is_hermes(connection: &Connection) -> bool {
    matches!(connection.executor, Some(Executor::CommandLine(_))) || connection.capabilities().is_hermes
}

/// Why this machine has no sandbox, if it has none.
pub(crate) async fn why_no_sandbox(ctx: &Context) -> Option<Problem> {
    let launcher = ctx.config().launcher.clone();
    let check = async || run_blocking(move || sandbox::check(&launcher)).await.err().map(problem::no_sandbox);
    ctx.state().sandbox_check.get_or_init(check).await.clone()
}

/// Why the program cannot be confined, if it cannot. Hermes itself must be able to write its home and read its keys, so
/// only the plugin can keep its tools from them.
pub(super) async fn why_not_confined(ctx: &Context, connection: &Connection) -> Option<Problem> {
    if let Some(problem) = why_no_sandbox(ctx).await {
        return Some(problem);
    } else if !is_hermes(connection) {
        return None;
    }
    let home = ctx.config().hermes_home.clone();
    match run_blocking(move || Ok(Plugin::in_home(&home).on_disk(&HermesHome::read(&home)))).await {
        Ok(PluginOnDisk::Current) => None,
        Ok(PluginOnDisk::Different) => Some(problem::plugin_outdated()),
        _ => Some(problem::plugin_missing()),
    }
}

/// Where the session's program works. `None` if its backend is no program.
pub(crate) fn folder_of(
    ctx: &Context,
    connection: &Connection,
    session: &Session,
    workplace: &Workplace,
) -> Option<Result<PathBuf, Problem>> {
    Some(match connection.executor.as_ref()? {
        _ if let Some(folder) = &workplace.folder => Ok(folder.clone()),
        Executor::Acp(_) => acp_session::acp_folder(ctx, &session.acp_settings),
        Executor::CommandLine(hermes) => {
            Ok(hermes.program.folder.clone().unwrap_or_else(|| ctx.config().default_workspace()))
        }
    })
}

/// The program as the launcher starts it, working in `folder`.
pub(crate) fn confined(
    ctx: &Context,
    connection: &Connection,
    program: &Program,
    mode: Mode,
    folder: &Path,
    settings: &SandboxSettings,
) -> Result<Program> {
    let config = ctx.config();
    let for_tools = confinement::sandbox_for(ctx, mode, folder, settings);
    let temp = config.data_folder.join("tmp");
    // The program itself has to reach its model.
    let mut spec = SandboxSpec { network: true, temp: Some(temp), ..for_tools.clone() };
    spec.programs = vec![config.launcher.clone(), config.hermes_install_folder.clone()];
    let mut environment = program.environment.clone();
    if is_hermes(connection) {
        spec.own_folders.push(config.hermes_home.clone());
        let for_planning = [&CONFINED_TOOLS[..], &OTHER_TOOLS_FOR_PLANNING].concat();
        let setup = json!({
            "launcher": config.launcher,
            "folder": folder,
            "sandbox": for_tools,
            "confinedTools": CONFINED_TOOLS,
            "refusedPrefixes": if settings.network { &["cronjob"][..] } else { &["cronjob", "web_", "x_search", "browser_"] },
            "onlyTools": (mode == Mode::Plan).then_some(for_planning),
        });
        environment.push(("HERMES_STUDIO_SANDBOX".into(), setup.to_string().into()));
    } else {
        let names: Vec<_> = [&program.command].into_iter().chain(&program.arguments).map(String::as_str).collect();
        let id = connection.agent().map_or("", |agent| &agent.id);
        spec.own_folders = sandbox::state_folders_of_agent(id, &names);
        let loaded_yaml = studio_yaml::current(ctx);
        let listed = loaded_yaml.studio_yaml.agents.iter().filter(|agent| agent.id == id);
        spec.own_folders.extend(listed.flat_map(|agent| agent.state_folders.clone()));
        spec.hermes_homes.push(config.hermes_home.clone());
    }
    let command = program.find().map_or(program.command.clone(), |path| path.to_string_lossy().into_owned());
    Ok(Program {
        command: config.launcher.to_string_lossy().into_owned(),
        arguments: sandbox::launcher_arguments(&spec)?
            .into_iter()
            .chain([command])
            .chain(program.arguments.clone())
            .collect(),
        environment,
        folder: Some(folder.to_owned()),
    })
}
