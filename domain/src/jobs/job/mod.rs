//! A scheduled job. Its runs and their deliveries are in the job's own stream, so the stream's version check keeps a
//! due time from firing twice and a job from overlapping itself.

mod events;
mod phrase;
mod schedule;
pub(crate) mod spec;

use std::collections::VecDeque;
use std::time::Duration;

pub use chrono_tz::Tz;
use serde::{Deserialize, Serialize};

pub use self::events::{
    GatewayJobState, GatewayRun, JobEvent, JobEventType, JobRunOutcome, JobRunWork, JobRunner, SkipReason,
};
pub use self::schedule::{Schedule, expand_uneven_steps, parse_timezone, timezone_with_offset};
pub use self::spec::{CatchUp, JobSpec, LOCAL_CHANNEL};
use super::channel::ChannelKind;
use crate::aggregate::aggregate;
use crate::teams::dispatch::WorkOutcome;
use crate::{CommandError, DispatchId, JobId, JobRunId, Millis, NodeId, SessionKey, StreamId, problem};

/// A running node fires a job within this delay. A node that has just started does not count such a recent due time as
/// missed.
const FIRING_DELAY: Duration = Duration::from_secs(1);
/// A longer delay than this means that the machine was asleep or the database was unreachable.
const OVERDUE_AFTER: Duration = Duration::from_secs(300);
/// After a long outage, only this many skipped due times get an event each. The earlier ones share one event.
const MAX_SKIP_EVENTS: usize = 100;
const MAX_DUE_TIMES_PER_TICK: usize = 1_000_000;

/// The session key for a job run that has no crew.
pub fn session_of(job_run: &str) -> SessionKey {
    SessionKey::new(format!("job-{job_run}"))
}

/// The scheduler's current time, and the time since which it has been running.
#[derive(Debug, Clone, Copy)]
pub struct Clock {
    pub now: Millis,
    pub awake_since: Millis,
}

#[derive(Debug, Clone)]
pub enum JobCommand {
    Create {
        spec: JobSpec,
        listed: bool,
        now: Millis,
    },
    Change {
        spec: JobSpec,
        now: Millis,
    },
    Pause,
    Resume {
        now: Millis,
    },
    Delete,
    /// Accounts for every due time up to now.
    Tick {
        clock: Clock,
        job_run: JobRunId,
        node: NodeId,
    },
    /// Recomputes the next due time after the system clock has been set back.
    Reschedule {
        now: Millis,
    },
    RunNow {
        job_run: JobRunId,
        node: NodeId,
    },
    Begin {
        job_run: JobRunId,
        work: JobRunWork,
    },
    Reopen {
        job_run: JobRunId,
        dispatch: DispatchId,
        node: NodeId,
    },
    Halt(JobRunOutcome),
    EndRun {
        job_run: JobRunId,
        outcome: JobRunOutcome,
        error: Option<String>,
        channels: Vec<String>,
    },
    /// Makes the job agree with the gateway's copy, which the gateway has validated by its own rules.
    SyncFromGateway {
        spec: JobSpec,
        paused: bool,
        observed: GatewayJobState,
    },
    ImportGatewayRun(GatewayRun),
    Move {
        spec: JobSpec,
        next: Option<Millis>,
    },
    /// Records something that has happened outside Studio: at a channel, or at the gateway.
    Record(JobEvent),
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct ActiveJobRun {
    #[serde(rename = "firing")]
    pub job_run: JobRunId,
    pub node: NodeId,
    pub work: Option<JobRunWork>,
    pub halt: Option<JobRunOutcome>,
}

impl ActiveJobRun {
    /// The job run's outcome, given how its chat run or dispatch ended.
    pub fn outcome(&self, ending: WorkOutcome) -> JobRunOutcome {
        self.halt.unwrap_or(match ending {
            WorkOutcome::Completed => JobRunOutcome::Success,
            WorkOutcome::Cancelled => JobRunOutcome::Cancelled,
            _ => JobRunOutcome::Failure,
        })
    }
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Job {
    /// Kept after the job is deleted.
    #[serde(rename = "terms")]
    pub spec: Option<JobSpec>,
    pub runner: JobRunner,
    pub listed: bool,
    pub paused: bool,
    pub deleted: bool,
    pub next: Option<Millis>,
    pub runs: u64,
    pub running: Option<ActiveJobRun>,
    /// An overdue run is waiting for the current run to end.
    #[serde(rename = "waits")]
    is_postponed: bool,
    pub last_outcome: Option<JobRunOutcome>,
    pub last_incomplete: bool,
    pub delivery_failures: u64,
    /// The channel that failed, and its error.
    pub delivery_error: Option<(String, String)>,
    #[serde(rename = "sighting")]
    pub observed: GatewayJobState,
    /// The end of the last run that the gateway made.
    #[serde(rename = "recounted")]
    pub imported_through: Millis,
}

aggregate!(Job, "job", JobCommand, JobEvent);

impl Job {
    pub fn stream(id: &JobId) -> StreamId<Self> {
        StreamId::new(id.as_str(), None)
    }

