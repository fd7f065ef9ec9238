//! A scheduled job. Its firings and their deliveries are in its own stream, so that the version check is what
//! keeps a due time from firing twice, and a job from overlapping itself.

mod events;
mod schedule;
pub(crate) mod terms;

use std::collections::VecDeque;
use std::time::Duration;

pub use chrono_tz::Tz;
use serde::{Deserialize, Serialize};

pub use self::events::{JobEvent, Outcome, PastRun, Runner, Sighting, Skip, Work};
pub use self::schedule::{Schedule, spelt_out, zone, zone_with};
pub use self::terms::{CatchUp, LOCAL, Terms};
use crate::aggregate::aggregate;
use crate::channel::Kind;
use crate::dispatch::Ending;
use crate::{DispatchId, FiringId, JobId, Millis, NodeId, Refusal, SessionKey, StreamId};

/// A running node fires within this, so one that has just started does not take its time for missed.
const PROMPTLY: Duration = Duration::from_secs(1);
/// Beyond this the machine was asleep, or the database away.
const OVERDUE: Duration = Duration::from_secs(300);
/// After a long outage only this many due times get an event each. The earlier ones share one.
const TOLD_SINGLY: usize = 100;
const MAX_WALKED: usize = 1_000_000;

/// The session of a firing that has no crew.
pub fn session_of(firing: &str) -> SessionKey {
    SessionKey::new(format!("job-{firing}"))
}

/// The scheduler's time, and since when it has been watching.
#[derive(Debug, Clone, Copy)]
pub struct Clock {
    pub now: Millis,
    pub awake_since: Millis,
}

#[derive(Debug, Clone)]
pub enum JobCommand {
    Create {
        terms: Terms,
        listed: bool,
        now: Millis,
    },
    Change {
        terms: Terms,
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
        firing: FiringId,
        node: NodeId,
    },
    /// After the clock has been set back.
    Reschedule {
        now: Millis,
    },
    RunNow {
        firing: FiringId,
        node: NodeId,
    },
    Begin {
        firing: FiringId,
        work: Work,
    },
    Reopen {
        firing: FiringId,
        dispatch: DispatchId,
        node: NodeId,
    },
    Halt(Outcome),
    Settle {
        firing: FiringId,
        outcome: Outcome,
        error: Option<String>,
        channels: Vec<String>,
    },
    /// Makes it agree with the gateway's, which has checked it by its own rules.
    Mirror {
        terms: Terms,
        paused: bool,
        sighting: Sighting,
    },
    Recount(PastRun),
    Move {
        terms: Terms,
        next: Option<Millis>,
    },
    /// What has happened outside: at a channel, or at the gateway.
    Note(JobEvent),
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Running {
    pub firing: FiringId,
    pub node: NodeId,
    pub work: Option<Work>,
    pub halt: Option<Outcome>,
}

impl Running {
    /// Once its run or its dispatch has ended.
    pub fn outcome(&self, ending: Ending) -> Outcome {
        self.halt.unwrap_or(match ending {
            Ending::Completed => Outcome::Success,
            Ending::Cancelled => Outcome::Cancelled,
            _ => Outcome::Failure,
        })
    }
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Job {
    /// They outlast its deletion.
    pub terms: Option<Terms>,
    pub runner: Runner,
    pub listed: bool,
    pub paused: bool,
    pub deleted: bool,
    pub next: Option<Millis>,
    pub runs: u64,
    pub running: Option<Running>,
    /// A late time waits for that run's end.
    waits: bool,
    pub last_outcome: Option<Outcome>,
    pub last_incomplete: bool,
    pub delivery_failures: u64,
    /// A channel, and what is wrong with it.
    pub delivery_error: Option<(String, String)>,
    pub sighting: Sighting,
    /// The end of the last run that the gateway made.
    pub recounted: Millis,
}

aggregate!(Job, "job", JobCommand, JobEvent);

impl Job {
    pub fn stream(id: &JobId) -> StreamId<Self> {
        StreamId::new(id.as_str(), None)
    }

    pub fn not_found() -> Refusal {
        Refusal::NotFound("there is no such job".into())
    }

    pub fn terms(&self) -> Result<&Terms, Refusal> {
        self.terms.as_ref().filter(|_| !self.deleted).ok_or_else(Self::not_found)
    }

    pub fn name(&self) -> &str {
        self.terms.as_ref().map_or("", |terms| &terms.name)
    }

    /// When Studio has to fire it.
    pub fn due(&self) -> Option<Millis> {
        self.next.filter(|_| self.runner == Runner::Studio && !self.waits)
    }

    /// The next due time by the clock, if the job was scheduled past it by a clock that was ahead. One such time alone
    /// is the one that it has just run for, and does not count.
    pub fn overlooked_due(&self, now: Millis) -> Option<Millis> {
        let (planned, terms) = (self.due()?, self.terms().ok()?);
        let mut times = terms.schedule.times_after(now, terms.zone()).take_while(|time| *time < planned);
        times.next().filter(|_| times.next().is_some())
    }

