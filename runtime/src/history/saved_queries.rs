//! Commands on the SQL console's saved queries.

use studio_domain::QueryId;
use studio_domain::history::saved_query::{SavedQuery, SavedQueryCommand};
use studio_store::{Change, CommandOrigin, Commit, new_id};

use crate::version::{require_version, version_of};
use crate::{Context, Result};

pub async fn create(ctx: &Context, origin: &CommandOrigin, name: String, sql: String) -> Result<Commit> {
    execute(ctx, origin, &QueryId::new(new_id()), SavedQueryCommand::Create { name, sql }, None).await
}

/// `None` leaves the name or the SQL as it is.
pub async fn change(
    ctx: &Context,
    origin: &CommandOrigin,
    id: &QueryId,
    name: Option<String>,
    sql: Option<String>,
    version: Option<&str>,
) -> Result<Commit> {
    execute(ctx, origin, id, SavedQueryCommand::Change { name, sql }, version).await
}

pub async fn delete(ctx: &Context, origin: &CommandOrigin, id: &QueryId) -> Result<Commit> {
    execute(ctx, origin, id, SavedQueryCommand::Delete, None).await
}

async fn execute(
    ctx: &Context,
    origin: &CommandOrigin,
    id: &QueryId,
    command: SavedQueryCommand,
    version: Option<&str>,
) -> Result<Commit> {
    let decide = |mut change: Change| async {
        let mut query = change.load(SavedQuery::stream(id)).await?;
        if let Some(saved) = query.saved() {
            require_version(version, &version_of(saved), "query")?;
        }
        change.decide(&mut query, command.clone()).await?;
        Ok(change)
    };
    ctx.store().commit(origin, decide).await
}
