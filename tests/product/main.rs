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
mod approvals;
mod backends;
mod bots;
mod chat;
mod gate;
mod hermes;
mod history;
mod jobs;
mod spending;
mod support;
mod system;
mod teams;
mod workspace;
