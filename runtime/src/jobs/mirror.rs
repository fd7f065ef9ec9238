//! Keeps the gateway's jobs and their runs in the log, where they stay after the gateway has dropped them.

use std::time::{Duration, SystemTime};

use studio_agents::{Gateway, GatewayJob};
use studio_domain::job::{Job, JobCommand, PastRun, Runner, Schedule, Sighting};
use studio_domain::{Actor, JobId, Millis, backend};
use studio_projections::jobs::JobRow;
use studio_store::{Change, Loaded, Origin, now};

use crate::host::on_disk;
use crate::{Error, Result, Studio, import};

const INTERVAL: Duration = Duration::from_secs(3);
/// A run's file and its status are written within this of its conversation's last message.
const AFTERMATH: Duration = Duration::from_secs(30);

pub(crate) async fn watch_gateway(studio: Studio) {
    let watch = || async {
        loop {
            if let Ok(gateway) = studio.job_gateway().await {
                let _held = studio.gateway_jobs.lock().await;
                // The connection's status tells of a gateway that does not answer.
                if let Ok(listed) = gateway.jobs().await {
                    studio.mirror_all(&gateway, &listed).await?;
                }
            }
            tokio::time::sleep(INTERVAL).await;
        }
    };
    studio.whenever_leased("watcher of the gateway's jobs", watch).await;
}

pub(super) fn unreached(failure: studio_domain::run::Failure) -> Error {
    Error::Unavailable(failure.message)
}

impl Studio {
    pub(super) async fn job_gateway(&self) -> Result<Gateway> {
        let connection = self.connection().await;
        connection.findings.problem.clone().map_or(Ok(()), Err).map_err(unreached)?;
        if !connection.findings.jobs {
            return Err(Error::Unavailable(format!("The server at {} has no scheduler.", connection.address)));
        }
        Ok(Gateway::new(connection.endpoint.clone().map_err(unreached)?, &connection.findings))
    }

    async fn mirror_all(&self, gateway: &Gateway, listed: &[GatewayJob]) -> Result<()> {
        let ours = self.projections.read().await?.jobs_at_gateway().await?;
        let dropped = ours.into_iter().filter(|row| listed.iter().all(|job| job.id() != row.id));
        let jobs: Vec<_> =
            listed.iter().map(|job| (job.id(), Some(job))).chain(dropped.map(|row| (row.id, None))).collect();
        for (id, theirs) in jobs {
            let decide = |mut change: Change| async {
                let mut job = self.job_in(&mut change, &id).await?;
                match theirs {
                    // A move was cut short, and left the job paused there.
                    Some(theirs) if job.terms.is_some() && job.runner == Runner::Studio && theirs.is_paused() => {
                        gateway.delete_job(&id).await.map_err(unreached)?;
                    }
                    Some(theirs) => self.mirror(&mut change, &mut job, gateway, theirs).await?,
                    None => self.lose(&mut change, &mut job, gateway, &id).await?,
                }
                Ok::<_, Error>(change)
            };
            if let Err(error) = self.store.commit(&Origin::new(Actor::elsewhere("gateway")), decide).await {
                tracing::warn!("the gateway's job {id} could not be read: {error}");
            }
        }
        Ok(())
    }

    pub(super) async fn mirror(
        &self,
        change: &mut Change,
        job: &mut Loaded<Job>,
        gateway: &Gateway,
        theirs: &GatewayJob,
    ) -> Result<()> {
        let Some(terms) = theirs.terms(self.usual_zone().await?) else { return Ok(()) };
        change
            .decide(job, JobCommand::Mirror { terms, paused: theirs.is_paused(), sighting: theirs.sighting() })
            .await?;
        if let Some(last) = theirs.last_run().filter(|(at, _)| *at > job.recounted) {
            for run in self.past_runs(gateway, &theirs.id(), job.recounted, Some(last)).await? {
                change.decide(job, JobCommand::Recount(run)).await?;
            }
        }
        Ok(())
    }

    /// The gateway drops a job after its last run, and one that somebody deletes there.
    async fn lose(&self, change: &mut Change, job: &mut Loaded<Job>, gateway: &Gateway, id: &JobId) -> Result<()> {
        if !job.is_at_gateway() {
            return Ok(());
        }
        let (terms, runs) = (job.terms()?.clone(), self.past_runs(gateway, id, job.recounted, None).await?);
        let (count, limit) = (job.runs + runs.len() as u64, terms.repeat.unwrap_or(u64::MAX));
        // A remote gateway leaves no trace of a run that failed before its conversation began.
        let has_had_its_time = matches!(terms.schedule, Schedule::Once { at } if at <= now() || !runs.is_empty());
        let sighting = Sighting { runs: count.min(limit), gone: true, ..Sighting::default() };
        let last = if has_had_its_time || count >= limit {
            JobCommand::Mirror { terms, paused: false, sighting }
        } else {
            JobCommand::Delete
        };
        for command in runs.into_iter().map(JobCommand::Recount).chain([last]) {
            change.decide(job, command).await?;
        }
        Ok(())
    }

    /// The gateway tells of a run in three places, and each can lack it: its conversation has the tokens, its file
    /// and the job's `last` status the error.
    async fn past_runs(
        &self,
        gateway: &Gateway,
        id: &JobId,
        after: Millis,
        last: Option<(Millis, Option<String>)>,
    ) -> Result<Vec<PastRun>> {
        let (until, mut runs) = (last.as_ref().map_or(Millis(i64::MAX), |(at, _)| *at), Vec::new());
        let mut conversations = gateway.job_conversations(id, after).await.map_err(unreached)?;
        conversations.retain(|listed| listed.started_at() <= until);
        conversations.sort_by_key(studio_agents::Listed::started_at);
        for listed in &conversations {
            let session = Some(import::bring(self, backend::DEFAULT, gateway, listed).await?);
            runs.push(PastRun {
                started_at: listed.started_at(),
                ended_at: listed.active_at(),
                error: None,
                session_key: session,
                output: None,
            });
        }
        let (home, job, epoch) = (self.config.hermes_home.clone(), id.to_string(), SystemTime::UNIX_EPOCH);
        let mut files =
            on_disk(move || Ok(studio_host::cron::outputs(&home, &job, epoch + Millis(0).until(after)))).await?;
        files.sort_by_key(|file| file.written);
        let ends = files
            .into_iter()
            .map(|file| (Millis(0) + file.written.duration_since(epoch).unwrap_or_default(), file.result.map(Some)));
        for (at, result) in
            ends.filter(|(at, _)| *at <= until).chain(last.map(|(at, error)| (at, error.map_or(Ok(None), Err))))
        {
            let (output, error) = (result.clone().ok().flatten(), result.err());
            match runs
                .iter_mut()
                .filter(|run| run.started_at <= at && at <= run.ended_at + AFTERMATH)
                .max_by_key(|run| run.started_at)
            {
                Some(run) => (run.ended_at, run.error) = (at, error.or(run.error.take())),
                None => runs.push(PastRun { started_at: at, ended_at: at, error, session_key: None, output }),
            }
        }
        runs.sort_by_key(|run| run.ended_at);
        Ok(runs)
    }

    /// The gateway's default model, if that has changed since the job was made. It then refuses to run the job.
    pub async fn model_drift(&self, row: &JobRow) -> Option<String> {
        let made_for = row.job.sighting.made_for.as_ref()?;
        self.connection().await.home_model().filter(|model| !model.eq_ignore_ascii_case(made_for))
    }
}
