//! One turn: its prompt, the node that runs it, its approvals and its outcome.

mod events;
mod prompt;
mod steering;
mod waiting;

use serde::{Deserialize, Serialize};

pub use self::events::{
    Failure, FailureCause, ParkCause, PromptRecipe, RecoveryPoint, RunCost, RunEvent, RunEventType, RunOutcome,
};
pub use self::prompt::{Attachment, HistoryMessage, MessageRole, Prompt};
pub use self::steering::Steer;
use super::session::MAX_MODEL;
use crate::aggregate::{aggregate, trimmed_name};
use crate::approvals::approval::{Approval, ApprovalPrompt, ApprovalStage, Decision, Verdict};
use crate::gate::question::{Question, QuestionPrompt, QuestionStage};
use crate::gate::record::{AttemptNumber, CallKey};
use crate::spending::budget::BudgetHold;
use crate::{AgentId, ApprovalId, CommandError, Millis, NodeId, QuestionId, RunId, SessionKey, StreamId, problem};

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
    Steer(String),
    Answer {
        question_id: QuestionId,
        answer: String,
        now: Millis,
    },
    /// Closes the request or the question whose deadline has passed, if there is one.
    Expire {
        now: Millis,
    },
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
#[expect(clippy::large_enum_variant, reason = "a report is made, decided and dropped")]
#[derive(Debug, Clone)]
pub enum RunReport {
    ChainStopped {
        unanswered: Vec<AgentId>,
    },
    Prepared {
        recovery_point: RecoveryPoint,
        recipe: PromptRecipe,
    },
    Gated {
        folder: String,
    },
    Submitted {
        backend_run: String,
    },
    /// The turn leaves its gateway. With `hold`, it stays parked until that budget lets it go on.
    Parked {
        cause: ParkCause,
        hold: Option<BudgetHold>,
    },
    /// The steering messages that are still waiting go to the model with this call.
    SteersDelivered {
        call: CallKey,
        message: u32,
    },
    QuestionAsked {
        question_id: QuestionId,
        prompt: QuestionPrompt,
        expires_at: Option<Millis>,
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
    questions: Vec<Question>,
    pub steers: Vec<Steer>,
    /// The turn's folder, if it goes through the gate.
    pub gated_in: Option<String>,
    pub parked: Option<ParkCause>,
    /// How often it has been parked.
    parkings: u32,
    /// How often its gateway has been lost since a person last let it go on.
    pub losses: u32,
    /// How often another owner has taken it over since it was last started or resumed.
    pub takeovers: u32,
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

    /// The attempt that is under way, or the next one if the turn is parked.
    pub fn attempt(&self) -> AttemptNumber {
        self.parkings + 1
    }

    fn has_owner(&self) -> bool {
        self.claim_number > 0 && self.parked.is_none()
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
            C::Hold(hold) if self.ended || self.has_owner() || hold == self.hold => Ok(vec![]),
            C::Hold(hold) => Ok(vec![hold.map_or(E::Released {}, |hold| E::Held { hold })]),
            C::Stop if self.ended || self.stop_requested => Ok(vec![]),
            C::Stop if self.claim_number == 0 => Ok(vec![E::StopRequested {}, E::Cancelled { spend: None }]),
            C::Stop => Ok(vec![E::StopRequested {}]),
            C::Decide { approval_id, decision, now } => self.decide_approval(&approval_id, decision, now),
            C::Answer { question_id, answer, now } => self.answer_question(question_id, answer, now),
            C::Expire { now } => Ok(self.expire(now)),
            _ if self.ended => Err(CommandError::Conflict(problem::run_ended())),
            C::Claim { after: claim_number, .. } | C::Report { claim_number, .. }
                if claim_number != self.claim_number =>
            {
                Err(CommandError::Conflict(problem::run_has_other_owner()))
            }
            C::Steer(text) => Ok(vec![self.steer(text)?]),
            C::Report { .. } if self.parked.is_some() => Err(CommandError::Conflict(problem::run_has_other_owner())),
            C::Claim { .. } if self.hold.is_some() && !self.stop_requested => {
                Err(CommandError::Conflict(problem::run_held()))
            }
            C::Claim { node, after: 0 } => Ok(vec![E::Started { node }]),
            C::Claim { node, .. } if self.parked.is_some() => Ok(vec![E::Resumed { node }]),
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
            RunReport::ChainStopped { unanswered } => vec![E::ChainStopped { unanswered }],
            RunReport::Gated { folder } => vec![E::Gated { folder }],
            RunReport::Parked { cause, hold } => {
                [E::Parked { cause }].into_iter().chain(hold.map(|hold| E::Held { hold })).collect()
            }
            RunReport::SteersDelivered { call, message } => self.deliver_steers(&call, message),
            RunReport::QuestionAsked { question_id, prompt, expires_at } => {
                vec![E::QuestionAsked { question_id, prompt, expires_at }]
            }
            RunReport::Submitted { backend_run } => vec![E::Submitted { backend_run }],
            RunReport::ApprovalRequested { approval_id, prompt, expires_at, automatic_decision } => {
                let decision = automatic_decision.filter(|_| !self.stop_requested);
                let answered = decision.is_some();
                let decided = decision.map(|decision| {
                    waiting::with_delivery(&prompt, E::ApprovalDecided { approval_id: approval_id.clone(), decision })
                });
                let requested = E::ApprovalRequested { approval_id, question: prompt, expires_at, answered };
                after_closing_open_approval(requested).chain(decided.unwrap_or_default()).collect()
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
            RunReport::Ended { outcome, spend } => {
                let ending = match outcome {
                    RunOutcome::Completed => E::Completed { spend },
                    RunOutcome::Cancelled => E::Cancelled { spend },
                    RunOutcome::Failed(Failure { cause, message }) => E::Failed { cause, error: message, spend },
                    RunOutcome::Interrupted(Failure { cause, message }) => {
                        E::Interrupted { cause, error: message, spend }
                    }
                };
                let cancelled = self.open_question().map(|open| E::QuestionCancelled { question_id: open.id.clone() });
                cancelled.into_iter().chain(after_closing_open_approval(ending)).collect()
            }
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
            E::Started { .. } | E::Resumed { .. } => {
                self.claim_number += 1;
                self.takeovers = 0;
                self.parked = None;
            }
            E::TakenOver { .. } => {
                self.claim_number += 1;
                self.takeovers += 1;
            }
            E::Gated { folder } => self.gated_in = Some(folder),
            E::Parked { cause } => {
                self.parked = Some(cause);
                self.parkings += 1;
                self.losses += u32::from(cause == ParkCause::GatewayLost);
                self.backend_run = None;
            }
            E::SteerSent { text, .. } => self.steers.push(Steer { text, delivered_with: None }),
            E::SteerDelivered { steer, call, .. } => {
                if let Some(steer) = self.steers.get_mut(steer) {
                    steer.delivered_with = Some(call);
                }
            }
            E::QuestionAsked { question_id, prompt, expires_at } => {
                self.questions.push(Question { id: question_id, prompt, expires_at, stage: QuestionStage::Asking });
            }
            E::QuestionAnswered { answer, .. } => self.set_question_stage(QuestionStage::Answered(answer)),
            E::QuestionExpired { .. } => self.set_question_stage(QuestionStage::Expired),
            E::QuestionCancelled { .. } => self.set_question_stage(QuestionStage::Cancelled),
            E::Prepared { recovery_point, .. } => self.recovery_point = Some(recovery_point),
            E::Submitted { backend_run } => self.backend_run = Some(backend_run),
            E::ChainStopped { .. } => {}
            E::StopRequested {} => self.stop_requested = true,
            E::Completed { .. } | E::Failed { .. } | E::Cancelled { .. } | E::Interrupted { .. } => self.ended = true,
            E::ApprovalRequested { approval_id, question, expires_at, .. } => {
                self.approvals.push(Approval {
                    id: approval_id,
                    prompt: question,
                    expires_at,
                    stage: ApprovalStage::Asking,
                    unconfirmed_verdict: None,
                    decision: None,
                });
            }
            E::ApprovalDecided { decision, .. } => self.set_approval_stage(ApprovalStage::Delivering(decision)),
            E::ApprovalDeliveryFailed { .. } => {
                self.set_approval_stage(decision.map_or(ApprovalStage::Asking, ApprovalStage::Undelivered))
            }
            E::ApprovalRetried { .. } => {
                self.set_approval_stage(decision.map_or(ApprovalStage::Asking, ApprovalStage::Delivering))
            }
            E::ApprovalDelivered { verdict, .. } => {
                if let Some(approval) = self.approvals.last_mut() {
                    approval.stage = ApprovalStage::Delivered(verdict);
                    approval.decision = decision.filter(|decision| decision.verdict == verdict);
                }
            }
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
