use proptest::prelude::*;
use studio_domain::history::redaction::REDACTION_MARKER;
use studio_domain::jobs::job::{
    CatchUp, Clock, GatewayJobState, Job, JobCommand, JobEvent, JobRunOutcome, JobSpec, Schedule, SkipReason, Tz,
};
use studio_domain::{CommandError, JobRunId, Millis, NodeId};

use crate::{at, handle, seeded};

const START: &str = "2027-01-01T00:00:30Z";
const MINUTE: i64 = 60_000;

fn after(minutes: i64) -> Millis {
    Millis(at(START).0 + minutes * MINUTE)
}

fn spec(schedule: &str, zone: Tz) -> JobSpec {
    JobSpec::new("Report".into(), Schedule::parse(schedule, zone, after(0)).unwrap(), zone)
}

fn job(spec: JobSpec) -> Job {
    let mut job = Job::default();
    handle(&mut job, JobCommand::Create { spec, listed: true, now: after(0) }).unwrap();
    job
}

fn tick(job: &mut Job, now: Millis, awake_since: Millis) -> Vec<JobEvent> {
    let job_run = JobRunId::new(now.0.to_string());
    let node = NodeId::new("n");
    handle(job, JobCommand::Tick { clock: Clock { now, awake_since }, job_run, node }).unwrap()
}

fn settle(job: &mut Job) {
    if let Some(running) = job.running.clone() {
        let settle = JobCommand::EndRun {
            job_run: running.job_run,
            outcome: JobRunOutcome::Success,
            error: None,
            channels: vec![],
        };
        handle(job, settle).unwrap();
    }
}

#[test]
fn after_an_outage_the_last_due_time_is_late_or_skipped_and_the_rest_are_counted() {
    for catch_up in [CatchUp::Once, CatchUp::Skip] {
        let mut job = job(JobSpec { catch_up, ..spec("* * * * *", Tz::UTC) });
        let events = tick(&mut job, after(500), after(500));
        assert!(events.len() == 101 && matches!(events[0], JobEvent::Skipped { count: 400, .. }));
        assert!(match catch_up {
            CatchUp::Once => matches!(events[100], JobEvent::Fired { late: true, .. }),
            CatchUp::Skip => matches!(events[100], JobEvent::Skipped { reason: SkipReason::Missed, count: 1, .. }),
        });
        assert_eq!(tick(&mut job, after(500), after(500)), []);
    }
}

#[test]
fn a_job_never_overlaps_itself_and_ends_at_its_repeat_limit() {
    let mut job = job(JobSpec { repeat: Some(2), ..spec("every 1m", Tz::UTC) });
    assert!(matches!(tick(&mut job, after(1), after(0))[..], [JobEvent::Fired { late: false, .. }]));
    assert!(matches!(tick(&mut job, after(2), after(0))[..], [JobEvent::Skipped { reason: SkipReason::Overlap, .. }]));
    let run_now = JobCommand::RunNow { job_run: JobRunId::new("f"), node: NodeId::new("n") };
    assert!(matches!(handle(&mut job, run_now), Err(CommandError::Conflict(_))));
    settle(&mut job);
    assert!(matches!(tick(&mut job, after(3), after(0))[..], [JobEvent::Fired { next: None, .. }]));
    let spec = JobSpec { repeat: Some(3), ..job.spec().unwrap().clone() };
    handle(&mut job, JobCommand::Change { spec, now: after(10) }).unwrap();
    assert_eq!(job.next, Some(after(11)));
}

#[test]
fn a_new_name_keeps_the_next_time_and_a_pause_owes_nothing() {
    let mut job = job(spec("every 30m", Tz::UTC));
    let spec = JobSpec { name: "Other".into(), ..job.spec().unwrap().clone() };
    handle(&mut job, JobCommand::Change { spec, now: after(10) }).unwrap();
    assert_eq!(job.next, Some(after(30)));
    handle(&mut job, JobCommand::Pause).unwrap();
    assert_eq!(tick(&mut job, after(90), after(0)), []);
    handle(&mut job, JobCommand::Resume { now: after(100) }).unwrap();
    assert_eq!(job.next, Some(after(130)));
}

