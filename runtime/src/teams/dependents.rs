//! Keeping what a job, a trigger, a crew or a mission needs from being deleted under it.

use studio_domain::jobs::job::JobEventType;
use studio_domain::teams::crew::CrewEventType;
use studio_domain::triggers::trigger::TriggerEventType;
use studio_domain::{CommandError, EventType, problem};
use studio_projections::teams::dependents::DependencyKind;
use studio_store::Change;

use crate::{Context, Result};

const MAX_NAMED: usize = 5;
/// The events that can make a job, a trigger or a crew depend on something.
const DEPENDENCY_EVENTS: [EventType<'static>; 6] = [
    TriggerEventType::Created,
    TriggerEventType::Changed,
    JobEventType::Created,
    JobEventType::Changed,
    CrewEventType::Created,
    CrewEventType::Edited,
];

/// Fails if something depends on this item. The change also conflicts with any dependency that is added meanwhile.
pub(crate) async fn require_unused(ctx: &Context, change: &mut Change, kind: DependencyKind, id: &str) -> Result<()> {
    let reader = ctx.read().await?;
    for event_type in DEPENDENCY_EVENTS {
        change.expect_at_most(0, event_type, reader.position);
    }
    let uses = reader.dependents(kind, id).await?;
    let mut names: Vec<_> =
        uses.iter().filter(|dependent| dependent.blocks).map(|dependent| format!("“{}”", dependent.name)).collect();
    let all = ctx.unrestricted().read().await?.dependents(kind, id).await?;
    if all.iter().filter(|dependent| dependent.blocks).count() > names.len().min(MAX_NAMED) {
        names.truncate(MAX_NAMED);
        names.push("…".into());
    }
    if names.is_empty() {
        return Ok(());
    }
    Err(CommandError::Conflict(problem::in_use(names.join(", "))).into())
}
