//! Keeps the agents and the bots in step with the file that lists them.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use studio_agents::{AcpAgent, Program};
use studio_domain::backends::backend;
use studio_domain::hermes::host_events::HostEvent;
use studio_domain::{CommandError, Problem, problem};
use studio_host::hermes::home::HermesHome;
use studio_host::hermes::{config, install, profiles};
use studio_host::studio_yaml::{self, DEFAULT_WORKSPACE, StudioYaml};
use studio_host::system::child;
use studio_store::{CommandOrigin, Commit};
use tokio::sync::{Mutex, watch};
use tokio::task::JoinSet;

use crate::effects::{self, EffectResult, run_blocking};
use crate::{Config, Context, Error, Result, bots};

const INTERVAL: Duration = Duration::from_secs(2);

/// The last valid contents of the file.
#[derive(Default)]
pub struct LoadedStudioYaml {
    pub path: PathBuf,
    pub studio_yaml: StudioYaml,
    pub agents: Vec<Arc<AcpAgent>>,
    /// What is wrong with the file as it is now.
    pub problem: Option<String>,
}

#[derive(Default)]
pub(crate) struct StudioYamlWatcher {
    loaded_yaml: watch::Sender<Arc<LoadedStudioYaml>>,
    reading: Mutex<()>,
    pub bots: bots::BotStates,
}

impl Config {
    pub fn read_studio_yaml(&self) -> (PathBuf, Result<StudioYaml, String>) {
        studio_yaml::read(&self.studio_yaml, &self.hermes_home.join(config::FILE))
    }

    pub fn default_workspace(&self) -> PathBuf {
        // Hermes's own setup names the user's home folder, which is no place for other agents or for scripts.
        let configured = || {
            HermesHome::read(&self.hermes_home).agent_folder().filter(|folder| !self.hermes_home.starts_with(folder))
        };
        self.workspace.clone().or_else(configured).unwrap_or_else(|| self.hermes_home.join(profiles::WORKSPACE))
    }

    /// The paths that hold secrets. The file browser hides them if the agent's folder contains them, as the user's home
    /// folder would.
    pub(crate) fn secret_paths(&self) -> Vec<PathBuf> {
        let in_home = [".env", "auth.json", "config.yaml", "profiles", "trash"].map(|name| self.hermes_home.join(name));
        let in_data = ["token", "secret.key"].map(|name| self.data_folder.join(name));
        let whole =
            [self.data_folder.clone(), self.backups.0.clone(), self.studio_yaml.clone(), self.hermes_home.clone()];
        whole.into_iter().chain(in_home).chain(in_data).collect()
    }

    pub fn installed_agents(&self) -> Vec<studio_yaml::Agent> {
        studio_yaml::installed_agents(
            install::find(self.hermes_checkout.as_deref(), &self.hermes_install_folder).as_deref(),
        )
    }

    pub(crate) fn program(&self, agent: &studio_yaml::Agent) -> Program {
        let from_entry = agent.env.iter().map(|(name, value)| (name.into(), value.into()));
        Program {
            command: agent.command.clone(),
            arguments: agent.args.clone(),
            environment: child::environment_in(&self.hermes_home).into_iter().chain(from_entry).collect(),
            folder: Some(self.default_workspace()),
        }
    }
}

impl LoadedStudioYaml {
    pub fn agent(&self, id: &str) -> Option<&Arc<AcpAgent>> {
        self.agents.iter().find(|agent| agent.id == id)
    }

    pub fn workspace_ids(&self) -> Vec<String> {
        let listed = self.studio_yaml.workspaces.iter().map(|workspace| workspace.id.clone());
        [DEFAULT_WORKSPACE.to_owned()].into_iter().chain(listed.filter(|id| id != DEFAULT_WORKSPACE)).collect()
    }

    /// The backend that a profile means by this name.
    pub(crate) fn backend_for(&self, name: &str) -> String {
        if self.agent(name).is_some() { backend::for_agent(name) } else { name.to_owned() }
    }
}

pub fn current(ctx: &Context) -> Arc<LoadedStudioYaml> {
    ctx.state().studio_yaml.loaded_yaml.borrow().clone()
}