    pub fn not_found() -> CommandError {
        CommandError::NotFound(problem::no_such_thing("job"))
    }

    pub fn spec(&self) -> Result<&JobSpec, CommandError> {
        self.spec.as_ref().filter(|_| !self.deleted).ok_or_else(Self::not_found)
    }

    pub fn name(&self) -> &str {
        self.spec.as_ref().map_or("", |spec| &spec.name)
    }

    /// When a wait for a person that begins at `now` ends.
    pub fn wait_deadline(&self, now: Millis) -> Option<Millis> {
        let own =
            self.spec.as_ref().and_then(|spec| spec.wait_seconds).map(|seconds| now + Duration::from_secs(seconds));
        own.into_iter().chain(self.next).min()
    }

    /// When Studio has to fire it.
    pub fn due(&self) -> Option<Millis> {
        self.next.filter(|_| self.runner == JobRunner::Studio && !self.is_postponed)
    }

    /// The real next due time, if a system clock that was ahead scheduled the job beyond it. A single skipped due time
    /// does not count, because it is the one that the job has just run for.
    pub fn missed_due(&self, now: Millis) -> Option<Millis> {
        let planned = self.due()?;
        let spec = self.spec().ok()?;
        let mut times = spec.schedule.times_after(now, spec.zone()).take_while(|time| *time < planned);
        let first = times.next()?;
        times.next().is_some().then_some(first)
    }

    /// Whether the job lives on the gateway's scheduler, so that changes must be sent there.
    pub fn is_at_gateway(&self) -> bool {
        self.runner == JobRunner::Gateway && !self.observed.gone && !self.deleted
    }

    /// Returns `next`, unless the job is paused or will have used up its repeats after `runs` runs.
    fn next_unless_finished(&self, spec: &JobSpec, runs: u64, next: Option<Millis>) -> Option<Millis> {
        next.filter(|_| !self.paused && spec.repeat.is_none_or(|limit| runs < limit))
    }

