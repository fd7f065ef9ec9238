//! Carries each firing from its script, through its run or dispatch, to its outcome. Every node follows them all.

use std::collections::{BTreeSet, HashMap};
use std::time::Duration;

use futures::{FutureExt, StreamExt};
use studio_agents::Program;
use studio_domain::crew::{Crew, CrewStatus};
use studio_domain::dispatch::{Dispatch, Ending, Stage};
use studio_domain::job::{self, Job, JobCommand, JobEvent, Outcome, Running, Terms, Work};
use studio_domain::run::{Prompt, Run, RunCommand, RunEvent};
use studio_domain::session::{Session, SessionCommand, Team};
use studio_domain::{Actor, FiringId, JobId, Millis, Refusal, RunId};
use studio_host::{child, cron};
use studio_projections::firings::FiringRow;
use studio_projections::jobs::JobRow;
use studio_projections::runs::{RunRow, RunStatus};
use studio_store::{Change, Commit, Entry, LEASE_RENEWAL, Loaded, Origin, now};
use tokio::task::JoinSet;

use super::bulletin::SILENCE;
use crate::host::on_disk;
use crate::sessions::{Chosen, Founding};
use crate::{Choice, CrewOrder, Error, Result, Studio, engine};

const AT_ONCE: usize = 32;
const RETRY: Duration = Duration::from_secs(1);
const MAX_SCRIPT_OUTPUT: u64 = 100_000;
pub(super) const SCRIPT_HEADING: &str = "\n\nThe job's script has just printed this:\n\n";
const SCRIPT_LOST: &str = "Studio stopped while the job's script was running. The script was not run again.";

/// What a firing waits for.
#[derive(Default)]
struct Wait {
    /// The stream of its run or dispatch.
    stream: Option<String>,
    until: Option<Millis>,
    /// This node's script for it.
    script: Option<JobRow>,
}

pub(crate) async fn follow(studio: Studio) {
    let mut tail = studio.store.tail_from_now();
    let mut alarms: BTreeSet<(Millis, JobId)> = loop {
        match async { studio.projections.read().await?.running_jobs().await }.await {
            Ok(running) => break running.into_iter().map(|row| (Millis(0), row.id)).collect(),
            Err(error) => tracing::warn!("running jobs are not being picked up: {error}"),
        }
        tokio::time::sleep(RETRY).await;
    };
    let mut waits = HashMap::<JobId, Wait>::new();
    let mut watched = HashMap::<String, JobId>::new();
    // Each script is a set of its own, as dropping that kills it.
    let mut scripts = HashMap::<JobId, ((String, studio_domain::Position), JoinSet<()>)>::new();
    loop {
        let concerns = |entry: &Entry| match entry.event_type.as_str() {
            "job.fired" | "job.reopened" | "job.began" | "job.halted" | "job.settled" | "job.changed" => {
                Some(JobId::new(&entry.stream_id))
            }
            kind if matches!(kind, "run.started" | "dispatch.ended") || RunEvent::ENDINGS.contains(&kind) => {
                watched.get(&entry.stream_id).cloned()
            }
            _ => None,
        };
        let matters = |entry: &Entry| concerns(entry).is_some();
        let patience = alarms.first().map_or(Duration::MAX, |(time, _)| now().until(*time));
        let first = tokio::time::timeout(patience, tail.wait_for(matters)).await.ok();
        let more = std::iter::from_fn(|| tail.wait_for(matters).now_or_never());
        let mut jobs: BTreeSet<_> = first.into_iter().chain(more).filter_map(|entry| concerns(&entry)).collect();
        while alarms.first().is_some_and(|(time, _)| *time <= now()) {
            jobs.extend(alarms.pop_first().map(|(_, id)| id));
        }

        let attend = |id: JobId| async { (studio.attend(&id).await, id) };
        let attended: Vec<_> = futures::stream::iter(jobs).map(attend).buffer_unordered(AT_ONCE).collect().await;
        for (outcome, id) in attended {
            let old = waits.remove(&id).unwrap_or_default();
            old.until.map(|time| alarms.remove(&(time, id.clone())));
            old.stream.as_ref().map(|stream| watched.remove(stream));
            let wait = outcome.unwrap_or_else(|error| {
                tracing::warn!("job {id} could not be moved on: {error}");
                Wait { until: Some(now() + RETRY), ..old }
            });
            match &wait.script {
                Some(row) if scripts.get(&id).is_some_and(|(fired, _)| *fired == row.fired) => {}
                Some(row) => drop(scripts.insert(
                    id.clone(),
                    (row.fired.clone(), JoinSet::from_iter([run_script(studio.clone(), row.clone())])),
                )),
                None => drop(scripts.remove(&id)),
            }
            alarms.extend(wait.until.map(|time| (time, id.clone())));
            watched.extend(wait.stream.clone().map(|stream| (stream, id.clone())));
            waits.extend((wait.until.is_some() || wait.stream.is_some()).then_some((id, wait)));
        }
    }
}

fn origin(row: &JobRow) -> Origin {
    Origin::following(Actor::system(), &row.fired.0, row.fired.1)
}

