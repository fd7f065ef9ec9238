//! The names by which other programs choose an agent or a project.

use studio_domain::{AgentId, CommandError, Millis, problem};

use crate::projects::placement;
use crate::{Context, Result};

/// Hermes with no persona, or with the project's.
pub const DEFAULT_AGENT: &str = "hermes";

pub struct NamedAgent {
    /// Its name, or its id if another agent has that name too.
    pub name: String,
    /// `None` for the default.
    pub id: Option<AgentId>,
    pub role: String,
    pub created_at: Millis,
}

fn is_same(name: &str, other: &str) -> bool {
    name.trim().to_lowercase() == other.trim().to_lowercase()
}

/// The default, and then the library's agents.
pub async fn list(ctx: &Context) -> Result<Vec<NamedAgent>> {
    let rows = ctx.read().await?.agents().await?;
    let mut names: Vec<_> = rows.iter().map(|row| row.persona.name.to_lowercase()).collect();
    names.push(DEFAULT_AGENT.into());
    let default =
        NamedAgent { name: DEFAULT_AGENT.into(), id: None, role: "The default".into(), created_at: Millis(0) };
    let library = rows.into_iter().map(|row| {
        let own = row.persona.name.to_lowercase();
        let is_unique = names.iter().filter(|name| **name == own).count() == 1;
        NamedAgent {
            name: if is_unique { row.persona.name } else { row.id.to_string() },
            id: Some(row.id),
            role: row.persona.role,
            created_at: row.created_at,
        }
    });
    Ok([default].into_iter().chain(library).collect())
}

/// The agent with this name or id.
pub async fn find(ctx: &Context, name: &str) -> Result<NamedAgent> {
    let is_it =
        |agent: &NamedAgent| is_same(&agent.name, name) || agent.id.as_ref().is_some_and(|id| id.as_str() == name);
    if let Some(agent) = list(ctx).await?.into_iter().find(is_it) {
        return Ok(agent);
    }
    let shown = format!("{name:.100}");
    let is_shared = ctx.read().await?.agents().await?.iter().any(|row| is_same(&row.persona.name, name));
    Err(if is_shared {
        CommandError::Invalid(problem::agent_name_ambiguous(shown)).into()
    } else {
        CommandError::NotFound(problem::model_not_found(shown)).into()
    })
}

/// The id of the project with this name or id. Whatever takes it checks that it exists.
pub async fn project_id(ctx: &Context, name: Option<&str>) -> Result<Option<String>> {
    match name {
        Some(name) => Ok(Some(placement::id_by_name(ctx, name).await?)),
        None => Ok(None),
    }
}
