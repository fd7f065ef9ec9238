//! What lets a test read like a user's story.

mod assistant;
mod board;
mod chat;
mod database;
pub mod discord;
mod gate;
mod home;
pub mod hooks;
mod http;
mod inbox;
mod jobs;
pub mod model_servers;
mod newer_gateway;
mod nginx;
mod people;
pub mod postgres;
mod projects;
mod proxy;
pub mod push;
mod replay;
mod rig;
mod storm;
mod studio;
mod teams;
pub mod telegram;
mod terminal;
mod triggers;

use std::time::{Duration, Instant};

pub use serde_json::{Value, json};

pub use self::assistant::Assistant;
pub use self::chat::{STALL, Sent, remove, tokens};
pub use self::database::{Database, Engine};
pub use self::gate::{delegating, lines_in, shell, steps, tool, wait_while, writing};
pub use self::home::{Home, serve};
pub use self::http::{Frame, Reply, Request};
pub use self::jobs::in_seconds;
pub use self::newer_gateway::NewerGateway;
pub use self::nginx::nginx;
pub use self::people::{OWNER_PASSWORD, Person, password_of};
pub use self::projects::{Project, git, outline};
pub use self::proxy::{Fault, Proxy};
pub use self::replay::{Suite, on_alt};
pub use self::rig::{NO_PLUGIN, Rig};
pub use self::storm::reconnect_together;
pub use self::studio::{Setup, Studio};
pub use self::teams::{path_of, planning, run_of, step};
pub use self::terminal::Terminal;
pub use self::triggers::{Receiver, Trigger, hmac_of, standard_signature};

/// Only a failing test waits this long.
pub const PATIENCE: Duration = Duration::from_secs(90);

pub async fn eventually<T>(what: &str, mut look: impl AsyncFnMut() -> Option<T>) -> T {
    let deadline = Instant::now() + PATIENCE;
    loop {
        if let Some(found) = look().await {
            return found;
        }
        assert!(Instant::now() < deadline, "gave up waiting until {what}");
        tokio::time::sleep(Duration::from_millis(40)).await;
    }
}

pub async fn until(what: &str, mut holds: impl AsyncFnMut() -> bool) {
    eventually(what, async || holds().await.then_some(())).await;
}

/// A word that no other test uses.
pub fn unique() -> String {
    uuid::Uuid::new_v4().simple().to_string()
}

pub fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_else(|| panic!("{value} is not a text"))
}

pub fn items(value: &Value) -> &[Value] {
    value.as_array().unwrap_or_else(|| panic!("{value} is not a list"))
}

/// One field of each item, to compare with a `json!` list.
pub fn each(list: &Value, field: &str) -> Value {
    items(list).iter().map(|item| item[field].clone()).collect()
}

/// A loopback port that was free a moment ago.
pub fn free_port() -> u16 {
    std::net::TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port()
}

pub fn signal(name: &str, pid: &str) {
    assert!(std::process::Command::new("sh").args(["-c", "kill -s $0 $1", name, pid]).status().unwrap().success());
}

pub fn service(variable: &str) -> String {
    std::env::var(variable).unwrap_or_else(|_| panic!("{variable} is not set. Run: scripts/with-services cargo test"))
}

/// A number from the environment, for a longer or another run of a test.
pub fn setting(name: &str, usual: u64) -> u64 {
    std::env::var(name).map_or(usual, |value| value.parse().unwrap())
}

pub fn is_alive(pid: &str) -> bool {
    std::fs::read_to_string(format!("/proc/{pid}/stat")).is_ok_and(|stat| !stat.contains(") Z "))
}
