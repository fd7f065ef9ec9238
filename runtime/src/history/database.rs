//! Work on the database as a whole, for the command line.

use std::io::{BufRead, Write};

use studio_domain::{CommandError, Position, problem};
use studio_projections::history::sql;
use studio_store::readonly_sql::QueryResult;
use studio_store::{Imported, Verification};

use crate::{Context, Result};

/// Writes the whole log and its blobs as JSON Lines, and verifies the chain on the way.
pub async fn export(
    ctx: &Context,
    out: &mut impl Write,
    with_secrets: bool,
    progress: impl Fn(Position),
) -> Result<Verification> {
    Ok(ctx.store().export(out, with_secrets, progress).await?)
}

/// Reads an export into an empty database.
pub async fn import(ctx: &Context, export: impl BufRead) -> Result<Imported> {
    if !ctx.store().leases.live_nodes().await?.is_empty() {
        return Err(CommandError::Conflict(problem::database_in_use()).into());
    }
    Ok(ctx.store().import(export).await?)
}

/// Waits, however long it takes, until every projection has reached `position`.
pub async fn wait_for_projections(ctx: &Context, position: Position) -> Result<()> {
    Ok(ctx.projections().wait_until_reached(position).await?)
}

/// Runs a query of the SQL console on the tables that a running server keeps.
pub async fn query_beside_server(ctx: &Context, query: &str) -> Result<QueryResult> {
    Ok(sql::run_beside_server(ctx.store(), query).await?)
}

/// Fails if a stored secret was encrypted under another key.
pub async fn require_readable_secrets(ctx: &Context) -> Result<()> {
    match ctx.store().unreadable_secrets().await?.pop() {
        Some(id) => Err(studio_store::Error::UnreadableSecret(id).into()),
        None => Ok(()),
    }
}
