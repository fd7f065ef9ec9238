//! Commands on rules, and how far the backends let a rule hold.

use std::collections::BTreeSet;

use studio_agents::AcpAgent;
use studio_domain::RuleId;
use studio_domain::rule::{Effect, Rule, RuleCommand, Terms};
use studio_host::ApprovalMode;
use studio_store::{Commit, Origin};

use crate::connection::{Connection, Executor, Mode};
use crate::{Result, Studio, Supervision};

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Enforcement {
    /// No backend has this tool, or none asks about it.
    None,
    /// Some calls are made without asking, and the rule does not see those.
    Partial,
    /// It names a tool of an MCP server, and holds if that server has one by this name.
    Unconfirmed,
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
            .reduce(|a, b| match (a.min(b), a.max(b)) {
                (Self::None, Self::Unconfirmed) => Self::Unconfirmed,
                _ if a == b => a,
                _ => Self::Partial,
            })
            .unwrap_or(Self::None)
    }

    fn on(terms: &Terms, connection: &Connection) -> Self {
        let policy = connection.approval_policy();
        match policy.as_ref().map(|policy| policy.mode) {
            // An ACP agent decides for itself what to ask about, and the command line cannot ask.
            _ if connection.agent().is_some() && AcpAgent::TOOLS.iter().any(|tool| terms.covers_tool(tool)) => {
                Self::Partial
            }
            _ if connection.executor.is_some() => Self::None,
            _ if terms.effect != Effect::Allow && Supervision::of(connection) == Supervision::Ready => {
                if connection.tools.iter().any(|tool| terms.covers_tool(tool)) {
                    Self::Full
                } else if connection.mcp_prefixes().iter().any(|prefix| terms.may_cover_tools_under(prefix)) {
                    Self::Unconfirmed
                } else {
                    Self::None
                }
            }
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

/// The tools that a rule can name with these backends.
pub fn tools_for_rules(connections: &[std::sync::Arc<Connection>]) -> BTreeSet<String> {
    let of_agents = AcpAgent::TOOLS.into_iter().filter(|_| connections.iter().any(|it| it.agent().is_some()));
    let always = ["terminal", "execute_code"].into_iter().chain(of_agents).map(str::to_owned);
    always.chain(connections.iter().flat_map(|connection| connection.tools.clone())).collect()
}

impl Studio {
    pub async fn change_rule(&self, origin: &Origin, id: &RuleId, command: RuleCommand) -> Result<Commit> {
        let commit = self.store.execute(origin, Rule::stream(id), command).await?;
        self.watch_open_runs().await?;
        Ok(commit)
    }
}
