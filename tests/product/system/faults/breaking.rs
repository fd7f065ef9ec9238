//! The faults.

use std::path::PathBuf;
use std::time::Duration;

use rand::rngs::StdRng;
use rand::{Rng, SeedableRng};
use tokio::time::sleep;

use crate::support::postgres::Postgres;
use crate::support::*;

/// Longer than a lease, so that a frozen node wakes to find its work taken over.
const FREEZE: Duration = Duration::from_secs(13);
const WHILE: Duration = Duration::from_secs(3);

/// A disk that Postgres uses cannot be filled without privileges. This fails each append as Postgres then does.
const FILL_DISK: &str = "CREATE FUNCTION full_disk() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN \
    RAISE 'could not extend file: No space left on device' USING ERRCODE = 'disk_full'; END $$; \
    CREATE TRIGGER full_disk BEFORE INSERT ON events EXECUTE FUNCTION full_disk()";
const CUT_CONNECTIONS: &str =
    "SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE application_name = 'hermes-studio'";

#[derive(Debug, Clone, Copy)]
pub enum Fault {
    Kill,
    Freeze,
    PostgresCrash,
    CutConnections,
    GatewayCrash,
    ReconnectStorm,
    Restart,
    FullDisk,
    ClockJump,
    Failover,
}

impl Fault {
    pub const ALL: [Self; 10] = [
        Self::Kill,
        Self::Freeze,
        Self::PostgresCrash,
        Self::CutConnections,
        Self::GatewayCrash,
        Self::ReconnectStorm,
        Self::Restart,
        Self::FullDisk,
        Self::ClockJump,
        Self::Failover,
    ];
}

/// The file that shifts a node's clock.
pub fn clock_of(setup: &Setup, node: usize) -> PathBuf {
    setup.database.folder.path().join(format!("clock-{node}"))
}

pub async fn break_things(nodes: &mut [Studio], postgres: &Postgres, rig: &Rig, seed: u64, count: usize) {
    let mut random = StdRng::seed_from_u64(seed);
    for number in 0..count {
        sleep(Duration::from_millis(random.random_range(500..3000))).await;
        // Each kind comes once before chance takes over.
        let fault =
            Fault::ALL[if number < Fault::ALL.len() { number } else { random.random_range(0..Fault::ALL.len()) }];
        let index = random.random_range(0..nodes.len());
        let node = &mut nodes[index];
        eprintln!("fault {number} is {fault:?}, at {}", node.url);
        match fault {
            Fault::Kill => node.crash_and_restart().await,
            Fault::Freeze => {
                node.signal("STOP");
                sleep(FREEZE).await;
                node.signal("CONT");
            }
            Fault::PostgresCrash => postgres.crash_and_restart().await,
            Fault::CutConnections => node.setup.database.tamper(CUT_CONNECTIONS).await,
            Fault::GatewayCrash => {
                rig.kill_gateway();
                rig.restart_gateway().await;
            }
            Fault::ReconnectStorm => {
                until("the node is back", async || node.status_of("/api/log?limit=1").await == 200).await;
                let behind = node.head().await.saturating_sub(50);
                for path in ["/api/log/stream", "/api/chat-events"] {
                    reconnect_together(node, path, behind, random.random_range(8..200)).await;
                }
            }
            Fault::Restart => {
                node.stop().await;
                let token = node.token.take();
                *node = node.setup.start().await;
                node.token = token;
            }
            Fault::FullDisk => {
                node.setup.database.tamper(FILL_DISK).await;
                sleep(WHILE).await;
                node.setup.database.tamper("DROP FUNCTION full_disk CASCADE").await;
            }
            Fault::ClockJump => {
                let clock = clock_of(&node.setup, index);
                std::fs::write(&clock, if random.random() { "+3d" } else { "-3d" }).unwrap();
                sleep(WHILE).await;
                std::fs::write(&clock, "+0").unwrap();
            }
            Fault::Failover => postgres.fail_over().await,
        }
    }
}
