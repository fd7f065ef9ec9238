//! Bringing in what Hermes Studio 1.20 kept, with its ids and times. What is here already, or once was, is left alone.

use std::collections::HashSet;

use studio_agents::PastTurn;
use studio_domain::agent::{Agent, AgentCommand, Library, Persona, PersonaEdit};
use studio_domain::crew::{Charter, Crew, CrewCommand};
use studio_domain::session::{Session, SessionCommand};
use studio_domain::task::{Task, TaskCommand};
use studio_domain::template::{Blueprint, Template, TemplateCommand};
use studio_domain::workflow::{Graph, Workflow, WorkflowEvent};
use studio_domain::{
    Actor, AgentId, CrewId, Millis, Refusal, Rules, SessionKey, StreamId, TaskId, TemplateId, backend,
};
use studio_store::{Change, Loaded, Origin};

use super::record;
use crate::{Error, Result, Studio, crews};

/// Something of 1.20's.
pub struct Heirloom<T> {
    /// Its file and line.
    pub place: String,
    pub id: String,
    pub created_at: Millis,
    pub updated_at: Millis,
    pub content: T,
}

pub struct OldCard {
    pub create: TaskCommand,
    /// Its moves and its deletion, each with its time.
    pub history: Vec<(Millis, TaskCommand)>,
}

pub struct OldCrew {
    pub charter: Charter,
    /// Its status, its members' and their usage, each with its time.
    pub reports: Vec<(Millis, CrewCommand)>,
    pub workflow: Option<Heirloom<Graph>>,
}

pub struct OldSession {
    pub title: Option<String>,
    pub model: Option<String>,
    pub turns: Vec<PastTurn>,
}

#[derive(Default)]
pub struct Heritage {
    pub agents: Vec<Heirloom<PersonaEdit>>,
    pub templates: Vec<Heirloom<Blueprint>>,
    pub tasks: Vec<Heirloom<OldCard>>,
    pub crews: Vec<Heirloom<OldCrew>>,
    pub sessions: Vec<Heirloom<OldSession>>,
}

/// What an import did.
pub struct Inherited {
    pub events: usize,
    /// Each item that breaks one of Studio's rules, with its place and the rule.
    pub left_out: Vec<String>,
}

/// Adds one item whole, or notes why it is refused.
async fn add_item(
    change: &mut Change,
    left_out: &mut Vec<String>,
    item: impl AsyncFnOnce(&mut Change) -> Result<()>,
) -> Result<()> {
    match change.attempt(item).await {
        Err(Error::Store(studio_store::Error::Refused(why))) => left_out.push(why.to_string()),
        outcome => outcome?,
    }
    Ok(())
}

impl<T> Heirloom<T> {
    /// Names it in a refusal.
    async fn blamed<U>(&self, work: impl Future<Output = Result<U>>) -> Result<U> {
        work.await.map_err(|error| match error {
            Error::Store(studio_store::Error::Refused(why)) => {
                Refusal::Invalid(format!("{}: {why}", self.place)).into()
            }
            other => other,
        })
    }

    /// Begins its stream, unless that has begun. `touch` tells of its last change.
    async fn begin<A: Rules>(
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
            self.blamed(async { Ok(change.decide(&mut aggregate, command).await?) }).await?;
        }
        Ok(Some(aggregate))
    }
}

fn actor() -> Actor {
    Actor::elsewhere("1.20")
}

impl Studio {
    /// In one change.
    pub async fn inherit(&self, heritage: &Heritage) -> Result<Inherited> {
        let last_left_out = parking_lot::Mutex::new(Vec::new());
        let decide = |mut change: Change| async {
            let (mut library, mut left_out) = (self.projections.read().await?.patiently().library().await?, Vec::new());
            for old in &heritage.agents {
                add_item(&mut change, &mut left_out, async |change| inherit_agent(change, old, &mut library).await)
                    .await?;
            }
            for old in &heritage.templates {
                add_item(&mut change, &mut left_out, async |change| inherit_template(change, old).await).await?;
            }
            for old in &heritage.tasks {
                add_item(&mut change, &mut left_out, async |change| inherit_card(change, old).await).await?;
            }
            let mut taken = HashSet::new();
            for old in &heritage.crews {
                let refused = left_out.len();
                add_item(&mut change, &mut left_out, async |change| {
                    taken = inherit_crew(change, old, heritage, &library, taken.clone()).await?;
                    Ok(())
                })
                .await?;
                if left_out.len() == refused {
                    add_item(&mut change, &mut left_out, async |change| inherit_workflow(change, old).await).await?;
                }
            }
            for old in heritage.sessions.iter().filter(|old| !taken.contains(&old.id)) {
                add_item(&mut change, &mut left_out, async |change| inherit_session(change, old).await).await?;
            }
            *last_left_out.lock() = left_out;
            Ok::<_, Error>(change)
        };
        let events = self.store.commit(&Origin::new(actor()), decide).await?.entries.len();
        Ok(Inherited { events, left_out: last_left_out.into_inner() })
    }
}

