//! A run's wait for a person. It waits on one request or one question at a time.

use super::{Run, RunEvent};
use crate::approvals::approval::{Approval, ApprovalPrompt, Decision};
use crate::gate::question::{CONTINUE, Question, QuestionCause, QuestionStage, STOP};
use crate::gate::record::CallKey;
use crate::{ApprovalId, CommandError, Millis, QuestionId, problem};

/// A decision's events. The gate reads the log, so there a decision is delivered as soon as it is recorded.
pub(super) fn with_delivery(prompt: &ApprovalPrompt, decided: RunEvent) -> Vec<RunEvent> {
    let delivered = match &decided {
        RunEvent::ApprovalDecided { approval_id, decision } if prompt.gate.is_some() => {
            Some(RunEvent::ApprovalDelivered { approval_id: approval_id.clone(), verdict: decision.verdict })
        }
        _ => None,
    };
    [decided].into_iter().chain(delivered).collect()
}

impl Run {
    pub fn open_question(&self) -> Option<&Question> {
        self.questions.last().filter(|question| question.stage == QuestionStage::Asking)
    }

    pub fn waits_for_person(&self) -> bool {
        self.open_approval().is_some() || self.open_question().is_some()
    }

    /// The latest request about this call at the gate.
    pub fn approval_for(&self, key: &CallKey) -> Option<&Approval> {
        self.approvals.iter().rfind(|approval| approval.prompt.gate.as_ref().is_some_and(|gate| gate.key == *key))
    }

    pub fn question_for(&self, key: &CallKey) -> Option<&Question> {
        self.questions.iter().rfind(|question| question.prompt.call.as_ref() == Some(key))
    }

    pub(super) fn decide_approval(
        &self,
        id: &ApprovalId,
        decision: Decision,
        now: Millis,
    ) -> Result<Vec<RunEvent>, CommandError> {
        let approval = self.approvals.iter().find(|approval| approval.id == *id).ok_or_else(Approval::not_found)?;
        let decided = approval.decide(decision, now)?;
        self.require_not_stopping()?;
        Ok(with_delivery(&approval.prompt, decided))
    }

    pub(super) fn answer_question(
        &self,
        id: QuestionId,
        answer: String,
        now: Millis,
    ) -> Result<Vec<RunEvent>, CommandError> {
        let question = self.questions.iter().find(|question| question.id == id).ok_or_else(Question::not_found)?;
        let answer = question.check_answer(answer, now)?;
        self.require_not_stopping()?;
        let consequence = match question.prompt.cause {
            QuestionCause::Agent => None,
            _ if answer.eq_ignore_ascii_case(CONTINUE) => None,
            _ if answer.eq_ignore_ascii_case(STOP) => Some(RunEvent::StopRequested {}),
            _ => Some(self.steer(answer.clone())?),
        };
        Ok([RunEvent::QuestionAnswered { question_id: id, answer }].into_iter().chain(consequence).collect())
    }

    /// A backend without the gate keeps its own deadlines, and reports when one has passed.
    pub(super) fn expire(&self, now: Millis) -> Vec<RunEvent> {
        let is_due = |deadline: Option<Millis>| deadline.is_some_and(|deadline| deadline <= now);
        if let Some(open) = self.open_approval().filter(|open| open.prompt.gate.is_some() && is_due(open.expires_at)) {
            return vec![RunEvent::ApprovalExpired { approval_id: open.id.clone() }];
        }
        let Some(open) = self.open_question().filter(|open| is_due(open.expires_at)) else { return Vec::new() };
        // Studio asked whether the turn may go on, and nobody said yes.
        let stop =
            (open.prompt.cause != QuestionCause::Agent && !self.stop_requested).then_some(RunEvent::StopRequested {});
        [RunEvent::QuestionExpired { question_id: open.id.clone() }].into_iter().chain(stop).collect()
    }

    fn require_not_stopping(&self) -> Result<(), CommandError> {
        if self.stop_requested { Err(CommandError::Conflict(problem::run_stopping())) } else { Ok(()) }
    }

    pub(super) fn set_question_stage(&mut self, stage: QuestionStage) {
        if let Some(question) = self.questions.last_mut() {
            if matches!(question.prompt.cause, QuestionCause::GatewayStopped | QuestionCause::ResumedTooOften) {
                self.losses = 0;
            }
            question.stage = stage;
        }
    }
}
