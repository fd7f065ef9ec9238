//! A request for permission within a run. A decision takes effect only when the backend receives it, so deciding and
//! delivering are separate events.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::approver::Approver;
use super::pattern::fits_within_folder;
use crate::aggregate::check_length;
use crate::chat::run::RunEvent;
use crate::gate::record::CallKey;
use crate::{ApprovalId, CallId, CommandError, GrantId, Millis, RuleId, problem};

const MAX_PATTERN: usize = 500;
const MAX_REASON: usize = 4000;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum Verdict {
    Approve,
    Deny,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum ApprovalScope {
    #[default]
    Once,
    Session,
    Always,
}

/// What the agent asks to do.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct ApprovalPrompt {
    /// The tool call that is waiting for the answer, if the backend identifies it.
    pub call: Option<CallRef>,
    /// The backend's identifier for this request. One tool call can make several requests.
    #[serde(rename = "mark")]
    pub request_id: Option<String>,
    pub tool: Option<String>,
    pub action: String,
    pub reason: String,
    /// The backend's names for the kinds of danger.
    pub patterns: Vec<String>,
    /// The folder that the action would run in, if known. `.` is the folder where the backend's agent starts.
    pub folder: Option<String>,
    pub scopes: Vec<ApprovalScope>,
    /// Studio asks, because of the mode or a rule. Hermes itself saw no danger.
    #[serde(rename = "screened")]
    pub from_plugin: bool,
    /// Set for a call that waits at the gate.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub gate: Option<GatedCall>,
    /// What the rules ask of whoever approves it.
    #[serde(default, skip_serializing_if = "Approver::is_anyone")]
    pub approver: Approver,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct GatedCall {
    pub key: CallKey,
    pub subagent: Option<CallKey>,
    /// What a write would change, as a unified diff.
    pub diff: Option<String>,
    /// The resolved paths of the files that the call names.
    pub paths: Vec<String>,
    pub leaves_sandbox: bool,
}

impl ApprovalPrompt {
    /// Whether the user may approve a pattern instead of this one action. That is allowed only for shell commands,
    /// because only there can Studio detect a chained command.
    pub fn can_widen(&self) -> bool {
        self.tool.as_deref() == Some("terminal") && self.scopes.iter().any(|scope| *scope != ApprovalScope::Once)
    }

    fn check_pattern(&self, pattern: &str, scope: ApprovalScope) -> Result<(), CommandError> {
        check_length("pattern", pattern, MAX_PATTERN)?;
        let problem = if scope == ApprovalScope::Once {
            problem::pattern_without_scope()
        } else if !self.can_widen() {
            problem::only_commands_widen()
        } else if !fits_within_folder(pattern, &self.action) {
            problem::pattern_does_not_fit("~, or for any of ; & | < > ( ) { } $ `")
        } else {
            return Ok(());
        };
        Err(CommandError::Invalid(problem.about("pattern")))
    }
}

/// Identifies a tool call within a run: the number of its message, and the backend's id for it.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct CallRef {
    pub message: u32,
    pub id: CallId,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Decision {
    pub verdict: Verdict,
    pub scope: ApprovalScope,
    /// The pattern that a lasting approval covers, instead of only the command that was shown.
    pub pattern: Option<String>,
    /// The grants that decided, if no person did.
    pub grants: Vec<GrantId>,
    /// The rule that decided, if no person did.
    pub rule: Option<RuleId>,
    /// There was nothing to decide: the turn approves whatever no rule is against.
    pub unopposed: bool,
    /// Why a person denied it. The model is told.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
}

impl Decision {
    pub fn new(verdict: Verdict, scope: ApprovalScope) -> Self {
        Self { verdict, scope, pattern: None, grants: Vec::new(), rule: None, unopposed: false, reason: None }
    }

    /// Whether it was decided without asking a person.
    pub fn is_automatic(&self) -> bool {
        !self.grants.is_empty() || self.rule.is_some() || self.unopposed
    }
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub enum ApprovalStage {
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
    pub prompt: ApprovalPrompt,
    pub expires_at: Option<Millis>,
    pub stage: ApprovalStage,
    /// The verdict of an earlier delivery attempt that may have reached the backend, although it was never confirmed.
    pub unconfirmed_verdict: Option<Verdict>,
    /// The decision that was delivered, if Studio gave it.
    pub decision: Option<Decision>,
}

impl Approval {
    pub fn not_found() -> CommandError {
        CommandError::NotFound(problem::no_such_thing("approval"))
    }

    /// What the model is told about a call that was not approved.
    pub fn refusal(&self) -> String {
        const ADVICE: &str = "Do not retry it, and do not try to get the same result in another way.";
        match (&self.stage, &self.decision) {
            (ApprovalStage::Expired, _) => format!("BLOCKED: nobody approved this call in time. {ADVICE}"),
            (_, Some(Decision { rule: Some(_), .. })) => {
                format!("BLOCKED: one of the user's rules denies this call. {ADVICE}")
            }
            (_, Some(Decision { reason: Some(reason), .. })) => {
                format!("BLOCKED: this call was denied by the user, who says: {reason}")
            }
            _ => format!("BLOCKED: this call was denied by the user. {ADVICE}"),
        }
    }

    pub fn is_open(&self) -> bool {
        !matches!(self.stage, ApprovalStage::Delivered(_) | ApprovalStage::Expired | ApprovalStage::Cancelled)
    }

    pub fn decision(&self) -> Option<&Decision> {
        match &self.stage {
            ApprovalStage::Delivering(decision) | ApprovalStage::Undelivered(decision) => Some(decision),
            _ => None,
        }
    }

    pub(crate) fn decide(&self, decision: Decision, now: Millis) -> Result<RunEvent, CommandError> {
        let approval_id = self.id.clone();
        match &self.stage {
            ApprovalStage::Delivered(Verdict::Approve) => Err(CommandError::Conflict(problem::request_approved())),
            ApprovalStage::Delivered(Verdict::Deny) => Err(CommandError::Conflict(problem::request_denied())),
            ApprovalStage::Delivering(_) => Err(CommandError::Conflict(problem::request_answered())),
            ApprovalStage::Expired => Err(CommandError::Conflict(problem::request_expired())),
            ApprovalStage::Cancelled => Err(CommandError::Conflict(problem::request_cancelled())),
            _ if self.expires_at.is_some_and(|deadline| now >= deadline) => {
                Err(CommandError::Conflict(problem::request_expired()))
            }
            _ if decision.scope != ApprovalScope::Once && !self.prompt.scopes.contains(&decision.scope) => {
                Err(CommandError::Invalid(problem::approve_only_once().about("scope")))
            }
            ApprovalStage::Undelivered(earlier) if *earlier == decision => {
                Ok(RunEvent::ApprovalRetried { approval_id })
            }
            ApprovalStage::Asking | ApprovalStage::Undelivered(_) => {
                if let Some(reason) = &decision.reason {
                    check_length("reason", reason, MAX_REASON)?;
                    if self.prompt.gate.is_none() {
                        return Err(CommandError::Invalid(problem::reason_needs_gate().about("reason")));
                    }
                }
                if let Some(pattern) = &decision.pattern {
                    self.prompt.check_pattern(pattern, decision.scope)?;
                }
                Ok(RunEvent::ApprovalDecided { approval_id, decision })
            }
        }
    }

    /// The events to record when the backend stops waiting. `verdict` is the one that it acted on, if any. `is_cut_off`
    /// means that the turn was stopped or lost.
    pub(crate) fn close(&self, verdict: Option<Verdict>, is_cut_off: bool) -> Vec<RunEvent> {
        let approval_id = self.id.clone();
        match verdict {
            Some(verdict) if self.decision().is_some_and(|ours| ours.verdict == verdict) => {
                vec![RunEvent::ApprovalDelivered { approval_id, verdict }]
            }
            // The request was approved outside Studio. The command ran, so the log must show an approval.
            Some(verdict @ Verdict::Approve) => vec![
                RunEvent::ApprovalDecided {
                    approval_id: approval_id.clone(),
                    decision: Decision::new(verdict, ApprovalScope::Once),
                },
                RunEvent::ApprovalDelivered { approval_id, verdict },
            ],
            // Hermes also reports a stop as a denial, so a denial that Studio did not send counts as no answer.
            Some(Verdict::Deny) | None if is_cut_off => vec![RunEvent::ApprovalCancelled { approval_id }],
            Some(Verdict::Deny) | None => vec![RunEvent::ApprovalExpired { approval_id }],
        }
    }
}