    /// It is the gateway that has to be told of a change.
    pub fn is_at_gateway(&self) -> bool {
        self.runner == Runner::Gateway && !self.sighting.gone && !self.deleted
    }

    /// `next`, unless the job will be paused or spent after `runs` runs.
    fn unless_over(&self, terms: &Terms, runs: u64, next: Option<Millis>) -> Option<Millis> {
        next.filter(|_| !self.paused && terms.repeat.is_none_or(|limit| runs < limit))
    }

    fn decide(&self, command: JobCommand) -> Result<Vec<JobEvent>, Refusal> {
        use {JobCommand as C, JobEvent as E};
        let current = |firing: &FiringId| self.running.as_ref().filter(|running| running.firing == *firing);
        let event = match command {
            C::Create { terms, listed, now } => {
                let terms = terms.checked()?;
                Some(E::Created {
                    next: terms.first_due(now)?.filter(|_| listed),
                    terms,
                    runner: Runner::Studio,
                    listed,
                })
            }
            C::Tick { clock, firing, node } => return Ok(self.tick(clock, firing, node)),
            C::Reschedule { now } => self.overlooked_due(now).map(|next| E::Rescheduled { next }),
            C::Mirror { terms, paused, sighting } => return Ok(self.mirror(terms, paused, sighting)),
            C::Begin { firing, work } => match current(&firing) {
                Some(Running { work: None, halt: None, .. }) => Some(E::Began { firing, work }),
                _ => return Err(Refusal::Conflict("this run of the job has begun or been stopped".into())),
            },
            // One that is still open needs this only if it was being stopped.
            C::Reopen { firing, .. } if current(&firing).is_some_and(|running| running.halt.is_none()) => None,
            C::Reopen { firing, .. } if self.running.is_some() && current(&firing).is_none() => {
                return Err(Refusal::Conflict("the job is running; a job never overlaps itself".into()));
            }
            C::Reopen { firing, dispatch, node } => Some(E::Reopened { firing, dispatch, node }),
            C::Halt(outcome) => (self.running.as_ref().filter(|running| running.halt.is_none()))
                .map(|running| E::Halted { firing: running.firing.clone(), outcome }),
            C::Settle { firing, outcome, error, channels } => {
                current(&firing).map(|_| E::Settled { firing, outcome, error, channels })
            }
            C::Recount(run) => (run.ended_at > self.recounted).then_some(E::Recounted { run }),
            C::Note(event) => Some(event),
            _ if self.terms().is_err() => return Err(Self::not_found()),
            C::Change { terms, now } => self.change(terms.checked()?, now)?,
            C::Pause => (!self.paused).then_some(E::Paused {}),
            C::Resume { .. } if !self.paused => None,
            C::Resume { now } => {
                let terms = self.terms()?;
                if terms.due_after(now).is_none() && self.runs == 0 {
                    return Err(Refusal::Conflict("its time has passed; give it another, or run it now".into()));
                }
                let next = terms.due_after(now).filter(|_| terms.repeat.is_none_or(|limit| self.runs < limit));
                Some(E::Resumed { next })
            }
            C::Delete => Some(E::Deleted {}),
            C::RunNow { .. } if self.running.is_some() => {
                return Err(Refusal::Conflict("the job is running; a job never overlaps itself".into()));
            }
            C::RunNow { firing, node } => {
                let next = self.unless_over(self.terms()?, self.runs + 1, self.next);
                Some(E::Fired { firing, due: None, late: false, next, node })
            }
            C::Move { .. } if self.runner == Runner::Studio => None,
            C::Move { terms, next } => {
                let (terms, mut events) = (terms.redacted_like(self.terms()?).checked()?, Vec::new());
                let next = self.unless_over(&terms, self.runs, next);
                events.extend((self.terms()? != &terms).then_some(E::Changed { terms, next }));
                events.push(E::Moved { next });
                return Ok(events);
            }
        };
        Ok(event.into_iter().collect())
    }

    fn change(&self, terms: Terms, now: Millis) -> Result<Option<JobEvent>, Refusal> {
        let old = self.terms()?;
        let has_new_zone = terms.timezone != old.timezone && matches!(terms.schedule, Schedule::Cron { .. });
        let next = match self.next {
            _ if terms.schedule != old.schedule || has_new_zone => terms.first_due(now)?,
            next => next.or_else(|| terms.due_after(now)),
        };
        Ok((terms != *old).then(|| JobEvent::Changed { next: self.unless_over(&terms, self.runs, next), terms }))
    }

