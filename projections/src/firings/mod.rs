//! The history of jobs: each run or skipped time, with its deliveries. It is also their outbox.

mod account;

pub use self::account::Account;
use serde::{Deserialize, Serialize};
use serde_json::json;
use studio_domain::job::{JobEvent, Outcome, Runner, Skip, Work};
use studio_domain::{DispatchId, Event, FiringId, JobId, Millis, Position};
use utoipa::ToSchema;

use crate::projection::Column;
use crate::select::Select;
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
    /// How often its dispatch has been retried. Each time has its own deliveries.
    pub retries: u32,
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
    const VERSION: i64 = 2;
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
                | E::Reopened { firing, .. }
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
            retries: 0,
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
            E::Reopened { .. } => {
                (row.ended_at, row.outcome, row.error) = (None, None, None);
                (row.deliveries, row.retries) = (Vec::new(), row.retries + 1);
            }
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
                    (run.session_key.map(|session_key| Work::Run { session_key }), run.error, run.output);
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

    pub async fn firing_behind(&self, dispatch: &DispatchId) -> Result<Option<FiringRow>> {
        Ok(self.select(Select::new(Page::ALL).equal("dispatch", json!(dispatch))).await?.pop())
    }
}
