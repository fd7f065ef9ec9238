//! Commands on the composer's snippets.

use studio_domain::chat::snippet::{Snippet, SnippetCommand, SnippetContent, SnippetEventType};
use studio_domain::{CommandError, SnippetId, problem};
use studio_store::{Change, CommandOrigin, Commit, new_id};

use crate::version::{require_version, version_of};
use crate::{Context, Error, Result};

const MAX_SNIPPETS: usize = 500;

/// `None` leaves a field as it is.
pub struct SnippetChanges {
    pub name: Option<String>,
    pub text: Option<String>,
    /// The version that the edit began from.
    pub version: Option<String>,
}

/// Changes the snippet with this id, or creates one if there is no id.
pub async fn save(
    ctx: &Context,
    origin: &CommandOrigin,
    id: Option<&SnippetId>,
    changes: &SnippetChanges,
) -> Result<Commit> {
    let decide = |mut change: Change| async {
        let is_new = id.is_none();
        let id = id.cloned().unwrap_or_else(|| SnippetId::new(new_id()));
        let mut snippet = change.load(Snippet::stream(&id)).await?;
        let old = if is_new { SnippetContent::default() } else { snippet.content()?.clone() };
        require_version(changes.version.as_deref().filter(|_| !is_new), &version_of(&old), "snippet")?;
        let content = SnippetContent {
            name: changes.name.clone().unwrap_or(old.name),
            text: changes.text.clone().unwrap_or(old.text),
        };
        change.decide(&mut snippet, SnippetCommand::Save(content)).await?;

        let reader = ctx.read().await?;
        change.expect_at_most(0, SnippetEventType::Saved, reader.position);
        let mut others = reader.snippets().await?;
        others.retain(|other| other.id != id);
        let name = &snippet.content()?.name;
        if others.len() >= MAX_SNIPPETS {
            return Err(CommandError::Conflict(problem::too_many(MAX_SNIPPETS, "snippets")).into());
        } else if others.iter().any(|other| other.content.name.to_lowercase() == name.to_lowercase()) {
            return Err(CommandError::Conflict(problem::snippet_name_taken(name).about("name")).into());
        }
        Ok::<_, Error>(change)
    };
    ctx.store().commit(origin, decide).await
}

pub async fn delete(ctx: &Context, origin: &CommandOrigin, id: &SnippetId) -> Result<Commit> {
    Ok(ctx.store().execute(origin, Snippet::stream(id), SnippetCommand::Delete).await?)
}
