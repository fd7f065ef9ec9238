//! Commands on crews.

use studio_domain::agent::Library;
use studio_domain::crew::{
    self, Charter, Crew, CrewCommand, CrewStatus, MAX_MEMBERS, Member, MemberStatus, Post, Tally,
};
use studio_domain::dispatch::{Order, Purpose, Strategy, Worker};
use studio_domain::pricing::{Pricing, Served};
use studio_domain::session::{Session, SessionCommand, Team};
use studio_domain::workflow::{Graph, Workflow, WorkflowEvent};
use studio_domain::{CrewId, MemberId, Refusal, SessionKey};
use studio_projections::uses::Usable;
use studio_store::{Change, Commit, Origin, new_id};

use crate::engine::{Advance, Subject, halt};
use crate::sessions::{Chosen, Founding};
use crate::{Error, Result, Studio, require_version, version_of};

/// A member as a person writes it. With the id of a present one, it keeps that one's session.
#[derive(Clone)]
pub struct Recruit {
    pub id: Option<MemberId>,
    pub post: Post,
}

/// `None` leaves a field as it is.
#[derive(Default)]
pub struct CrewChanges {
    pub name: Option<String>,
    pub goal: Option<String>,
    pub members: Option<Vec<Recruit>>,
    pub status: Option<CrewStatus>,
    /// A member's session key, and what is said of that member.
    pub report: Option<(String, Option<MemberStatus>, Option<String>)>,
    /// Only for a new crew. Its tasks are assigned to the ids that the recruits came with.
    pub workflow: Option<Graph>,
    /// That the changes began from.
    pub version: Option<String>,
}

pub struct CrewOrder {
    pub goal: String,
    pub strategy: Strategy,
    /// One member's id or session key, if not all.
    pub target: Option<String>,
    pub review_card: bool,
    pub step_seconds: u64,
}

pub(crate) fn new_key(post: &Post) -> SessionKey {
    post.session_key(rand::random())
}

pub(crate) fn founding(crew: &CrewId, member: &Member, library: &Library) -> Founding {
    let cast = member.cast(library);
    Founding {
        title: Some(format!("Crew: {}", member.name(library))),
        chosen: Chosen {
            backend: member.post.backend(),
            // In a chat, a session's own model would beat its agent's.
            model: member.post.model.clone().filter(|_| cast.is_none_or(|(_, persona)| persona.model.is_none())),
            agent: cast.map(|(id, _)| id.clone()),
        },
        team: Some(Team::Crew { crew: crew.clone(), member: member.id.clone() }),
        supervised: false,
        fork: None,
    }
}

impl Studio {
    pub async fn create_crew(&self, origin: &Origin, changes: &CrewChanges) -> Result<Commit> {
        let decide = |mut change: Change| async {
            let id = CrewId::new(new_id());
            let charter = self.rewrite_charter(&mut change, &id, Charter::default(), changes).await?;
            let mut crew = change.create(Crew::stream(&id));
            change.decide(&mut crew, CrewCommand::Create(charter.clone())).await?;
            if let Some(graph) = changes.workflow.clone() {
                let recruits = changes.members.iter().flatten().map(|recruit| recruit.id.as_ref());
                let graph = graph.reassigned(&recruits.collect::<Vec<_>>(), &charter.members);
                change.execute(Workflow::stream(&id), WorkflowEvent::Saved { graph, id: None }).await?;
            }
            Ok::<_, Error>(change)
        };
        self.store.commit(origin, decide).await
    }

    pub async fn change_crew(&self, origin: &Origin, id: &CrewId, changes: &CrewChanges) -> Result<Commit> {
        let decide = |mut change: Change| async {
            let mut crew = change.load(Crew::stream(id)).await?;
            require_version(changes.version.as_deref(), &version_of(crew.charter()?), "crew")?;
            let charter = self.rewrite_charter(&mut change, id, crew.charter()?.clone(), changes).await?;
            let report = changes.report.clone().map(|(key, status, activity)| {
                let member = charter.member(&key).ok_or_else(Crew::no_such_member)?.id.clone();
                Ok::<_, Refusal>(CrewCommand::ReportMember { member, status, activity })
            });
            let commands =
                [Some(CrewCommand::Edit(charter)), changes.status.map(CrewCommand::SetStatus), report.transpose()?];
            for command in commands.into_iter().flatten() {
                change.decide(&mut crew, command).await?;
            }
            Ok::<_, Error>(change)
        };
        self.store.commit(origin, decide).await
    }

