//! One turn: a prompt, the node that carries it out, its approvals and its end.

mod approval;
mod events;
mod prompt;
mod standing;

use serde::{Deserialize, Serialize};

pub use approval::{Approval, CallRef, Decision, Question, Scope, Stage, Verdict};
pub use events::{Bookmark, Cause, Failure, Outcome, Packing, RunEvent, Spend};
pub use prompt::{Attachment, Prompt, Role, Utterance};
pub use standing::Standing;

use crate::aggregate::{aggregate, name};
use crate::budget::Hold;
use crate::session::MAX_MODEL;
use crate::{ApprovalId, Millis, NodeId, Refusal, RunId, SessionKey, StreamId};

/// Counts a run's owners from 1. Only the latest may report on it.
pub type Tenure = u32;

#[derive(Debug, Clone)]
pub enum RunCommand {
    Request {
        prompt: Prompt,
        backend: String,
        model: Option<String>,
    },
    /// A turn that was had elsewhere. Its end follows in the same change, so nobody runs it.
    Recount {
        prompt: Prompt,
        backend: String,
    },
    /// Becomes the owner after tenure `after`, which is 0 for a run that has had none.
    Claim {
        node: NodeId,
        after: Tenure,
    },
    /// With `None`, releases it.
    Hold(Option<Hold>),
    Stop,
    Decide {
        approval_id: ApprovalId,
        decision: Decision,
        now: Millis,
    },
    Report {
        tenure: Tenure,
        report: Report,
    },
}

