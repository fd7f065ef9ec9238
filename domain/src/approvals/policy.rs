//! Which requests are answered without a person, and by what.

use super::approval::{ApprovalPrompt, ApprovalScope, Decision, Verdict};
use super::approver::Approver;
use super::grant::GrantCoverage;
use super::rule::{self, RuleEffect, RuleSpec};
use crate::{GrantId, RuleId};

/// Everything that can answer a request instead of a person.
#[derive(Default)]
pub struct ApprovalPolicy<'a> {
    pub rules: Vec<(&'a RuleId, &'a RuleSpec)>,
    /// The grants that apply to this session and this backend.
    pub grants: Vec<(&'a GrantId, ApprovalScope, GrantCoverage<'a>)>,

    /// The turn came from a bot whose profile approves everything.
    pub auto_approve: bool,
}

impl<'a> ApprovalPolicy<'a> {
    /// The automatic decision, or `None` if a person must answer.
    pub fn decide(&self, prompt: &ApprovalPrompt) -> Option<Decision> {
        let by_rule =
            |id: &RuleId, verdict| Decision { rule: Some(id.clone()), ..Decision::new(verdict, ApprovalScope::Once) };
        match self.strictest_rule(prompt) {
            Some((id, RuleEffect::Deny)) => Some(by_rule(id, Verdict::Deny)),
            Some((_, RuleEffect::Ask)) => None,
            Some((id, RuleEffect::Allow)) => Some(by_rule(id, Verdict::Approve)),
            None => self.without_rules(prompt),
        }
    }

    pub(crate) fn strictest_rule(&self, prompt: &ApprovalPrompt) -> Option<(&'a RuleId, RuleEffect)> {
        rule::strictest_matching(prompt, &self.rules, |(_, spec)| spec).map(|(id, spec)| (*id, spec.effect))
    }

    /// The request, with what the rules that apply to it ask of its approver. Such a request can be approved only once.
    pub fn with_approver(&self, mut prompt: ApprovalPrompt) -> ApprovalPrompt {
        let rules = self.rules.iter().filter(|(_, spec)| spec.applies_to(&prompt));
        prompt.approver = rules.map(|(_, spec)| spec.approver).fold(Approver::default(), Approver::and);
        if !prompt.approver.is_anyone() {
            prompt.scopes.retain(|scope| *scope == ApprovalScope::Once);
        }
        prompt
    }

    /// The automatic decision for a request that no rule applies to.
    pub(crate) fn without_rules(&self, prompt: &ApprovalPrompt) -> Option<Decision> {
        let approval = Decision::new(Verdict::Approve, ApprovalScope::Once);
        if self.auto_approve {
            return Some(Decision { unopposed: true, ..approval });
        }
        // A backend that offers no lasting approval for a request wants a person to see each one.
        let mut usable = self.grants.iter().filter(|(_, scope, _)| prompt.scopes.contains(scope));
        let (id, ..) = usable.find(|(.., coverage)| coverage.covers(prompt))?;
        Some(Decision { grants: vec![(*id).clone()], ..approval })
    }
}
