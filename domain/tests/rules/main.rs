//! The rules, as given, when and then.

#![allow(clippy::unwrap_used, reason = "a test's helpers fail by panicking too")]

mod attribution;
mod budget;
mod catalogue;
mod dispatch;
mod gate;
mod golden;
mod grant;
mod history;
mod job;
mod language;
mod output;
mod people;
mod phrase;
mod plan;
mod previews;
mod pricing;
mod problem;
mod redaction;
mod replay;
mod reply_text;
mod room;
mod rule;
mod run;
mod schedule;
mod session;
mod storage;
mod task;
mod title;
mod trash;
mod triggers;

use cqrs_es::event_sink::EventSink;
use cqrs_es::test::TestFramework;
use futures::executor::block_on;
use proptest::test_runner::{Config, RngSeed};
use studio_domain::{CommandError, Millis, StoredAggregate};

fn rules<A: StoredAggregate>() -> TestFramework<A> {
    TestFramework::with(())
}

/// One command of many, for property tests.
fn handle<A: StoredAggregate>(state: &mut A, command: A::Command) -> Result<Vec<A::Event>, CommandError> {
    let sink = EventSink::default();
    block_on(state.handle(command, &(), &sink))?;
    Ok(block_on(sink.collect()))
}

fn at(time: &str) -> Millis {
    Millis(chrono::DateTime::parse_from_rfc3339(time).unwrap().timestamp_millis())
}

fn seeded() -> Config {
    Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}
