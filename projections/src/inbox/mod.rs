//! What needs the user. An item is read from the state of the work that it is about, so settling the work clears it.

pub mod dismissals;
mod sources;

use std::cmp::Reverse;

use studio_domain::chat::run::FailureCause;
use studio_domain::inbox::dismissal::InboxKind;
use studio_domain::spending::budget::BudgetHold;
use studio_domain::{BudgetId, DispatchId, InboxItemId, JobRunId, Millis, Position, RunId, SessionKey};

use crate::approvals::requests::ApprovalRow;
use crate::chat::runs::RunRow;
use crate::gate::questions::QuestionRow;
use crate::jobs::job_runs::{JobRunRow, JobRunSummary};

use crate::teams::work::Work;
use crate::{Reader, Result};

/// How many items of each kind are listed at most. The older ones follow as these are settled.
const MAX_OF_A_KIND: usize = 100;
const MAX_DETAIL_CHARACTERS: usize = 600;

/// What an item is about.
pub enum InboxSubject {
    Approval(Box<ApprovalRow>),
    Question(Box<QuestionRow>),
    /// With the hold, if the budget cannot count a model that has no price.
    Budget(BudgetId, Option<BudgetHold>),
    Turn(RunId),
    JobRun(JobRunId),
    /// The plan of a mission, or the end of a mission, a crew's run or a card's run.
    Dispatch(DispatchId),
    /// With the error of the last try.
    Backup(String),
    /// A card that was put in Review with no run, a suite's run that regressed, or a change that waits for review.
    Work,
}

pub struct InboxItem {
    pub kind: InboxKind,
    /// The position and the time of the event that raised it.
    pub raised: (Position, Millis),
    pub subject: InboxSubject,
    /// `None` for a budget.
    pub work: Option<Work>,
    pub session_key: Option<SessionKey>,
}

impl InboxItem {
    pub fn id(&self) -> InboxItemId {
        self.kind.item_id(self.raised.0)
    }
}

/// What is read only for the items that are listed.
#[derive(Default)]
pub struct InboxDetails {
    /// The agent's words before an approval or a question, or the start of a result.
    pub text: Option<String>,
    pub error: Option<String>,
    pub cause: Option<FailureCause>,
    pub job_run: Option<JobRunSummary>,
}

pub struct Inbox {
    /// By kind. Those that keep a turn waiting are oldest first, and the others newest first.
    pub items: Vec<(InboxItem, InboxDetails)>,
    /// How many more there are.
    pub unlisted: usize,
}

fn excerpt(text: &str) -> Option<String> {
    let text = text.trim();
    match text.char_indices().nth(MAX_DETAIL_CHARACTERS) {
        Some((end, _)) => Some(format!("{}…", &text[..end])),
        None => (!text.is_empty()).then(|| text.to_owned()),
    }
}

impl Reader<'_> {
    /// Every item that has not been dismissed, in no order.
    pub async fn inbox_items(&self) -> Result<Vec<InboxItem>> {
        let mut items = self.raised_items().await?;
        let dismissed = self.dismissed_among(items.iter().map(InboxItem::id).collect()).await?;
        // The tables that are read one after another may be ahead of this reader by different amounts.
        items.retain(|item| item.raised.0 <= self.position && !dismissed.contains(&item.id()));
        Ok(items)
    }

    pub async fn inbox(&self) -> Result<Inbox> {
        let mut all = self.inbox_items().await?;
        let age = |item: &InboxItem| if item.kind.can_be_dismissed() { item.raised.0.0 } else { -item.raised.0.0 };
        all.sort_by_key(|item| (item.kind, Reverse(age(item))));
        let mut inbox = Inbox { items: Vec::new(), unlisted: 0 };
        for item in all {
            if inbox.items.iter().rev().take_while(|(listed, _)| listed.kind == item.kind).count() == MAX_OF_A_KIND {
                inbox.unlisted += 1;
                continue;
            }
            let details = self.details_of(&item).await?;
            // No event records the silence of a run that the gateway made.
            if item.kind == InboxKind::Failure || !details.job_run.as_ref().is_some_and(JobRunSummary::is_silent) {
                inbox.items.push((item, details));
            }
        }
        Ok(inbox)
    }

    async fn details_of(&self, item: &InboxItem) -> Result<InboxDetails> {
        let mut details = InboxDetails::default();
        match &item.subject {
            InboxSubject::Approval(row) => {
                details.text =
                    self.words_before(&row.run_id, row.question.call.as_ref().map(|call| call.message)).await?;
            }
            InboxSubject::Question(row) => details.text = self.words_before(&row.run_id, row.prompt.message).await?,
            InboxSubject::Turn(id) => {
                let failure = self.get::<RunRow>(id.as_str()).await?.and_then(|run| run.failure);
                (details.error, details.cause) = failure.map(|failure| (failure.message, failure.cause)).unzip();
            }
            InboxSubject::JobRun(id) if let Some(row) = self.get::<JobRunRow>(id.as_str()).await? => {
                let summary = self.job_run_summary(&row).await?;
                details.text = excerpt(if summary.report.is_empty() { &summary.output } else { &summary.report });
                details.error.clone_from(&summary.error);
                details.cause = summary.cause;
                details.job_run = Some(summary);
            }
            InboxSubject::Dispatch(id) if let Some(view) = self.dispatch(id).await? => {
                let plan = || view.row.titles.iter().skip(1).map(|title| format!("1. {title}\n")).collect();
                details.text = excerpt(&if view.row.in_review { plan() } else { view.result().unwrap_or_default() });
                details.error = view.error();
                details.cause = view.cause();
            }
            InboxSubject::Backup(error) => details.error = Some(error.clone()),
            InboxSubject::JobRun(_) | InboxSubject::Dispatch(_) | InboxSubject::Budget(..) | InboxSubject::Work => {}
        }
        Ok(details)
    }

    /// What the agent last said in its turn, up to the message with this number.
    async fn words_before(&self, run: &RunId, message: Option<u32>) -> Result<Option<String>> {
        let Some(turn) = self.turn(run).await? else { return Ok(None) };
        let mut earlier =
            turn.replies().iter().rev().filter(|reply| message.is_none_or(|number| reply.number <= number));
        Ok(earlier.find_map(|reply| excerpt(&reply.text)))
    }
}
