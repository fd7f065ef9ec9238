//! Commands on rules, and how far each backend can enforce one.

use std::collections::BTreeSet;
use std::sync::Arc;

use studio_agents::AcpAgent;
use studio_domain::approvals::rule::{Rule, RuleCommand, RuleSpec};
use studio_domain::{ProjectId, RuleId};
use studio_host::hermes::home::ApprovalMode;
use studio_projections::approvals::rules::RuleRow;
use studio_store::{CommandOrigin, Commit, new_id};

use crate::backends::connection::{Connection, Executor, Mode};
use crate::projects::placement;
use crate::{Context, Result};

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Enforcement {
    /// No backend has this tool, or none asks about it.
    None,
    /// Some calls are made without asking, and the rule does not see those.
    Partial,
    /// The rule names a tool of an MCP server, and applies only if that server has a tool of this name.
    Unconfirmed,
    Full,
}

impl Enforcement {
    /// Across all backends that have tools. A removed rule is not enforced.
    pub fn of(rule: &RuleRow, connections: &[Arc<Connection>]) -> Self {
        if rule.removed {
            return Self::None;
        }
        let with_tools = connections.iter().filter(|connection| match &connection.executor {
            Some(Executor::CommandLine(program)) => program.enabled,
            Some(Executor::Acp(_)) => true,
            None => connection.mode() != Mode::Portable,
        });
        with_tools
            .map(|connection| Self::on(&rule.spec, connection))
            .reduce(|a, b| match (a.min(b), a.max(b)) {
                (Self::None, Self::Unconfirmed) => Self::Unconfirmed,
                _ if a == b => a,
                _ => Self::Partial,
            })
            .unwrap_or(Self::None)
    }

    fn on(spec: &RuleSpec, connection: &Connection) -> Self {
        let policy = connection.approval_policy();
        match policy.as_ref().map(|policy| policy.mode) {
            // An ACP agent decides for itself what to ask about, and the command line cannot ask.
            _ if connection.agent().is_some() && AcpAgent::TOOLS.iter().any(|tool| spec.covers_tool(tool)) => {
                Self::Partial
            }
            _ if connection.executor.is_some() => Self::None,
            _ if connection.gate.is_some() => {
                if connection.tools.iter().any(|tool| spec.covers_tool(tool)) {
                    Self::Full
                } else if connection.mcp_prefixes().iter().any(|prefix| spec.may_cover_tools_under(prefix)) {
                    Self::Unconfirmed
                } else {
                    Self::None
                }
            }
            _ if !spec.covers_tool("terminal") && !spec.covers_tool("execute_code") => Self::None,
            Some(ApprovalMode::Off) => Self::None,
            Some(ApprovalMode::Manual)
                if spec.tool == "execute_code"
                    && policy.is_some_and(|policy| policy.allowlist.is_empty() && policy.runs_here) =>
            {
                Self::Full
            }
            _ => Self::Partial,
        }
    }
}

/// The tools that a rule can name with these backends.
pub fn nameable_tools(connections: &[Arc<Connection>]) -> BTreeSet<String> {
    let mut tools = BTreeSet::from(["terminal", "execute_code"].map(str::to_owned));
    if connections.iter().any(|connection| connection.agent().is_some()) {
        tools.extend(AcpAgent::TOOLS.map(str::to_owned));
    }
    tools.extend(connections.iter().flat_map(|connection| connection.tools.clone()));
    tools
}

pub async fn add(ctx: &Context, origin: &CommandOrigin, spec: RuleSpec, project: Option<ProjectId>) -> Result<Commit> {
    placement::check_new_choice(ctx, project.as_ref(), None).await?;
    execute(ctx, origin, &RuleId::new(new_id()), RuleCommand::Add(spec, project)).await
}

pub async fn remove(ctx: &Context, origin: &CommandOrigin, id: &RuleId) -> Result<Commit> {
    execute(ctx, origin, id, RuleCommand::Remove).await
}

async fn execute(ctx: &Context, origin: &CommandOrigin, id: &RuleId, command: RuleCommand) -> Result<Commit> {
    Ok(ctx.store().execute(origin, Rule::stream(id), command).await?)
}
