//! Keeps the agents and the bots in step with the file that lists them.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use studio_agents::{AcpAgent, Program};
use studio_domain::host::HostEvent;
use studio_domain::{Refusal, backend};
use studio_host::assistant::{self, Assistant, DEFAULT_WORKSPACE};
use studio_host::{HermesHome, child, hermes, profiles};
use studio_store::{Commit, Origin};
use tokio::sync::{Mutex, watch};
use tokio::task::JoinSet;

use crate::host::{Deed, on_disk};
use crate::{Config, Error, Result, Studio, bots};

const INTERVAL: Duration = Duration::from_secs(2);

/// The file as it last made sense.
#[derive(Default)]
pub struct Lineup {
    pub path: PathBuf,
    pub assistant: Assistant,
    pub agents: Vec<Arc<AcpAgent>>,
    /// What is wrong with the file as it is now.
    pub problem: Option<String>,
}

#[derive(Default)]
pub(crate) struct Watched {
    lineup: watch::Sender<Arc<Lineup>>,
    reading: Mutex<()>,
    pub bots: bots::States,
}

impl Config {
    pub fn read_assistant(&self) -> (PathBuf, Result<Assistant, String>) {
        assistant::read(&self.assistant, &self.hermes_home.join(studio_host::config::FILE))
    }

    pub fn default_workspace(&self) -> PathBuf {
        // Hermes's own setup names the user's home folder, which is no place for other agents or for scripts.
        let configured =
            || HermesHome::read(&self.hermes_home).agent_folder().filter(|it| !self.hermes_home.starts_with(it));
        self.workspace.clone().or_else(configured).unwrap_or_else(|| self.hermes_home.join(profiles::WORKSPACE))
    }

    /// What the file browser leaves out of an agent's folder that holds it, such as the user's home folder.
    pub(crate) fn secret_paths(&self) -> Vec<PathBuf> {
        let in_home = [".env", "auth.json", "config.yaml", "profiles", "trash"].map(|name| self.hermes_home.join(name));
        let in_data = ["token", "secret.key"].map(|name| self.data_folder.join(name));
        let whole = [self.data_folder.clone(), self.assistant.clone(), self.hermes_home.clone()];
        whole.into_iter().chain(in_home).chain(in_data).collect()
    }

    pub fn installed_agents(&self) -> Vec<assistant::Agent> {
        assistant::installed_agents(hermes::find(self.hermes_checkout.as_deref(), &self.own_hermes).as_deref())
    }

    pub(crate) fn program(&self, agent: &assistant::Agent) -> Program {
        let own = agent.env.iter().map(|(name, value)| (name.into(), value.into()));
        Program {
            command: agent.command.clone(),
            arguments: agent.args.clone(),
            environment: child::environment_in(&self.hermes_home).into_iter().chain(own).collect(),
            folder: Some(self.default_workspace()),
        }
    }
}

impl Lineup {
    pub fn agent(&self, id: &str) -> Option<&Arc<AcpAgent>> {
        self.agents.iter().find(|agent| agent.id == id)
    }

    pub fn workspace_ids(&self) -> Vec<String> {
        let listed = self.assistant.workspaces.iter().map(|workspace| workspace.id.clone());
        [DEFAULT_WORKSPACE.to_owned()].into_iter().chain(listed.filter(|id| id != DEFAULT_WORKSPACE)).collect()
    }

    /// The backend that a profile means by this name.
    pub(crate) fn backend_for(&self, name: &str) -> String {
        if self.agent(name).is_some() { backend::for_agent(name) } else { name.to_owned() }
    }
}

impl Studio {
    pub fn lineup(&self) -> Arc<Lineup> {
        self.assistant.lineup.borrow().clone()
    }

