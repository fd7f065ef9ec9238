//! Imports the data of Hermes Studio 1.20, with its ids and times. An item that exists here, or once did, is left
//! alone.

use std::collections::HashSet;

use studio_agents::PastTurn;
use studio_domain::backends::backend;
use studio_domain::chat::session::{Session, SessionCommand};
use studio_domain::teams::agent::{Agent, AgentCatalog, AgentCommand, Persona, PersonaEdit};
use studio_domain::teams::crew::{Crew, CrewCommand, CrewSpec};
use studio_domain::teams::task::{Task, TaskCommand};
use studio_domain::teams::template::{Template, TemplateCommand, TemplateSpec};
use studio_domain::teams::workflow::{Workflow, WorkflowEvent, WorkflowGraph};
use studio_domain::{
    Actor, AgentId, CommandError, CrewId, Millis, SessionKey, StoredAggregate, StreamId, TaskId, TemplateId,
};
use studio_store::{Change, CommandOrigin, Loaded};

use crate::backends::import::record;
use crate::teams::crews;
use crate::{Context, Error, Result};

/// One item from 1.20's files.
pub struct LegacyRecord<T> {
    /// The file and line that it was read from.
    pub location: String,
    pub id: String,
    pub created_at: Millis,
    pub updated_at: Millis,
    pub content: T,
}

pub struct LegacyCard {
    pub create: TaskCommand,
    /// The card's moves and its deletion, each with its time.
    pub history: Vec<(Millis, TaskCommand)>,
}

pub struct LegacyCrew {
    pub spec: CrewSpec,
    /// The crew's status, its members' statuses and their usage, each with its time.
    pub reports: Vec<(Millis, CrewCommand)>,
    pub workflow: Option<LegacyRecord<WorkflowGraph>>,
}

pub struct LegacySession {
    pub title: Option<String>,
    pub model: Option<String>,
    pub turns: Vec<PastTurn>,
}

#[derive(Default)]
pub struct LegacyData {
    pub agents: Vec<LegacyRecord<PersonaEdit>>,
    pub templates: Vec<LegacyRecord<TemplateSpec>>,
    pub tasks: Vec<LegacyRecord<LegacyCard>>,
    pub crews: Vec<LegacyRecord<LegacyCrew>>,
    pub sessions: Vec<LegacyRecord<LegacySession>>,
}

/// What an import did.
pub struct LegacyImportReport {
    pub events: usize,
    /// For each item that breaks one of Studio's rules, its file and line and the rule.
    pub left_out: Vec<String>,
}

/// Adds one item completely, or else adds the reason why it was refused to `left_out`.
async fn add_item(
    change: &mut Change,
    left_out: &mut Vec<String>,
    item: impl AsyncFnOnce(&mut Change) -> Result<()>,
) -> Result<()> {
    match change.attempt(item).await {
        Err(Error::Refused(why)) => left_out.push(why.to_string()),
        outcome => outcome?,
    }
    Ok(())
}

impl<T> LegacyRecord<T> {
    /// Runs `work`, and adds this record's file and line to a refusal.
    async fn locate_refusal<U>(&self, work: impl Future<Output = Result<U>>) -> Result<U> {
        work.await.map_err(|error| match error {
            Error::Refused(why) => CommandError::Invalid(why.into_problem().about(&self.location)).into(),
            other => other,
        })
    }

    /// Creates the record's stream, or returns `None` if it exists. `touch` records the time of the last change.
    async fn create_stream<A: StoredAggregate>(
        &self,
        change: &mut Change,
        stream: StreamId<A>,
        create: A::Command,
        touch: Option<A::Command>,
    ) -> Result<Option<Loaded<A>>> {
        let mut aggregate = change.load(stream).await?;
        if aggregate.has_begun() {
            return Ok(None);
        }
        let touch = touch.filter(|_| self.updated_at > self.created_at).map(|touch| (self.updated_at, touch));
        for (at, command) in [(self.created_at, create)].into_iter().chain(touch) {
            change.occurred_at = Some(at);
            self.locate_refusal(async { Ok(change.decide(&mut aggregate, command).await?) }).await?;
        }
        Ok(Some(aggregate))
    }
}

fn actor() -> Actor {
    Actor::external("1.20")
}

/// Imports everything in one commit.
pub async fn run(ctx: &Context, legacy: &LegacyData) -> Result<LegacyImportReport> {
    let last_left_out = parking_lot::Mutex::new(Vec::new());
    let decide = |mut change: Change| async {
        let mut catalog = ctx.read().await?.without_timeout().agent_catalog().await?;
        let mut left_out = Vec::new();
        for old in &legacy.agents {
            add_item(&mut change, &mut left_out, async |change| import_agent(change, old, &mut catalog).await).await?;
        }
        for old in &legacy.templates {
            add_item(&mut change, &mut left_out, async |change| import_template(change, old).await).await?;
        }
        for old in &legacy.tasks {
            add_item(&mut change, &mut left_out, async |change| import_card(change, old).await).await?;
        }
        let mut taken = HashSet::new();
        for old in &legacy.crews {
            let refused_before = left_out.len();
            add_item(&mut change, &mut left_out, async |change| {
                taken = import_crew(change, old, legacy, &catalog, taken.clone()).await?;
                Ok(())
            })
            .await?;
            if left_out.len() == refused_before {
                add_item(&mut change, &mut left_out, async |change| import_workflow(change, old).await).await?;
            }
        }
        for old in legacy.sessions.iter().filter(|old| !taken.contains(&old.id)) {
            add_item(&mut change, &mut left_out, async |change| import_session(change, old).await).await?;
        }
        *last_left_out.lock() = left_out;
        Ok::<_, Error>(change)
    };
    let events = ctx.store().commit(&CommandOrigin::new(actor()), decide).await?.entries.len();
    Ok(LegacyImportReport { events, left_out: last_left_out.into_inner() })
}

