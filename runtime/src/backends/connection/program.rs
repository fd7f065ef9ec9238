//! Backends that are programs on this machine: ACP agents and the Hermes command line. Nothing probes them.

use std::sync::Arc;

use studio_agents::{AcpAgent, AgentCapabilities, Backend, CommandLine, Model, ProbeResult, SessionOptions};
use studio_domain::backends::backend;
use studio_domain::chat::run::{Failure, FailureCause};
use studio_domain::problem;

use super::Connection;
use crate::Context;
use crate::backends::studio_yaml;

#[derive(Clone)]
pub enum Executor {
    Acp(Arc<AcpAgent>),
    CommandLine(Box<CommandLine>),
}

impl Executor {
    /// A client for anything but running a turn. For a turn, an ACP agent needs the session's own options.
    pub(super) fn backend(&self) -> Box<dyn Backend> {
        match self {
            Self::Acp(agent) => Box::new(agent.clone().with_options(SessionOptions::default())),
            Self::CommandLine(program) => program.clone(),
        }
    }
}

impl Connection {
    pub fn agent(&self) -> Option<&Arc<AcpAgent>> {
        if let Some(Executor::Acp(agent)) = &self.executor { Some(agent) } else { None }
    }

    /// What the ACP agent offers. Empty for every other kind of backend.
    pub fn capabilities(&self) -> AgentCapabilities {
        self.agent().map(|agent| agent.capabilities()).unwrap_or_default()
    }
}

/// `None` if the id is of another kind of backend.
pub(super) fn connect(ctx: &Context, id: &str) -> Option<Connection> {
    if id == backend::COMMAND_LINE {
        let program = &ctx.config().command_line;
        let executor = Executor::CommandLine(program.clone().into());
        return Some(to_program(id, executor, program.unavailable_reason(), None, program.default_model.clone()));
    }
    let loaded_yaml = studio_yaml::current(ctx);
    let Some(agent) = loaded_yaml.agent(backend::agent_of(id)?) else {
        let problem = problem::agent_not_listed(format!("{id:.60}"), loaded_yaml.path.display());
        return Some(Connection::failed(Failure::new(FailureCause::Rejected, problem)));
    };
    let models = agent.capabilities().models;
    let offered = models.ids().into_iter().map(Model::named).collect();
    Some(to_program(id, Executor::Acp(agent.clone()), agent.unavailable_reason(), Some(offered), models.default))
}

fn to_program(
    id: &str,
    executor: Executor,
    problem: Option<Failure>,
    models: Option<Vec<Model>>,
    default_model: Option<String>,
) -> Connection {
    Connection {
        probe: ProbeResult { problem, models, model_configured: true, ..ProbeResult::default() },
        default_model,
        executor: Some(executor),
        ..Connection::failed(Failure::new(FailureCause::Rejected, problem::backend_has_no_address(id)))
    }
}
