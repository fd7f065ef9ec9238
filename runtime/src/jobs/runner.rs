//! Carries each job run from its script, through its turn or dispatch, to its outcome. Every node follows every job
//! run.

use std::collections::{BTreeSet, HashMap};
use std::time::Duration;

use futures::{FutureExt, StreamExt};
use studio_agents::Program;
use studio_domain::chat::code_block::fenced;
use studio_domain::chat::run::{Prompt, Run, RunCommand, RunEvent};
use studio_domain::chat::session::{Session, SessionCommand, Team};
use studio_domain::history::redaction::RedactionEventType;
use studio_domain::jobs::job::{
    self, ActiveJobRun, Job, JobCommand, JobEvent, JobEventType, JobRunOutcome, JobRunWork, JobSpec,
};
use studio_domain::projects::project::ProjectPlace;
use studio_domain::teams::crew::{Crew, CrewStatus};
use studio_domain::teams::dispatch::{Dispatch, DispatchEventType, StepStage, WorkOutcome};
use studio_domain::{Actor, CommandError, JobId, JobRunId, Millis, Position, RunId, problem};
use studio_host::hermes::cron;
use studio_host::system::child;
use studio_projections::chat::runs::{RunRow, RunStatus};
use studio_projections::jobs::job_list::JobRow;
use studio_projections::jobs::job_runs::{JobRunRow, JobRunSummary};
use studio_store::{Change, CommandOrigin, Commit, Entry, LEASE_RENEWAL, Loaded, Tail, now};
use tokio::task::JoinSet;

use super::commands;
use super::notification::{self, SILENCE};
use crate::access::people;
use crate::chat::sessions::{self, NewSession, Target, TargetRequest};
use crate::effects::run_blocking;
use crate::projects::placement;
use crate::teams::crews::{self, DispatchRequest};
use crate::teams::{agents, dispatches};
use crate::{Context, Error, Result};

const MAX_CONCURRENT_JOBS: usize = 32;
const RETRY: Duration = Duration::from_secs(1);
const MAX_SCRIPT_OUTPUT: u64 = 100_000;
pub(crate) const SCRIPT_HEADING: &str = "\n\nThe job's script has just printed this:\n\n";

/// What a job run is waiting for.
#[derive(Default)]
struct RunnerWait {
    /// The stream of its run or dispatch.
    stream: Option<String>,
    until: Option<Millis>,
    /// The job, if its script is to be running on this node.
    script: Option<JobRow>,
}

/// A script that is running on this node. Dropping it kills the script.
struct RunningScript {
    /// The correlation id and the position of the event that started the job run.
    fired: (String, Position),
    _task: JoinSet<()>,
}

/// The job runs that are under way, indexed by what they wait for.
#[derive(Default)]
struct WaitingJobs {
    waits: HashMap<JobId, RunnerWait>,
    by_time: BTreeSet<(Millis, JobId)>,
    by_stream: HashMap<String, JobId>,
    scripts: HashMap<JobId, RunningScript>,
}

impl WaitingJobs {
    /// The job that this event may allow to advance.
    fn affected_by(&self, entry: &Entry) -> Option<JobId> {
        match entry.event_type() {
            JobEventType::Fired
            | JobEventType::Reopened
            | JobEventType::Began
            | JobEventType::Halted
            | JobEventType::RunEnded
            | JobEventType::Changed => Some(JobId::new(&entry.stream_id)),
            kind if kind == DispatchEventType::Ended
                || RunEvent::STARTS_OF_WORK.contains(&kind)
                || RunEvent::ENDINGS.contains(&kind) =>
            {
                self.by_stream.get(&entry.stream_id).cloned()
            }
            _ => None,
        }
    }

