//! Who runs a step, on which model, and in which session.

use studio_domain::backends::backend;
use studio_domain::chat::run::{Prompt, Run};
use studio_domain::chat::session::{Session, SessionCommand, Team};
use studio_domain::gate::mode::Mode;
use studio_domain::projects::check::Check;
use studio_domain::projects::project::ProjectPlace;
use studio_domain::teams::agent::AgentCatalog;
use studio_domain::teams::crew::CrewCommand;
use studio_domain::teams::dispatch::{Attempt, DispatchCommand, DispatchPurpose, Mission, Worker};
use studio_domain::teams::task::{Column, TaskCommand};
use studio_domain::{MemberId, RunId, SessionKey, WorktreeId, problem};
use studio_store::new_id;

use super::advance::{Advance, Subject};
use crate::Result;
use crate::backends::connection::monitor;
use crate::chat::sessions::{NewSession, Target};
use crate::gate::confinement::Enforcement;
use crate::projects::{placement, worktrees};
use crate::teams::crews;

impl Advance<'_> {
    pub(super) async fn begin(&mut self, step: usize, catalog: &AgentCatalog) -> Result<()> {
        if self.has_lost_its_agent(step, catalog) {
            let why = problem::step_agent_deleted().to_string();
            return self.decide(DispatchCommand::FailToStart { step, why }).await;
        }
        let assignment = match self.dispatch.steps[step].worker.clone() {
            Worker::Member(member) => self.assign_member(&member, catalog).await?,
            worker => Some(self.assign_without_crew(step, &worker, catalog).await?),
        };
        let Some((session, target)) = assignment else {
            let why = problem::step_member_gone().to_string();
            return self.decide(DispatchCommand::FailToStart { step, why }).await;
        };
        let step_context = Some(self.dispatch.step_context(&self.id, step));
        let mode = self.mode_of(step, &target.backend).await?;
        let attachments = match &self.subject {
            Subject::Card(card) => card
                .files_for_step(self.dispatch.progress[step].attempts.last().is_some_and(|it| it.session == session)),
            _ => Vec::new(),
        };
        let prompt = Prompt { text: self.task_of(step).await?, attachments, step_context, mode, ..Prompt::default() };
        let attempt = Attempt { run: RunId::new(new_id()), session };
        self.decide(DispatchCommand::Begin { step, attempt: attempt.clone() }).await?;
        let mut run = self.change.create(Run::stream(&attempt.run, &attempt.session));
        self.change.decide(&mut run, target.request(prompt)).await?;

        if let Subject::Card(card) = &mut self.subject
            && card.column().is_ok()
        {
            let link = TaskCommand::Link { dispatch: self.id.clone(), session_key: Some(attempt.session) };
            self.change.decide(card, link).await?;
            self.change.decide(card, TaskCommand::Move { column: Column::InProgress, order: None }).await?;
        }
        Ok(())
    }

    /// An orchestrator plans, where its backend can hold it to that.
    async fn mode_of(&self, step: usize, backend: &str) -> Result<Option<Mode>> {
        if self.dispatch.steps[step].worker.is_orchestrator() {
            let connection = monitor::connection_to(self.ctx, backend).await;
            return Ok(Enforcement::of(self.ctx, &connection).await.safeguards.in_force(Mode::Plan));
        }
        let of_crew =
            if let Subject::Crew(crew) = &self.subject { crew.spec().ok().and_then(|spec| spec.mode) } else { None };
        Ok(Mode::strictest([self.dispatch.spec()?.mode, of_crew]))
    }

    fn has_lost_its_agent(&self, step: usize, catalog: &AgentCatalog) -> bool {
        match (&self.dispatch.steps[step].worker, &self.subject) {
            (Worker::Agent(id), _) => catalog.get(id).is_none(),
            (Worker::Member(id), Subject::Crew(crew)) => crew
                .spec()
                .ok()
                .and_then(|spec| spec.member(id.as_str()))
                .is_some_and(|member| member.resolve_agent(catalog).is_none()),
            _ => false,
        }
    }

    /// A member's session and target, from the crew as it is now. A step that failed on a wrong model can therefore be
    /// corrected and retried.
    async fn assign_member(&mut self, id: &MemberId, catalog: &AgentCatalog) -> Result<Option<(SessionKey, Target)>> {
        let (Subject::Crew(crew), DispatchPurpose::Crew { crew: crew_id, .. }) =
            (&mut self.subject, &self.dispatch.spec()?.purpose)
        else {
            return Ok(None);
        };
        let Some(member) = crew.spec().ok().and_then(|spec| spec.member(id.as_str())).cloned() else {
            return Ok(None);
        };
        let member_key = member.session_key.clone();
        let new_key = crews::new_session_key(&member.spec);
        let project = self.dispatch.spec()?.project.clone();
        let new_session = crews::new_member_session(crew_id, &member, catalog).in_project(project.clone());
        let target = Target { model: member.model(catalog), ..new_session.target.clone() };
        let busy = self.dispatch.running_steps().find(|(_, attempt)| attempt.session == member_key);
        let key = if self.dispatch.spec()?.new_chats {
            new_session.create(&mut self.change, &new_key).await?;
            new_key
        } else if let Some((_, busy)) = busy {
            // A session takes one turn at a time, so a second step at once goes in a fork of it.
            let before = self.runs.get(busy.run.as_str()).map(|run| run.position);
            let fork = SessionCommand::Fork { parent: member_key, at: self.ctx.store().head().await?, before };
            NewSession { fork: Some(fork), ..new_session }.create(&mut self.change, &new_key).await?;
            new_key
        } else if self.ctx.store().load(Session::stream(&member_key)).await?.is_deleted() {
            new_session.create(&mut self.change, &new_key).await?;
            self.change
                .decide(crew, CrewCommand::ReplaceSession { member: member.id, session_key: new_key.clone() })
                .await?;
            new_key
        } else {
            placement::move_member(self.ctx, &mut self.change, &member_key, project.as_ref()).await?;
            member_key
        };
        Ok(Some((key, placement::with_defaults(self.ctx, project.as_ref(), target).await?)))
    }

    /// The session and target of a mission's orchestrator or worker, or of a card's assignee. A retry continues in the
    /// same session.
    async fn assign_without_crew(
        &mut self,
        step: usize,
        worker: &Worker,
        catalog: &AgentCatalog,
    ) -> Result<(SessionKey, Target)> {
        let mission = self.dispatch.spec()?.mission();
        let agent = match worker {
            Worker::Agent(id) => catalog.get(id),
            _ => None,
        };
        let mission_model = mission.and_then(|mission| {
            if worker.is_orchestrator() { mission.orchestrator_model.clone() } else { mission.worker_model.clone() }
        });
        let spec = self.dispatch.spec()?;
        let asked_for = spec.step_models.get(step).cloned().flatten();
        let target = Target {
            backend: mission.map_or(backend::DEFAULT, |mission| &mission.backend).to_owned(),
            model: asked_for.or(agent.and_then(|(_, persona)| persona.model.clone())).or(mission_model),
            agent: agent.map(|(id, _)| id.clone()),
        };
        // An orchestrator has no persona, not even the project's.
        let target = Target {
            agent: target.agent.clone(),
            ..placement::with_defaults(self.ctx, spec.project.as_ref(), target).await?
        };
        let earlier = self.dispatch.progress[if worker.is_orchestrator() { 0 } else { step }].attempts.last();
        if let Some(Attempt { session, .. }) = earlier
            && !self.ctx.store().load(Session::stream(session)).await?.is_deleted()
        {
            return Ok((session.clone(), target));
        }
        let is_first = worker.is_orchestrator() && earlier.is_none();
        let key = if is_first { Mission::orchestrator_session(&self.id) } else { SessionKey::new(new_id()) };
        let subject_text =
            if worker.is_orchestrator() { &self.dispatch.spec()?.goal } else { &self.dispatch.steps[step].title };
        let title = match self.dispatch.spec()?.purpose {
            DispatchPurpose::Mission(_) => Some(Mission::session_title(worker.is_orchestrator(), subject_text)),
            DispatchPurpose::Card { .. } => Some(subject_text.clone()),
            DispatchPurpose::Crew { .. } => None,
        };
        let mut place = ProjectPlace::in_folder_of(spec.project.clone());
        if let Some(project) = spec.project.as_ref().filter(|_| spec.worktrees && !worker.is_orchestrator()) {
            let after = self.worktrees_before(step).await?;
            place.worktree = Some(worktrees::request(&mut self.change, project, &key, after).await?);
        }
        let new_session = NewSession {
            title,
            place,
            target: target.clone(),
            team: mission.map(|_| Team::Mission { mission: self.id.clone() }),
            supervised: mission.is_some_and(|mission| mission.supervised),
            fork: None,
        };
        new_session.create(&mut self.change, &key).await?;
        Ok((key, target))
    }

    /// The worktrees of the steps whose results a step needs.
    async fn worktrees_before(&self, step: usize) -> Result<Vec<WorktreeId>> {
        let mut worktrees = Vec::new();
        for attempt in
            self.dispatch.steps[step].after.iter().filter_map(|it| self.dispatch.progress[*it].attempts.last())
        {
            worktrees.extend(self.ctx.store().load(Session::stream(&attempt.session)).await?.place.worktree.clone());
        }
        Ok(worktrees)
    }

    /// The step's task, or what its failed check printed.
    async fn task_of(&self, step: usize) -> Result<String> {
        let progress = &self.dispatch.progress[step];
        match progress.attempts.last().filter(|_| progress.times_sent_back > 0) {
            Some(last) => Ok(self.ctx.store().load(Check::stream(&last.run, &last.session)).await?.prompt_to_fix()),
            None => Ok(self.dispatch.task(step)?),
        }
    }
}