fn run_of(firing: &FiringId) -> RunId {
    RunId::new(firing.as_str())
}

/// Stops the firing that is under way, if there is one.
pub(super) async fn halt(change: &mut Change, job: &mut Loaded<Job>, outcome: Outcome) -> Result<()> {
    match &job.running {
        Some(Running { firing, work: Some(Work::Run { session_key: session }), halt: None, .. }) => {
            change.execute(Run::stream(&run_of(firing), session), RunCommand::Stop).await?;
        }
        Some(Running { work: Some(Work::Dispatch { id }), halt: None, .. }) => engine::halt(change, id).await?,
        _ => {}
    }
    Ok(change.decide(job, JobCommand::Halt(outcome)).await?)
}

async fn run_script(studio: Studio, row: JobRow) {
    let script = row.job.terms.as_ref().and_then(|terms| terms.script.clone()).unwrap_or_default();
    let (home, folder) = (studio.config.hermes_home.clone(), studio.config.default_workspace());
    let program = on_disk(move || {
        std::fs::create_dir_all(&folder)?;
        let (command, arguments) = cron::script_command(&home, &script);
        Ok(Program { command, arguments, environment: child::environment_in(&home), folder: Some(folder) })
    });
    let printed = async { program.await.map_err(|error| error.to_string())?.output(MAX_SCRIPT_OUTPUT).await }.await;
    loop {
        let recorded = match &printed {
            Ok(printed) => studio.begin(&row, printed).await,
            Err(why) => studio.settle(&row, Outcome::Failure, Some(format!("The job's script failed. {why}"))).await,
        };
        let Err(error) = recorded else { return };
        tracing::warn!("the outcome of the script of job {} could not be recorded: {error}", row.id);
        tokio::time::sleep(RETRY).await;
    }
}

impl Studio {
    /// So that the run which a person asked for exists when they are answered, unless a script comes first.
    pub(super) async fn begin_at_once(&self, commit: &Commit) -> Result<()> {
        match commit.find("job.fired") {
            Some(fired) => self.attend(&JobId::new(&fired.stream_id)).await.map(drop),
            None => Ok(()),
        }
    }

    /// Makes the firing's next move, if it has one.
    async fn attend(&self, id: &JobId) -> Result<Wait> {
        let reader = self.projections.read().await?.patiently();
        let Some(row) = reader.get::<JobRow>(id.as_str()).await? else { return Ok(Wait::default()) };
        let (Some(running), Some(terms)) = (&row.job.running, &row.job.terms) else { return Ok(Wait::default()) };
        let mut wait = Wait::default();
        let (ending, started_at) = match &running.work {
            None if running.halt == Some(Outcome::Timeout) => {
                return self
                    .settle(&row, Outcome::Timeout, Some("The job's script did not end in time.".into()))
                    .await
                    .map(|()| wait);
            }
            None if running.halt.is_some() => (Some(Ending::Cancelled), None),
            None if terms.script.is_none() => return self.begin(&row, "").await.map(|()| wait),
            None if running.node == self.id => {
                wait.script = Some(row.clone());
                (None, row.last_run_at)
            }
            None if self.store.leases.live_nodes().await?.contains(&running.node) => {
                return Ok(Wait { until: Some(now() + LEASE_RENEWAL), ..wait });
            }
            None => return self.settle(&row, Outcome::Failure, Some(SCRIPT_LOST.into())).await.map(|()| wait),
            Some(Work::Run { .. }) => {
                wait.stream = Some(running.firing.to_string());
                let run = reader.get::<RunRow>(running.firing.as_str()).await?.ok_or_else(Run::not_found)?;
                let ending = run.ended_at.map(|_| match run.status {
                    RunStatus::Completed => Ending::Completed,
                    RunStatus::Cancelled => Ending::Cancelled,
                    _ => Ending::Failed,
                });
                (ending, run.started_at)
            }
            Some(Work::Dispatch { id }) => {
                wait.stream = Some(id.to_string());
                // The engine keeps each step to the time limit.
                let dispatch = self.store.load(Dispatch::stream(id)).await?;
                if dispatch.ending == Some(Ending::Failed)
                    && dispatch.progress.iter().any(|step| step.timed_out && step.stage != Stage::Skipped)
                {
                    return self.settle(&row, Outcome::Timeout, None).await.map(|()| wait);
                }
                (dispatch.ending, None)
            }
        };
        wait.until = started_at.map(|start| start + terms.time_limit()).filter(|_| running.halt.is_none());
        if let Some(ending) = ending {
            // A dispatch that is retried at this very moment is not settled, and has to be watched on.
            return self
                .settle(&row, running.outcome(ending), None)
                .await
                .map(|()| Wait { stream: wait.stream, ..Wait::default() });
        }
        if wait.until.take_if(|deadline| *deadline <= now()).is_some() {
            let decide = |mut change: Change| async {
                let mut job = self.job_in(&mut change, id).await?;
                if job.running == row.job.running {
                    halt(&mut change, &mut job, Outcome::Timeout).await?;
                }
                Ok::<_, Error>(change)
            };
            self.store.commit(&origin(&row), decide).await?;
        }
        Ok(wait)
    }