    /// Waits for the next relevant event or timer, and returns all the jobs that are then due.
    async fn next_due(&mut self, tail: &mut Tail) -> BTreeSet<JobId> {
        let is_relevant = |entry: &Entry| self.affected_by(entry).is_some();
        let time_limit = self.by_time.first().map_or(Duration::MAX, |(time, _)| now().until(*time));
        let first = tokio::time::timeout(time_limit, tail.wait_for(is_relevant)).await.ok();
        let more = std::iter::from_fn(|| tail.wait_for(is_relevant).now_or_never());
        let mut jobs: BTreeSet<_> =
            first.into_iter().chain(more).filter_map(|entry| self.affected_by(&entry)).collect();
        while self.by_time.first().is_some_and(|(time, _)| *time <= now()) {
            jobs.extend(self.by_time.pop_first().map(|(_, id)| id));
        }
        jobs
    }

    /// Replaces what a job waits for with the result of advancing it, and starts or kills its script to match.
    fn update(&mut self, ctx: &Context, id: JobId, advanced: Result<RunnerWait>) {
        let old = self.waits.remove(&id).unwrap_or_default();
        if let Some(time) = old.until {
            self.by_time.remove(&(time, id.clone()));
        }
        if let Some(stream) = &old.stream {
            self.by_stream.remove(stream);
        }
        let wait = advanced.unwrap_or_else(|error| {
            tracing::warn!("job {id} could not be moved on: {error}");
            RunnerWait { until: Some(now() + RETRY), ..old }
        });
        match &wait.script {
            Some(row) if self.scripts.get(&id).is_some_and(|script| script.fired == row.fired) => {}
            Some(row) => {
                let task = JoinSet::from_iter([run_script(ctx.clone(), row.clone())]);
                self.scripts.insert(id.clone(), RunningScript { fired: row.fired.clone(), _task: task });
            }
            None => drop(self.scripts.remove(&id)),
        }
        if let Some(time) = wait.until {
            self.by_time.insert((time, id.clone()));
        }
        if let Some(stream) = &wait.stream {
            self.by_stream.insert(stream.clone(), id.clone());
        }
        if wait.until.is_some() || wait.stream.is_some() {
            self.waits.insert(id, wait);
        }
    }
}

pub(crate) async fn run_job_runner(ctx: Context) {
    let mut tail = ctx.store().tail_from_now();
    // The jobs that were already running are due at once.
    let by_time = loop {
        match running_jobs(&ctx).await {
            Ok(running) => break running.into_iter().map(|row| (Millis(0), row.id)).collect(),
            Err(error) => tracing::warn!("running jobs are not being picked up: {error}"),
        }
        tokio::time::sleep(RETRY).await;
    };
    let mut waiting = WaitingJobs { by_time, ..WaitingJobs::default() };
    loop {
        let due = waiting.next_due(&mut tail).await;
        let advance_job = |id: JobId| async { (advance(&ctx, &id).await, id) };
        let results: Vec<_> =
            futures::stream::iter(due).map(advance_job).buffer_unordered(MAX_CONCURRENT_JOBS).collect().await;
        for (advanced, id) in results {
            waiting.update(&ctx, id, advanced);
        }
    }
}

async fn running_jobs(ctx: &Context) -> Result<Vec<JobRow>> {
    Ok(ctx.read().await?.running_jobs().await?)
}

fn origin(row: &JobRow) -> CommandOrigin {
    CommandOrigin::caused_by(Actor::system(), &row.fired.0, row.fired.1).on_behalf_of(&row.user)
}

fn run_of(job_run: &JobRunId) -> RunId {
    RunId::new(job_run.as_str())
}

/// Stops the job run that is under way, if there is one.
pub(crate) async fn stop_work(change: &mut Change, job: &mut Loaded<Job>, outcome: JobRunOutcome) -> Result<()> {
    match &job.running {
        Some(ActiveJobRun { job_run, work: Some(JobRunWork::Run { session_key: session }), halt: None, .. }) => {
            change.execute(Run::stream(&run_of(job_run), session), RunCommand::Stop).await?;
        }
        Some(ActiveJobRun { work: Some(JobRunWork::Dispatch { id }), halt: None, .. }) => {
            dispatches::request_stop(change, id).await?
        }
        _ => {}
    }
    Ok(change.decide(job, JobCommand::Halt(outcome)).await?)
}

