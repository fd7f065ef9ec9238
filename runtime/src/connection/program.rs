//! Backends that are programs on this machine: ACP agents and the Hermes command line. Nothing probes them.

use std::sync::Arc;

use studio_agents::{AcpAgent, Backend, CommandLine, Findings, Model, Offer, Seat};
use studio_domain::backend;
use studio_domain::run::{Cause, Failure};

use super::Connection;
use crate::Studio;

#[derive(Clone)]
pub enum Executor {
    Acp(Arc<AcpAgent>),
    CommandLine(Box<CommandLine>),
}

impl Executor {
    /// For all but a turn, for which an ACP agent needs its seat.
    pub(super) fn backend(&self) -> Box<dyn Backend> {
        match self {
            Self::Acp(agent) => Box::new(agent.clone().sit(Seat::default())),
            Self::CommandLine(program) => program.clone(),
        }
    }
}

impl Connection {
    pub fn agent(&self) -> Option<&Arc<AcpAgent>> {
        if let Some(Executor::Acp(agent)) = &self.executor { Some(agent) } else { None }
    }

    /// Empty for any but an ACP agent.
    pub fn offer(&self) -> Offer {
        self.agent().map(|agent| agent.offer()).unwrap_or_default()
    }
}

/// `None` if the id is of another kind of backend.
pub(super) fn connect(studio: &Studio, id: &str) -> Option<Connection> {
    let (executor, problem, models, default_model) = if id == backend::COMMAND_LINE {
        let program = &studio.config.command_line;
        (Executor::CommandLine(program.clone().into()), program.obstacle(), None, program.default_model.clone())
    } else if let Some(agent) = studio.lineup().agent(backend::agent_of(id)?) {
        let models = agent.offer().models;
        (
            Executor::Acp(agent.clone()),
            agent.obstacle(),
            Some(models.ids().into_iter().map(Model::named).collect()),
            models.usual,
        )
    } else {
        let why = format!("The agent {id:.60} is not in {}. Choose another backend.", studio.lineup().path.display());
        return Some(Connection::failed(Failure::new(Cause::Rejected, why)));
    };
    Some(Connection {
        findings: Findings { problem, models, model_configured: true, ..Findings::default() },
        default_model,
        executor: Some(executor),
        ..Connection::failed(Failure::new(Cause::Rejected, format!("{id} has no address.")))
    })
}