    /// A new member gets a session, and one who stays has theirs brought up to date.
    async fn rewrite_charter(
        &self,
        change: &mut Change,
        id: &CrewId,
        old: Charter,
        changes: &CrewChanges,
    ) -> Result<Charter> {
        let name = changes.name.clone().unwrap_or_else(|| old.name.clone());
        let goal = changes.goal.clone().unwrap_or_else(|| old.goal.clone());
        let Some(recruits) = &changes.members else { return Ok(Charter { name, goal, ..old }) };
        Charter::check_size(recruits.len())?;
        let library = self.projections.read().await?.library().await?;
        let named = |post: &Post| library.named(&post.persona).map(|(agent, _)| agent.clone());
        let mut in_use: Vec<_> = recruits.iter().filter_map(|recruit| named(&recruit.post)).collect();
        let (mut leaving, mut members) = (old.members, Vec::new());
        for recruit in recruits {
            let post = recruit.post.clone().checked(&library, &format!("{name} {goal}"), &in_use)?;
            in_use.extend(named(&post).filter(|_| named(&recruit.post).is_none()));
            self.require_backend(&post.backend()).await?;
            // Scripts send no ids, so a member is also known by its persona.
            let is_same = |member: &Member| match &recruit.id {
                Some(id) => member.id == *id,
                None => {
                    member.post.persona == post.persona
                        && recruits.iter().all(|other| other.id.as_ref() != Some(&member.id))
                }
            };
            let member = match leaving.iter().position(is_same).map(|index| leaving.remove(index)) {
                Some(before) if before.post == post => before,
                Some(before) => {
                    let agent = if before.post.persona == post.persona { before.agent.clone() } else { named(&post) };
                    let member = Member { agent, post, ..before.clone() };
                    restaff(
                        change,
                        &member.session_key,
                        founding(id, &before, &library),
                        founding(id, &member, &library),
                    )
                    .await?;
                    member
                }
                None => {
                    let member =
                        Member { id: MemberId::new(new_id()), session_key: new_key(&post), agent: named(&post), post };
                    founding(id, &member, &library).found(change, &member.session_key).await?;
                    member
                }
            };
            members.push(member);
        }
        Ok(Charter { name, goal, members })
    }

    pub async fn clone_crew(&self, origin: &Origin, source: &CrewId) -> Result<Commit> {
        let decide = |mut change: Change| async {
            let (old, reader) = (self.store.load(Crew::stream(source)).await?, self.projections.read().await?);
            let (old, id, library) = (old.charter()?, CrewId::new(new_id()), reader.library().await?);
            let fresh = |member: &Member| Member {
                id: MemberId::new(new_id()),
                session_key: new_key(&member.post),
                ..member.clone()
            };
            let members: Vec<_> = old.members.iter().map(fresh).collect();
            let charter = Charter { name: old.name_of_copy(), goal: old.goal.clone(), members: members.clone() };
            let mut crew = change.create(Crew::stream(&id));
            change.decide(&mut crew, CrewCommand::Create(charter)).await?;
            for member in &members {
                founding(&id, member, &library).found(&mut change, &member.session_key).await?;
            }
            if let Some(saved) = reader.workflow(source).await? {
                let old: Vec<_> = old.members.iter().map(|member| Some(&member.id)).collect();
                let mut workflow = change.create(Workflow::stream(&id));
                change
                    .decide(
                        &mut workflow,
                        WorkflowEvent::Saved { graph: saved.graph.reassigned(&old, &members), id: None },
                    )
                    .await?;
            }
            Ok::<_, Error>(change)
        };
        self.store.commit(origin, decide).await
    }

    /// Its dispatches are stopped.
    pub async fn delete_crew(&self, origin: &Origin, id: &CrewId, with_sessions: bool) -> Result<Commit> {
        let decide = |mut change: Change| async {
            change.execute(Crew::stream(id), CrewCommand::Delete).await?;
            self.require_unused(&mut change, Usable::Crew, id.as_str()).await?;
            let reader = self.projections.read().await?;
            for open in reader.open_dispatches(Some(id.as_str())).await? {
                halt(&mut change, &open.id).await?;
            }
            for session in reader.team_sessions(Vec::from_iter(with_sessions.then(|| id.to_string()))).await? {
                self.end_session(&mut change, &session.key).await?;
            }
            Ok::<_, Error>(change)
        };
        self.store.commit(origin, decide).await
    }

    /// The member starts afresh. Its old session is kept as a chat, or deleted.
    pub async fn replace_session(
        &self,
        origin: &Origin,
        id: &CrewId,
        member: &str,
        delete_old: bool,
    ) -> Result<Commit> {
        let decide = |mut change: Change| async {
            let mut crew = change.load(Crew::stream(id)).await?;
            let member = crew.charter()?.member(member).ok_or_else(Crew::no_such_member)?.clone();
            let (session_key, library) = (new_key(&member.post), self.projections.read().await?.library().await?);
            founding(id, &member, &library).found(&mut change, &session_key).await?;
            change.decide(&mut crew, CrewCommand::ReplaceSession { member: member.id, session_key }).await?;
            if delete_old {
                self.end_session(&mut change, &member.session_key).await?;
            }
            Ok::<_, Error>(change)
        };
        self.store.commit(origin, decide).await
    }

