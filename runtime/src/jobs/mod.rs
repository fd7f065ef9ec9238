//! Commands on jobs.

mod at_gateway;
mod bulletin;
mod clock;
mod courier;
mod firing;
mod mirror;
mod retry;

use studio_domain::channel::Kind;
use studio_domain::job::{self, Job, JobCommand, JobEvent, LOCAL, Outcome, Runner, Schedule, Terms, Tz};
use studio_domain::{FiringId, JobId, Refusal};
use studio_host::HermesHome;
use studio_projections::firings::{DeliveryStatus, FiringRow};
use studio_projections::jobs::JobRow;
use studio_store::{Change, Commit, Loaded, Origin, new_id, now};

use self::at_gateway::Errand;
pub(crate) use self::clock::keep_time;
pub(crate) use self::courier::deliver;
pub(crate) use self::firing::follow;
pub(crate) use self::mirror::watch_gateway;
use crate::host::on_disk;
use crate::{Error, Result, Studio, require_version, version_of};

#[derive(Debug, Clone, Copy, PartialEq, Eq, serde::Deserialize, utoipa::ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum JobAction {
    Pause,
    Resume,
    Run,
    /// Ends the run that is under way.
    Stop,
    /// From the gateway's scheduler to Studio's.
    Move,
}

/// Makes new terms of old ones.
pub trait JobEdit: Fn(Terms) -> Result<Terms, Refusal> + Sync {}
impl<F: Fn(Terms) -> Result<Terms, Refusal> + Sync> JobEdit for F {}

impl Studio {
    /// That of a job which names none: as for Hermes, the home's or else the machine's.
    pub async fn usual_zone(&self) -> Result<Tz> {
        let home = self.config.hermes_home.clone();
        let names = on_disk(move || Ok([HermesHome::read(&home).timezone(), studio_host::cron::local_zone()])).await?;
        Ok(names.iter().flatten().find_map(|name| job::zone(name).ok()).unwrap_or(Tz::UTC))
    }

    async fn job_in(&self, change: &mut Change, id: &JobId) -> Result<Loaded<Job>> {
        let row = self.projections.read().await?.get::<JobRow>(id.as_str()).await?;
        let (job, version) = row.map(|row| (row.job, row.version)).unwrap_or_default();
        Ok(change.assume(Job::stream(id), job, version))
    }

    async fn command_job(&self, origin: &Origin, id: &JobId, command: JobCommand) -> Result<Commit> {
        let decide = |mut change: Change| async {
            let mut job = self.job_in(&mut change, id).await?;
            change.decide(&mut job, command.clone()).await?;
            Ok::<_, Error>(change)
        };
        self.store.commit(origin, decide).await
    }

    /// `draft` fills in terms that have only the defaults.
    pub async fn create_job(&self, origin: &Origin, runner: Runner, draft: impl JobEdit) -> Result<Commit> {
        let blank = Terms::new(String::new(), Schedule::Once { at: now() }, self.usual_zone().await?);
        if runner == Runner::Gateway {
            return self.run_errand(origin, Errand::Create(&blank, &draft)).await;
        }
        let decide = |mut change: Change| async {
            let terms = self.feasible(draft(blank.clone())?, &blank).await?;
            let mut job = change.create(Job::stream(&JobId::new(new_id())));
            change.decide(&mut job, JobCommand::Create { terms, listed: true, now: now() }).await?;
            Ok::<_, Error>(change)
        };
        self.store.commit(origin, decide).await
    }

    pub async fn change_job(
        &self,
        origin: &Origin,
        id: &JobId,
        edit: impl JobEdit,
        enabled: Option<bool>,
        version: Option<&str>,
    ) -> Result<Commit> {
        if let Some(row) = self.projections.read().await?.job(id).await?.filter(|row| row.job.is_at_gateway()) {
            let known = row.job.terms()?;
            let checked = |theirs: Terms| -> Result<Terms, Refusal> {
                require_version(version, &version_of(&theirs.clone().redacted_like(known)), "job")?;
                edit(theirs)
            };
            return self.run_errand(origin, Errand::Change(id, &checked, enabled)).await;
        }
        let decide = |mut change: Change| async {
            let mut job = self.own_job_in(&mut change, id).await?;
            require_version(version, &version_of(job.terms()?), "job")?;
            let terms = self.feasible(edit(job.terms()?.clone())?, job.terms()?).await?;
            change.decide(&mut job, JobCommand::Change { terms, now: now() }).await?;
            if let Some(enabled) = enabled {
                change
                    .decide(&mut job, if enabled { JobCommand::Resume { now: now() } } else { JobCommand::Pause })
                    .await?;
            }
            Ok::<_, Error>(change)
        };
        self.store.commit(origin, decide).await
    }

