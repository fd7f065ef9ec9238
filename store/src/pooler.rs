//! Recognising a pooler that lends a server connection for one transaction at a time. Through one, prepared statements,
//! the lock on migrations and `LISTEN` would land on whichever connection is free.

use sqlx::postgres::PgConnectOptions;
use sqlx::{ConnectOptions, Connection, Executor, PgConnection, Row};

use crate::{Error, Result};

/// A text alone is sent without being prepared.
async fn server_process(connection: &mut PgConnection) -> Result<i32> {
    Ok(connection.fetch_one("SELECT pg_backend_pid()").await?.try_get(0)?)
}

/// A connection whose server process is its own.
pub(crate) async fn connect_directly(options: &PgConnectOptions) -> Result<PgConnection> {
    let (mut own, mut other) = (options.connect().await?, options.connect().await?);
    // Such a pooler either lends its connections in turn, or always the one that came back last.
    let first = server_process(&mut own).await?;
    let is_shared = server_process(&mut own).await? != first || server_process(&mut other).await? == first;
    other.close().await?;
    if is_shared { Err(Error::TransactionPooler) } else { Ok(own) }
}