async fn inherit_agent(change: &mut Change, old: &Heirloom<PersonaEdit>, library: &mut Library) -> Result<()> {
    let (id, create) = (AgentId::new(&old.id), AgentCommand::Create(old.content.clone()));
    let stream = old.blamed(async { Ok(Agent::stream(&id)?) }).await?;
    if old.begin(change, stream, create, Some(AgentCommand::Touch)).await?.is_some() {
        library.0.push((id, Persona::new(old.content.clone())?));
    }
    Ok(())
}

async fn inherit_template(change: &mut Change, old: &Heirloom<Blueprint>) -> Result<()> {
    let stream = old.blamed(async { Ok(Template::stream(&TemplateId::new(&old.id))?) }).await?;
    old.begin(change, stream, TemplateCommand::Create(old.content.clone()), None).await.map(drop)
}

async fn inherit_card(change: &mut Change, old: &Heirloom<OldCard>) -> Result<()> {
    let (stream, OldCard { create, history }) = (Task::stream(&TaskId::new(&old.id)), &old.content);
    let Some(mut card) = old.begin(change, stream, create.clone(), None).await? else { return Ok(()) };
    for (at, command) in history {
        change.occurred_at = Some(*at);
        old.blamed(async { Ok(change.decide(&mut card, command.clone()).await?) }).await?;
    }
    Ok(())
}

async fn inherit_session(change: &mut Change, old: &Heirloom<OldSession>) -> Result<()> {
    let (key, OldSession { title, model, .. }) = (key_of(&old.id), &old.content);
    let create = SessionCommand::Create { title: title.clone(), model: model.clone(), alias: None, backend: None };
    if old.begin(change, Session::stream(&key), create, None).await?.is_some() {
        inherit_turns(change, &key, old).await?;
    }
    Ok(())
}

async fn inherit_workflow(change: &mut Change, crew: &Heirloom<OldCrew>) -> Result<()> {
    let Some(drawn) = &crew.content.workflow else { return Ok(()) };
    let stored = change.load(Crew::stream(&CrewId::new(&crew.id))).await?;
    if stored.has_begun() && stored.charter().is_err() {
        return Ok(());
    }
    let save = || WorkflowEvent::Saved {
        graph: drawn.content.clone(),
        id: Some(drawn.id.clone()).filter(|id| !id.is_empty()),
    };
    drawn.begin(change, Workflow::stream(&CrewId::new(&crew.id)), save(), Some(save())).await.map(drop)
}

/// 1.20 took any text for a key, and these end up in addresses and file names.
pub fn key_of(id: &str) -> SessionKey {
    SessionKey::chosen(id)
        .unwrap_or_else(|_| SessionKey::new(format!("imported-{:.32}", studio_host::digest(id.as_bytes()))))
}

async fn inherit_turns(change: &mut Change, key: &SessionKey, old: &Heirloom<OldSession>) -> Result<()> {
    for turn in &old.content.turns {
        old.blamed(record::record(change, key, backend::DEFAULT, actor(), turn, None)).await?;
    }
    Ok(())
}

/// Gives `taken` with the ids of the sessions that are its members'.
async fn inherit_crew(
    change: &mut Change,
    old: &Heirloom<OldCrew>,
    heritage: &Heritage,
    library: &Library,
    mut taken: HashSet<String>,
) -> Result<HashSet<String>> {
    let (id, mut charter) = (CrewId::new(&old.id), old.content.charter.clone());
    for member in &mut charter.members {
        member.post = old.blamed(async { Ok(member.post.clone().checked(library, "", &[])?) }).await?;
        member.agent = library.named(&member.post.persona).map(|(agent, _)| agent.clone());
    }
    let Some(mut crew) = old.begin(change, Crew::stream(&id), CrewCommand::Create(charter.clone()), None).await? else {
        return Ok(taken);
    };
    for member in &charter.members {
        let (key, mut founding) = (&member.session_key, crews::founding(&id, member, library));
        let own = heritage.sessions.iter().find(|session| key_of(&session.id) == *key);
        if !taken.insert(own.map_or(key.to_string(), |own| own.id.clone())) {
            continue;
        }
        let mut session = change.load(Session::stream(key)).await?;
        if let Some(team) = founding.team.take_if(|_| session.exists()) {
            if !session.is_deleted() {
                change.decide(&mut session, SessionCommand::Join(team)).await?;
            }
            continue;
        }
        founding.title = own.and_then(|own| own.content.title.clone()).or(founding.title);
        founding.chosen.model = own.and_then(|own| own.content.model.clone()).or(founding.chosen.model);
        change.occurred_at = Some(own.map_or(old.created_at, |own| own.created_at));
        old.blamed(founding.found(change, key)).await?;
        if let Some(own) = own {
            inherit_turns(change, key, own).await?;
        }
    }
    // After the members' turns, which would otherwise overrule what is said of them.
    let touch = (old.updated_at > old.created_at).then_some((old.updated_at, CrewCommand::Touch));
    for (at, report) in old.content.reports.iter().cloned().chain(touch) {
        change.occurred_at = Some(at);
        old.blamed(async { Ok(change.decide(&mut crew, report).await?) }).await?;
    }
    Ok(taken)
}
