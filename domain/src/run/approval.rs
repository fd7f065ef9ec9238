//! A request for permission within a run. A decision counts once the backend has received it, so
//! deciding and delivering are separate facts.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::RunEvent;
use crate::aggregate::within;
use crate::pattern::fits_within_folder;
use crate::{ApprovalId, CallId, GrantId, Millis, Refusal, RuleId};

const MAX_PATTERN: usize = 500;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum Verdict {
    Approve,
    Deny,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum Scope {
    #[default]
    Once,
    Session,
    Always,
}

/// What the agent asks to do.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Question {
    /// The tool call that waits for the answer, where the backend lets us tell.
    pub call: Option<CallRef>,
    /// How the backend tells this request from a later one. One call can make several.
    pub mark: Option<String>,
    pub tool: Option<String>,
    pub action: String,
    pub reason: String,
    /// The backend's names for the kinds of danger.
    pub patterns: Vec<String>,
    /// Where it would run, if that is known. `.` is wherever the backend's agent starts.
    pub folder: Option<String>,
    pub scopes: Vec<Scope>,
    /// Studio's plugin asks, because the session is supervised or a rule names the tool. Hermes has seen no danger.
    pub screened: bool,
}

impl Question {
    /// Only a shell's commands are known well enough to tell what is chained to them.
    pub fn can_widen(&self) -> bool {
        self.tool.as_deref() == Some("terminal") && self.scopes.iter().any(|scope| *scope != Scope::Once)
    }

    fn check_pattern(&self, pattern: &str, scope: Scope) -> Result<(), Refusal> {
        let invalid = |why: &str| Err(Refusal::Invalid(format!("pattern: {why}")));
        within("pattern", pattern, MAX_PATTERN)?;
        match () {
            () if scope == Scope::Once => invalid("it needs the scope session or always"),
            () if !self.can_widen() => invalid("only a terminal command can be widened"),
            () if !fits_within_folder(pattern, &self.action) => invalid(
                "it must fit this command, and a * never stands for .., for a leading / or ~, or for any of ; & | < > ( ) { } $ `",
            ),
            () => Ok(()),
        }
    }
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct CallRef {
    pub message: u32,
    pub id: CallId,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Decision {
    pub verdict: Verdict,
    pub scope: Scope,
    /// What a lasting approval covers in place of the one command.
    pub pattern: Option<String>,
    /// The standing permissions that decided, if no person did.
    pub grants: Vec<GrantId>,
    /// Or the rule that did.
    pub rule: Option<RuleId>,
    /// Or there was nothing to decide: no rule was against the call, or a person had just allowed it.
    pub unopposed: bool,
}

impl Decision {
    pub fn new(verdict: Verdict, scope: Scope) -> Self {
        Self { verdict, scope, pattern: None, grants: Vec::new(), rule: None, unopposed: false }
    }

    /// No person was asked.
    pub fn is_standing(&self) -> bool {
        !self.grants.is_empty() || self.rule.is_some() || self.unopposed
    }
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub enum Stage {
    Asking,
    Delivering(Decision),
    Undelivered(Decision),
    Delivered(Verdict),
    Expired,
    Cancelled,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Approval {
    pub id: ApprovalId,
    pub question: Question,
    pub expires_at: Option<Millis>,
    pub stage: Stage,
    /// An earlier try to deliver this may have arrived, although nobody heard that it did.
    pub in_doubt: Option<Verdict>,
    pub(super) asked_a_person: bool,
}

impl Approval {
    pub fn not_found() -> Refusal {
        Refusal::NotFound("there is no such approval".into())
    }

    pub fn is_open(&self) -> bool {
        !matches!(self.stage, Stage::Delivered(_) | Stage::Expired | Stage::Cancelled)
    }

    pub fn decision(&self) -> Option<&Decision> {
        match &self.stage {
            Stage::Delivering(decision) | Stage::Undelivered(decision) => Some(decision),
            _ => None,
        }
    }

    pub(super) fn decide(&self, decision: Decision, now: Millis) -> Result<RunEvent, Refusal> {
        let settled = |how: &str| Err(Refusal::Conflict(format!("this request {how}")));
        let approval_id = self.id.clone();
        match &self.stage {
            Stage::Delivered(Verdict::Approve) => settled("is already approved"),
            Stage::Delivered(Verdict::Deny) => settled("is already denied"),
            Stage::Delivering(_) => settled("is already answered"),
            Stage::Expired => settled("has expired"),
            Stage::Cancelled => settled("was cancelled with its turn"),
            _ if self.expires_at.is_some_and(|deadline| now >= deadline) => settled("has expired"),
            _ if decision.scope != Scope::Once && !self.question.scopes.contains(&decision.scope) => {
                Err(Refusal::Invalid("scope: this request cannot be approved that widely; approve it once".into()))
            }
            Stage::Undelivered(earlier) if *earlier == decision => Ok(RunEvent::ApprovalRetried { approval_id }),
            Stage::Asking | Stage::Undelivered(_) => {
                decision.pattern.iter().try_for_each(|pattern| self.question.check_pattern(pattern, decision.scope))?;
                Ok(RunEvent::ApprovalDecided { approval_id, decision })
            }
        }
    }

    /// The backend has stopped waiting, and acted on `verdict` if on any. `is_cut_off` if the turn was stopped or lost.
    pub(super) fn close(&self, verdict: Option<Verdict>, is_cut_off: bool) -> Vec<RunEvent> {
        let approval_id = self.id.clone();
        match verdict {
            Some(verdict) if self.decision().is_some_and(|ours| ours.verdict == verdict) => {
                vec![RunEvent::ApprovalDelivered { approval_id, verdict }]
            }
            // It was allowed some other way. The command ran, and the record must not say otherwise.
            Some(verdict @ Verdict::Approve) => vec![
                RunEvent::ApprovalDecided {
                    approval_id: approval_id.clone(),
                    decision: Decision::new(verdict, Scope::Once),
                },
                RunEvent::ApprovalDelivered { approval_id, verdict },
            ],
            // Hermes also reports a stop as a denial, so one that nobody here gave counts as no answer.
            Some(Verdict::Deny) | None if is_cut_off => vec![RunEvent::ApprovalCancelled { approval_id }],
            Some(Verdict::Deny) | None => vec![RunEvent::ApprovalExpired { approval_id }],
        }
    }
}
