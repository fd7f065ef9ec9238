//! The names of the things that events refer to only by id, such as a card's title or an approval's command.

use std::collections::HashMap;
use std::sync::Arc;

use studio_domain::access::sharing::{ShareTarget, SharingEvent};
use studio_domain::approvals::grant::Grant;
use studio_domain::approvals::rule::Rule;
use studio_domain::chat::session::SessionEvent;
use studio_domain::chat::snippet::Snippet;
use studio_domain::history::saved_query::SavedQuery;
use studio_domain::jobs::channel::Channel;
use studio_domain::jobs::job::Job;
use studio_domain::projects::project::Project;
use studio_domain::projects::worktree::Worktree;
use studio_domain::replay::case::Case;
use studio_domain::replay::proposal::Proposal;
use studio_domain::replay::suite::Suite;
use studio_domain::replay::suite_run::SuiteRun;
use studio_domain::teams::agent::Agent;
use studio_domain::teams::crew::Crew;
use studio_domain::teams::dispatch::{Dispatch, DispatchEvent};
use studio_domain::teams::task::Task;
use studio_domain::teams::template::Template;
use studio_domain::teams::workflow::Workflow;
use studio_domain::triggers::trigger::Trigger;
use studio_domain::triggers::trigger_delivery::TriggerDelivery;
use studio_domain::triggers::webhook::Webhook;
use studio_domain::triggers::webhook_delivery::WebhookDelivery;
use studio_domain::workspace::trash::TrashEntry;
use studio_domain::{Aggregate, Event, WorktreeId};
use studio_store::Entry;

use crate::approvals::grants::GrantRow;
use crate::approvals::requests::ApprovalRow;
use crate::approvals::rules::RuleRow;
use crate::chat::snippets::SnippetRow;
use crate::history::saved_queries::SavedQueryRow;
use crate::jobs::channels::ChannelRow;
use crate::jobs::job_list::JobRow;
use crate::projects::project_list::ProjectRow;
use crate::replay::cases::CaseRow;
use crate::replay::proposals::ProposalRow;
use crate::replay::suite_runs::SuiteRunRow;
use crate::replay::suites::SuiteRow;
use crate::teams::agents::AgentRow;
use crate::teams::crews::CrewRow;
use crate::teams::dispatches::DispatchRow;
use crate::teams::tasks::TaskRow;
use crate::teams::templates::TemplateRow;
use crate::triggers::trigger_deliveries::TriggerDeliveryRow;
use crate::triggers::trigger_list::TriggerRow;
use crate::triggers::webhook_deliveries::WebhookDeliveryRow;
use crate::triggers::webhook_list::WebhookRow;
use crate::workspace::trash::TrashRow;
use crate::{Reader, Result};

/// The rows that a list of events refers to, by id.
pub(super) struct Subjects {
    tasks: HashMap<String, TaskRow>,
    grants: HashMap<String, GrantRow>,
    rules: HashMap<String, RuleRow>,
    queries: HashMap<String, SavedQueryRow>,
    snippets: HashMap<String, SnippetRow>,
    agents: HashMap<String, AgentRow>,
    crews: HashMap<String, CrewRow>,
    dispatches: HashMap<String, DispatchRow>,
    jobs: HashMap<String, JobRow>,
    channels: HashMap<String, ChannelRow>,
    templates: HashMap<String, TemplateRow>,
    trash: HashMap<String, TrashRow>,
    projects: HashMap<String, ProjectRow>,
    approvals: HashMap<String, ApprovalRow>,
    suites: HashMap<String, SuiteRow>,
    suite_runs: HashMap<String, SuiteRunRow>,
    cases: HashMap<String, CaseRow>,
    proposals: HashMap<String, ProposalRow>,
    triggers: HashMap<String, TriggerRow>,
    trigger_deliveries: HashMap<String, TriggerDeliveryRow>,
    webhooks: HashMap<String, WebhookRow>,
    webhook_deliveries: HashMap<String, WebhookDeliveryRow>,
}

