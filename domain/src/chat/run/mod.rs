//! One turn: its prompt, the node that runs it, its approvals and its outcome.

mod events;
mod prompt;

use serde::{Deserialize, Serialize};

pub use self::events::{
    Failure, FailureCause, PromptRecipe, RecoveryPoint, RunCost, RunEvent, RunEventType, RunOutcome,
};
pub use self::prompt::{Attachment, HistoryMessage, MessageRole, Prompt};
use super::session::MAX_MODEL;
use crate::aggregate::{aggregate, trimmed_name};
use crate::approvals::approval::{Approval, ApprovalPrompt, ApprovalStage, Decision, Verdict};
use crate::spending::budget::BudgetHold;
use crate::{ApprovalId, CommandError, Millis, NodeId, RunId, SessionKey, StreamId, problem};

/// Counts a run's owners from 1. Only the latest may report on it.
pub type ClaimNumber = u32;

#[derive(Debug, Clone)]
pub enum RunCommand {
    Request {
        prompt: Prompt,
        backend: String,
        model: Option<String>,
    },
    /// Records a turn that ran outside Studio. Its ending follows in the same change, so no node runs it.
    Import {
        prompt: Prompt,
        backend: String,
    },
    /// Makes `node` the owner. `after` is the current claim number, which is 0 for a run that nobody has claimed.
    Claim {
        node: NodeId,
        after: ClaimNumber,
    },
    /// Holds the run for a budget, or with `None` releases it.
    Hold(Option<BudgetHold>),
    Stop,
    Decide {
        approval_id: ApprovalId,
        decision: Decision,
        now: Millis,
    },
    Report {
        claim_number: ClaimNumber,
        report: RunReport,
    },
}

/// What the owner has learnt from the backend.
#[derive(Debug, Clone)]
pub enum RunReport {
    Prepared {
        recovery_point: RecoveryPoint,
        recipe: PromptRecipe,
    },
    Submitted {
        backend_run: String,
    },
    /// The backend asks for approval. `automatic_decision` is the decision of a rule or a grant, if there is one.
    ApprovalRequested {
        approval_id: ApprovalId,
        prompt: ApprovalPrompt,
        expires_at: Option<Millis>,
        automatic_decision: Option<Decision>,
    },
    DeliveryFailed {
        approval_id: ApprovalId,
        error: String,
    },
    /// The backend has stopped waiting. `verdict` is the one that it acted on, if any.
    ApprovalClosed {
        approval_id: ApprovalId,
        verdict: Option<Verdict>,
    },
    Ended {
        outcome: RunOutcome,
        spend: Option<RunCost>,
    },
}

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Run {
    requested: bool,
    hold: Option<BudgetHold>,
    pub claim_number: ClaimNumber,
    pub recovery_point: Option<RecoveryPoint>,
    pub backend_run: Option<String>,
    pub stop_requested: bool,
    pub ended: bool,
    approvals: Vec<Approval>,
}

aggregate!(Run, "run", RunCommand, RunEvent);

impl Run {
    pub fn stream(id: &RunId, session: &SessionKey) -> StreamId<Self> {
        StreamId::new(id.as_str(), Some(session))
    }

    pub fn not_found() -> CommandError {
        CommandError::NotFound(problem::no_such_thing("run"))
    }

    /// A backend asks one question at a time.
    pub fn open_approval(&self) -> Option<&Approval> {
        self.approvals.last().filter(|approval| approval.is_open())
    }

    /// Whether a person has just allowed this same call. Hermes asks about a dangerous command after the plugin has,
    /// and the person should not be asked twice.
    pub fn has_just_allowed(&self, question: &ApprovalPrompt) -> bool {
        self.approvals.last().is_some_and(|last| {
            let ApprovalPrompt { call, tool, action, from_plugin, .. } = &last.prompt;
            let as_script = format!("execute_code <<'PY'\n{action}\nPY");
            let is_the_same = call.is_some()
                && (call, tool) == (&question.call, &question.tool)
                && [action, &as_script].contains(&&question.action);
            *from_plugin
                && !question.from_plugin
                && is_the_same
                && last.asked_a_person
                && last.stage == ApprovalStage::Delivered(Verdict::Approve)
        })
    }

    fn decide(&self, command: RunCommand) -> Result<Vec<RunEvent>, CommandError> {
        use {RunCommand as C, RunEvent as E};
        match command {
            C::Request { .. } | C::Import { .. } if self.requested => {
                Err(CommandError::Conflict(problem::run_exists()))
            }
            C::Import { prompt, backend } => Ok(vec![E::Requested { prompt, backend, model: None }]),
            C::Request { prompt, backend, model } => {
                prompt.check()?;
                Ok(vec![E::Requested { prompt, backend, model: trimmed_name("model", model, MAX_MODEL)? }])
            }
            _ if !self.requested => Err(Run::not_found()),
            C::Hold(hold) if self.ended || self.claim_number > 0 || hold == self.hold => Ok(vec![]),
            C::Hold(hold) => Ok(vec![hold.map_or(E::Released {}, |hold| E::Held { hold })]),
            C::Stop if self.ended || self.stop_requested => Ok(vec![]),
            C::Stop if self.claim_number == 0 => Ok(vec![E::StopRequested {}, E::Cancelled { spend: None }]),
            C::Stop => Ok(vec![E::StopRequested {}]),
            C::Decide { approval_id, decision, now } => {
                let approval = self.approvals.iter().find(|approval| approval.id == approval_id);
                let event = approval.ok_or_else(Approval::not_found)?.decide(decision, now)?;
                if self.stop_requested { Err(CommandError::Conflict(problem::run_stopping())) } else { Ok(vec![event]) }
            }
            _ if self.ended => Err(CommandError::Conflict(problem::run_ended())),
            C::Claim { after: claim_number, .. } | C::Report { claim_number, .. }
                if claim_number != self.claim_number =>
            {
                Err(CommandError::Conflict(problem::run_has_other_owner()))
            }
            C::Claim { .. } if self.hold.is_some() => Err(CommandError::Conflict(problem::run_held())),
            C::Claim { node, after: 0 } => Ok(vec![E::Started { node }]),
            C::Claim { node, .. } => Ok(vec![E::TakenOver { node }]),
            C::Report { report: RunReport::Prepared { .. }, .. } if self.recovery_point.is_some() => {
                Err(CommandError::Conflict(problem::run_maybe_sent()))
            }
            C::Report { report, .. } => Ok(self.events_for_report(report)),
        }
    }