    pub(super) async fn worker_for(&self, terms: &Terms) -> Result<Chosen> {
        let agent = terms.agent.as_ref().map(ToString::to_string);
        let choice = Choice { backend: terms.backend.clone(), model: terms.model.clone(), agent, ..Choice::default() };
        self.choose(&choice, Chosen::of(&Session::default())).await
    }

    /// Requests its run or starts its dispatch. What has become impossible since the job was saved fails the firing.
    async fn begin(&self, row: &JobRow, printed: &str) -> Result<()> {
        let Some(Running { firing, .. }) = &row.job.running else { return Ok(()) };
        let decide = |mut change: Change| async {
            // The terms are read afresh, as some of their text may have been redacted while the script ran.
            change.expect_at_most(0, "log.redacted", self.store.head().await?);
            let mut job = self.job_in(&mut change, &row.id).await?;
            let Some(terms) = &job.terms.clone().filter(|_| job.running == row.job.running) else { return Ok(change) };
            let text = task(terms, printed);
            let work = if let Some(crew) = &terms.crew {
                // Dispatching by hand resumes a crew, but a schedule must not undo a person's pause.
                if change.load(Crew::stream(crew)).await?.status == CrewStatus::Paused {
                    return Err(Refusal::Conflict("the crew is paused".into()).into());
                }
                let order = CrewOrder {
                    goal: text,
                    strategy: terms.strategy,
                    target: None,
                    review_card: false,
                    step_seconds: terms.timeout_seconds,
                };
                let advance = self.start_dispatch(change, crew, &order).await?;
                let id = advance.id.clone();
                change = advance.finish().await?;
                Work::Dispatch { id }
            } else {
                let (key, chosen) = (job::session_of(firing.as_str()), self.worker_for(terms).await?);
                let (title, team) = (Some(terms.name.clone()), Some(Team::Job { job: row.id.clone() }));
                let founding = Founding { title, chosen: chosen.clone(), team, supervised: false, fork: None };
                let mut session = founding.found(&mut change, &key).await?;
                // A job that runs every few minutes would crowd every chat out of the list.
                change.decide(&mut session, SessionCommand::Archive(true)).await?;
                let instructions = job.listed.then(|| format!(
                    "You are running a scheduled job, and nobody is there to answer questions. Your last message is its \
                     result, and is delivered for you. If there is nothing to report, reply with {SILENCE} alone."
                ));
                let prompt = Prompt { text, instructions, skills: terms.skills.clone(), ..Prompt::default() };
                let mut run = change.create(Run::stream(&run_of(firing), &key));
                change.decide(&mut run, self.cast(chosen).await?.request(prompt)).await?;
                Work::Run { session_key: key }
            };
            change.decide(&mut job, JobCommand::Begin { firing: firing.clone(), work }).await?;
            Ok::<_, Error>(change)
        };
        match self.store.commit(&origin(row), decide).await {
            Err(Error::Store(studio_store::Error::Refused(
                why @ (Refusal::Invalid(_) | Refusal::NotFound(_) | Refusal::Conflict(_)),
            ))) => self.settle(row, Outcome::Failure, Some(format!("The job could not start: {why}."))).await,
            outcome => outcome.map(drop),
        }
    }

    async fn settle(&self, row: &JobRow, outcome: Outcome, error: Option<String>) -> Result<()> {
        let Some(Running { firing, .. }) = row.job.running.clone() else { return Ok(()) };
        let channels = self.channels_for(row, &firing, outcome).await?;
        let reader = self.projections.read().await?.patiently();
        let is_incomplete = match reader.get::<FiringRow>(firing.as_str()).await? {
            Some(row) if outcome == Outcome::Success => reader.account(&row).await?.is_incomplete(),
            _ => false,
        };
        let decide = |mut change: Change| async {
            let mut job = self.job_in(&mut change, &row.id).await?;
            if let Some(Running { work: Some(Work::Dispatch { id }), .. }) = &job.running
                && change.load(Dispatch::stream(id)).await?.ending.is_none()
            {
                // It has been retried meanwhile.
                return Ok(change);
            }
            let is_open = job.running.as_ref().is_some_and(|running| running.firing == firing);
            let (error, channels) = (error.clone(), channels.clone());
            change.decide(&mut job, JobCommand::Settle { firing: firing.clone(), outcome, error, channels }).await?;
            if is_open && is_incomplete {
                change.decide(&mut job, JobCommand::Note(JobEvent::LeftIncomplete { firing: firing.clone() })).await?;
            }
            Ok::<_, Error>(change)
        };
        self.store.commit(&origin(row), decide).await.map(drop)
    }
}

fn task(terms: &Terms, printed: &str) -> String {
    let prompt = if terms.prompt.is_empty() { "Follow the skills that you have been given." } else { &terms.prompt };
    if printed.is_empty() {
        return prompt.to_owned();
    }
    let longest = printed.split(|c| c != '`').map(str::len).max().unwrap_or(0);
    let fence = "`".repeat(longest.max(2) + 1);
    format!("{prompt}{SCRIPT_HEADING}{fence}\n{printed}\n{fence}")
}