impl Subjects {
    /// Reads the rows with one query for each table. `events` are the decoded `entries`.
    pub async fn load(
        reader: &Reader<'_>,
        entries: &[Arc<Entry>],
        events: &[studio_store::Result<Event>],
    ) -> Result<Self> {
        let stream_ids = |kind: &str| -> Vec<String> {
            entries.iter().filter(|entry| entry.stream_type == kind).map(|entry| entry.stream_id.clone()).collect()
        };
        let ids_in_events =
            |id: fn(&Event) -> Option<String>| -> Vec<String> { events.iter().flatten().filter_map(id).collect() };
        let agent_ids = [stream_ids(Agent::TYPE), ids_in_events(chosen_agent)].concat();
        let crew_ids = [stream_ids(Crew::TYPE), stream_ids(Workflow::TYPE), ids_in_events(joined_team)].concat();
        let dispatch_ids = [stream_ids(Dispatch::TYPE), ids_in_events(joined_team)].concat();
        let project_ids = [stream_ids(Project::TYPE), ids_in_events(named_project)].concat();
        let job_ids = [stream_ids(Job::TYPE), ids_in_events(joined_team)].concat();

        let suite_runs = reader.by_id(stream_ids(SuiteRun::TYPE), |row: &SuiteRunRow| row.id.to_string()).await?;
        let suite_ids =
            [stream_ids(Suite::TYPE), suite_runs.values().map(|run| run.spec.suite.to_string()).collect()].concat();

        let trigger_deliveries =
            reader.by_id(stream_ids(TriggerDelivery::TYPE), |row: &TriggerDeliveryRow| row.id.to_string()).await?;
        let mut trigger_ids = stream_ids(Trigger::TYPE);
        trigger_ids.extend(trigger_deliveries.values().map(|row| row.trigger.to_string()));
        let webhook_deliveries =
            reader.by_id(stream_ids(WebhookDelivery::TYPE), |row: &WebhookDeliveryRow| row.id.to_string()).await?;
        let mut webhook_ids = stream_ids(Webhook::TYPE);
        webhook_ids.extend(webhook_deliveries.values().map(|row| row.message.webhook.to_string()));

        let mut subjects = Self {
            triggers: reader.by_id(trigger_ids, |row: &TriggerRow| row.id.to_string()).await?,
            trigger_deliveries,
            webhooks: reader.by_id(webhook_ids, |row: &WebhookRow| row.id.to_string()).await?,
            webhook_deliveries,
            tasks: reader.by_id(stream_ids(Task::TYPE), |row: &TaskRow| row.id.to_string()).await?,
            grants: reader.by_id(stream_ids(Grant::TYPE), |row: &GrantRow| row.id.to_string()).await?,
            rules: reader.by_id(stream_ids(Rule::TYPE), |row: &RuleRow| row.id.to_string()).await?,
            queries: reader.by_id(stream_ids(SavedQuery::TYPE), |row: &SavedQueryRow| row.id.to_string()).await?,
            snippets: reader.by_id(stream_ids(Snippet::TYPE), |row: &SnippetRow| row.id.to_string()).await?,
            agents: reader.by_id(agent_ids, |row: &AgentRow| row.id.to_string()).await?,
            crews: reader.by_id(crew_ids, |row: &CrewRow| row.id.to_string()).await?,
            dispatches: reader.by_id(dispatch_ids, |row: &DispatchRow| row.id.to_string()).await?,
            jobs: reader.jobs_by_id(job_ids).await?,
            channels: reader.by_id(stream_ids(Channel::TYPE), |row: &ChannelRow| row.id.to_string()).await?,
            templates: reader.by_id(stream_ids(Template::TYPE), |row: &TemplateRow| row.id.to_string()).await?,
            trash: reader.by_id(stream_ids(TrashEntry::TYPE), |row: &TrashRow| row.id.to_string()).await?,
            projects: reader.by_id(project_ids, |row: &ProjectRow| row.id.to_string()).await?,
            approvals: HashMap::new(),
            suites: reader.by_id(suite_ids, |row: &SuiteRow| row.id.to_string()).await?,
            suite_runs,
            cases: reader.by_id(stream_ids(Case::TYPE), |row: &CaseRow| row.id.to_string()).await?,
            proposals: reader.by_id(stream_ids(Proposal::TYPE), |row: &ProposalRow| row.id.to_string()).await?,
        };
        subjects.agents.extend(AgentRow::built_in().map(|row| (row.id.to_string(), row)));

        // A grant is named by the approval that it was given for, so the approvals are read after the grants.
        let mut approval_ids = ids_in_events(approval_id);
        approval_ids.extend(subjects.grants.values().map(|grant| grant.approval_id.to_string()));
        subjects.approvals = reader.by_id(approval_ids, |row: &ApprovalRow| row.id.to_string()).await?;
        Ok(subjects)
    }

