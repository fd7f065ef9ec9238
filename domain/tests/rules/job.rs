use proptest::prelude::*;
use studio_domain::job::{CatchUp, Clock, Job, JobCommand, JobEvent, Outcome, Schedule, Sighting, Skip, Terms, Tz};
use studio_domain::redaction::MARK;
use studio_domain::{FiringId, Millis, NodeId, Refusal};

use crate::{at, handle, seeded};

const START: &str = "2027-01-01T00:00:30Z";
const MINUTE: i64 = 60_000;

fn after(minutes: i64) -> Millis {
    Millis(at(START).0 + minutes * MINUTE)
}

fn terms(schedule: &str, zone: Tz) -> Terms {
    Terms::new("Report".into(), Schedule::parse(schedule, zone, after(0)).unwrap(), zone)
}

fn job(terms: Terms) -> Job {
    let mut job = Job::default();
    handle(&mut job, JobCommand::Create { terms, listed: true, now: after(0) }).unwrap();
    job
}

fn tick(job: &mut Job, now: Millis, awake_since: Millis) -> Vec<JobEvent> {
    let (firing, node) = (FiringId::new(now.0.to_string()), NodeId::new("n"));
    handle(job, JobCommand::Tick { clock: Clock { now, awake_since }, firing, node }).unwrap()
}

fn settle(job: &mut Job) {
    if let Some(running) = job.running.clone() {
        let settle =
            JobCommand::Settle { firing: running.firing, outcome: Outcome::Success, error: None, channels: vec![] };
        handle(job, settle).unwrap();
    }
}

#[test]
fn after_an_outage_the_last_due_time_is_late_or_skipped_and_the_rest_are_counted() {
    for catch_up in [CatchUp::Once, CatchUp::Skip] {
        let mut job = job(Terms { catch_up, ..terms("* * * * *", Tz::UTC) });
        let events = tick(&mut job, after(500), after(500));
        assert!(events.len() == 101 && matches!(events[0], JobEvent::Skipped { count: 400, .. }));
        assert!(match catch_up {
            CatchUp::Once => matches!(events[100], JobEvent::Fired { late: true, .. }),
            CatchUp::Skip => matches!(events[100], JobEvent::Skipped { reason: Skip::Missed, count: 1, .. }),
        });
        assert_eq!(tick(&mut job, after(500), after(500)), []);
    }
}

#[test]
fn a_job_never_overlaps_itself_and_ends_at_its_repeat_limit() {
    let mut job = job(Terms { repeat: Some(2), ..terms("every 1m", Tz::UTC) });
    assert!(matches!(tick(&mut job, after(1), after(0))[..], [JobEvent::Fired { late: false, .. }]));
    assert!(matches!(tick(&mut job, after(2), after(0))[..], [JobEvent::Skipped { reason: Skip::Overlap, .. }]));
    let run_now = JobCommand::RunNow { firing: FiringId::new("f"), node: NodeId::new("n") };
    assert!(matches!(handle(&mut job, run_now), Err(Refusal::Conflict(_))));
    settle(&mut job);
    assert!(matches!(tick(&mut job, after(3), after(0))[..], [JobEvent::Fired { next: None, .. }]));
    let terms = Terms { repeat: Some(3), ..job.terms().unwrap().clone() };
    handle(&mut job, JobCommand::Change { terms, now: after(10) }).unwrap();
    assert_eq!(job.next, Some(after(11)));
}

#[test]
fn a_new_name_keeps_the_next_time_and_a_pause_owes_nothing() {
    let mut job = job(terms("every 30m", Tz::UTC));
    let terms = Terms { name: "Other".into(), ..job.terms().unwrap().clone() };
    handle(&mut job, JobCommand::Change { terms, now: after(10) }).unwrap();
    assert_eq!(job.next, Some(after(30)));
    handle(&mut job, JobCommand::Pause).unwrap();
    assert_eq!(tick(&mut job, after(90), after(0)), []);
    handle(&mut job, JobCommand::Resume { now: after(100) }).unwrap();
    assert_eq!(job.next, Some(after(130)));
}

#[test]
fn a_gateway_job_is_not_fired_here_and_what_was_redacted_of_it_stays_out() {
    let mirror = |prompt: &str| JobCommand::Mirror {
        terms: Terms { prompt: prompt.into(), ..terms("every 1m", Tz::UTC) },
        paused: false,
        sighting: Sighting { next: Some(after(1)), ..Sighting::default() },
    };
    let mut job = Job::default();
    handle(&mut job, mirror(&format!("Use {MARK} now"))).unwrap();
    assert_eq!(
        (tick(&mut job, after(5), after(0)), handle(&mut job, mirror("Use hunter2 now")).unwrap()),
        (vec![], vec![])
    );
    let terms = Terms { prompt: "Use hunter2 now".into(), ..job.terms().unwrap().clone() };
    handle(&mut job, JobCommand::Move { terms, next: None }).unwrap();
    assert!(job.terms().unwrap().prompt.contains(MARK));
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 48, ..seeded() })]

    /// Each step is a span in minutes, whether Studio was down for it, and whether the run then ends. They add up to about a year.
    #[test]
    fn through_any_outages_each_due_time_is_accounted_for_once(
        text in prop::sample::select(&["30 2 * * *", "0 */6 * * *", "0 * * * *", "every 7h", "0 0 1 * MON"][..]),
        zone in prop::sample::select(&[Tz::Europe__Berlin, Tz::America__Santiago, Tz::Australia__Lord_Howe][..]),
        steps in prop::collection::vec((0..10_000_i64, any::<bool>(), any::<bool>()), 110),
        skips in any::<bool>(),
    ) {
        let terms = Terms { catch_up: if skips { CatchUp::Skip } else { CatchUp::Once }, ..terms(text, zone) };
        let (mut job, mut minutes, mut awake, mut told) = (job(terms.clone()), 0, after(0), Vec::new());
        for (span, was_down, ends) in steps {
            minutes += span;
            while let Some(due) = job.due().filter(|due| !was_down && *due <= after(minutes)) {
                told.extend(tick(&mut job, due, awake));
                ends.then(|| settle(&mut job));
            }
            awake = if was_down { after(minutes) } else { awake };
            told.extend(tick(&mut job, after(minutes), awake));
            if told.pop_if(|last| matches!(last, JobEvent::Postponed { .. })).is_some() {
                settle(&mut job);
                let late = tick(&mut job, after(minutes), awake);
                prop_assert!(matches!(late[..], [JobEvent::Fired { late: true, .. }]), "{:?}", late);
                told.extend(late);
            }
        }
        let mut expected = terms.schedule.times_after(after(0), zone).take_while(|due| *due <= after(minutes));
        for event in told {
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
        let mut job = job(terms("* * * * *", Tz::UTC));
        tick(&mut job, after(ahead), after(0));
        let events = handle(&mut job, JobCommand::Reschedule { now: after(0) }).unwrap();
        assert_eq!(events, Vec::from_iter(next.map(|next| JobEvent::Rescheduled { next })));
    }
}
