//! Which requests are answered without a person, and by what.

use super::{Decision, Question, Scope, Verdict};
use crate::grant::Coverage;
use crate::rule::{self, Effect, Terms};
use crate::{GrantId, RuleId};

/// All that can answer in a person's place.
#[derive(Default)]
pub struct Standing<'a> {
    pub rules: Vec<(&'a RuleId, &'a Terms)>,
    /// Those of this session and this backend.
    pub grants: Vec<(&'a GrantId, Scope, Coverage<'a>)>,
    pub is_supervised: bool,
    /// The turn came from a bot whose profile approves everything.
    pub auto_approve: bool,
    /// A person has allowed this very call, which is now asked about for a second reason.
    pub has_just_allowed: bool,
}

impl Standing<'_> {
    /// `None` if a person must answer.
    pub fn decide(&self, question: &Question) -> Option<Decision> {
        let approval = Decision::new(Verdict::Approve, Scope::Once);
        let unopposed = Decision { unopposed: true, ..approval.clone() };
        let by_rule = |id: &RuleId, verdict| Decision { rule: Some(id.clone()), verdict, ..approval.clone() };
        match rule::deciding(question, &self.rules, |(_, terms)| terms).map(|(id, terms)| (id, terms.effect)) {
            Some((id, Effect::Deny)) => Some(by_rule(id, Verdict::Deny)),
            _ if self.has_just_allowed => Some(unopposed),
            Some((_, Effect::Ask)) => None,
            // A request that was found by polling may be the plugin's, which supervision leaves to a person.
            _ if self.is_supervised && !question.screened && question.patterns.is_empty() => None,
            Some((id, Effect::Allow)) => Some(by_rule(id, Verdict::Approve)),
            None if question.screened => (!self.is_supervised).then_some(unopposed),
            None if self.auto_approve && !self.is_supervised => Some(unopposed),
            None => {
                // A backend that offers no lasting approval for a request wants a person to see each one.
                let mut usable = self.grants.iter().filter(|(_, scope, _)| question.scopes.contains(scope));
                let (id, ..) = usable.find(|(.., coverage)| coverage.covers(question))?;
                Some(Decision { grants: vec![(*id).clone()], ..approval })
            }
        }
    }
}