async fn run_script(ctx: Context, row: JobRow) {
    let script = row.job.spec.as_ref().and_then(|spec| spec.script.clone()).unwrap_or_default();
    let home = ctx.config().hermes_home.clone();
    let folder = ctx.config().default_workspace();
    let program = run_blocking(move || {
        std::fs::create_dir_all(&folder)?;
        let (command, arguments) = cron::script_command(&home, &script);
        Ok(Program { command, arguments, environment: child::environment_in(&home), folder: Some(folder) })
    });
    let printed = async {
        let author = people::find(&ctx, &row.user).await.map_err(|error| error.to_string())?;
        if !author.is_some_and(|author| author.role.is_admin()) {
            return Err(problem::job_for_admins().to_string());
        }
        program.await.map_err(|error| error.to_string())?.output(MAX_SCRIPT_OUTPUT).await
    }
    .await;
    loop {
        let recorded = match &printed {
            Ok(printed) => begin_work(&ctx, &row, printed).await,
            Err(why) => settle(&ctx, &row, JobRunOutcome::Failure, Some(problem::script_failed(why).to_string())).await,
        };
        let Err(error) = recorded else { return };
        tracing::warn!("the outcome of the script of job {} could not be recorded: {error}", row.id);
        tokio::time::sleep(RETRY).await;
    }
}

/// Starts the job run that a commit fired without waiting for the worker, so that its turn exists when the caller is
/// answered. A job with a script gets its turn only after the script.
pub(crate) async fn start_now(ctx: &Context, commit: &Commit) -> Result<()> {
    match commit.find(JobEventType::Fired) {
        Some(fired) => advance(&ctx.unrestricted(), &JobId::new(&fired.stream_id)).await.map(drop),
        None => Ok(()),
    }
}

/// Takes the job run's next step, if it has one, and returns what it then waits for.
async fn advance(ctx: &Context, id: &JobId) -> Result<RunnerWait> {
    let reader = ctx.read().await?.without_timeout();
    let Some(row) = reader.get::<JobRow>(id.as_str()).await? else { return Ok(RunnerWait::default()) };
    let (Some(running), Some(spec)) = (&row.job.running, &row.job.spec) else { return Ok(RunnerWait::default()) };
    let mut wait = RunnerWait::default();
    let (ending, deadline) = match &running.work {
        None if running.halt == Some(JobRunOutcome::Timeout) => {
            return settle(ctx, &row, JobRunOutcome::Timeout, Some(problem::script_timed_out().to_string()))
                .await
                .map(|()| wait);
        }
        None if running.halt.is_some() => (Some(WorkOutcome::Cancelled), None),
        None if spec.script.is_none() => return begin_work(ctx, &row, "").await.map(|()| wait),
        None if running.node == ctx.state().node_id => {
            wait.script = Some(row.clone());
            (None, row.last_run_at.map(|start| start + spec.time_limit()))
        }
        None if ctx.store().leases.live_nodes().await?.contains(&running.node) => {
            return Ok(RunnerWait { until: Some(now() + LEASE_RENEWAL), ..wait });
        }
        None => {
            return settle(ctx, &row, JobRunOutcome::Failure, Some(problem::script_lost().to_string()))
                .await
                .map(|()| wait);
        }
        Some(JobRunWork::Run { .. }) => {
            wait.stream = Some(running.job_run.to_string());
            let run = reader.get::<RunRow>(running.job_run.as_str()).await?.ok_or_else(Run::not_found)?;
            let ending = run.ended_at.map(|_| match run.status {
                RunStatus::Completed => WorkOutcome::Completed,
                RunStatus::Cancelled => WorkOutcome::Cancelled,
                _ => WorkOutcome::Failed,
            });
            (ending, run.deadline(spec.time_limit()))
        }
        Some(JobRunWork::Dispatch { id }) => {
            wait.stream = Some(id.to_string());
            // The dispatch's driver enforces the time limit on each step.
            let dispatch = ctx.store().load(Dispatch::stream(id)).await?;
            if dispatch.ending == Some(WorkOutcome::Failed)
                && dispatch.progress.iter().any(|step| step.timed_out && step.stage != StepStage::Skipped)
            {
                return settle(ctx, &row, JobRunOutcome::Timeout, None).await.map(|()| wait);
            }
            (dispatch.ending, None)
        }
    };
    wait.until = deadline.filter(|_| running.halt.is_none());
    if let Some(ending) = ending {
        // A dispatch that is being retried right now is not settled, so its stream is still watched.
        return settle(ctx, &row, running.outcome(ending), None)
            .await
            .map(|()| RunnerWait { stream: wait.stream, ..RunnerWait::default() });
    }
    if wait.until.take_if(|deadline| *deadline <= now()).is_some() {
        time_out(ctx, &row).await?;
    }
    Ok(wait)
}

