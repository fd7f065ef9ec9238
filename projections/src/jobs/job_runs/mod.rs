//! The history of jobs: each run or skipped due time, with its deliveries. The table is also the outbox for those
//! deliveries.

mod summary;

use serde::{Deserialize, Serialize};
use serde_json::json;
use studio_domain::jobs::job::{Job, JobEvent, JobRunOutcome, JobRunWork, JobRunner, SkipReason};
use studio_domain::{Aggregate, DispatchId, Event, JobId, JobRunId, Millis, Position};
use studio_store::Entry;
use utoipa::ToSchema;

pub use self::summary::JobRunSummary;
use crate::framework::projection::Column;
use crate::framework::select::Select;
use crate::{DecodedEvent, Page, Projection, Reader, Result};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct JobRunRow {
    pub id: JobRunId,
    pub job: JobId,
    pub runner: JobRunner,
    pub position: Position,
    pub correlation_id: String,
    pub due: Option<Millis>,
    pub late: bool,
    /// For a skipped run, the reason and the number of due times that this row stands for.
    pub skipped: Option<(SkipReason, u64)>,
    pub started_at: Millis,
    pub ended_at: Option<Millis>,
    pub work: Option<JobRunWork>,
    pub outcome: Option<JobRunOutcome>,
    /// How often the run's dispatch has been retried. Each retry has its own deliveries.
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
    /// When the delivery was requested, or last retried by hand.
    pub since: Millis,
    pub parts_sent: usize,
    /// How many attempts have failed since then.
    #[serde(rename = "setbacks")]
    pub failed_attempts: u32,
    pub error: Option<String>,
    pub not_before: Millis,
}

impl JobRunRow {
    /// The id of a skipped run, or of one that the gateway made.
    pub(crate) fn id_without_firing(entry: &Entry) -> JobRunId {
        JobRunId::new(format!("{}.{}", entry.stream_id, entry.sequence))
    }

    pub fn dispatch(&self) -> Option<&DispatchId> {
        if let Some(JobRunWork::Dispatch { id }) = &self.work { Some(id) } else { None }
    }

    pub fn pending_deliveries(&self) -> impl Iterator<Item = &Delivery> {
        self.deliveries.iter().filter(|delivery| delivery.status == DeliveryStatus::Pending)
    }

    fn update_delivery(&mut self, channel: &str, change: impl Fn(&mut Delivery)) {
        for delivery in self.deliveries.iter_mut().filter(|delivery| delivery.channel == channel) {
            change(delivery);
        }
    }
}

impl Projection for JobRunRow {
    const NAME: &str = "firings";
    const VERSION: i64 = 3;
    const STREAMS: &[&str] = &[Job::TYPE];
    const COLUMNS: &[Column<Self>] = &[
        Column::Text("job", |row| Some(row.job.as_str())),
        Column::Int("ended", |row| row.outcome.is_some().into()),
        Column::Int("owes", |row| row.pending_deliveries().next().is_some().into()),
        Column::Text("dispatch", |row| row.dispatch().map(DispatchId::as_str)),
    ];
    const INDEXES: &[&str] = &["job, position", "owes, position", "position", "dispatch"];

    fn position(&self) -> Position {
        self.position
    }

    fn key(DecodedEvent { entry, event }: &DecodedEvent) -> Option<String> {
        use JobEvent as E;
        match event {
            Event::Job(E::Skipped { .. } | E::GatewayRunImported { .. }) => {
                Some(Self::id_without_firing(entry).to_string())
            }
            Event::Job(
                E::Fired { job_run, .. }
                | E::Began { job_run, .. }
                | E::Reopened { job_run, .. }
                | E::RunEnded { job_run, .. }
                | E::DeliveryAdvanced { job_run, .. }
                | E::DeliveryDeferred { job_run, .. }
                | E::DeliveryFailed { job_run, .. }
                | E::DeliveryRetried { job_run, .. }
                | E::Delivered { job_run, .. },
            ) => Some(job_run.to_string()),
            _ => None,
        }
    }

