//! Jobs. A row holds the aggregate itself, because a job's stream grows too long to load at each due time.

use std::collections::HashMap;

use serde::{Deserialize, Serialize};
use serde_json::json;
use studio_domain::UserId;
use studio_domain::jobs::job::{Job, JobEvent, JobRunOutcome};
use studio_domain::{Aggregate, Event, JobId, JobRunId, Millis, Position};
use studio_store::sql::Sql;

use super::job_runs::JobRunRow;
use crate::framework::projection::Column;
use crate::framework::select::Select;
use crate::{DecodedEvent, Page, Projection, Reader, Result};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct JobRow {
    pub id: JobId,
    pub job: Job,
    /// Who saved it last. Its runs are theirs.
    pub user: UserId,
    /// The version of the job's stream.
    pub version: i64,
    pub position: Position,
    pub created_at: Millis,
    pub updated_at: Millis,
    pub last_run_at: Option<Millis>,
    /// The correlation id and the position of the event that started the last run.
    pub fired: (String, Position),
    /// The last run that ended, if it succeeded.
    pub(super) last_success: Option<JobRunId>,
    /// The last run that failed or had something to report. A failure is dropped once a later run has succeeded.
    pub news: Option<JobNews>,
    /// What `news` goes back to if the run that has just ended turns out to be silent.
    earlier_result: Option<JobNews>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct JobNews {
    pub job_run: JobRunId,
    pub has_failed: bool,
    /// The position and the time of the run's end.
    pub ended: (Position, Millis),
}

impl JobRow {
    fn note_ending(&mut self, job_run: JobRunId, outcome: JobRunOutcome, ended: (Position, Millis)) {
        self.last_success = (outcome == JobRunOutcome::Success).then(|| job_run.clone());
        if outcome != JobRunOutcome::Cancelled {
            let earlier = self.news.replace(JobNews { job_run, has_failed: outcome != JobRunOutcome::Success, ended });
            self.earlier_result = earlier.filter(|earlier| !earlier.has_failed).or(self.earlier_result.take());
        }
    }
}

impl Projection for JobRow {
    const NAME: &str = "jobs";
    const VERSION: i64 = 6;
    const STREAMS: &[&str] = &[Job::TYPE];
    const COLUMNS: &[Column<Self>] = &[
        Column::Int("listed", |row| (row.job.listed && !row.job.deleted).into()),
        Column::Int("running", |row| row.job.running.is_some().into()),
        Column::Int("at_gateway", |row| row.job.is_at_gateway().into()),
        Column::MaybeInt("due", |row| row.job.due().map(|due| due.0)),
    ];
    const INDEXES: &[&str] = &["listed, position", "running, position", "at_gateway, position", "due"];

    fn position(&self) -> Position {
        self.position
    }

    fn reduce(row: Option<Self>, DecodedEvent { entry, event }: &DecodedEvent) -> Option<Self> {
        let Event::Job(event) = event else { return row };
        let at = entry.occurred_at();
        let mut row = row.unwrap_or_else(|| Self {
            id: JobId::new(&entry.stream_id),
            job: Job::default(),
            user: entry.user(),
            version: 0,
            position: entry.position,
            created_at: at,
            updated_at: at,
            last_run_at: None,
            fired: Default::default(),
            last_success: None,
            news: None,
            earlier_result: None,
        });
        if let JobEvent::Changed { .. } = event {
            row.user = entry.user();
        }
        match event {
            JobEvent::Changed { .. } | JobEvent::Paused {} | JobEvent::Resumed { .. } | JobEvent::Moved { .. } => {
                row.updated_at = at
            }
            JobEvent::Fired { .. } | JobEvent::Reopened { .. } => {
                row.news
                    .take_if(|news| matches!(event, JobEvent::Reopened { job_run, .. } if *job_run == news.job_run));
                row.last_run_at = Some(at);
                row.fired = (entry.metadata.correlation_id.clone(), entry.position);
            }
            JobEvent::RunEnded { job_run, outcome, .. } => {
                row.note_ending(job_run.clone(), *outcome, (entry.position, at))
            }
            JobEvent::StayedSilent { .. } => row.news = row.earlier_result.take(),
            JobEvent::GatewayRunImported { run } => {
                row.last_run_at = Some(run.started_at);
                row.note_ending(JobRunRow::id_without_firing(entry), run.outcome(), (entry.position, run.ended_at));
            }
            _ => {}
        }
        row.job.apply(event.clone());
        Some(Self { version: entry.sequence, ..row })
    }
}

impl Reader<'_> {
    /// Newest first.
    pub async fn jobs(&self) -> Result<Vec<JobRow>> {
        self.select(Select::new(Page::ALL).equal("listed", json!(1))).await
    }

    pub async fn job(&self, id: &JobId) -> Result<Option<JobRow>> {
        Ok(self.get::<JobRow>(id.as_str()).await?.filter(|row| !row.job.deleted))
    }

    /// The jobs with these ids, including deleted ones.
    pub async fn jobs_by_id(&self, ids: Vec<String>) -> Result<HashMap<String, JobRow>> {
        self.by_id(ids, |row: &JobRow| row.id.to_string()).await
    }

    pub async fn running_jobs(&self) -> Result<Vec<JobRow>> {
        self.select(Select::new(Page::ALL).equal("running", json!(1))).await
    }

    pub async fn jobs_at_gateway(&self) -> Result<Vec<JobRow>> {
        self.select(Select::new(Page::ALL).equal("at_gateway", json!(1))).await
    }

    /// The jobs that Studio has to fire next, each with its due time.
    pub async fn next_due(&self, limit: i64) -> Result<Vec<(JobId, Millis)>> {
        let next = Sql::new("SELECT id, due FROM jobs WHERE due IS NOT NULL ORDER BY due LIMIT $1").bind(limit);
        let rows = self.query::<JobRow>(&next).await?;
        rows.iter().map(|row| Ok((JobId::new(row.get::<String>(0)?), Millis(row.get(1)?)))).collect()
    }
}
