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

/// Runs each of these `async fn(Setup, Rig)` on the Hermes that installs here, with the plugin and without it, and on
/// the stand-in for a newer one. The last has Postgres, and the others SQLite.
macro_rules! on_each_gateway {
    ($($test:ident),+ $(,)?) => {
        mod gated {$(
            #[tokio::test(flavor = "multi_thread")]
            async fn $test() {
                super::$test($crate::support::Setup::sqlite().await, $crate::support::Rig::shared()).await;
            }
        )+}

        mod plain {$(
            #[tokio::test(flavor = "multi_thread")]
            async fn $test() {
                use $crate::support::{Rig, Setup};
                super::$test(Setup::without_plugin().await, Rig::without_plugin()).await;
            }
        )+}

        mod newer {$(
            #[tokio::test(flavor = "multi_thread")]
            async fn $test() {
                use $crate::support::{Engine, NewerGateway, Rig};
                let rig = Rig::without_plugin();
                super::$test(NewerGateway::before(&rig).await.setup(Engine::Postgres, &rig).await, rig).await;
            }
        )+}
    };
}

mod access;
mod approvals;
mod backends;
mod bots;
mod chat;
mod connect;
mod gate;
mod hermes;
mod history;
mod inbox;
mod jobs;
mod projects;
mod replay;
mod spending;
mod storage;
mod support;
mod system;
mod teams;
mod triggers;
mod workspace;