    fn reduce(row: Option<Self>, decoded: &DecodedEvent) -> Option<Self> {
        use {DeliveryStatus as S, JobEvent as E};
        let Event::Job(event) = decoded.event.clone() else { return row };
        let at = decoded.entry.occurred_at();
        let mut row = row.unwrap_or(Self {
            id: JobRunId::new(Self::key(decoded)?),
            job: JobId::new(&decoded.entry.stream_id),
            runner: JobRunner::Studio,
            position: decoded.entry.position,
            correlation_id: decoded.entry.metadata.correlation_id.clone(),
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
            E::Fired { due, late, .. } => {
                row.due = due;
                row.late = late;
            }
            E::Skipped { due, count, reason, .. } => {
                row.due = Some(due);
                row.started_at = due;
                row.skipped = Some((reason, count));
            }
            E::Began { work, .. } => row.work = Some(work),
            E::Reopened { .. } => {
                row.ended_at = None;
                row.outcome = None;
                row.error = None;
                row.deliveries = Vec::new();
                row.retries += 1;
            }
            E::RunEnded { outcome, error, channels, .. } => {
                row.ended_at = Some(at);
                row.outcome = Some(outcome);
                row.error = error;
                let pending = |channel| Delivery {
                    channel,
                    status: S::Pending,
                    since: at,
                    parts_sent: 0,
                    failed_attempts: 0,
                    error: None,
                    not_before: at,
                };
                row.deliveries = channels.into_iter().map(pending).collect();
            }
            E::GatewayRunImported { run } => {
                row.runner = JobRunner::Gateway;
                row.outcome = Some(run.outcome());
                row.started_at = run.started_at;
                row.ended_at = Some(run.ended_at);
                row.work = run.session_key.map(|session_key| JobRunWork::Run { session_key });
                row.error = run.error;
                row.output = run.output;
            }
            E::DeliveryAdvanced { channel, parts, .. } => {
                row.update_delivery(&channel, |delivery| delivery.parts_sent = parts)
            }
            E::DeliveryDeferred { channel, error, until, .. } => row.update_delivery(&channel, |delivery| {
                delivery.error = Some(error.clone());
                delivery.not_before = until;
                delivery.failed_attempts += 1;
            }),
            E::DeliveryFailed { channel, error, .. } => row.update_delivery(&channel, |delivery| {
                delivery.status = S::Failed;
                delivery.error = Some(error.clone());
            }),
            E::DeliveryRetried { channel, .. } => row.update_delivery(&channel, |delivery| {
                delivery.status = S::Pending;
                delivery.since = at;
                delivery.failed_attempts = 0;
            }),
            E::Delivered { channel, .. } => row.update_delivery(&channel, |delivery| {
                delivery.status = S::Delivered;
                delivery.error = None;
            }),
            _ => {}
        }
        Some(row)
    }
}

impl Reader<'_> {
    /// The runs of one job, or of all jobs, newest first.
    pub async fn job_runs(&self, job: Option<&JobId>, page: Page) -> Result<Vec<JobRunRow>> {
        self.select(Select::new(page).where_in("job", job.map(|job| vec![job.to_string()]))).await
    }

    /// A job's ended runs, without the skipped due times.
    pub async fn ended_job_runs(&self, job: &JobId, page: Page) -> Result<Vec<JobRunRow>> {
        self.select(Select::new(page).where_in("job", Some(vec![job.to_string()])).equal("ended", json!(1))).await
    }

    /// The job runs that have a pending delivery, newest first.
    pub async fn job_runs_with_deliveries_due(&self) -> Result<Vec<JobRunRow>> {
        self.select(Select::new(Page::ALL).equal("owes", json!(1))).await
    }

    pub async fn job_run_of_dispatch(&self, dispatch: &DispatchId) -> Result<Option<JobRunRow>> {
        Ok(self.select(Select::new(Page::ALL).equal("dispatch", json!(dispatch))).await?.pop())
    }
}
