//! The history of jobs: each run or skipped time, with its deliveries. It is also their outbox.

use serde::{Deserialize, Serialize};
use serde_json::json;
use studio_domain::budget::{Hold, Spent};
use studio_domain::job::{JobEvent, Outcome, Runner, Skip, Work};
use studio_domain::run::Spend;
use studio_domain::{DispatchId, Event, FiringId, JobId, Millis, Position, RunId, Usage};
use utoipa::ToSchema;

use crate::approvals::ApprovalStatus;
use crate::projection::Column;
use crate::runs::RunStatus;
use crate::select::Select;
use crate::turns::Turn;
use crate::{Fact, Page, Projection, Reader, Result};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct FiringRow {
    pub id: FiringId,
    pub job: JobId,
    pub runner: Runner,
    pub position: Position,
    pub correlation_id: String,
    pub due: Option<Millis>,
    pub late: bool,
    /// Why, and how many due times it stands for.
    pub skipped: Option<(Skip, u64)>,
    pub started_at: Millis,
    pub ended_at: Option<Millis>,
    pub work: Option<Work>,
    pub outcome: Option<Outcome>,
    error: Option<String>,
    output: Option<String>,
    pub deliveries: Vec<Delivery>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum DeliveryStatus {
    Pending,
    Delivered,
    Failed,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Delivery {
    pub channel: String,
    pub status: DeliveryStatus,
    /// When it was asked for.
    pub since: Millis,
    pub parts_sent: usize,
    /// Since it was asked for.
    pub setbacks: u32,
    pub error: Option<String>,
    pub not_before: Millis,
}

impl FiringRow {
    pub fn owed(&self) -> impl Iterator<Item = &Delivery> {
        self.deliveries.iter().filter(|delivery| delivery.status == DeliveryStatus::Pending)
    }

    fn deliver(&mut self, channel: &str, change: impl Fn(&mut Delivery)) {
        self.deliveries.iter_mut().filter(|delivery| delivery.channel == channel).for_each(change);
    }
}

impl Projection for FiringRow {
    const NAME: &str = "firings";
    const VERSION: i64 = 1;
    const STREAMS: &[&str] = &["job"];
    const COLUMNS: &[Column<Self>] = &[
        Column::Text("job", |row| Some(row.job.as_str())),
        Column::Int("ended", |row| row.outcome.is_some().into()),
        Column::Int("owes", |row| row.owed().next().is_some().into()),
        Column::Text(
            "dispatch",
            |row| if let Some(Work::Dispatch { id }) = &row.work { Some(id.as_str()) } else { None },
        ),
    ];
    const INDEXES: &[&str] = &["job, position", "owes, position", "position", "dispatch"];

    fn position(&self) -> Position {
        self.position
    }

    fn key(Fact { entry, event }: &Fact) -> Option<String> {
        use JobEvent as E;
        match event {
            Event::Job(E::Skipped { .. } | E::Recounted { .. }) => {
                Some(format!("{}.{}", entry.stream_id, entry.sequence))
            }
            Event::Job(
                E::Fired { firing, .. }
                | E::Began { firing, .. }
                | E::Settled { firing, .. }
                | E::DeliveryAdvanced { firing, .. }
                | E::DeliveryDeferred { firing, .. }
                | E::DeliveryFailed { firing, .. }
                | E::DeliveryRetried { firing, .. }
                | E::Delivered { firing, .. },
            ) => Some(firing.to_string()),
            _ => None,
        }
    }

    fn reduce(row: Option<Self>, fact: &Fact) -> Option<Self> {
        use {DeliveryStatus as S, JobEvent as E};
        let (Event::Job(event), at) = (fact.event.clone(), fact.entry.occurred_at()) else { return row };
        let mut row = row.unwrap_or(Self {
            id: FiringId::new(Self::key(fact)?),
            job: JobId::new(&fact.entry.stream_id),
            runner: Runner::Studio,
            position: fact.entry.position,
            correlation_id: fact.entry.metadata.correlation_id.clone(),
            due: None,
            late: false,
            skipped: None,
            started_at: at,
            ended_at: None,
            work: None,
            outcome: None,
            error: None,
            output: None,
            deliveries: Vec::new(),
        });
        match event {
            E::Fired { due, late, .. } => (row.due, row.late) = (due, late),
            E::Skipped { due, count, reason, .. } => {
                (row.due, row.started_at, row.skipped) = (Some(due), due, Some((reason, count)))
            }
            E::Began { work, .. } => row.work = Some(work),
            E::Settled { outcome, error, channels, .. } => {
                (row.ended_at, row.outcome, row.error) = (Some(at), Some(outcome), error);
                let owed = |channel| Delivery {
                    channel,
                    status: S::Pending,
                    since: at,
                    parts_sent: 0,
                    setbacks: 0,
                    error: None,
                    not_before: at,
                };
                row.deliveries = channels.into_iter().map(owed).collect();
            }
            E::Recounted { run } => {
                (row.runner, row.outcome) = (Runner::Gateway, Some(run.outcome()));
                (row.started_at, row.ended_at) = (run.started_at, Some(run.ended_at));
                (row.work, row.error, row.output) =
                    (run.session.map(|session| Work::Run { session }), run.error, run.output);
            }
            E::DeliveryAdvanced { channel, parts, .. } => row.deliver(&channel, |it| it.parts_sent = parts),
            E::DeliveryDeferred { channel, error, until, .. } => {
                row.deliver(&channel, |it| {
                    (it.error, it.not_before, it.setbacks) = (Some(error.clone()), until, it.setbacks + 1)
                });
            }
            E::DeliveryFailed { channel, error, .. } => {
                row.deliver(&channel, |it| (it.status, it.error) = (S::Failed, Some(error.clone())))
            }
            E::DeliveryRetried { channel, .. } => {
                row.deliver(&channel, |it| (it.status, it.since, it.setbacks) = (S::Pending, at, 0))
            }
            E::Delivered { channel, .. } => row.deliver(&channel, |it| (it.status, it.error) = (S::Delivered, None)),
            _ => {}
        }
        Some(row)
    }
}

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
}

impl Account {
    fn add(&mut self, Turn { run, approvals, .. }: &Turn) {
        if run.ended_at.is_none()
            && self.underway.is_none_or(|was| was == RunStatus::Queued || run.status == RunStatus::WaitingForApproval)
        {
            self.underway = Some(run.status);
        }
        self.hold = self.hold.take().or(run.hold.clone());
        self.usage = self.usage.plus(run.spend.as_ref().map(|spend| spend.usage).unwrap_or_default());
        let expired = approvals.iter().filter(|approval| approval.status == ApprovalStatus::Expired);
        self.unanswered.extend(expired.map(|approval| approval.question.action.clone()));
    }
}

impl Reader<'_> {
    /// Newest first: of one job, or of all.
    pub async fn firings(&self, job: Option<&JobId>, page: Page) -> Result<Vec<FiringRow>> {
        self.select(Select::new(page).within("job", job.map(|job| vec![job.to_string()]))).await
    }

    /// Without skipped times.
    pub async fn ended_firings(&self, job: &JobId, page: Page) -> Result<Vec<FiringRow>> {
        self.select(Select::new(page).within("job", Some(vec![job.to_string()])).equal("ended", json!(1))).await
    }

    /// Those with a delivery to make, newest first.
    pub async fn owing_firings(&self) -> Result<Vec<FiringRow>> {
        self.select(Select::new(Page::ALL).equal("owes", json!(1))).await
    }

    pub async fn job_behind(&self, dispatch: &DispatchId) -> Result<Option<JobId>> {
        let found: Vec<FiringRow> = self.select(Select::new(Page::ALL).equal("dispatch", json!(dispatch))).await?;
        Ok(found.into_iter().next().map(|firing| firing.job))
    }

    pub async fn account(&self, firing: &FiringRow) -> Result<Account> {
        let output = firing.output.clone().unwrap_or_default();
        let mut account = Account { error: firing.error.clone(), output, ..Account::default() };
        match &firing.work {
            Some(Work::Run { session }) => {
                // Somebody may have gone on with the conversation since.
                let Some(turn) = self.turns_after(session, Position::START, 1).await?.0.pop() else {
                    return Ok(account);
                };
                account.add(&turn);
                account.spent =
                    Spent { tokens: account.usage.total(), usd: turn.run.spend.as_ref().map(Spend::cost_usd) };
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