    fn decide(&self, command: JobCommand) -> Result<Vec<JobEvent>, CommandError> {
        use {JobCommand as C, JobEvent as E};
        let current = |job_run: &JobRunId| self.running.as_ref().filter(|running| running.job_run == *job_run);
        let event = match command {
            C::Create { spec, listed, now } => {
                let spec = spec.validated()?;
                Some(E::Created {
                    next: spec.first_due(now)?.filter(|_| listed),
                    spec,
                    runner: JobRunner::Studio,
                    listed,
                })
            }
            C::Tick { clock, job_run, node } => return Ok(self.tick(clock, job_run, node)),
            C::Reschedule { now } => self.missed_due(now).map(|next| E::Rescheduled { next }),
            C::SyncFromGateway { spec, paused, observed } => return Ok(self.sync_from_gateway(spec, paused, observed)),
            C::Begin { job_run, work } => match current(&job_run) {
                Some(ActiveJobRun { work: None, halt: None, .. }) => Some(E::Began { job_run, work }),
                _ => return Err(CommandError::Conflict(problem::job_run_begun())),
            },
            // A job run that has not ended needs reopening only if it was being stopped.
            C::Reopen { job_run, .. } if current(&job_run).is_some_and(|running| running.halt.is_none()) => None,
            C::Reopen { job_run, .. } if self.running.is_some() && current(&job_run).is_none() => {
                return Err(CommandError::Conflict(problem::job_running()));
            }
            C::Reopen { job_run, dispatch, node } => Some(E::Reopened { job_run, dispatch, node }),
            C::Halt(outcome) => (self.running.as_ref().filter(|running| running.halt.is_none()))
                .map(|running| E::Halted { job_run: running.job_run.clone(), outcome }),
            C::EndRun { job_run, outcome, error, channels } => {
                current(&job_run).map(|_| E::RunEnded { job_run, outcome, error, channels })
            }
            C::ImportGatewayRun(run) => (run.ended_at > self.imported_through).then_some(E::GatewayRunImported { run }),
            C::Record(event) => Some(event),
            _ if self.spec().is_err() => return Err(Self::not_found()),
            C::Change { spec, now } => self.change(spec.validated()?, now)?,
            C::Pause => (!self.paused).then_some(E::Paused {}),
            C::Resume { .. } if !self.paused => None,
            C::Resume { now } => {
                let spec = self.spec()?;
                if spec.due_after(now).is_none() && self.runs == 0 {
                    return Err(CommandError::Conflict(problem::job_time_passed()));
                }
                let next = spec.due_after(now).filter(|_| spec.repeat.is_none_or(|limit| self.runs < limit));
                Some(E::Resumed { next })
            }
            C::Delete => Some(E::Deleted {}),
            C::RunNow { .. } if self.running.is_some() => {
                return Err(CommandError::Conflict(problem::job_running()));
            }
            C::RunNow { job_run, node } => {
                let next = self.next_unless_finished(self.spec()?, self.runs + 1, self.next);
                Some(E::Fired { job_run, due: None, late: false, next, node })
            }
            C::Move { .. } if self.runner == JobRunner::Studio => None,
            C::Move { spec, next } => {
                let spec = spec.keeping_redactions_of(self.spec()?).validated()?;
                let mut events = Vec::new();
                let next = self.next_unless_finished(&spec, self.runs, next);
                if self.spec()? != &spec {
                    events.push(E::Changed { spec, next });
                }
                events.push(E::Moved { next });
                return Ok(events);
            }
        };
        Ok(event.into_iter().collect())
    }

    fn change(&self, spec: JobSpec, now: Millis) -> Result<Option<JobEvent>, CommandError> {
        let old = self.spec()?;
        let has_new_zone = spec.timezone != old.timezone && matches!(spec.schedule, Schedule::Cron { .. });
        let next = match self.next {
            _ if spec.schedule != old.schedule || has_new_zone => spec.first_due(now)?,
            next => next.or_else(|| spec.due_after(now)),
        };
        Ok((spec != *old).then(|| JobEvent::Changed { next: self.next_unless_finished(&spec, self.runs, next), spec }))
    }

    fn tick(&self, Clock { now, awake_since }: Clock, job_run: JobRunId, node: NodeId) -> Vec<JobEvent> {
        let first = self.due().filter(|due| *due <= now);
        let (Some(first), Ok(spec)) = (first, self.spec()) else { return Vec::new() };
        let mut later = spec.schedule.times_after(first, spec.zone()).peekable();
        let mut last = first;
        let mut missed = VecDeque::<(Millis, u64)>::new();
        for due in std::iter::from_fn(|| later.next_if(|due| *due <= now)).take(MAX_DUE_TIMES_PER_TICK) {
            missed.push_back((std::mem::replace(&mut last, due), 1));
            if missed.len() > MAX_SKIP_EVENTS {
                let merged_count = missed.pop_front().map_or(0, |(_, count)| count);
                missed[0].1 += merged_count;
            }
        }
        let next = later.next();
        let skipped = |(due, count), next| JobEvent::Skipped { due, count, reason: SkipReason::Missed, next };
        let mut events: Vec<_> = missed.into_iter().map(|missed| skipped(missed, Some(last))).collect();
        let late = last + FIRING_DELAY < awake_since || last + OVERDUE_AFTER < now;
        events.push(match spec.catch_up {
            CatchUp::Skip if late => skipped((last, 1), next),
            // The current run began before the outage, and its work may have ended long ago.
            _ if self.running.is_some() && late => JobEvent::Postponed { due: last },
            _ if self.running.as_ref().is_some_and(|running| running.halt.is_some()) => {
                JobEvent::Postponed { due: last }
            }
            _ if self.running.is_some() => JobEvent::Skipped { due: last, count: 1, reason: SkipReason::Overlap, next },
            _ => JobEvent::Fired {
                job_run,
                due: Some(last),
                late,
                next: self.next_unless_finished(spec, self.runs + 1, next),
                node,
            },
        });
        events
    }