#[test]
fn a_gateway_job_is_not_fired_here_and_what_was_redacted_of_it_stays_out() {
    let mirror = |prompt: &str| JobCommand::SyncFromGateway {
        spec: JobSpec { prompt: prompt.into(), ..spec("every 1m", Tz::UTC) },
        paused: false,
        observed: GatewayJobState { next: Some(after(1)), ..GatewayJobState::default() },
    };
    let mut job = Job::default();
    handle(&mut job, mirror(&format!("Use {REDACTION_MARKER} now"))).unwrap();
    assert_eq!(
        (tick(&mut job, after(5), after(0)), handle(&mut job, mirror("Use hunter2 now")).unwrap()),
        (vec![], vec![])
    );
    let spec = JobSpec { prompt: "Use hunter2 now".into(), ..job.spec().unwrap().clone() };
    handle(&mut job, JobCommand::Move { spec, next: None }).unwrap();
    assert!(job.spec().unwrap().prompt.contains(REDACTION_MARKER));
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 48, ..seeded() })]

    /// Each step is a span in minutes, whether Studio was down during it, and whether the run then ends. The steps add
    /// up to about a year.
    #[test]
    fn through_any_outages_each_due_time_is_accounted_for_once(
        text in prop::sample::select(&["30 2 * * *", "0 */6 * * *", "0 * * * *", "every 7h", "0 0 1 * MON"][..]),
        zone in prop::sample::select(&[Tz::Europe__Berlin, Tz::America__Santiago, Tz::Australia__Lord_Howe][..]),
        steps in prop::collection::vec((0..10_000_i64, any::<bool>(), any::<bool>()), 110),
        skips in any::<bool>(),
    ) {
        let spec = JobSpec { catch_up: if skips { CatchUp::Skip } else { CatchUp::Once }, ..spec(text, zone) };
        let mut job = job(spec.clone());
        let mut minutes = 0;
        let mut awake = after(0);
        let mut recorded = Vec::new();
        for (span, was_down, ends) in steps {
            minutes += span;
            while let Some(due) = job.due().filter(|due| !was_down && *due <= after(minutes)) {
                recorded.extend(tick(&mut job, due, awake));
                if ends {
                    settle(&mut job);
                }
            }
            if was_down {
                awake = after(minutes);
            }
            recorded.extend(tick(&mut job, after(minutes), awake));
            if recorded.pop_if(|last| matches!(last, JobEvent::Postponed { .. })).is_some() {
                settle(&mut job);
                let late = tick(&mut job, after(minutes), awake);
                prop_assert!(matches!(late[..], [JobEvent::Fired { late: true, .. }]), "{:?}", late);
                recorded.extend(late);
            }
        }
        let mut expected = spec.schedule.times_after(after(0), zone).take_while(|due| *due <= after(minutes));
        for event in recorded {
            let (due, count) = match event {
                JobEvent::Fired { due, late, .. } if !(late && skips) => (due, 1),
                JobEvent::Skipped { due, count, .. } => (Some(due), count as usize),
                other => panic!("{other:?}"),
            };
            prop_assert_eq!(expected.nth(count - 1), due);
        }
        prop_assert_eq!(expected.next(), None);
    }
}

#[test]
fn a_job_that_a_fast_clock_has_scheduled_comes_back_but_does_not_repeat_its_last_time() {
    for (ahead, next) in [(3 * 24 * 60, Some(at("2027-01-01T00:01:00Z"))), (1, None)] {
        let mut job = job(spec("* * * * *", Tz::UTC));
        tick(&mut job, after(ahead), after(0));
        let events = handle(&mut job, JobCommand::Reschedule { now: after(0) }).unwrap();
        assert_eq!(events, Vec::from_iter(next.map(|next| JobEvent::Rescheduled { next })));
    }
}

#[test]
fn a_job_from_before_there_were_modes_keeps_full() {
    let stored = crate::golden::samples()
        .into_iter()
        .filter(|(_, name, version, _)| ["job.created", "job.changed"].contains(&name.as_str()) && *version == 1);
    let read = |(stream, name, _, payload): (String, String, _, _)| {
        studio_domain::Event::decode(&stream, &name, "1", &payload).unwrap()
    };
    let modes: Vec<_> = stored.map(|sample| read(sample).payload().unwrap()["terms"]["mode"].take()).collect();
    assert!(modes.len() >= 2 && modes.iter().all(|mode| mode == "full"), "{modes:?}");
}