    /// An agent whose entry has not changed keeps its process.
    pub(crate) async fn read_lineup(&self) -> Result<Arc<Lineup>> {
        let (_held, studio) = (self.assistant.reading.lock().await, self.clone());
        let read = move || {
            let (path, read) = studio.config.read_assistant();
            if read.as_ref().is_ok_and(|read| !read.agents.is_empty()) {
                // An agent that cannot start there says why.
                std::fs::create_dir_all(studio.config.default_workspace()).ok();
            }
            Ok((path, read))
        };
        let ((path, read), old) = (on_disk(read).await?, self.lineup());
        let (problem, assistant) = (read.clone().err(), read.unwrap_or_else(|_| old.assistant.clone()));
        if (&path, &problem, &assistant) != (&old.path, &old.problem, &old.assistant) {
            problem.iter().for_each(|problem| tracing::warn!("{problem}"));
            assistant.warnings.iter().for_each(|warning| tracing::warn!("{}, {warning}", path.display()));
            let agent = |entry: &assistant::Agent| {
                let kept = old.agent(&entry.id).filter(|_| old.assistant.agents.contains(entry));
                kept.cloned().unwrap_or_else(|| Arc::new(AcpAgent::new(entry.id.clone(), self.config.program(entry))))
            };
            let agents = assistant.agents.iter().map(agent).collect();
            self.assistant.lineup.send_replace(Arc::new(Lineup { path, assistant, agents, problem }));
        }
        Ok(self.lineup())
    }

    /// The known agents on this machine that the file does not have.
    pub async fn agents_to_offer(&self) -> Result<Vec<assistant::Agent>> {
        let (studio, lineup) = (self.clone(), self.lineup());
        let mut found = on_disk(move || Ok(studio.config.installed_agents())).await?;
        let is_listed = |it: &assistant::Agent| {
            lineup
                .agents
                .iter()
                .any(|agent| agent.id == it.id || agent.program.find() == Some(it.command.clone().into()))
        };
        found.retain(|agent| !is_listed(agent));
        Ok(found)
    }

    /// Only one that is offered, so that no request names a command to run.
    pub async fn add_acp_agent(&self, origin: &Origin, id: String) -> Result<Commit> {
        let studio = self.clone();
        let add = async move {
            let lineup = studio.read_lineup().await?;
            lineup.problem.clone().map_or(Ok(()), |problem| Err(Refusal::Conflict(problem)))?;
            let offered = studio.agents_to_offer().await?.into_iter().find(|agent| agent.id == id);
            let agent = offered.ok_or_else(|| {
                Refusal::Invalid(format!("id: {id:.60} is not among the agents that are found and not yet added"))
            })?;
            on_disk(move || assistant::add_agent(&lineup.path, &agent)).await?;
            studio.read_lineup().await?;
            Ok::<_, Error>(Deed::new((), [HostEvent::AcpAgentAdded { id }]))
        };
        Ok(self.enact(origin, None, add).await?.commit)
    }
}

/// Each task is a set of its own, as dropping that ends it.
fn keep_running<T: PartialEq, F: Future<Output = ()> + Send + 'static>(
    tasks: &mut HashMap<String, (T, JoinSet<()>)>,
    wanted: HashMap<String, T>,
    work: impl Fn(&str, &T) -> F,
) {
    tasks.retain(|id, (terms, task)| wanted.get(id) == Some(terms) && task.try_join_next().is_none());
    for (id, terms) in wanted {
        tasks.entry(id).or_insert_with_key(|id| {
            let task = JoinSet::from_iter([work(id, &terms)]);
            (terms, task)
        });
    }
}

pub(crate) async fn tend(studio: Studio) {
    let (mut agents, mut bots, mut changes) = (HashMap::new(), HashMap::new(), studio.assistant.lineup.subscribe());
    loop {
        let lineup = changes.borrow_and_update().clone();
        let listed = lineup.agents.iter().map(|agent| (agent.id.clone(), Arc::as_ptr(agent).addr()));
        keep_running(&mut agents, listed.collect(), |id, _| {
            let agent = lineup.agent(id).cloned();
            async move {
                if let Some(agent) = agent {
                    agent.supervise().await;
                }
            }
        });
        // A bot reads the rest of its settings as it goes.
        let listed = lineup.assistant.bots.iter().map(|bot| (bot.id.clone(), (bot.channel, bot.adapter.clone())));
        keep_running(&mut bots, listed.collect(), |id, _| bots::keep(studio.clone(), id.to_owned()));
        if tokio::time::timeout(INTERVAL, changes.changed()).await.is_err()
            && let Err(error) = studio.read_lineup().await
        {
            tracing::warn!("the agents and bots could not be read: {error}");
        }
    }
}