/// What the owner has learnt from the backend.
#[derive(Debug, Clone)]
pub enum Report {
    Prepared {
        bookmark: Bookmark,
        packing: Packing,
    },
    Submitted {
        backend_run: String,
    },
    /// `standing` is what a rule or grants say to the question, if any do.
    Asked {
        approval_id: ApprovalId,
        question: Question,
        expires_at: Option<Millis>,
        standing: Option<Decision>,
    },
    DeliveryFailed {
        approval_id: ApprovalId,
        error: String,
    },
    /// The backend waits no longer, and acted on `verdict` if on any.
    ApprovalClosed {
        approval_id: ApprovalId,
        verdict: Option<Verdict>,
    },
    Ended {
        outcome: Outcome,
        spend: Option<Spend>,
    },
}

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Run {
    requested: bool,
    hold: Option<Hold>,
    pub tenure: Tenure,
    pub bookmark: Option<Bookmark>,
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

    pub fn not_found() -> Refusal {
        Refusal::NotFound("there is no such run".into())
    }

    /// A backend asks one question at a time.
    pub fn open_approval(&self) -> Option<&Approval> {
        self.approvals.last().filter(|approval| approval.is_open())
    }

    /// Hermes asks about a dangerous command after the plugin has. A person who has just allowed it is not asked again.
    pub fn has_just_allowed(&self, question: &Question) -> bool {
        self.approvals.last().is_some_and(|last| {
            let Question { call, tool, action, screened, .. } = &last.question;
            let as_script = format!("execute_code <<'PY'\n{action}\nPY");
            let is_the_same = call.is_some()
                && (call, tool) == (&question.call, &question.tool)
                && [action, &as_script].contains(&&question.action);
            *screened
                && !question.screened
                && is_the_same
                && last.asked_a_person
                && last.stage == Stage::Delivered(Verdict::Approve)
        })
    }

    fn decide(&self, command: RunCommand) -> Result<Vec<RunEvent>, Refusal> {
        use {RunCommand as C, RunEvent as E};
        let conflict = |why: &str| Err(Refusal::Conflict(why.into()));
        match command {
            C::Request { .. } | C::Recount { .. } if self.requested => conflict("this run exists already"),
            C::Recount { prompt, backend } => Ok(vec![E::Requested { prompt, backend, model: None }]),
            C::Request { prompt, backend, model } => {
                prompt.check()?;
                Ok(vec![E::Requested { prompt, backend, model: name("model", model, MAX_MODEL)? }])
            }
            _ if !self.requested => Err(Run::not_found()),
            C::Hold(hold) if self.ended || self.tenure > 0 || hold == self.hold => Ok(vec![]),
            C::Hold(hold) => Ok(vec![hold.map_or(E::Released {}, |hold| E::Held { hold })]),
            C::Stop if self.ended || self.stop_requested => Ok(vec![]),
            C::Stop if self.tenure == 0 => Ok(vec![E::StopRequested {}, E::Cancelled { spend: None }]),
            C::Stop => Ok(vec![E::StopRequested {}]),
            C::Decide { approval_id, decision, now } => {
                let approval = self.approvals.iter().find(|approval| approval.id == approval_id);
                let event = approval.ok_or_else(Approval::not_found)?.decide(decision, now)?;
                if self.stop_requested { conflict("this run is being stopped") } else { Ok(vec![event]) }
            }
            _ if self.ended => conflict("this run has ended"),
            C::Claim { after: tenure, .. } | C::Report { tenure, .. } if tenure != self.tenure => {
                conflict("this run has another owner")
            }
            C::Claim { .. } if self.hold.is_some() => conflict("a budget holds this run"),
            C::Claim { node, after: 0 } => Ok(vec![E::Started { node }]),
            C::Claim { node, .. } => Ok(vec![E::TakenOver { node }]),
            C::Report { report: Report::Prepared { .. }, .. } if self.bookmark.is_some() => {
                conflict("this run may have been sent already")
            }
            C::Report { report, .. } => Ok(self.record(report)),
        }
    }

    fn record(&self, report: Report) -> Vec<RunEvent> {
        use RunEvent as E;
        let open = |id: &ApprovalId| self.open_approval().filter(|approval| approval.id == *id);
        let is_cut_off =
            self.stop_requested || matches!(&report, Report::Ended { outcome, .. } if *outcome != Outcome::Completed);
        let after_expiry =
            |event| self.open_approval().into_iter().flat_map(move |open| open.close(None, is_cut_off)).chain([event]);
        match report {
            Report::Prepared { bookmark, packing } => {
                vec![E::Prepared { bookmark, packing }]
            }
            Report::Submitted { backend_run } => vec![E::Submitted { backend_run }],
            Report::Asked { approval_id, question, expires_at, standing } => {
                let decided = |decision| E::ApprovalDecided { approval_id: approval_id.clone(), decision };
                let decided = standing.filter(|_| !self.stop_requested).map(decided);
                after_expiry(E::ApprovalRequested { approval_id, question, expires_at, answered: decided.is_some() })
                    .chain(decided)
                    .collect()
            }
            Report::DeliveryFailed { approval_id, error } => match open(&approval_id).map(|open| &open.stage) {
                Some(Stage::Delivering(_)) => {
                    vec![E::ApprovalDeliveryFailed { approval_id, error }]
                }
                _ => vec![],
            },
            Report::ApprovalClosed { approval_id, verdict } => {
                open(&approval_id).map(|open| open.close(verdict, is_cut_off)).unwrap_or_default()
            }
            Report::Ended { outcome, spend } => after_expiry(match outcome {
                Outcome::Completed => E::Completed { spend },
                Outcome::Cancelled => E::Cancelled { spend },
                Outcome::Failed(Failure { cause, message }) => E::Failed { cause, error: message, spend },
                Outcome::Interrupted(Failure { cause, message }) => E::Interrupted { cause, error: message, spend },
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
            approval.in_doubt = Some(tried.verdict);
        }
        match event {
            E::Requested { .. } => self.requested = true,
            E::Held { hold } => self.hold = Some(hold),
            E::Released {} => self.hold = None,
            E::Started { .. } | E::TakenOver { .. } => self.tenure += 1,
            E::Prepared { bookmark, .. } => self.bookmark = Some(bookmark),
            E::Submitted { backend_run } => self.backend_run = Some(backend_run),
            E::StopRequested {} => self.stop_requested = true,
            E::Completed { .. } | E::Failed { .. } | E::Cancelled { .. } | E::Interrupted { .. } => self.ended = true,
            E::ApprovalRequested { approval_id, question, expires_at, answered } => {
                self.approvals.push(Approval {
                    id: approval_id,
                    question,
                    expires_at,
                    stage: Stage::Asking,
                    in_doubt: None,
                    asked_a_person: !answered,
                });
            }
            E::ApprovalDecided { decision, .. } => self.stage(Stage::Delivering(decision)),
            E::ApprovalDeliveryFailed { .. } => self.stage(decision.map_or(Stage::Asking, Stage::Undelivered)),
            E::ApprovalRetried { .. } => self.stage(decision.map_or(Stage::Asking, Stage::Delivering)),
            E::ApprovalDelivered { verdict, .. } => self.stage(Stage::Delivered(verdict)),
            E::ApprovalExpired { .. } => self.stage(Stage::Expired),
            E::ApprovalCancelled { .. } => self.stage(Stage::Cancelled),
        }
    }

    fn stage(&mut self, stage: Stage) {
        if let Some(approval) = self.approvals.last_mut() {
            approval.stage = stage;
        }
    }
}