    fn events_for_report(&self, report: RunReport) -> Vec<RunEvent> {
        use RunEvent as E;
        let open = |id: &ApprovalId| self.open_approval().filter(|approval| approval.id == *id);
        let is_cut_off = self.stop_requested
            || matches!(&report, RunReport::Ended { outcome, .. } if *outcome != RunOutcome::Completed);
        let after_closing_open_approval =
            |event| self.open_approval().into_iter().flat_map(move |open| open.close(None, is_cut_off)).chain([event]);
        match report {
            RunReport::Prepared { recovery_point, recipe } => {
                vec![E::Prepared { recovery_point, recipe }]
            }
            RunReport::Submitted { backend_run } => vec![E::Submitted { backend_run }],
            RunReport::ApprovalRequested { approval_id, prompt, expires_at, automatic_decision } => {
                let decided = |decision| E::ApprovalDecided { approval_id: approval_id.clone(), decision };
                let decided = automatic_decision.filter(|_| !self.stop_requested).map(decided);
                after_closing_open_approval(E::ApprovalRequested {
                    approval_id,
                    question: prompt,
                    expires_at,
                    answered: decided.is_some(),
                })
                .chain(decided)
                .collect()
            }
            RunReport::DeliveryFailed { approval_id, error } => match open(&approval_id).map(|open| &open.stage) {
                Some(ApprovalStage::Delivering(_)) => {
                    vec![E::ApprovalDeliveryFailed { approval_id, error }]
                }
                _ => vec![],
            },
            RunReport::ApprovalClosed { approval_id, verdict } => {
                open(&approval_id).map(|open| open.close(verdict, is_cut_off)).unwrap_or_default()
            }
            RunReport::Ended { outcome, spend } => after_closing_open_approval(match outcome {
                RunOutcome::Completed => E::Completed { spend },
                RunOutcome::Cancelled => E::Cancelled { spend },
                RunOutcome::Failed(Failure { cause, message }) => E::Failed { cause, error: message, spend },
                RunOutcome::Interrupted(Failure { cause, message }) => E::Interrupted { cause, error: message, spend },
            })
            .collect(),
        }
    }

    fn evolve(&mut self, event: RunEvent) {
        use RunEvent as E;
        let decision = self.open_approval().and_then(Approval::decision).cloned();
        if let (E::ApprovalDeliveryFailed { .. } | E::TakenOver { .. }, Some(tried), Some(approval)) =
            (&event, &decision, self.approvals.last_mut())
        {
            approval.unconfirmed_verdict = Some(tried.verdict);
        }
        match event {
            E::Requested { .. } => self.requested = true,
            E::Held { hold } => self.hold = Some(hold),
            E::Released {} => self.hold = None,
            E::Started { .. } | E::TakenOver { .. } => self.claim_number += 1,
            E::Prepared { recovery_point, .. } => self.recovery_point = Some(recovery_point),
            E::Submitted { backend_run } => self.backend_run = Some(backend_run),
            E::StopRequested {} => self.stop_requested = true,
            E::Completed { .. } | E::Failed { .. } | E::Cancelled { .. } | E::Interrupted { .. } => self.ended = true,
            E::ApprovalRequested { approval_id, question, expires_at, answered } => {
                self.approvals.push(Approval {
                    id: approval_id,
                    prompt: question,
                    expires_at,
                    stage: ApprovalStage::Asking,
                    unconfirmed_verdict: None,
                    asked_a_person: !answered,
                });
            }
            E::ApprovalDecided { decision, .. } => self.set_approval_stage(ApprovalStage::Delivering(decision)),
            E::ApprovalDeliveryFailed { .. } => {
                self.set_approval_stage(decision.map_or(ApprovalStage::Asking, ApprovalStage::Undelivered))
            }
            E::ApprovalRetried { .. } => {
                self.set_approval_stage(decision.map_or(ApprovalStage::Asking, ApprovalStage::Delivering))
            }
            E::ApprovalDelivered { verdict, .. } => self.set_approval_stage(ApprovalStage::Delivered(verdict)),
            E::ApprovalExpired { .. } => self.set_approval_stage(ApprovalStage::Expired),
            E::ApprovalCancelled { .. } => self.set_approval_stage(ApprovalStage::Cancelled),
        }
    }

    fn set_approval_stage(&mut self, stage: ApprovalStage) {
        if let Some(approval) = self.approvals.last_mut() {
            approval.stage = stage;
        }
    }
}
