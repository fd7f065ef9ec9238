//! The audit trail. It is the log itself, put into words as it is read, so it can miss nothing and
//! keeps no copy of what is later erased.

mod causes;
mod machine;
mod matching;
mod schedule;
mod sentence;
mod teamwork;

use std::sync::Arc;

use studio_domain::Event;
use studio_domain::dispatch::DispatchEvent;
use studio_domain::session::SessionEvent;
use studio_store::Entry;

pub use self::sentence::Language;
use self::sentence::sentence;
use crate::agents::AgentRow;
use crate::approvals::ApprovalRow;
use crate::channels::ChannelRow;
use crate::crews::CrewRow;
use crate::dispatches::DispatchRow;
use crate::grants::GrantRow;
use crate::queries::QueryRow;
use crate::rules::RuleRow;
use crate::sessions::SessionRow;
use crate::tasks::TaskRow;
use crate::templates::TemplateRow;
use crate::trash::TrashRow;
use crate::{Reader, Result};

pub struct Told {
    pub entry: Arc<Entry>,
    pub sentence: String,
    /// As it is now.
    pub session: Option<SessionRow>,
}

fn step(event: &studio_store::Result<Event>) -> Option<usize> {
    use DispatchEvent::{StepEdited, StepEnded, StepLeftIncomplete, StepSkipped, StepStarted, StepTimedOut};
    match event {
        Ok(Event::Dispatch(
            StepStarted { step, .. }
            | StepTimedOut { step }
            | StepEnded { step, .. }
            | StepLeftIncomplete { step }
            | StepEdited { step, .. }
            | StepSkipped { step },
        )) => Some(*step),
        _ => None,
    }
}

impl Reader<'_> {
    pub async fn tell(&self, entries: Vec<Arc<Entry>>, language: Language) -> Result<Vec<Told>> {
        let events: Vec<_> = entries.iter().map(|entry| entry.event()).collect();
        let approval = |event: &studio_store::Result<Event>| match event {
            Ok(Event::Run(event)) => event.approval_id().map(ToString::to_string),
            _ => None,
        };
        let chosen_agent = |event: &studio_store::Result<Event>| match event {
            Ok(Event::Session(SessionEvent::AgentChanged { agent })) => agent.as_ref().map(ToString::to_string),
            _ => None,
        };
        let streams =
            |kind| entries.iter().filter(move |entry| entry.stream_type == kind).map(|entry| entry.stream_id.clone());
        let subjects = entries.iter().filter_map(|entry| entry.subject.as_ref().map(ToString::to_string));
        let sessions = self.by_id(subjects.collect(), |row: &SessionRow| row.key.to_string()).await?;
        let tasks = self.by_id(streams("task").collect(), |row: &TaskRow| row.id.to_string()).await?;
        let grants = self.by_id(streams("grant").collect(), |row: &GrantRow| row.id.to_string()).await?;
        let rules = self.by_id(streams("rule").collect(), |row: &RuleRow| row.id.to_string()).await?;
        let queries = self.by_id(streams("query").collect(), |row: &QueryRow| row.id.to_string()).await?;
        let agents = streams("agent").chain(events.iter().filter_map(chosen_agent)).collect();
        let mut agents = self.by_id(agents, |row: &AgentRow| row.id.to_string()).await?;
        agents.extend(AgentRow::built_in().map(|row| (row.id.to_string(), row)));
        let joined = |event: &studio_store::Result<Event>| match event {
            Ok(Event::Session(SessionEvent::Joined { team })) => Some(team.id().to_owned()),
            _ => None,
        };
        let teams = || events.iter().filter_map(joined);
        let crews = streams("crew").chain(streams("workflow")).chain(teams()).collect();
        let crews = self.by_id(crews, |row: &CrewRow| row.id.to_string()).await?;
        let dispatches = streams("dispatch").chain(teams()).collect();
        let dispatches = self.by_id(dispatches, |row: &DispatchRow| row.id.to_string()).await?;
        let jobs = self.jobs_by_id(streams("job").chain(teams()).collect()).await?;
        let channels = self.by_id(streams("channel").collect(), |row: &ChannelRow| row.id.to_string()).await?;
        let templates = self.by_id(streams("template").collect(), |row: &TemplateRow| row.id.to_string()).await?;
        let trash = self.by_id(streams("trash").collect(), |row: &TrashRow| row.id.to_string()).await?;
        let asked =
            events.iter().filter_map(approval).chain(grants.values().map(|grant| grant.approval_id.to_string()));
        let approvals = self.by_id(asked.collect(), |row: &ApprovalRow| row.id.to_string()).await?;
        let granted = |grant: &GrantRow| match approvals.get(grant.approval_id.as_str()).map(ApprovalRow::coverage) {
            Some(coverage) if grant.backend.is_some() => coverage.pattern.unwrap_or(&coverage.shown.action).to_owned(),
            _ => grant.patterns.join(", "),
        };

        let tell = |(entry, event): (Arc<Entry>, studio_store::Result<Event>)| {
            let agent =
                chosen_agent(&event).or_else(|| (entry.stream_type == "agent").then(|| entry.stream_id.clone()));
            let team = joined(&event).unwrap_or_else(|| entry.stream_id.clone());
            let about = (approval(&event).and_then(|id| Some(approvals.get(&id)?.question.action.clone())))
                .or_else(|| Some(agents.get(&agent?)?.persona.name.clone()))
                .or_else(|| Some(tasks.get(&entry.stream_id)?.card.title.clone()))
                .or_else(|| Some(crews.get(&team)?.charter.name.clone()))
                .or_else(|| dispatches.get(&team)?.titles.get(step(&event)?).cloned())
                .or_else(|| Some(dispatches.get(&team)?.order.goal.clone()))
                .or_else(|| Some(jobs.get(&team)?.job.name().to_owned()))
                .or_else(|| Some(channels.get(&entry.stream_id)?.destination.name.clone()))
                .or_else(|| Some(templates.get(&entry.stream_id)?.blueprint.name.clone()))
                .or_else(|| Some(trash.get(&entry.stream_id)?.item.path.clone()))
                .or_else(|| Some(rules.get(&entry.stream_id)?.terms.pattern.clone()))
                .or_else(|| Some(queries.get(&entry.stream_id)?.name.clone()))
                .or_else(|| grants.get(&entry.stream_id).map(granted));
            let sentence = match event {
                Ok(event) => sentence(&event, entry.metadata.actor.as_str(), &about.unwrap_or_default(), language),
                Err(unreadable) => unreadable.to_string(),
            };
            let session = entry.subject.as_ref().and_then(|key| sessions.get(key.as_str()).cloned());
            Told { entry, sentence, session }
        };
        Ok(entries.iter().cloned().zip(events).map(tell).collect())
    }
}
