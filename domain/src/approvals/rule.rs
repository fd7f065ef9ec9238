//! The user's rules, which answer requests by tool and pattern.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::approval::ApprovalPrompt;
use super::approver::Approver;
use super::pattern::{fits, is_found, matches};
use crate::aggregate::{aggregate, trimmed_name};
use crate::event::{events, same_fields};
use crate::{CommandError, ProjectId, RuleId, StreamId, problem};

/// What a rule does. When several rules apply, deny beats ask, and ask beats allow.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum RuleEffect {
    Allow,
    Ask,
    Deny,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct RuleSpec {
    pub effect: RuleEffect,
    /// A tool's name, in which `*` is any text.
    pub tool: String,
    /// The command or code, in which `*` is any text.
    pub pattern: String,
    /// Who may approve what an `ask` rule asks about.
    #[serde(flatten)]
    pub approver: Approver,
}

events! {
    pub enum RuleEvent, RuleEventType {
        /// With a `project`, the rule holds only in that project's chats.
        "rule.added"
            text("terms.pattern")
            safe("terms.tool")
            upcast(same_fields, same_fields)
            => Added { #[serde(rename = "terms")] spec: RuleSpec, project: Option<ProjectId> },
        "rule.removed" => Removed {},
    }
}

#[derive(Debug, Clone)]
pub enum RuleCommand {
    Add(RuleSpec, Option<ProjectId>),
    Remove,
}

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Rule {
    pub in_force: bool,
}

aggregate!(Rule, "rule", RuleCommand, RuleEvent);

impl Rule {
    pub fn stream(id: &RuleId) -> StreamId<Self> {
        StreamId::new(id.as_str(), None)
    }

    pub fn not_found() -> CommandError {
        CommandError::NotFound(problem::no_such_thing("rule"))
    }

    fn decide(&self, command: RuleCommand) -> Result<Vec<RuleEvent>, CommandError> {
        match command {
            RuleCommand::Add(spec, project) => Ok(vec![RuleEvent::Added { spec: spec.validated()?, project }]),
            RuleCommand::Remove if self.in_force => Ok(vec![RuleEvent::Removed {}]),
            RuleCommand::Remove => Err(Self::not_found()),
        }
    }

    fn evolve(&mut self, event: RuleEvent) {
        self.in_force = matches!(event, RuleEvent::Added { .. });
    }
}

impl RuleSpec {
    pub fn validated(self) -> Result<Self, CommandError> {
        let Self { effect, tool, pattern, approver } = self;
        if effect != RuleEffect::Ask && !approver.is_anyone() {
            return Err(CommandError::Invalid(problem::approver_needs_ask()));
        }
        let tool = trimmed_name("tool", Some(tool), 100)?.unwrap_or_else(|| "*".into()).to_lowercase();
        if !tool.chars().all(|c| c.is_ascii_alphanumeric() || "*_-.:".contains(c)) {
            return Err(CommandError::Invalid(problem::bad_tool_name()));
        }
        let pattern = trimmed_name("pattern", Some(pattern), 500)?;
        let pattern = pattern.ok_or(CommandError::Invalid(problem::pattern_required()))?;
        Ok(Self { effect, tool, pattern, approver })
    }

    /// Another tool that this rule applies to. A script can run shell commands, so an ask or deny rule for the terminal
    /// also applies to scripts.
    pub fn implied_tool(&self) -> Option<&'static str> {
        self.covers_tool("terminal").then_some("execute_code")
    }

    pub fn covers_tool(&self, tool: &str) -> bool {
        matches(&self.tool, &tool.to_lowercase())
    }

    /// Whether the rule could apply to some tool whose name starts with `prefix`.
    pub fn may_cover_tools_under(&self, prefix: &str) -> bool {
        let start = self.tool.split('*').next().unwrap_or_default();
        let prefix = prefix.to_lowercase();
        start.starts_with(&prefix) || (self.tool.contains('*') && prefix.starts_with(start))
    }

    /// Whether the call names files, and the pattern matches the resolved path of each.
    fn fits_paths(&self, prompt: &ApprovalPrompt) -> bool {
        let paths = prompt.gate.as_ref().map(|gate| gate.paths.as_slice()).unwrap_or_default();
        !paths.is_empty() && paths.iter().all(|path| matches(&self.pattern, path))
    }

    /// An allow rule must fit the whole action, or each file that it names. An ask or deny rule only has to occur somewhere in the request.
    pub fn applies_to(&self, prompt: &ApprovalPrompt) -> bool {
        let ApprovalPrompt { tool, action, reason, patterns, folder, gate, .. } = prompt;
        if self.effect == RuleEffect::Allow {
            // A request with neither the backend's patterns nor a folder was reconstructed by Studio, and may differ
            // from what really runs.
            return (!patterns.is_empty() || folder.is_some())
                && tool.as_deref().is_some_and(|tool| self.covers_tool(tool))
                && (self.pattern == "*" || self.fits_paths(prompt) || fits(&self.pattern, action));
        }
        let is_its_tool = |tool: &str| self.covers_tool(tool) || self.implied_tool() == Some(tool);
        // Only a pattern with a slash is matched against whole paths. Otherwise a word in the workspace's name would
        // stop every call.
        let paths = gate.iter().flat_map(|gate| &gate.paths).chain(folder).map(String::as_str);
        let workdir = reason.lines().filter(|line| gate.is_some() && line.starts_with("workdir: "));
        let texts: Vec<_> =
            [action.as_str()].into_iter().chain(workdir).chain(paths.filter(|_| self.pattern.contains('/'))).collect();
        tool.as_deref().is_none_or(is_its_tool) && is_found(&self.pattern, &texts.join(" "))
    }
}

/// The strictest rule that applies to the request, if any does.
pub fn strictest_matching<'a, T>(prompt: &ApprovalPrompt, rules: &'a [T], spec: fn(&T) -> &RuleSpec) -> Option<&'a T> {
    rules.iter().filter(|rule| spec(rule).applies_to(prompt)).max_by_key(|rule| spec(rule).effect)
}