    fn sync_from_gateway(&self, spec: JobSpec, paused: bool, observed: GatewayJobState) -> Vec<JobEvent> {
        let next = observed.next.filter(|_| !paused);
        let mut events = Vec::new();
        match self.spec() {
            Ok(_) if self.runner == JobRunner::Studio => return events,
            Ok(old) => {
                let spec = spec.keeping_redactions_of(old);
                if spec != *old {
                    events.push(JobEvent::Changed { spec, next });
                }
            }
            Err(_) => events.push(JobEvent::Created { spec, runner: JobRunner::Gateway, listed: true, next }),
        }
        if paused != self.paused {
            events.push(if paused { JobEvent::Paused {} } else { JobEvent::Resumed { next } });
        }
        if observed != self.observed {
            events.push(JobEvent::GatewayStateObserved { observed });
        }
        events
    }

    fn evolve(&mut self, event: JobEvent) {
        use JobEvent as E;
        match event {
            E::Created { spec, runner, listed, next } => {
                self.spec = Some(spec);
                self.runner = runner;
                self.listed = listed;
                self.next = next;
                self.deleted = false;
            }
            E::Changed { spec, next } => {
                if self.spec.as_ref().is_some_and(|old| old.deliver != spec.deliver) {
                    self.delivery_error = None;
                    self.delivery_failures = 0;
                }
                self.spec = Some(spec);
                self.next = next;
            }
            E::Paused {} => {
                self.paused = true;
                self.next = None;
            }
            E::Resumed { next } => {
                self.paused = false;
                self.next = next;
            }
            E::Deleted {} => {
                self.deleted = true;
                self.next = None;
            }
            E::Fired { job_run, next, node, .. } => {
                self.next = next;
                self.runs += 1;
                self.running = Some(ActiveJobRun { job_run, node, work: None, halt: None });
            }
            E::Skipped { next, .. } => self.next = next,
            E::Rescheduled { next } => self.next = Some(next),
            E::Began { work, .. } => {
                if let Some(running) = &mut self.running {
                    running.work = Some(work);
                }
            }
            E::Halted { outcome, .. } => {
                if let Some(running) = &mut self.running {
                    running.halt = Some(outcome);
                }
            }
            E::Postponed { .. } => self.is_postponed = true,
            E::RunEnded { outcome, .. } => {
                self.running = None;
                self.is_postponed = false;
                self.last_outcome = Some(outcome);
                self.last_incomplete = false;
            }
            E::LeftIncomplete { .. } => self.last_incomplete = true,
            E::Reopened { job_run, dispatch, node } => {
                self.running =
                    Some(ActiveJobRun { job_run, node, work: Some(JobRunWork::Dispatch { id: dispatch }), halt: None });
            }
            E::DeliveryDeferred { channel, error, .. } => self.delivery_error = Some((channel, error)),
            E::DeliveryFailed { channel, error, .. } => {
                self.delivery_error = Some((channel, error));
                self.delivery_failures += 1;
            }
            E::DeliveryRetried { .. } => self.delivery_failures = self.delivery_failures.saturating_sub(1),
            E::Delivered { channel, .. } => {
                // An error that names a kind means that no channel of that kind existed. One exists now.
                self.delivery_error
                    .take_if(|(failing, _)| *failing == channel || ChannelKind::from_name(failing).is_some());
            }
            E::DeliveryAdvanced { .. } | E::Triggered {} | E::StayedSilent { .. } => {}
            E::GatewayStateObserved { observed } => {
                self.next = observed.next.filter(|_| !self.paused);
                self.runs = observed.runs;
                self.observed = observed;
            }
            E::GatewayRunImported { run } => {
                self.imported_through = run.ended_at;
                self.last_outcome = Some(run.outcome());
            }
            E::Moved { next } => {
                self.runner = JobRunner::Studio;
                self.next = next;
                self.observed = GatewayJobState::default();
            }
        }
    }
}
