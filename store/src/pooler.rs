//! Detecting a connection pooler in transaction mode, which lends a server connection for one transaction at a time.
//! Through such a pooler, prepared statements, the lock on migrations and `LISTEN` would land on whichever connection
//! is free.

use sqlx::postgres::PgConnectOptions;
use sqlx::{ConnectOptions, Connection, Executor, PgConnection, Row};

use crate::{Error, Result};

/// The id of the server process behind the connection. A query without arguments is sent without being prepared.
async fn server_pid(connection: &mut PgConnection) -> Result<i32> {
    Ok(connection.fetch_one("SELECT pg_backend_pid()").await?.try_get(0)?)
}

/// Connects, and fails unless the connection has a server process to itself.
pub(crate) async fn connect_directly(options: &PgConnectOptions) -> Result<PgConnection> {
    let mut connection = options.connect().await?;
    let mut second = options.connect().await?;
    // Such a pooler either lends its connections in turn, or always lends the one that was returned last.
    let first_pid = server_pid(&mut connection).await?;
    let is_shared = server_pid(&mut connection).await? != first_pid || server_pid(&mut second).await? == first_pid;
    second.close().await?;
    if is_shared { Err(Error::TransactionPooler) } else { Ok(connection) }
}
