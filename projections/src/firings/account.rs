//! What a job's run did and used, gathered from its turns.

use studio_domain::budget::{Hold, Spent};
use studio_domain::job::Work;
use studio_domain::{Position, RunId, Usage};

use super::FiringRow;
use crate::approvals::{ApprovalStatus, refused};
use crate::dispatches::StepStatus;
use crate::runs::RunStatus;
use crate::turns::Turn;
use crate::{Reader, Result};

/// What a firing's runs have to tell.
#[derive(Default)]
pub struct Account {
    /// The one run of a job that has no crew.
    pub run: Option<RunId>,
    /// The most pressing status among its runs that have not ended.
    pub underway: Option<RunStatus>,
    pub hold: Option<Hold>,
    pub output: String,
    /// The last thing said, which is what is delivered.
    pub report: String,
    pub error: Option<String>,
    pub usage: Usage,
    pub spent: Spent,
    /// What was asked for, and not done as nobody answered.
    pub unanswered: Vec<String>,
    pub denied: Vec<String>,
    /// The titles of its steps that were skipped.
    pub skipped: Vec<String>,
}

impl Account {
    pub fn is_incomplete(&self) -> bool {
        [&self.unanswered, &self.denied, &self.skipped].iter().any(|undone| !undone.is_empty())
    }

    fn add(&mut self, Turn { run, approvals, .. }: &Turn) {
        if run.ended_at.is_none()
            && self.underway.is_none_or(|was| was == RunStatus::Queued || run.status == RunStatus::WaitingForApproval)
        {
            self.underway = Some(run.status);
        }
        self.hold = self.hold.take().or(run.hold.clone());
        self.usage = self.usage.plus(run.spend.as_ref().map(|spend| spend.usage).unwrap_or_default());
        for approval in refused(approvals) {
            let undone =
                if approval.status == ApprovalStatus::Denied { &mut self.denied } else { &mut self.unanswered };
            undone.push(approval.question.action.clone());
        }
    }
}

impl Reader<'_> {
    pub async fn account(&self, firing: &FiringRow) -> Result<Account> {
        let output = firing.output.clone().unwrap_or_default();
        let mut account = Account { error: firing.error.clone(), output, ..Account::default() };
        match &firing.work {
            Some(Work::Run { session_key: session }) => {
                // Somebody may have gone on with the conversation since.
                let Some(turn) = self.turns_after(session, Position::START, 1).await?.0.pop() else {
                    return Ok(account);
                };
                account.add(&turn);
                account.spent = Spent {
                    tokens: account.usage.total(),
                    usd: turn.run.cost_usd(),
                    uncosted_runs: turn.run.is_uncosted.into(),
                };
                let last = turn.replies().iter().rfind(|message| !message.text.trim().is_empty());
                (account.output, account.report) =
                    (turn.output(), last.map(|last| last.text.clone()).unwrap_or_default());
                account.error = account.error.or(turn.run.failure.map(|failure| failure.message));
                account.run = Some(turn.run.id);
            }
            Some(Work::Dispatch { id }) => {
                let Some(dispatch) = self.dispatch(id).await? else { return Ok(account) };
                for step in dispatch.steps() {
                    step.turn.into_iter().for_each(|turn| account.add(turn));
                    if step.status == StepStatus::Skipped {
                        account.skipped.push(step.step.title.clone());
                        continue;
                    }
                    account.error = account.error.or(step.error.map(|error| format!("{}: {error}", step.step.title)));
                }
                (account.output, account.spent) = (dispatch.result().unwrap_or_default(), dispatch.spent);
                account.report.clone_from(&account.output);
            }
            None => {}
        }
        Ok(account)
    }
}
