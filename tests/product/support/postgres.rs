//! A Postgres server of one test's own, which it may restart.

use std::process::{Command, Stdio};

use tempfile::TempDir;

pub struct Postgres {
    folder: TempDir,
    pub url: String,
}

fn control(folder: &TempDir, arguments: &[&str]) -> Command {
    let mut command = Command::new(concat!(env!("CARGO_MANIFEST_DIR"), "/../scripts/scratch-postgres"));
    command.arg(folder.path()).args(arguments).stdin(Stdio::null());
    command
}

impl Postgres {
    pub async fn start() -> Self {
        let folder = tempfile::tempdir().unwrap();
        let started = tokio::process::Command::from(control(&folder, &["start"])).output().await.unwrap();
        assert!(started.status.success(), "{started:?}");
        Self { url: String::from_utf8(started.stdout).unwrap().trim().to_owned(), folder }
    }

    /// As after a power cut: nothing is shut down.
    pub async fn crash_and_restart(&self) {
        self.run("restart").await;
    }

    /// It dies, and a synchronous replica takes over its address.
    pub async fn fail_over(&self) {
        self.run("failover").await;
    }

    async fn run(&self, action: &str) {
        assert!(tokio::process::Command::from(control(&self.folder, &[action])).status().await.unwrap().success());
    }
}

impl Drop for Postgres {
    fn drop(&mut self) {
        control(&self.folder, &["stop"]).status().unwrap();
    }
}