/// Stops the job's run, unless that has changed since `row` was read.
pub(super) async fn time_out(ctx: &Context, row: &JobRow) -> Result<()> {
    let decide = |mut change: Change| async {
        let mut job = commands::load_job(ctx, &mut change, &row.id).await?;
        if job.running == row.job.running {
            stop_work(&mut change, &mut job, JobRunOutcome::Timeout).await?;
        }
        Ok::<_, Error>(change)
    };
    ctx.store().commit(&origin(row), decide).await.map(drop)
}

pub(crate) async fn resolve_target(ctx: &Context, spec: &JobSpec) -> Result<Target> {
    let agent = spec.agent.as_ref().map(ToString::to_string);
    let requested =
        TargetRequest { backend: spec.backend.clone(), model: spec.model.clone(), agent, ..TargetRequest::default() };
    sessions::resolve_target(ctx, &requested, Target::of(&Session::default())).await
}

/// Requests the job run's turn or starts its dispatch. If that has become impossible since the job was saved, the job
/// run fails.
async fn begin_work(ctx: &Context, row: &JobRow, printed: &str) -> Result<()> {
    let Some(ActiveJobRun { job_run, .. }) = &row.job.running else { return Ok(()) };
    let decide = |mut change: Change| async {
        // The spec is read again, because some of its text may have been redacted while the script ran.
        change.expect_at_most(0, RedactionEventType::Redacted, ctx.store().head().await?);
        let mut job = commands::load_job(ctx, &mut change, &row.id).await?;
        let Some(spec) = &job.spec.clone().filter(|_| job.running == row.job.running) else { return Ok(change) };
        let text = prompt_text(spec, printed);
        let work = if let Some(crew) = &spec.crew {
            // Dispatching by hand resumes a crew, but a schedule must not undo a person's pause.
            if change.load(Crew::stream(crew)).await?.status == CrewStatus::Paused {
                return Err(CommandError::Conflict(problem::crew_paused()).into());
            }
            let request = DispatchRequest {
                new_chats: false,
                goal: text,
                strategy: spec.strategy,
                target: None,
                review_card: false,
                step_seconds: spec.timeout_seconds,
                mode: spec.mode,
                project: spec.project.clone(),
            };
            let advance = crews::start_dispatch(ctx, change, crew, &request).await?;
            let id = advance.id.clone();
            change = advance.finish().await?;
            JobRunWork::Dispatch { id }
        } else {
            let key = job::session_of(job_run.as_str());
            let target = placement::with_defaults(ctx, spec.project.as_ref(), resolve_target(ctx, spec).await?).await?;
            let title = Some(spec.name.clone());
            let team = Some(Team::Job { job: row.id.clone() });
            let new_session = NewSession {
                title,
                target: target.clone(),
                team,
                supervised: false,
                fork: None,
                place: ProjectPlace::in_folder_of(spec.project.clone()),
            };
            let mut session = new_session.create(&mut change, &key).await?;
            // A job that runs every few minutes would crowd every chat out of the list.
            change.decide(&mut session, SessionCommand::Archive(true)).await?;
            let instructions = job.listed.then(unattended_instructions);
            let prompt =
                Prompt { text, instructions, skills: spec.skills.clone(), mode: spec.mode, ..Prompt::default() };
            let mut run = change.create(Run::stream(&run_of(job_run), &key));
            change.decide(&mut run, agents::apply_persona(ctx, target).await?.request(prompt)).await?;
            JobRunWork::Run { session_key: key }
        };
        change.decide(&mut job, JobCommand::Begin { job_run: job_run.clone(), work }).await?;
        Ok::<_, Error>(change)
    };
    let editor = match row.job.spec.as_ref().and_then(|spec| spec.crew.as_ref()) {
        Some(crew) => crews::last_editor_below_admin(ctx, crew).await?,
        None => None,
    };
    let origin = origin(row).on_behalf_of(editor.as_ref().unwrap_or(&row.user));
    match ctx.store().commit(&origin, decide).await {
        Err(Error::Refused(
            why @ (CommandError::Invalid(_) | CommandError::NotFound(_) | CommandError::Conflict(_)),
        )) => settle(ctx, row, JobRunOutcome::Failure, Some(problem::job_could_not_start(&why).to_string())).await,
        outcome => outcome.map(drop),
    }
}