async fn import_agent(change: &mut Change, old: &LegacyRecord<PersonaEdit>, catalog: &mut AgentCatalog) -> Result<()> {
    let id = AgentId::new(&old.id);
    let create = AgentCommand::Create(old.content.clone());
    let stream = old.locate_refusal(async { Ok(Agent::stream(&id)?) }).await?;
    if old.create_stream(change, stream, create, Some(AgentCommand::Touch)).await?.is_some() {
        catalog.0.push((id, Persona::new(old.content.clone())?));
    }
    Ok(())
}

async fn import_template(change: &mut Change, old: &LegacyRecord<TemplateSpec>) -> Result<()> {
    let stream = old.locate_refusal(async { Ok(Template::stream(&TemplateId::new(&old.id))?) }).await?;
    old.create_stream(change, stream, TemplateCommand::Create(old.content.clone()), None).await.map(drop)
}

async fn import_card(change: &mut Change, old: &LegacyRecord<LegacyCard>) -> Result<()> {
    let stream = Task::stream(&TaskId::new(&old.id));
    let LegacyCard { create, history } = &old.content;
    let Some(mut card) = old.create_stream(change, stream, create.clone(), None).await? else { return Ok(()) };
    for (at, command) in history {
        change.occurred_at = Some(*at);
        old.locate_refusal(async { Ok(change.decide(&mut card, command.clone()).await?) }).await?;
    }
    Ok(())
}

async fn import_session(change: &mut Change, old: &LegacyRecord<LegacySession>) -> Result<()> {
    let key = legacy_session_key(&old.id);
    let LegacySession { title, model, .. } = &old.content;
    let create = SessionCommand::Create { title: title.clone(), model: model.clone(), alias: None, backend: None };
    if old.create_stream(change, Session::stream(&key), create, None).await?.is_some() {
        import_turns(change, &key, old).await?;
    }
    Ok(())
}

async fn import_workflow(change: &mut Change, crew: &LegacyRecord<LegacyCrew>) -> Result<()> {
    let Some(workflow) = &crew.content.workflow else { return Ok(()) };
    let stored = change.load(Crew::stream(&CrewId::new(&crew.id))).await?;
    if stored.has_begun() && stored.spec().is_err() {
        return Ok(());
    }
    let save = || WorkflowEvent::Saved {
        graph: workflow.content.clone(),
        id: (!workflow.id.is_empty()).then(|| workflow.id.clone()),
    };
    workflow.create_stream(change, Workflow::stream(&CrewId::new(&crew.id)), save(), Some(save())).await.map(drop)
}

/// 1.20 took any text for a key, and these end up in addresses and file names.
pub fn legacy_session_key(id: &str) -> SessionKey {
    SessionKey::parse(id)
        .unwrap_or_else(|_| SessionKey::new(format!("imported-{:.32}", studio_host::digest(id.as_bytes()))))
}

async fn import_turns(change: &mut Change, key: &SessionKey, old: &LegacyRecord<LegacySession>) -> Result<()> {
    for turn in &old.content.turns {
        old.locate_refusal(record::record_turn(change, key, backend::DEFAULT, actor(), turn, None)).await?;
    }
    Ok(())
}

/// Imports a crew and its members' sessions. Returns `taken` with the ids of those sessions added.
async fn import_crew(
    change: &mut Change,
    old: &LegacyRecord<LegacyCrew>,
    legacy: &LegacyData,
    catalog: &AgentCatalog,
    mut taken: HashSet<String>,
) -> Result<HashSet<String>> {
    let id = CrewId::new(&old.id);
    let mut spec = old.content.spec.clone();
    for member in &mut spec.members {
        member.spec = old.locate_refusal(async { Ok(member.spec.clone().validated(catalog, "", &[])?) }).await?;
        member.agent = catalog.named(&member.spec.persona).map(|(agent, _)| agent.clone());
    }
    let Some(mut crew) = old.create_stream(change, Crew::stream(&id), CrewCommand::Create(spec.clone()), None).await?
    else {
        return Ok(taken);
    };
    for member in &spec.members {
        let key = &member.session_key;
        let mut new_session = crews::new_member_session(&id, member, catalog);
        let old_session = legacy.sessions.iter().find(|session| legacy_session_key(&session.id) == *key);
        if !taken.insert(old_session.map_or(key.to_string(), |old_session| old_session.id.clone())) {
            continue;
        }
        let mut session = change.load(Session::stream(key)).await?;
        if session.exists()
            && let Some(team) = new_session.team.take()
        {
            if !session.is_deleted() {
                change.decide(&mut session, SessionCommand::Join(team)).await?;
            }
            continue;
        }
        new_session.title = old_session.and_then(|old_session| old_session.content.title.clone()).or(new_session.title);
        new_session.target.model =
            old_session.and_then(|old_session| old_session.content.model.clone()).or(new_session.target.model);
        change.occurred_at = Some(old_session.map_or(old.created_at, |old_session| old_session.created_at));
        old.locate_refusal(new_session.create(change, key)).await?;
        if let Some(old_session) = old_session {
            import_turns(change, key, old_session).await?;
        }
    }
    // The reports come after the members' turns, which would otherwise override their statuses.
    let touch = (old.updated_at > old.created_at).then_some((old.updated_at, CrewCommand::Touch));
    for (at, report) in old.content.reports.iter().cloned().chain(touch) {
        change.occurred_at = Some(at);
        old.locate_refusal(async { Ok(change.decide(&mut crew, report).await?) }).await?;
    }
    Ok(taken)
}
