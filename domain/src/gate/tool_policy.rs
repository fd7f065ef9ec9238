//! Whether a tool call runs, asks or is refused, and whether it runs in the sandbox.

use std::path::{Path, PathBuf};

use super::mode::Mode;
use super::tool_call::{QUESTION_TOOL, ToolCall, ToolKind};
use crate::approvals::approval::{ApprovalPrompt, ApprovalScope, Decision, Verdict};
use crate::approvals::policy::ApprovalPolicy;
use crate::approvals::rule::{RuleEffect, RuleSpec};

const PLAN_REFUSAL: &str = "BLOCKED: this session is in plan mode, where nothing can be changed. Do not try another \
    way. Say what you would do instead; the user can then accept your plan.";

const MEMBER_REFUSAL: &str = "BLOCKED: this turn is a member's, and cannot use anything outside its sandbox. Do not try \
    another way. Only an admin's turn can do this.";

/// What the gate knows about the turn that makes a call.
pub struct ToolPolicy<'a> {
    pub mode: Mode,
    pub has_sandbox: bool,
    pub has_network: bool,
    /// Every call asks, and only a deny rule can answer in a person's place.
    pub is_supervised: bool,
    /// The turn is that of someone who is no admin, so nothing in it leaves the sandbox.
    pub is_members: bool,
    pub approvals: ApprovalPolicy<'a>,
    /// The files that hold Studio's and Hermes's secrets.
    pub secrets: Vec<PathBuf>,
}

#[derive(Debug, Clone, PartialEq)]
pub enum Ruling {
    Run,
    /// The text is what the model is told.
    Refuse(&'static str),
    /// The ruling needs [`ToolCall::details`].
    NeedsDetails,
    /// A person decides, unless a rule or a grant already has.
    Ask {
        prompt: Box<ApprovalPrompt>,
        decision: Option<Decision>,
    },
}

impl ToolPolicy<'_> {
    pub fn rule_on(&self, call: &ToolCall) -> Ruling {
        let leaves_sandbox = self.leaves_sandbox(call);
        let prompt = call.prompt(leaves_sandbox);
        let rule = self.approvals.strictest_rule(&prompt);
        let by_rule =
            |verdict| Decision { rule: rule.map(|(id, _)| id.clone()), ..Decision::new(verdict, ApprovalScope::Once) };
        let decision = match rule.map(|(_, effect)| effect) {
            Some(RuleEffect::Deny) => Some(by_rule(Verdict::Deny)),
            _ if self.mode == Mode::Plan && !self.changes_nothing(call) => return Ruling::Refuse(PLAN_REFUSAL),
            _ if self.is_members && !self.is_open_to_members(call) => return Ruling::Refuse(MEMBER_REFUSAL),
            _ if call.tool == QUESTION_TOOL => return Ruling::Run,
            // What the user allowed for the sandbox says nothing about leaving it.
            _ if self.is_supervised || leaves_sandbox => None,
            Some(RuleEffect::Ask) => None,
            _ if !self.asks_about(call) => return Ruling::Run,
            Some(RuleEffect::Allow) => Some(by_rule(Verdict::Approve)),
            None => match (self.approvals.without_rules(&prompt), &call.details) {
                (None, Some(details)) if self.mode == Mode::Full && details.is_waived => return Ruling::Run,
                (decision, _) => decision,
            },
        };
        if decision.is_none() && call.details.is_none() {
            return Ruling::NeedsDetails;
        }
        Ruling::Ask { prompt: Box::new(self.approvals.with_approver(prompt)), decision }
    }

    /// Whether Hermes may review its memory and skills after its reply. Nobody is asked about a review's calls, so it is
    /// left out where they would ask.
    pub fn may_review(&self) -> bool {
        let is_against = |rule: &RuleSpec| {
            rule.effect != RuleEffect::Allow && ["memory", "skill_manage"].iter().any(|tool| rule.covers_tool(tool))
        };
        self.mode >= Mode::Workspace
            && !self.is_supervised
            && !self.is_members
            && !self.approvals.rules.iter().any(|(_, rule)| is_against(rule))
    }

    /// A review has only the memory and skill tools, and only while it can use them unasked.
    pub fn lets_review_make(&self, call: &ToolCall) -> bool {
        let is_learning = call.kind() == ToolKind::Learning || ["skills_list", "skill_view"].contains(&&*call.tool);
        is_learning && self.may_review() && matches!(self.rule_on(call), Ruling::Run)
    }

    /// Whether the programs that the call starts are confined. In `ask` they are, unless a person has seen this very call.
    pub fn is_sandboxed(&self, call: &ToolCall, approval: Option<&Decision>) -> bool {
        let was_seen = approval.is_some_and(|decision| decision.rule.is_none() && !decision.unopposed);
        self.has_sandbox
            && match (self.mode, call.kind()) {
                (Mode::Full, _)
                | (_, ToolKind::Fetch | ToolKind::Learning | ToolKind::Scheduling | ToolKind::Unconfined) => false,
                (Mode::Plan, _) => true,
                (Mode::Ask, ToolKind::Command | ToolKind::Write) if was_seen && !self.is_members => false,
                (Mode::Ask | Mode::Workspace, _) => !call.outside_sandbox,
            }
    }

    /// Skills and the gateway's jobs are everyone's, so a member changes neither. A tool that the sandbox cannot confine
    /// is open to them only if a rule names it.
    fn is_open_to_members(&self, call: &ToolCall) -> bool {
        let is_named = |(_, rule): &(_, &RuleSpec)| {
            !rule.tool.starts_with('*') && rule.effect != RuleEffect::Deny && rule.covers_tool(&call.tool)
        };
        self.has_sandbox
            && !self.leaves_sandbox(call)
            && !["skill_manage", "cronjob"].contains(&call.tool.as_str())
            && (call.kind() != ToolKind::Unconfined || self.approvals.rules.iter().any(is_named))
    }

    fn leaves_sandbox(&self, call: &ToolCall) -> bool {
        match self.mode {
            Mode::Full | Mode::Plan => false,
            Mode::Ask | Mode::Workspace => {
                call.outside_sandbox || call.kind() == ToolKind::Scheduling || call.opens_local_address()
            }
        }
    }

    /// A command counts only in the sandbox, which is read-only in plan mode.
    fn changes_nothing(&self, call: &ToolCall) -> bool {
        match call.kind() {
            ToolKind::Read | ToolKind::Fetch => !call.outside_sandbox,
            ToolKind::Command => {
                self.has_sandbox && !call.outside_sandbox && (call.dangers.is_empty() || call.tool == "execute_code")
            }
            _ => false,
        }
    }

    fn asks_about(&self, call: &ToolCall) -> bool {
        match (self.mode, call.kind()) {
            (Mode::Full, _) => !call.dangers.is_empty(),
            (_, ToolKind::Read) => !self.has_sandbox && self.reads_secrets(call),
            (_, ToolKind::Fetch) => !self.has_network,
            (Mode::Ask, _) => true,
            // Hermes finds every script dangerous only because it cannot confine one.
            (_, ToolKind::Command) if call.tool == "execute_code" => false,
            (_, ToolKind::Unconfined) if call.tool.starts_with("browser_") && !self.has_network => true,
            _ => !call.dangers.is_empty(),
        }
    }

    fn reads_secrets(&self, call: &ToolCall) -> bool {
        let overlaps =
            |path: &Path| self.secrets.iter().any(|secret| path.starts_with(secret) || secret.starts_with(path));
        call.paths.iter().map(Path::new).any(overlaps)
    }
}