async fn settle(ctx: &Context, row: &JobRow, outcome: JobRunOutcome, error: Option<String>) -> Result<()> {
    let Some(ActiveJobRun { job_run, .. }) = row.job.running.clone() else { return Ok(()) };
    let channels = notification::channels_for(ctx, row, &job_run, outcome).await?;
    let reader = ctx.read().await?.without_timeout();
    let summary = match reader.get::<JobRunRow>(job_run.as_str()).await? {
        Some(row) if outcome == JobRunOutcome::Success => reader.job_run_summary(&row).await?,
        _ => JobRunSummary::default(),
    };
    let decide = |mut change: Change| async {
        let mut job = commands::load_job(ctx, &mut change, &row.id).await?;
        if let Some(ActiveJobRun { work: Some(JobRunWork::Dispatch { id }), .. }) = &job.running
            && change.load(Dispatch::stream(id)).await?.ending.is_none()
        {
            // The dispatch has been retried meanwhile, so the job run goes on.
            return Ok(change);
        }
        let is_open = job.running.as_ref().is_some_and(|running| running.job_run == job_run);
        let error = error.clone();
        let channels = channels.clone();
        change.decide(&mut job, JobCommand::EndRun { job_run: job_run.clone(), outcome, error, channels }).await?;
        if is_open && summary.is_incomplete() {
            change.decide(&mut job, JobCommand::Record(JobEvent::LeftIncomplete { job_run: job_run.clone() })).await?;
        } else if is_open && summary.is_silent() {
            change.decide(&mut job, JobCommand::Record(JobEvent::StayedSilent { job_run: job_run.clone() })).await?;
        }
        Ok::<_, Error>(change)
    };
    ctx.store().commit(&origin(row), decide).await.map(drop)
}

fn prompt_text(spec: &JobSpec, printed: &str) -> String {
    let prompt = if spec.prompt.is_empty() { "Follow the skills that you have been given." } else { &spec.prompt };
    if printed.is_empty() {
        return prompt.to_owned();
    }
    format!("{prompt}{SCRIPT_HEADING}{}", fenced("", printed))
}

fn unattended_instructions() -> String {
    format!(
        "You are running a scheduled job, and nobody is there to answer questions. Your last message is its \
         result, and is delivered for you. If there is nothing to report, reply with {SILENCE} alone."
    )
}
