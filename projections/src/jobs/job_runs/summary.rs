//! What a job's run did and used, gathered from its turns.

use studio_domain::chat::run::FailureCause;
use studio_domain::jobs::job::JobRunWork;
use studio_domain::jobs::silence::is_silent_reply;
use studio_domain::spending::budget::{BudgetHold, BudgetUsage};
use studio_domain::{Position, RunId, Usage};

use super::JobRunRow;
use crate::approvals::requests::{ApprovalStatus, unapproved_requests};
use crate::chat::messages::ToolCall;
use crate::chat::runs::RunStatus;
use crate::chat::turns::Turn;
use crate::jobs::job_list::JobRow;
use crate::teams::dispatches::StepStatus;
use crate::{Reader, Result};

/// What the chat runs of one job run did and used.
#[derive(Default)]
pub struct JobRunSummary {
    /// The only chat run, for a job that has no crew.
    pub run: Option<RunId>,
    /// The most urgent status among the chat runs that have not ended.
    pub open_status: Option<RunStatus>,
    pub hold: Option<BudgetHold>,
    pub output: String,
    /// What is delivered: the agent's last message, or a crew's results without those that asked for silence.
    pub report: String,
    /// Every result asked for silence.
    asks_for_silence: bool,
    pub error: Option<String>,
    /// The kind of the first turn's failure.
    pub cause: Option<FailureCause>,
    pub usage: Usage,
    pub spent: BudgetUsage,
    /// The actions that were not taken because nobody answered their requests.
    pub unanswered: Vec<String>,
    pub denied: Vec<String>,
    /// The titles of the steps that were skipped.
    pub skipped: Vec<String>,
    /// The name of the tool, for each call that failed without having been denied.
    pub failed_tools: Vec<String>,
}

impl JobRunSummary {
    pub fn is_incomplete(&self) -> bool {
        [&self.unanswered, &self.denied, &self.skipped].iter().any(|undone| !undone.is_empty())
    }

    /// Nothing is delivered for a run that succeeds like this.
    pub fn is_silent(&self) -> bool {
        self.asks_for_silence && !self.is_incomplete()
    }

    fn add(&mut self, Turn { run, approvals, messages, .. }: &Turn) {
        for message in messages {
            let was_refused = |call: &ToolCall| {
                let mut refused = unapproved_requests(approvals).filter_map(|approval| approval.question.call.as_ref());
                refused.any(|refused| refused.message == message.number && refused.id == call.id)
            };
            let failed =
                message.tools.iter().filter(|call| call.outcome.as_ref().is_some_and(|outcome| outcome.failed));
            self.failed_tools.extend(failed.filter(|call| !was_refused(call)).map(|call| call.name.clone()));
        }
        if run.ended_at.is_none()
            && self
                .open_status
                .is_none_or(|was| was == RunStatus::Queued || run.status == RunStatus::WaitingForApproval)
        {
            self.open_status = Some(run.status);
        }
        self.cause = self.cause.or(run.failure.as_ref().map(|failure| failure.cause));
        self.hold = self.hold.take().or(run.hold.clone());
        self.usage = self.usage.plus(run.spend.as_ref().map(|spend| spend.usage).unwrap_or_default());
        for approval in unapproved_requests(approvals) {
            let undone =
                if approval.status == ApprovalStatus::Denied { &mut self.denied } else { &mut self.unanswered };
            undone.push(approval.question.action.clone());
        }
    }
}

impl Reader<'_> {
    pub async fn last_failed_tools(&self, job: &JobRow) -> Result<Vec<String>> {
        let Some(id) = &job.last_success else { return Ok(Vec::new()) };
        let Some(run) = self.get::<JobRunRow>(id.as_str()).await? else { return Ok(Vec::new()) };
        Ok(self.job_run_summary(&run).await?.failed_tools)
    }

    pub async fn job_run_summary(&self, job_run: &JobRunRow) -> Result<JobRunSummary> {
        let output = job_run.output.clone().unwrap_or_default();
        let mut summary = JobRunSummary { error: job_run.error.clone(), output, ..JobRunSummary::default() };
        match &job_run.work {
            Some(JobRunWork::Run { session_key: session }) => {
                // Take the session's first turn, because somebody may have continued the conversation since.
                let Some(turn) = self.turns_after(session, Position::START, 1).await?.0.pop() else {
                    return Ok(summary);
                };
                summary.add(&turn);
                summary.spent = turn.run.spent();
                let last = turn.replies().iter().rfind(|message| !message.text.trim().is_empty());
                summary.output = turn.output();
                summary.report = last.map(|last| last.text.clone()).unwrap_or_default();
                summary.asks_for_silence = is_silent_reply(&summary.report);
                summary.error = summary.error.or(turn.run.failure.map(|failure| failure.message));
                summary.run = Some(turn.run.id);
            }
            Some(JobRunWork::Dispatch { id }) => {
                let Some(dispatch) = self.dispatch(id).await? else { return Ok(summary) };
                for step in dispatch.steps() {
                    if let Some(turn) = step.turn {
                        summary.add(turn);
                    }
                    if step.status == StepStatus::Skipped {
                        summary.skipped.push(step.step.title.clone());
                        continue;
                    }
                    summary.error = summary.error.or(step.error.map(|error| format!("{}: {error}", step.step.title)));
                }
                summary.output = dispatch.result().unwrap_or_default();
                let report = dispatch.result_without(is_silent_reply);
                summary.asks_for_silence = report.is_none() && !summary.output.is_empty();
                summary.report = report.unwrap_or_default();
                summary.spent = dispatch.spent;
            }
            None => {}
        }
        Ok(summary)
    }
}
