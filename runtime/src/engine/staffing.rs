//! Who runs a step, on which model, and in which session.

use studio_domain::agent::Library;
use studio_domain::crew::CrewCommand;
use studio_domain::dispatch::{Attempt, DispatchCommand, Mission, Purpose, Worker};
use studio_domain::run::{Prompt, Run};
use studio_domain::session::{Session, SessionCommand, Team};
use studio_domain::task::{Column, TaskCommand};
use studio_domain::{MemberId, RunId, SessionKey, backend};
use studio_store::new_id;

use super::{Advance, Subject};
use crate::sessions::{Chosen, Founding};
use crate::{Result, crews};

impl Advance<'_> {
    pub(super) async fn begin(&mut self, step: usize, library: &Library) -> Result<()> {
        if self.has_lost_its_agent(step, library) {
            let why = "The agent that it is assigned to has been deleted.".into();
            return self.decide(DispatchCommand::Forgo { step, why }).await;
        }
        let staffed = match self.dispatch.steps[step].worker.clone() {
            Worker::Member(member) => self.member(&member, library).await?,
            worker => Some(self.alone(step, &worker, library).await?),
        };
        let Some((session, chosen)) = staffed else {
            let why = "The member that it is assigned to is no longer in the crew.".into();
            return self.decide(DispatchCommand::Forgo { step, why }).await;
        };
        let briefing = Some(self.dispatch.briefing(&self.id, step));
        let prompt = Prompt { text: self.dispatch.task(step)?, briefing, ..Prompt::default() };
        let attempt = Attempt { run: RunId::new(new_id()), session };
        self.decide(DispatchCommand::Begin { step, attempt: attempt.clone() }).await?;
        let mut run = self.change.create(Run::stream(&attempt.run, &attempt.session));
        self.change.decide(&mut run, chosen.request(prompt)).await?;

        if let Subject::Card(card) = &mut self.subject
            && card.column().is_ok()
        {
            let link = TaskCommand::Link { dispatch: self.id.clone(), session_key: Some(attempt.session) };
            self.change.decide(card, link).await?;
            self.change.decide(card, TaskCommand::Move { column: Column::InProgress, order: None }).await?;
        }
        Ok(())
    }

    fn has_lost_its_agent(&self, step: usize, library: &Library) -> bool {
        match (&self.dispatch.steps[step].worker, &self.subject) {
            (Worker::Agent(id), _) => library.get(id).is_none(),
            (Worker::Member(id), Subject::Crew(crew)) => crew
                .charter()
                .ok()
                .and_then(|charter| charter.member(id.as_str()))
                .is_some_and(|member| member.cast(library).is_none()),
            _ => false,
        }
    }

    /// As the crew stands now, so that a step which failed on a wrong model can be put right and retried.
    async fn member(&mut self, id: &MemberId, library: &Library) -> Result<Option<(SessionKey, Chosen)>> {
        let (Subject::Crew(crew), Purpose::Crew { crew: crew_id, .. }) =
            (&mut self.subject, &self.dispatch.order()?.purpose)
        else {
            return Ok(None);
        };
        let Some(member) = crew.charter().ok().and_then(|charter| charter.member(id.as_str())).cloned() else {
            return Ok(None);
        };
        let (own, other) = (member.session_key.clone(), crews::new_key(&member.post));
        let founding = crews::founding(crew_id, &member, library);
        let chosen = Chosen { model: member.model(library), ..founding.chosen.clone() };
        let busy = self.dispatch.underway().find(|(_, attempt)| attempt.session == own);
        let key = if let Some((_, busy)) = busy {
            // A session takes one turn at a time, so a second step at once goes in a fork of it.
            let before = self.runs.get(busy.run.as_str()).map(|run| run.position);
            let fork = SessionCommand::Fork { parent: own, at: self.studio.store.head().await?, before };
            Founding { fork: Some(fork), ..founding }.found(&mut self.change, &other).await?;
            other
        } else if self.studio.store.load(Session::stream(&own)).await?.is_deleted() {
            founding.found(&mut self.change, &other).await?;
            self.change
                .decide(crew, CrewCommand::ReplaceSession { member: member.id, session_key: other.clone() })
                .await?;
            other
        } else {
            own
        };
        Ok(Some((key, chosen)))
    }

    /// A mission's orchestrator or worker, or a card's assignee. A retry goes on in the same session.
    async fn alone(&mut self, step: usize, worker: &Worker, library: &Library) -> Result<(SessionKey, Chosen)> {
        let mission = self.dispatch.order()?.mission();
        let agent = match worker {
            Worker::Agent(id) => library.get(id),
            _ => None,
        };
        let usual = mission.and_then(|mission| {
            if worker.is_orchestrator() { mission.orchestrator_model.clone() } else { mission.worker_model.clone() }
        });
        let chosen = Chosen {
            backend: mission.map_or(backend::DEFAULT, |mission| &mission.backend).to_owned(),
            model: agent.and_then(|(_, persona)| persona.model.clone()).or(usual),
            agent: agent.map(|(id, _)| id.clone()),
        };
        let earlier = self.dispatch.progress[if worker.is_orchestrator() { 0 } else { step }].attempts.last();
        if let Some(Attempt { session, .. }) = earlier
            && !self.studio.store.load(Session::stream(session)).await?.is_deleted()
        {
            return Ok((session.clone(), chosen));
        }
        let is_first = worker.is_orchestrator() && earlier.is_none();
        let key = if is_first { Mission::orchestrator(&self.id) } else { SessionKey::new(new_id()) };
        let about =
            if worker.is_orchestrator() { &self.dispatch.order()?.goal } else { &self.dispatch.steps[step].title };
        let title = mission.map(|_| Mission::title(worker.is_orchestrator(), about));
        let founding = Founding {
            title,
            chosen: chosen.clone(),
            team: mission.map(|_| Team::Mission { mission: self.id.clone() }),
            supervised: mission.is_some_and(|mission| mission.supervised),
            fork: None,
        };
        founding.found(&mut self.change, &key).await?;
        Ok((key, chosen))
    }
}