/// Reads the file again. An agent whose entry has not changed keeps its process.
pub(crate) async fn reload(ctx: &Context) -> Result<Arc<LoadedStudioYaml>> {
    let _held = ctx.state().studio_yaml.reading.lock().await;
    let read_file = {
        let ctx = ctx.clone();
        move || {
            let (path, parsed) = ctx.config().read_studio_yaml();
            if parsed.as_ref().is_ok_and(|parsed| !parsed.agents.is_empty()) {
                // A failure is ignored here, because an agent that cannot start in this folder reports why.
                std::fs::create_dir_all(ctx.config().default_workspace()).ok();
            }
            Ok((path, parsed))
        }
    };
    let (path, parsed) = run_blocking(read_file).await?;
    let old = current(ctx);
    let problem = parsed.clone().err();
    let studio_yaml = parsed.unwrap_or_else(|_| old.studio_yaml.clone());
    if (&path, &problem, &studio_yaml) != (&old.path, &old.problem, &old.studio_yaml) {
        if let Some(problem) = &problem {
            tracing::warn!("{problem}");
        }
        for warning in &studio_yaml.warnings {
            tracing::warn!("{}, {warning}", path.display());
        }
        let agent = |entry: &studio_yaml::Agent| {
            let kept = old.agent(&entry.id).filter(|_| old.studio_yaml.agents.contains(entry));
            kept.cloned().unwrap_or_else(|| Arc::new(AcpAgent::new(entry.id.clone(), ctx.config().program(entry))))
        };
        let agents = studio_yaml.agents.iter().map(agent).collect();
        ctx.state().studio_yaml.loaded_yaml.send_replace(Arc::new(LoadedStudioYaml {
            path,
            studio_yaml,
            agents,
            problem,
        }));
    }
    Ok(current(ctx))
}

/// The known agents on this machine that the file does not have.
pub async fn unlisted_agents(ctx: &Context) -> Result<Vec<studio_yaml::Agent>> {
    let loaded_yaml = current(ctx);
    let ctx = ctx.clone();
    let mut installed = run_blocking(move || Ok(ctx.config().installed_agents())).await?;
    let is_listed = |candidate: &studio_yaml::Agent| {
        loaded_yaml
            .agents
            .iter()
            .any(|agent| agent.id == candidate.id || agent.program.find() == Some(candidate.command.clone().into()))
    };
    installed.retain(|agent| !is_listed(agent));
    Ok(installed)
}

/// Adds one of the [`unlisted_agents`] to the file. Only those can be added, so a request can never name a command to
/// run.
pub async fn add_acp_agent(ctx: &Context, origin: &CommandOrigin, id: String) -> Result<Commit> {
    let add = {
        let ctx = ctx.clone();
        async move {
            let loaded_yaml = reload(&ctx).await?;
            if let Some(problem) = &loaded_yaml.problem {
                return Err(CommandError::Conflict(Problem::from_text(problem)).into());
            }
            let offered = unlisted_agents(&ctx).await?.into_iter().find(|agent| agent.id == id);
            let agent = offered
                .ok_or_else(|| CommandError::Invalid(problem::agent_not_found_here(format!("{id:.60}")).about("id")))?;
            run_blocking(move || studio_yaml::add_agent(&loaded_yaml.path, &agent)).await?;
            reload(&ctx).await?;
            Ok::<_, Error>(EffectResult::new((), [HostEvent::AcpAgentAdded { id }]))
        }
    };
    Ok(effects::run_and_record(ctx, origin, None, add).await?.commit)
}

/// Makes `tasks` match `wanted`: starts what is missing or has ended, and stops what has changed or is no longer
/// wanted. Each task has its own `JoinSet`, because dropping the set aborts it.
fn keep_running<T: PartialEq, F: Future<Output = ()> + Send + 'static>(
    tasks: &mut HashMap<String, (T, JoinSet<()>)>,
    wanted: HashMap<String, T>,
    work: impl Fn(&str, &T) -> F,
) {
    tasks.retain(|id, (spec, task)| wanted.get(id) == Some(spec) && task.try_join_next().is_none());
    for (id, spec) in wanted {
        tasks.entry(id).or_insert_with_key(|id| {
            let task = JoinSet::from_iter([work(id, &spec)]);
            (spec, task)
        });
    }
}

pub(crate) async fn run_agents_and_bots(ctx: Context) {
    let mut agents = HashMap::new();
    let mut bots = HashMap::new();
    let mut changes = ctx.state().studio_yaml.loaded_yaml.subscribe();
    loop {
        let loaded_yaml = changes.borrow_and_update().clone();
        let listed = loaded_yaml.agents.iter().map(|agent| (agent.id.clone(), Arc::as_ptr(agent).addr()));
        keep_running(&mut agents, listed.collect(), |id, _| {
            let agent = loaded_yaml.agent(id).cloned();
            async move {
                if let Some(agent) = agent {
                    agent.supervise().await;
                }
            }
        });
        // Only these settings need a restart. A bot reads the others each time it uses them.
        let listed =
            loaded_yaml.studio_yaml.bots.iter().map(|bot| (bot.id.clone(), (bot.channel, bot.adapter.clone())));
        keep_running(&mut bots, listed.collect(), |id, _| bots::run_bot(ctx.clone(), id.to_owned()));
        if tokio::time::timeout(INTERVAL, changes.changed()).await.is_err()
            && let Err(error) = reload(&ctx).await
        {
            tracing::warn!("the agents and bots could not be read: {error}");
        }
    }
}