    /// The name of the thing that an event is about, if it is about one of these rows.
    pub fn name_for(&self, entry: &Entry, event: &Event) -> Option<String> {
        let stream = &entry.stream_id;
        let agent = chosen_agent(event).or_else(|| (entry.stream_type == Agent::TYPE).then(|| stream.clone()));
        let team = joined_team(event).unwrap_or_else(|| stream.clone());
        approval_id(event)
            .and_then(|id| Some(self.approvals.get(&id)?.question.action.clone()))
            .or_else(|| Some(self.agents.get(&agent?)?.persona.name.clone()))
            .or_else(|| Some(self.tasks.get(stream)?.card.title.clone()))
            .or_else(|| Some(self.crews.get(&team)?.spec.name.clone()))
            .or_else(|| self.dispatches.get(&team)?.titles.get(step_number(event)?).cloned())
            .or_else(|| Some(self.dispatches.get(&team)?.spec.goal.clone()))
            .or_else(|| Some(self.jobs.get(&team)?.job.name().to_owned()))
            .or_else(|| Some(self.channels.get(stream)?.destination.name.clone()))
            .or_else(|| Some(self.templates.get(stream)?.spec.name.clone()))
            .or_else(|| Some(self.trash.get(stream)?.item.path.clone()))
            .or_else(|| Some(self.projects.get(named_project(event).as_ref().unwrap_or(stream))?.spec.name.clone()))
            .or_else(|| (entry.stream_type == Worktree::TYPE).then(|| Worktree::branch(&WorktreeId::new(stream))))
            .or_else(|| {
                let suite = self.suite_runs.get(stream).map_or(stream.as_str(), |run| run.spec.suite.as_str());
                Some(self.suites.get(suite)?.spec.name.clone())
            })
            .or_else(|| {
                let trigger = self.trigger_deliveries.get(stream).map_or(stream.as_str(), |row| row.trigger.as_str());
                Some(self.triggers.get(trigger)?.spec.name.clone())
            })
            .or_else(|| {
                let delivery = self.webhook_deliveries.get(stream);
                Some(
                    self.webhooks
                        .get(delivery.map_or(stream.as_str(), |row| row.message.webhook.as_str()))?
                        .spec
                        .name
                        .clone(),
                )
            })
            .or_else(|| Some(self.cases.get(stream)?.spec.name.clone()))
            .or_else(|| Some(self.proposals.get(stream)?.change.summary.clone()))
            .or_else(|| Some(self.rules.get(stream)?.spec.pattern.clone()))
            .or_else(|| Some(self.queries.get(stream)?.name.clone()))
            .or_else(|| Some(self.snippets.get(stream)?.content.name.clone()))
            .or_else(|| Some(self.granted_action(self.grants.get(stream)?)))
    }

    fn granted_action(&self, grant: &GrantRow) -> String {
        match self.approvals.get(grant.approval_id.as_str()).map(ApprovalRow::coverage) {
            Some(coverage) if grant.backend.is_some() => coverage.pattern.unwrap_or(&coverage.shown.action).to_owned(),
            _ => grant.patterns.join(", "),
        }
    }
}

fn approval_id(event: &Event) -> Option<String> {
    let Event::Run(event) = event else { return None };
    event.approval_id().map(ToString::to_string)
}

fn chosen_agent(event: &Event) -> Option<String> {
    let Event::Session(SessionEvent::AgentChanged { agent }) = event else { return None };
    agent.as_ref().map(ToString::to_string)
}

fn named_project(event: &Event) -> Option<String> {
    match event {
        Event::Session(SessionEvent::Placed { place }) => place.project.as_ref().map(ToString::to_string),
        Event::Git(event) => Some(event.project().to_string()),
        Event::Sharing(
            SharingEvent::Granted { with: ShareTarget::ProjectId(project), .. }
            | SharingEvent::Withdrawn { with: ShareTarget::ProjectId(project) },
        ) => Some(project.to_string()),
        _ => None,
    }
}

fn joined_team(event: &Event) -> Option<String> {
    let Event::Session(SessionEvent::Joined { team }) = event else { return None };
    Some(team.id().to_owned())
}

fn step_number(event: &Event) -> Option<usize> {
    use DispatchEvent::{
        StepEdited, StepEnded, StepLeftIncomplete, StepSentBack, StepSkipped, StepStarted, StepTimedOut,
    };
    match event {
        Event::Dispatch(
            StepStarted { step, .. }
            | StepTimedOut { step }
            | StepEnded { step, .. }
            | StepLeftIncomplete { step }
            | StepEdited { step, .. }
            | StepSentBack { step }
            | StepSkipped { step },
        ) => Some(*step),
        _ => None,
    }
}
