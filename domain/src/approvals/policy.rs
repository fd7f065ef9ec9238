//! Which requests are answered without a person, and by what.

use super::approval::{ApprovalPrompt, ApprovalScope, Decision, Verdict};
use super::grant::GrantCoverage;
use super::rule::{self, RuleEffect, RuleSpec};
use crate::{GrantId, RuleId};

/// Everything that can answer a request instead of a person.
#[derive(Default)]
pub struct ApprovalPolicy<'a> {
    pub rules: Vec<(&'a RuleId, &'a RuleSpec)>,
    /// The grants that apply to this session and this backend.
    pub grants: Vec<(&'a GrantId, ApprovalScope, GrantCoverage<'a>)>,
    pub is_supervised: bool,
    /// The turn came from a bot whose profile approves everything.
    pub auto_approve: bool,
    /// A person has just allowed this same call, and the backend now asks about it for a second reason.
    pub has_just_allowed: bool,
}

impl ApprovalPolicy<'_> {
    /// The automatic decision, or `None` if a person must answer.
    pub fn decide(&self, prompt: &ApprovalPrompt) -> Option<Decision> {
        let approval = Decision::new(Verdict::Approve, ApprovalScope::Once);
        let unopposed = Decision { unopposed: true, ..approval.clone() };
        let by_rule = |id: &RuleId, verdict| Decision { rule: Some(id.clone()), verdict, ..approval.clone() };
        match rule::strictest_matching(prompt, &self.rules, |(_, spec)| spec).map(|(id, spec)| (id, spec.effect)) {
            Some((id, RuleEffect::Deny)) => Some(by_rule(id, Verdict::Deny)),
            _ if self.has_just_allowed => Some(unopposed),
            Some((_, RuleEffect::Ask)) => None,
            // A request that was found by polling may come from the plugin, and in a supervised session a person must
            // answer those.
            _ if self.is_supervised && !prompt.from_plugin && prompt.patterns.is_empty() => None,
            Some((id, RuleEffect::Allow)) => Some(by_rule(id, Verdict::Approve)),
            None if prompt.from_plugin => (!self.is_supervised).then_some(unopposed),
            None if self.auto_approve && !self.is_supervised => Some(unopposed),
            None => {
                // A backend that offers no lasting approval for a request wants a person to see each one.
                let mut usable = self.grants.iter().filter(|(_, scope, _)| prompt.scopes.contains(scope));
                let (id, ..) = usable.find(|(.., coverage)| coverage.covers(prompt))?;
                Some(Decision { grants: vec![(*id).clone()], ..approval })
            }
        }
    }
}
