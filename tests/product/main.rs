//! The whole product, as its users meet it: the real binary, the real Hermes, and both engines.
//! Run with `scripts/with-services cargo test`.

#![allow(clippy::unwrap_used, clippy::expect_used, reason = "a test's helpers fail by panicking too")]

/// Runs each of these `async fn(Engine)` once on SQLite and once on Postgres.
macro_rules! on_both_engines {
    ($($test:ident),+ $(,)?) => {
        mod sqlite {$(
            #[tokio::test(flavor = "multi_thread")]
            async fn $test() {
                super::$test($crate::support::Engine::Sqlite).await;
            }
        )+}
        mod postgres {$(
            #[tokio::test(flavor = "multi_thread")]
            async fn $test() {
                super::$test($crate::support::Engine::Postgres).await;
            }
        )+}
    };
}

/// Runs each of these `async fn(Setup)` on the Hermes that installs here, and on the stand-in for a newer one.
/// The first has SQLite and the second Postgres.
macro_rules! on_both_gateways {
    ($($test:ident),+ $(,)?) => {
        mod installed {$(
            #[tokio::test(flavor = "multi_thread")]
            async fn $test() {
                super::$test($crate::support::Setup::sqlite().await).await;
            }
        )+}
        mod newer {$(
            #[tokio::test(flavor = "multi_thread")]
            async fn $test() {
                use $crate::support::{Engine, NewerGateway, Rig};
                super::$test(NewerGateway::before(&Rig::shared()).await.setup(Engine::Postgres, &Rig::shared()).await).await;
            }
        )+}
    };
}

mod access;
mod acp;
mod agents;
mod agreement;
mod analytics;
mod approvals;
mod attachments;
mod audit;
mod backends;
mod bots;
mod budgets;
mod chat;
mod clock;
mod command_line;
mod connection;
mod console;
mod crashes;
mod crews;
mod damage;
mod deliveries;
mod dispatches;
mod edits;
mod erasure;
mod erasure_elsewhere;
mod faults;
mod files;
mod finding;
mod gateway_jobs;
mod grants;
mod hermes_config;
mod import;
mod jobs;
mod knowledge;
mod limits;
mod log;
mod manual;
mod mcp;
mod memory;
mod missions;
mod model_input;
mod newer_gateway;
mod operations;
mod poolers;
mod portable;
mod prices;
mod profiles;
mod projections;
mod providers;
mod removals;
mod requests;
mod retries;
mod revisions;
mod rules;
mod search;
mod secrets;
mod sessions;
mod setup;
mod sign_in;
mod skills;
mod startup;
mod statuses;
mod streams;
mod summaries;
mod supervision;
mod support;
mod tasks;
mod terminals;
mod totals;
mod transfer;
mod trash;
mod travel;
mod uses;
