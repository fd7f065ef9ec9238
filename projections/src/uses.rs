//! What refers to an agent, a crew, a backend or a channel, and would be hurt by its deletion.

use serde::{Deserialize, Serialize};
use studio_domain::agent::Library;
use studio_domain::budget::Scope;
use studio_domain::crew::Member;
use studio_domain::dispatch::{Dispatch, Purpose, Worker};
use studio_domain::job::Terms;
use studio_domain::task::Column;
use utoipa::ToSchema;

use crate::{Reader, Result};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum Usable {
    Agent,
    Crew,
    /// A profile is one too.
    Backend,
    Channel,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum UserKind {
    Job,
    Crew,
    Mission,
    Template,
    Card,
    Budget,
}

#[derive(Debug, Clone, Serialize, ToSchema)]
pub struct Use {
    pub kind: UserKind,
    pub id: String,
    pub name: String,
    /// It could no longer run, so the deletion is refused until it has been changed.
    pub blocks: bool,
}

impl Use {
    fn new(kind: UserKind, id: &impl ToString, name: &str) -> Self {
        let blocks = matches!(kind, UserKind::Job | UserKind::Crew | UserKind::Mission);
        Self {
            kind,
            id: id.to_string(),
            name: name.lines().next().unwrap_or_default().chars().take(100).collect(),
            blocks,
        }
    }
}

fn job_uses(terms: &Terms, kind: Usable, id: &str) -> bool {
    match kind {
        Usable::Agent => terms.agent.as_ref().is_some_and(|agent| agent.as_str() == id),
        Usable::Crew => terms.crew.as_ref().is_some_and(|crew| crew.as_str() == id),
        Usable::Backend => terms.backend.as_deref() == Some(id),
        Usable::Channel => terms.deliver.iter().any(|entry| entry == id),
    }
}

fn member_uses(member: &Member, library: &Library, kind: Usable, id: &str) -> bool {
    match kind {
        Usable::Agent => member.cast(library).is_some_and(|(agent, _)| agent.as_str() == id),
        Usable::Backend => member.post.backend() == id,
        Usable::Crew | Usable::Channel => false,
    }
}

fn mission_uses(dispatch: &Dispatch, kind: Usable, id: &str) -> bool {
    let Ok(Purpose::Mission(mission)) = dispatch.order().map(|order| &order.purpose) else { return false };
    let workers = dispatch
        .steps
        .iter()
        .filter_map(|step| if let Worker::Agent(agent) = &step.worker { Some(agent) } else { None });
    match kind {
        Usable::Agent => workers.chain(&mission.agents).any(|agent| agent.as_str() == id),
        Usable::Backend => mission.backend == id,
        Usable::Crew | Usable::Channel => false,
    }
}

impl Reader<'_> {
    /// Those that block its deletion come first.
    pub async fn uses(&self, kind: Usable, id: &str) -> Result<Vec<Use>> {
        let (library, mut uses) = (self.library().await?, Vec::new());
        for row in self.jobs().await? {
            let is_user = row.job.terms().is_ok_and(|terms| job_uses(terms, kind, id));
            uses.extend(is_user.then(|| Use::new(UserKind::Job, &row.id, row.job.name())));
        }
        for row in self.crews().await? {
            let is_user = row.charter.members.iter().any(|member| member_uses(member, &library, kind, id));
            uses.extend(is_user.then(|| Use::new(UserKind::Crew, &row.id, &row.charter.name)));
        }
        for row in self.open_dispatches(Some(crate::dispatches::CONDUCTOR)).await? {
            let is_user = self.dispatch(&row.id).await?.is_some_and(|view| mission_uses(&view.state, kind, id));
            uses.extend(is_user.then(|| Use::new(UserKind::Mission, &row.id, &row.order.goal)));
        }
        let is_it =
            |name: &str| kind == Usable::Agent && library.find(name).is_some_and(|(agent, _)| agent.as_str() == id);
        for row in self.templates().await? {
            let on_it = |backend: &Option<String>| kind == Usable::Backend && backend.as_deref() == Some(id);
            let is_user =
                row.blueprint.default_members.iter().any(|seat| is_it(&seat.persona) || on_it(&seat.backend_override));
            uses.extend(is_user.then(|| Use::new(UserKind::Template, &row.id, &row.blueprint.name)));
        }
        if kind == Usable::Agent {
            for row in self.tasks(None).await?.iter().filter(|row| row.column != Column::Done) {
                let is_user =
                    row.card.assignee.as_deref().is_some_and(|name| library.named(name).is_some() && is_it(name));
                uses.extend(is_user.then(|| Use::new(UserKind::Card, &row.id, &row.card.title)));
            }
        }
        for row in self.budgets().await? {
            let is_user = (kind, row.cap.scope, row.cap.scope_id.as_deref()) == (Usable::Crew, Scope::Crew, Some(id));
            uses.extend(is_user.then(|| Use::new(UserKind::Budget, &row.id, "")));
        }
        Ok(uses)
    }
}