    fn tick(&self, Clock { now, awake_since }: Clock, firing: FiringId, node: NodeId) -> Vec<JobEvent> {
        let first = self.due().filter(|due| *due <= now);
        let (Some(first), Ok(terms)) = (first, self.terms()) else { return Vec::new() };
        let mut later = terms.schedule.times_after(first, terms.zone()).peekable();
        let (mut last, mut passed) = (first, VecDeque::<(Millis, u64)>::new());
        for due in std::iter::from_fn(|| later.next_if(|due| *due <= now)).take(MAX_WALKED) {
            passed.push_back((std::mem::replace(&mut last, due), 1));
            if passed.len() > TOLD_SINGLY {
                let shared = passed.pop_front().map_or(0, |(_, count)| count);
                passed[0].1 += shared;
            }
        }
        let next = later.next();
        let skipped = |(due, count), next| JobEvent::Skipped { due, count, reason: Skip::Missed, next };
        let mut events: Vec<_> = passed.into_iter().map(|passed| skipped(passed, Some(last))).collect();
        let late = last + PROMPTLY < awake_since || last + OVERDUE < now;
        events.push(match terms.catch_up {
            CatchUp::Skip if late => skipped((last, 1), next),
            // That run is from before the outage, and may have ended long ago.
            _ if self.running.is_some() && late => JobEvent::Postponed { due: last },
            _ if self.running.is_some() => JobEvent::Skipped { due: last, count: 1, reason: Skip::Overlap, next },
            _ => JobEvent::Fired {
                firing,
                due: Some(last),
                late,
                next: self.unless_over(terms, self.runs + 1, next),
                node,
            },
        });
        events
    }

    fn mirror(&self, terms: Terms, paused: bool, sighting: Sighting) -> Vec<JobEvent> {
        let (next, mut events) = (sighting.next.filter(|_| !paused), Vec::new());
        match self.terms() {
            Ok(_) if self.runner == Runner::Studio => return events,
            Ok(old) => {
                let terms = terms.redacted_like(old);
                events.extend((terms != *old).then_some(JobEvent::Changed { terms, next }));
            }
            Err(_) => events.push(JobEvent::Created { terms, runner: Runner::Gateway, listed: true, next }),
        }
        events.extend((paused != self.paused).then_some(if paused {
            JobEvent::Paused {}
        } else {
            JobEvent::Resumed { next }
        }));
        events.extend((sighting != self.sighting).then_some(JobEvent::Sighted { sighting }));
        events
    }

    fn evolve(&mut self, event: JobEvent) {
        use JobEvent as E;
        match event {
            E::Created { terms, runner, listed, next } => {
                (self.terms, self.runner, self.listed, self.next, self.deleted) =
                    (Some(terms), runner, listed, next, false);
            }
            E::Changed { terms, next } => {
                if self.terms.as_ref().is_some_and(|old| old.deliver != terms.deliver) {
                    (self.delivery_error, self.delivery_failures) = (None, 0);
                }
                (self.terms, self.next) = (Some(terms), next);
            }
            E::Paused {} => (self.paused, self.next) = (true, None),
            E::Resumed { next } => (self.paused, self.next) = (false, next),
            E::Deleted {} => (self.deleted, self.next) = (true, None),
            E::Fired { firing, next, node, .. } => {
                (self.next, self.runs) = (next, self.runs + 1);
                self.running = Some(Running { firing, node, work: None, halt: None });
            }
            E::Skipped { next, .. } => self.next = next,
            E::Rescheduled { next } => self.next = Some(next),
            E::Began { work, .. } => self.running.iter_mut().for_each(|running| running.work = Some(work.clone())),
            E::Halted { outcome, .. } => self.running.iter_mut().for_each(|running| running.halt = Some(outcome)),
            E::Postponed { .. } => self.waits = true,
            E::Settled { outcome, .. } => {
                (self.running, self.waits) = (None, false);
                (self.last_outcome, self.last_incomplete) = (Some(outcome), false);
            }
            E::LeftIncomplete { .. } => self.last_incomplete = true,
            E::Reopened { firing, dispatch, node } => {
                self.running = Some(Running { firing, node, work: Some(Work::Dispatch { id: dispatch }), halt: None });
            }
            E::DeliveryDeferred { channel, error, .. } => self.delivery_error = Some((channel, error)),
            E::DeliveryFailed { channel, error, .. } => {
                (self.delivery_error, self.delivery_failures) = (Some((channel, error)), self.delivery_failures + 1);
            }
            E::DeliveryRetried { .. } => self.delivery_failures = self.delivery_failures.saturating_sub(1),
            // A kind that had no channel has one now.
            E::Delivered { channel, .. } => {
                drop(self.delivery_error.take_if(|(ailing, _)| *ailing == channel || Kind::named(ailing).is_some()))
            }
            E::DeliveryAdvanced { .. } | E::Triggered {} => {}
            E::Sighted { sighting } => {
                (self.next, self.runs) = (sighting.next.filter(|_| !self.paused), sighting.runs);
                self.sighting = sighting;
            }
            E::Recounted { run } => (self.recounted, self.last_outcome) = (run.ended_at, Some(run.outcome())),
            E::Moved { next } => (self.runner, self.next, self.sighting) = (Runner::Studio, next, Sighting::default()),
        }
    }
}
