//! Commands on rules, and how far the backends let a rule hold.

use studio_domain::RuleId;
use studio_domain::rule::{Effect, Rule, RuleCommand, Terms};
use studio_host::ApprovalMode;
use studio_store::{Commit, Origin};

use crate::connection::{Connection, Executor, Mode};
use crate::{Result, Studio, Supervision};

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Enforcement {
    /// No backend asks about this tool.
    None,
    /// Some calls are made without asking, and the rule does not see those.
    Partial,
    Full,
}

impl Enforcement {
    pub fn of(terms: &Terms, connections: &[std::sync::Arc<Connection>]) -> Self {
        let with_tools = connections.iter().filter(|connection| match &connection.executor {
            Some(Executor::CommandLine(program)) => program.enabled,
            Some(Executor::Acp(_)) => true,
            None => connection.mode() != Mode::Portable,
        });
        with_tools
            .map(|connection| Self::on(terms, connection))
            .reduce(|a, b| if a == b { a } else { Self::Partial })
            .unwrap_or(Self::None)
    }

    fn on(terms: &Terms, connection: &Connection) -> Self {
        let policy = connection.approval_policy();
        match policy.as_ref().map(|policy| policy.mode) {
            // An ACP agent decides for itself what to ask about, and the command line cannot ask.
            _ if connection.agent().is_some() => Self::Partial,
            _ if connection.executor.is_some() => Self::None,
            _ if terms.effect != Effect::Allow && Supervision::of(connection) == Supervision::Ready => Self::Full,
            _ if !terms.covers_tool("terminal") && !terms.covers_tool("execute_code") => Self::None,
            Some(ApprovalMode::Off) => Self::None,
            Some(ApprovalMode::Manual)
                if terms.tool == "execute_code"
                    && policy.is_some_and(|policy| policy.allowlist.is_empty() && policy.runs_here) =>
            {
                Self::Full
            }
            _ => Self::Partial,
        }
    }
}

impl Studio {
    pub async fn change_rule(&self, origin: &Origin, id: &RuleId, command: RuleCommand) -> Result<Commit> {
        let commit = self.store.execute(origin, Rule::stream(id), command).await?;
        self.watch_open_runs().await?;
        Ok(commit)
    }
}
