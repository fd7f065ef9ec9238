//! The changes to memory, skills and personas that can make a suite regress.

use std::collections::BTreeSet;

use studio_domain::backends::backend;
use studio_domain::hermes::revision::{RevisionEvent, RevisionEventType, RevisionKind, Revisions};
use studio_domain::replay::suite::SuiteGrid;
use studio_domain::teams::agent::{Agent, AgentEvent, AgentEventType, PersonaEdit};
use studio_domain::{Actor, AgentId, CommandError, Event, Millis, Position, problem};
use studio_host::hermes::{config, tracked};
use studio_projections::Reader;
use studio_projections::replay::cases::CaseRow;
use studio_projections::replay::suite_runs::SuiteRunRow;
use studio_store::{CommandOrigin, Commit, Entry, Filter};

use super::suite_runs;
use crate::hermes::homes;
use crate::hermes::restore::{self, Reversal};
use crate::teams::agents;
use crate::version::version_of;
use crate::{Context, Error, Result};

pub struct LearningChange {
    pub position: Position,
    pub subject: ChangedThing,
    pub actor: Actor,
    pub at: Millis,
}

pub enum ChangedThing {
    /// The change is the revision that has its position as an id.
    File {
        lineage: String,
        path: String,
    },
    Persona {
        agent: AgentId,
        name: String,
    },
}

impl LearningChange {
    fn of(entry: &Entry) -> Result<Option<Self>> {
        let subject = match entry.event()? {
            Event::Revisions(RevisionEvent::Recorded { revision })
                if revision.kind != RevisionKind::Found && revision.path != config::FILE =>
            {
                ChangedThing::File { lineage: revision.lineage, path: revision.path }
            }
            Event::Agent(AgentEvent::Edited { persona }) => {
                ChangedThing::Persona { agent: AgentId::new(&entry.stream_id), name: persona.name }
            }
            _ => return Ok(None),
        };
        Ok(Some(Self {
            position: entry.position,
            subject,
            actor: entry.metadata.actor.clone(),
            at: entry.occurred_at(),
        }))
    }
}

/// The homes and the agents whose changes reach a suite's replays.
pub(super) struct Teachers {
    pub lineages: BTreeSet<String>,
    agents: BTreeSet<AgentId>,
}

impl Teachers {
    pub async fn of(ctx: &Context, grid: &SuiteGrid, cases: &[CaseRow]) -> Result<Self> {
        let originals = ctx.read().await?.runs_by_id(cases.iter().map(|case| &case.run)).await?;
        let backends = originals.iter().map(|run| grid.backend.as_ref().unwrap_or(&run.backend));
        let mut lineages = BTreeSet::new();
        for profile in backends.map(|id| backend::profile_of(id)).collect::<BTreeSet<_>>() {
            match homes::find(ctx, profile).await {
                Ok(home) => lineages.extend([home.lineage]),
                Err(Error::NoHome | Error::Refused(_)) => {}
                Err(error) => return Err(error),
            }
        }
        let own = originals.iter().filter_map(|run| run.agent.clone()).filter(|_| grid.agents.is_empty());
        Ok(Self { lineages, agents: own.chain(grid.agents.clone()).collect() })
    }

    /// Oldest first.
    pub async fn changes(
        &self,
        ctx: &Context,
        after: Position,
        until: Option<Position>,
    ) -> Result<Vec<LearningChange>> {
        let mut changes = Vec::new();
        for event_type in [RevisionEventType::Recorded, AgentEventType::Edited] {
            let filter = Filter { after, until, event_types: vec![event_type.into()], ..Filter::default() };
            for entry in ctx.store().read(&filter, usize::MAX).await? {
                changes.extend(LearningChange::of(&entry)?);
            }
        }
        changes.retain(|change| match &change.subject {
            ChangedThing::File { lineage, .. } => self.lineages.contains(lineage),
            ChangedThing::Persona { agent, .. } => self.agents.contains(agent),
        });
        changes.sort_by_key(|change| change.position);
        Ok(changes)
    }
}

/// What was learned between the runs in which the regressed cases passed and this one. Only an admin is told.
pub async fn suspects(ctx: &Context, reader: &Reader<'_>, run: &SuiteRunRow) -> Result<Vec<LearningChange>> {
    let mut since = run.position;
    for id in run.state.regressions.iter().map(|regression| &regression.since).collect::<BTreeSet<_>>() {
        since = since.min(suite_runs::find(reader, id).await?.position);
    }
    if since == run.position || !ctx.person().role.is_admin() {
        return Ok(Vec::new());
    }
    let teachers = Teachers::of(ctx, &run.spec.grid, &reader.cases_of(&run.spec.suite).await?).await?;
    teachers.changes(ctx, since, run.ended.map(|(position, _)| position)).await
}

async fn find(ctx: &Context, position: Position) -> Result<LearningChange> {
    let entry = ctx.store().entry(position).await?.ok_or_else(Revisions::not_found)?;
    Ok(LearningChange::of(&entry)?.ok_or_else(Revisions::not_found)?)
}

/// The change, and what it did in the unified format. It is for an admin.
pub async fn with_diff(ctx: &Context, position: Position) -> Result<(LearningChange, String)> {
    let change = find(ctx, position).await?;
    let diff = match &change.subject {
        ChangedThing::File { .. } => restore::read_contents(ctx, &restore::find(ctx, position).await?).await?.diff,
        ChangedThing::Persona { agent, .. } => {
            let text_at = async |position| {
                Ok::<_, Error>(agents::find(&ctx.read_at(position), agent).await?.persona.instructions())
            };
            tracked::diff(&text_at(position.previous()).await?, &text_at(position).await?)
        }
    };
    Ok((change, diff))
}

/// Whether the file or the persona is without that change today.
pub async fn is_undone(ctx: &Context, change: &LearningChange) -> Result<bool> {
    let ChangedThing::Persona { agent, .. } = &change.subject else {
        return match restore::try_reversal(ctx, &restore::find(ctx, change.position).await?, Reversal::Undo).await {
            Err(Error::Refused(why)) => Ok(restore::is_nothing_to_do(&why)),
            tried => tried.map(|_| false),
        };
    };
    let before = ctx.read_at(change.position.previous()).agent(agent).await?;
    let now = ctx.read().await?.agent(agent).await?;
    Ok(before.zip(now).is_some_and(|(before, now)| before.persona.instructions() == now.persona.instructions()))
}

/// Takes out what the change did. It is refused if a later change has touched the same lines, or the same persona.
pub async fn undo(ctx: &Context, origin: &CommandOrigin, position: Position) -> Result<Commit> {
    let ChangedThing::Persona { agent, .. } = find(ctx, position).await?.subject else {
        return Ok(restore::reverse(ctx, origin, position, Reversal::Undo, Vec::new()).await?.commit);
    };
    let persona_at = async |position| {
        Ok::<_, Error>(ctx.read_at(position).agent(&agent).await?.ok_or_else(Agent::not_found)?.persona)
    };
    let (before, after) = (persona_at(position.previous()).await?, persona_at(position).await?);
    if before.instructions() == after.instructions() {
        return Err(CommandError::Conflict(problem::change_gone(&after.name)).into());
    }
    let edit = PersonaEdit {
        name: Some(before.name),
        role: Some(before.role),
        prompt: Some(before.prompt),
        ..PersonaEdit::default()
    };
    agents::change(ctx, origin, &agent, edit, Some(&version_of(&after))).await
}
