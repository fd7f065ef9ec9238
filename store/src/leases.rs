//! Leases say which node does a job, and which nodes are alive. They run on the database's clock.

use std::collections::HashMap;
use std::time::Duration;

use parking_lot::Mutex;
use studio_domain::NodeId;

use crate::Result;
use crate::sql::{Db, Sql};

/// How often a holder must renew. A lease lapses after ten seconds.
pub const LEASE_RENEWAL: Duration = Duration::from_secs(2);

pub enum Leases {
    Shared(Db),
    /// For SQLite. The lock file admits only one process, so leases need only be kept in memory.
    Local(Mutex<HashMap<String, NodeId>>),
}

impl Leases {
    pub(crate) fn new(db: &Db) -> Self {
        match db {
            Db::Postgres(_) => Self::Shared(db.clone()),
            Db::Sqlite(_) => Self::Local(Mutex::default()),
        }
    }

    /// Takes or renews a lease. Returns false if another node holds it.
    pub async fn hold(&self, name: &str, node: &NodeId) -> Result<bool> {
        const HOLD: &str = "INSERT INTO leases VALUES ($1, $2, now() + interval '10 seconds') \
            ON CONFLICT (name) DO UPDATE SET holder = excluded.holder, expires_at = excluded.expires_at \
            WHERE leases.holder = excluded.holder OR leases.expires_at < now() RETURNING name";
        match self {
            Self::Shared(db) => Ok(db.first(&Sql::new(HOLD).bind(name).bind(node.as_str())).await?.is_some()),
            Self::Local(held) => Ok(held.lock().entry(name.to_owned()).or_insert_with(|| node.clone()) == node),
        }
    }

    /// The nodes that hold any lease now.
    pub async fn live_nodes(&self) -> Result<Vec<NodeId>> {
        match self {
            Self::Shared(db) => {
                let rows = db.query(&Sql::new("SELECT DISTINCT holder FROM leases WHERE expires_at >= now()")).await?;
                rows.iter().map(|row| row.get::<String>(0).map(NodeId::new)).collect()
            }
            Self::Local(held) => Ok(held.lock().values().cloned().collect()),
        }
    }

    /// Gives up a node's leases, so that others need not wait for them to lapse, and clears out lapsed ones.
    pub async fn release(&self, node: &NodeId) -> Result<()> {
        match self {
            Self::Shared(db) => {
                let release = Sql::new("DELETE FROM leases WHERE holder = $1 OR expires_at < now()");
                db.query(&release.bind(node.as_str())).await?;
            }
            Self::Local(held) => held.lock().retain(|_, holder| holder != node),
        }
        Ok(())
    }
}