    /// With `None`, deletes it. That is no error where there is none, or no such crew. The version of none is empty.
    pub async fn save_workflow(
        &self,
        origin: &Origin,
        id: &CrewId,
        graph: Option<&Graph>,
        version: Option<&str>,
    ) -> Result<Commit> {
        let decide = |mut change: Change| async {
            let mut workflow = change.extend(Workflow::stream(id)).await?;
            let saved = self.projections.read().await?.workflow(id).await?;
            if graph.is_some() {
                change.load(Crew::stream(id)).await?.charter()?;
            }
            let current = saved.as_ref().map(|saved| version_of(&saved.graph)).unwrap_or_default();
            require_version(version, &current, "workflow")?;
            if graph != saved.as_ref().map(|saved| &saved.graph) {
                let event =
                    graph.cloned().map_or(WorkflowEvent::Deleted {}, |graph| WorkflowEvent::Saved { graph, id: None });
                change.decide(&mut workflow, event).await?;
            }
            Ok::<_, Error>(change)
        };
        self.store.commit(origin, decide).await
    }

    /// It is priced as a run on its model would be.
    pub async fn report_usage(&self, origin: &Origin, id: &CrewId, tally: Tally) -> Result<Commit> {
        let served = Served { names: Vec::from_iter(tally.model.clone()), ..Served::default() };
        let price = self.store.load(Pricing::stream()).await?.quote(&served, None, studio_store::now(), 0).price;
        Ok(self.store.execute(origin, Crew::stream(id), CrewCommand::ReportUsage(Tally { price, ..tally })).await?)
    }

    /// That is no error where there is no such crew.
    pub async fn clear_usage(&self, origin: &Origin, id: &CrewId) -> Result<Commit> {
        let decide = |mut change: Change| async {
            let mut crew = change.load(Crew::stream(id)).await?;
            if crew.charter().is_ok() {
                change.decide(&mut crew, CrewCommand::ClearUsage).await?;
            }
            Ok::<_, Error>(change)
        };
        self.store.commit(origin, decide).await
    }

    pub async fn dispatch_crew(&self, origin: &Origin, id: &CrewId, asked: &CrewOrder) -> Result<Commit> {
        self.store.commit(origin, |change| async { self.start_dispatch(change, id, asked).await?.finish().await }).await
    }

    pub(crate) async fn start_dispatch(
        &self,
        mut change: Change,
        id: &CrewId,
        asked: &CrewOrder,
    ) -> Result<Advance<'_>> {
        let (mut crew, reader) = (change.load(Crew::stream(id)).await?, self.projections.read().await?);
        let (charter, library) = (crew.charter()?.clone(), reader.library().await?);
        let invalid = |why: &str| Refusal::Invalid(why.into());
        let members = match &asked.target {
            Some(target) => vec![charter.member(target).ok_or_else(|| invalid("no matching members found"))?],
            None => charter.members.iter().collect(),
        };
        let steps = match asked.strategy {
            Strategy::Dag if asked.target.is_some() => Err(invalid("target: a workflow names its own members"))?,
            Strategy::Dag => {
                reader.workflow(id).await?.map(|saved| saved.graph).unwrap_or_default().steps(&charter.members)?
            }
            strategy => crew::steps_for(&members, strategy == Strategy::Sequential, &library),
        };
        let works = |member: &&Member| steps.iter().any(|step| step.worker == Worker::Member(member.id.clone()));
        for member in members.into_iter().filter(works) {
            if member.cast(&library).is_none() {
                let name = member.name(&library);
                return Err(Refusal::Conflict(format!(
                    "the agent of the member {name} has been deleted; choose another in the crew"
                ))
                .into());
            }
            let (backend, model) = (founding(id, member, &library).chosen.backend, member.model(&library));
            let unusable =
                |why| Refusal::Invalid(format!("the model of {} cannot be used: {why}", member.name(&library)));
            self.require_model(&backend, model.as_deref()).await.map_err(unusable)?;
        }
        change.decide(&mut crew, CrewCommand::SetStatus(CrewStatus::Active)).await?;
        let order = Order {
            goal: asked.goal.clone(),
            purpose: Purpose::Crew { crew: id.clone(), strategy: asked.strategy, review_card: asked.review_card },
            max_parallel: MAX_MEMBERS,
            step_seconds: asked.step_seconds,
        };
        Advance::start(self, change, Subject::Crew(crew), order, steps).await
    }
}

async fn restaff(change: &mut Change, key: &SessionKey, before: Founding, now: Founding) -> Result<()> {
    let mut session = change.load(Session::stream(key)).await?;
    if session.is_deleted() {
        return Ok(());
    }
    let rename = (session.title() == before.title.as_deref()).then_some(SessionCommand::Rename { title: now.title });
    for command in now.chosen.choose().into_iter().chain(rename) {
        change.decide(&mut session, command).await?;
    }
    Ok(())
}
