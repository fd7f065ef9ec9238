//! What refers to an agent, a crew, a backend or a channel, and would be affected by its deletion.

use serde::{Deserialize, Serialize};
use studio_domain::jobs::job::JobSpec;
use studio_domain::spending::budget::BudgetScope;
use studio_domain::teams::agent::AgentCatalog;
use studio_domain::teams::crew::Member;
use studio_domain::teams::dispatch::{Dispatch, DispatchPurpose, Worker};
use studio_domain::teams::task::Column;
use utoipa::ToSchema;

use super::dispatches;
use crate::{Reader, Result};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum DependencyKind {
    Agent,
    Crew,
    /// A profile counts as a backend.
    Backend,
    Channel,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum DependentKind {
    Job,
    Crew,
    Mission,
    Template,
    Card,
    Suite,
    Trigger,
    Budget,
}

#[derive(Debug, Clone, Serialize, ToSchema)]
pub struct Dependent {
    pub kind: DependentKind,
    pub id: String,
    pub name: String,
    /// The dependent could no longer run, so the deletion is refused until the dependent has been changed.
    pub blocks: bool,
}

impl Dependent {
    fn new(kind: DependentKind, id: &impl ToString, name: &str) -> Self {
        let blocks =
            matches!(kind, DependentKind::Job | DependentKind::Trigger | DependentKind::Crew | DependentKind::Mission);
        Self {
            kind,
            id: id.to_string(),
            name: name.lines().next().unwrap_or_default().chars().take(100).collect(),
            blocks,
        }
    }
}

fn job_uses(spec: &JobSpec, kind: DependencyKind, id: &str) -> bool {
    match kind {
        DependencyKind::Agent => spec.agent.as_ref().is_some_and(|agent| agent.as_str() == id),
        DependencyKind::Crew => spec.crew.as_ref().is_some_and(|crew| crew.as_str() == id),
        DependencyKind::Backend => spec.backend.as_deref() == Some(id),
        DependencyKind::Channel => spec.deliver.iter().any(|entry| entry == id),
    }
}

fn member_uses(member: &Member, catalog: &AgentCatalog, kind: DependencyKind, id: &str) -> bool {
    match kind {
        DependencyKind::Agent => member.resolve_agent(catalog).is_some_and(|(agent, _)| agent.as_str() == id),
        DependencyKind::Backend => member.spec.backend() == id,
        DependencyKind::Crew | DependencyKind::Channel => false,
    }
}

fn mission_uses(dispatch: &Dispatch, kind: DependencyKind, id: &str) -> bool {
    let Ok(DispatchPurpose::Mission(mission)) = dispatch.spec().map(|order| &order.purpose) else { return false };
    let workers = dispatch
        .steps
        .iter()
        .filter_map(|step| if let Worker::Agent(agent) = &step.worker { Some(agent) } else { None });
    match kind {
        DependencyKind::Agent => workers.chain(&mission.agents).any(|agent| agent.as_str() == id),
        DependencyKind::Backend => mission.backend == id,
        DependencyKind::Crew | DependencyKind::Channel => false,
    }
}

impl Reader<'_> {
    /// Everything that depends on the thing with this id. The dependents that block its deletion come first.
    pub async fn dependents(&self, kind: DependencyKind, id: &str) -> Result<Vec<Dependent>> {
        let catalog = self.agent_catalog().await?;
        let mut dependents = Vec::new();
        for row in self.jobs().await? {
            let depends = row.job.spec().is_ok_and(|spec| job_uses(spec, kind, id));
            if depends {
                dependents.push(Dependent::new(DependentKind::Job, &row.id, row.job.name()));
            }
        }
        for row in self.crews().await? {
            let depends = row.spec.members.iter().any(|member| member_uses(member, &catalog, kind, id));
            if depends {
                dependents.push(Dependent::new(DependentKind::Crew, &row.id, &row.spec.name));
            }
        }
        for row in self.open_dispatches(Some(dispatches::MISSIONS_OWNER)).await? {
            let depends = self.dispatch(&row.id).await?.is_some_and(|view| mission_uses(&view.state, kind, id));
            if depends {
                dependents.push(Dependent::new(DependentKind::Mission, &row.id, &row.spec.goal));
            }
        }
        let is_this_agent = |name: &str| {
            kind == DependencyKind::Agent && catalog.find(name).is_some_and(|(agent, _)| agent.as_str() == id)
        };
        for row in self.templates().await? {
            let is_this_backend =
                |backend: &Option<String>| kind == DependencyKind::Backend && backend.as_deref() == Some(id);
            let depends = row
                .spec
                .default_members
                .iter()
                .any(|member| is_this_agent(&member.persona) || is_this_backend(&member.backend_override));
            if depends {
                dependents.push(Dependent::new(DependentKind::Template, &row.id, &row.spec.name));
            }
        }
        if kind == DependencyKind::Agent {
            for row in self.tasks(None).await?.iter().filter(|row| row.column != Column::Done) {
                let depends = row
                    .card
                    .assignee
                    .as_deref()
                    .is_some_and(|name| catalog.named(name).is_some() && is_this_agent(name));
                if depends {
                    dependents.push(Dependent::new(DependentKind::Card, &row.id, &row.card.title));
                }
            }
        }
        for row in self.suites().await? {
            let depends = match kind {
                DependencyKind::Agent => row.spec.grid.agents.iter().any(|agent| agent.as_str() == id),
                DependencyKind::Backend => row.spec.grid.backend.as_deref() == Some(id),
                DependencyKind::Crew | DependencyKind::Channel => false,
            };
            if depends {
                dependents.push(Dependent::new(DependentKind::Suite, &row.id, &row.spec.name));
            }
        }
        for row in self.triggers().await? {
            let depends = match kind {
                DependencyKind::Agent => row.spec.agent_id.as_ref().is_some_and(|agent| agent.as_str() == id),
                DependencyKind::Crew => row.spec.crew_id.as_ref().is_some_and(|crew| crew.as_str() == id),
                DependencyKind::Backend => row.spec.backend_override.as_deref() == Some(id),
                DependencyKind::Channel => false,
            };
            if depends {
                dependents.push(Dependent::new(DependentKind::Trigger, &row.id, &row.spec.name));
            }
        }
        for row in self.budgets().await? {
            let depends = (kind, row.budget_limit.scope, row.budget_limit.scope_id.as_deref())
                == (DependencyKind::Crew, BudgetScope::Crew, Some(id));
            if depends {
                dependents.push(Dependent::new(DependentKind::Budget, &row.id, ""));
            }
        }
        Ok(dependents)
    }
}