    pub async fn act_on_job(&self, origin: &Origin, id: &JobId, action: JobAction) -> Result<Commit> {
        if self.is_at_gateway(id).await? {
            return self.run_errand(origin, Errand::Act(id, action)).await;
        }
        let decide = |mut change: Change| async {
            let mut job = match action {
                JobAction::Move => self.job_in(&mut change, id).await?,
                _ => self.own_job_in(&mut change, id).await?,
            };
            let command = match action {
                JobAction::Pause => JobCommand::Pause,
                JobAction::Resume => JobCommand::Resume { now: now() },
                JobAction::Run => JobCommand::RunNow { firing: FiringId::new(new_id()), node: self.id.clone() },
                JobAction::Stop => {
                    return firing::halt(&mut change, &mut job, Outcome::Cancelled).await.map(|()| change);
                }
                // The gateway has dropped it, so there is nothing to take from there.
                JobAction::Move => {
                    JobCommand::Move { terms: self.adopted(job.terms()?.clone(), None).await?, next: None }
                }
            };
            change.decide(&mut job, command).await?;
            Ok::<_, Error>(change)
        };
        let commit = self.store.commit(origin, decide).await?;
        self.begin_at_once(&commit).await?;
        Ok(commit)
    }

    /// A run that is under way is stopped, and its history stays. A gateway that is away lists its job again when it is back.
    pub async fn delete_job(&self, origin: &Origin, id: &JobId) -> Result<Commit> {
        if self.is_at_gateway(id).await? && self.job_gateway().await.is_ok() {
            return self.run_errand(origin, Errand::Delete(id)).await;
        }
        let decide = |mut change: Change| async {
            let mut job = self.job_in(&mut change, id).await?;
            firing::halt(&mut change, &mut job, Outcome::Cancelled).await?;
            change.decide(&mut job, JobCommand::Delete).await?;
            Ok::<_, Error>(change)
        };
        self.store.commit(origin, decide).await
    }

    /// A run with a job's time limit and history, but in no list of jobs.
    pub async fn run_once(&self, origin: &Origin, input: &str) -> Result<Commit> {
        let decide = |mut change: Change| async {
            let terms = Terms::new(input.to_owned(), Schedule::Once { at: now() }, Tz::UTC);
            let mut job = change.create(Job::stream(&JobId::new(new_id())));
            change.decide(&mut job, JobCommand::Create { terms, listed: false, now: now() }).await?;
            change
                .decide(&mut job, JobCommand::RunNow { firing: FiringId::new(new_id()), node: self.id.clone() })
                .await?;
            Ok::<_, Error>(change)
        };
        let commit = self.store.commit(origin, decide).await?;
        self.begin_at_once(&commit).await?;
        Ok(commit)
    }

    /// Those of a run's deliveries that were given up.
    pub async fn retry_deliveries(&self, origin: &Origin, id: &FiringId) -> Result<Commit> {
        let row = || async {
            let row = self.projections.read().await?.get::<FiringRow>(id.as_str()).await?;
            Ok::<_, Error>(row.ok_or_else(studio_domain::run::Run::not_found)?)
        };
        let decide = |mut change: Change| async {
            let mut job = self.job_in(&mut change, &row().await?.job).await?;
            for failed in row().await?.deliveries.into_iter().filter(|it| it.status == DeliveryStatus::Failed) {
                let retried = JobEvent::DeliveryRetried { firing: id.clone(), channel: failed.channel };
                change.decide(&mut job, JobCommand::Note(retried)).await?;
            }
            Ok::<_, Error>(change)
        };
        self.store.commit(origin, decide).await
    }

    async fn is_at_gateway(&self, id: &JobId) -> Result<bool> {
        Ok(self.projections.read().await?.job(id).await?.is_some_and(|row| row.job.is_at_gateway()))
    }

    async fn own_job_in(&self, change: &mut Change, id: &JobId) -> Result<Loaded<Job>> {
        let job = self.job_in(change, id).await?;
        job.terms()?;
        if job.runner == Runner::Gateway {
            return Err(Refusal::Conflict(
                "the gateway has finished this job; move it to Studio to use it again".into(),
            )
            .into());
        }
        Ok(job)
    }

    /// Checks that what has changed names things that exist. Channels' names become their ids.
    async fn feasible(&self, terms: Terms, old: &Terms) -> Result<Terms> {
        let (mut terms, reader) = (terms.checked()?, self.projections.read().await?);
        if (&terms.backend, &terms.model, &terms.agent) != (&old.backend, &old.model, &old.agent) {
            self.worker_for(&terms).await?;
        }
        if let Some(crew) = terms.crew.as_ref().filter(|_| terms.crew != old.crew)
            && reader.crew(crew).await?.is_none()
        {
            return Err(Refusal::Invalid(format!("crewId: there is no crew {:.60}", crew.as_str())).into());
        }
        let channels = reader.channels().await?;
        for entry in terms.deliver.iter_mut().filter(|entry| !old.deliver.contains(entry)) {
            let lower = entry.to_lowercase();
            let named =
                channels.iter().find(|it| it.id.as_str() == lower || it.destination.name.to_lowercase() == lower);
            *entry = match named {
                _ if lower == LOCAL || Kind::named(&lower).is_some() => lower,
                Some(channel) => channel.id.to_string(),
                None => Err(Refusal::Invalid(format!(
                    "deliver: {entry} is not local, a channel from /api/channels, or one of telegram, discord, slack, signal and webhook"
                )))?,
            };
        }
        Ok(terms)
    }
}
