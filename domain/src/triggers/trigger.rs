//! A trigger starts a turn, a card, a crew run or a mission when a request, an event or a file arrives.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::event_types;
use super::filter::PayloadFilter;
use super::template::Template;
use crate::aggregate::{aggregate, check_length, trimmed_name};
use crate::event::events;
use crate::gate::mode::Mode;
use crate::teams::dispatch::Strategy;
use crate::{AgentId, CommandError, CrewId, ProjectId, StreamId, TriggerId, problem};

const MAX_NAME: usize = 100;
const MAX_FOLDER: usize = 1000;
const MAX_FILTERS: usize = 20;
pub const MAX_PER_MINUTE: u32 = 300;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum TriggerSource {
    /// A signed request to the trigger's address.
    Request,
    /// An event of the log.
    Event,
    /// A file that arrives in a folder of the project.
    File,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum TriggerAction {
    Turn,
    /// A card in To do. It is run at once if the trigger has an agent.
    Card,
    Crew,
    Mission,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct TriggerSpec {
    pub name: String,
    pub prompt: String,
    pub enabled: bool,
    pub source: TriggerSource,
    /// For the source `event`.
    pub event_types: Vec<String>,
    /// For the source `file`. It is relative to the project, and empty for the project's own folder.
    pub folder: String,
    /// A payload must pass all of them.
    pub filters: Vec<PayloadFilter>,
    /// How much work it may start in any one minute.
    pub per_minute: u32,
    pub starts: TriggerAction,
    pub mode: Mode,
    #[schema(required)]
    pub project_id: Option<ProjectId>,
    /// For a turn or a card.
    #[schema(required)]
    pub agent_id: Option<AgentId>,
    /// For a turn or a mission.
    #[schema(required)]
    pub backend_override: Option<String>,
    /// For a turn or a mission.
    #[schema(required)]
    pub model: Option<String>,
    #[schema(required)]
    pub crew_id: Option<CrewId>,
    /// For a crew.
    pub strategy: Strategy,
}

impl Default for TriggerSpec {
    fn default() -> Self {
        Self {
            name: String::new(),
            prompt: String::new(),
            enabled: true,
            source: TriggerSource::Request,
            event_types: Vec::new(),
            folder: String::new(),
            filters: Vec::new(),
            per_minute: 30,
            starts: TriggerAction::Turn,
            mode: Mode::Plan,
            project_id: None,
            agent_id: None,
            backend_override: None,
            model: None,
            crew_id: None,
            strategy: Strategy::default(),
        }
    }
}

impl TriggerSpec {
    /// Whether the two differ in nothing but being paused.
    pub fn works_like(&self, other: &Self) -> bool {
        *self == Self { enabled: self.enabled, ..other.clone() }
    }

    /// Checks it, and clears the fields that its source and its work do not use.
    pub fn validated(self) -> Result<Self, CommandError> {
        let required = |field| CommandError::Invalid(problem::is_required(field));
        let name = trimmed_name("name", Some(self.name), MAX_NAME)?.ok_or_else(|| required("name"))?;
        let prompt = self.prompt.trim().to_owned();
        Template::parse(&prompt)?;
        check_length("folder", &self.folder, MAX_FOLDER)?;
        if prompt.is_empty() {
            return Err(required("prompt"));
        } else if !(1..=MAX_PER_MINUTE).contains(&self.per_minute) {
            return Err(CommandError::Invalid(problem::out_of_range("perMinute", MAX_PER_MINUTE)));
        } else if self.filters.len() > MAX_FILTERS {
            return Err(CommandError::Invalid(problem::too_many_items("filters", self.filters.len(), MAX_FILTERS)));
        } else if self.source == TriggerSource::File && self.project_id.is_none() {
            return Err(CommandError::Invalid(problem::file_trigger_needs_project().about("projectId")));
        } else if self.starts == TriggerAction::Crew && self.crew_id.is_none() {
            return Err(required("crewId"));
        }
        let has_agent = matches!(self.starts, TriggerAction::Turn | TriggerAction::Card);
        let has_model = matches!(self.starts, TriggerAction::Turn | TriggerAction::Mission);
        Ok(Self {
            name,
            prompt,
            event_types: match self.source {
                TriggerSource::Event => event_types::validated(self.event_types)?,
                _ => Vec::new(),
            },
            folder: if self.source == TriggerSource::File { self.folder } else { String::new() },
            filters: self.filters.into_iter().map(PayloadFilter::validated).collect::<Result<_, _>>()?,
            agent_id: self.agent_id.filter(|_| has_agent),
            backend_override: self.backend_override.filter(|_| has_model),
            model: self.model.filter(|_| has_model),
            crew_id: self.crew_id.filter(|_| self.starts == TriggerAction::Crew),
            ..self
        })
    }

    /// Whether both would react to the same events and files.
    pub fn listens_like(&self, other: &Self) -> bool {
        (self.enabled, self.source, &self.event_types, &self.folder, &self.filters, &self.project_id)
            == (other.enabled, other.source, &other.event_types, &other.folder, &other.filters, &other.project_id)
    }
}

events! {
    pub enum TriggerEvent, TriggerEventType {
        "trigger.created"
            text("spec.name", "spec.prompt", "spec.folder", "spec.filters.path", "spec.filters.value")
            safe("spec.eventTypes", "spec.backendOverride", "spec.model")
            => Created { spec: TriggerSpec },
        /// From here on, its work is that of the person who changed it.
        "trigger.changed"
            text("spec.name", "spec.prompt", "spec.folder", "spec.filters.path", "spec.filters.value")
            safe("spec.eventTypes", "spec.backendOverride", "spec.model")
            => Changed { spec: TriggerSpec },
        /// It follows a `trigger.changed`, because whoever has the secret decides what the work is told.
        "trigger.secret_replaced" => SecretReplaced {},
        "trigger.deleted" => Deleted {},
    }
}

#[derive(Debug, Clone)]
pub enum TriggerCommand {
    Create(TriggerSpec),
    Change { spec: TriggerSpec, replaces_secret: bool },
    Delete,
}

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Trigger {
    spec: Option<TriggerSpec>,
}

aggregate!(Trigger, "trigger", TriggerCommand, TriggerEvent);

impl Trigger {
    pub fn stream(id: &TriggerId) -> StreamId<Self> {
        StreamId::new(id.as_str(), None)
    }

    pub fn secret_id(id: &TriggerId) -> String {
        format!("trigger/{id}")
    }

    pub fn not_found() -> CommandError {
        CommandError::NotFound(problem::no_such_thing("trigger"))
    }

    pub fn spec(&self) -> Result<&TriggerSpec, CommandError> {
        self.spec.as_ref().ok_or_else(Self::not_found)
    }

    fn decide(&self, command: TriggerCommand) -> Result<Vec<TriggerEvent>, CommandError> {
        Ok(match command {
            TriggerCommand::Create(spec) => vec![TriggerEvent::Created { spec: spec.validated()? }],
            TriggerCommand::Change { spec, replaces_secret } => {
                let (old, spec) = (self.spec()?, spec.validated()?);
                let changed = (replaces_secret || spec != *old).then_some(TriggerEvent::Changed { spec });
                changed.into_iter().chain(replaces_secret.then_some(TriggerEvent::SecretReplaced {})).collect()
            }
            TriggerCommand::Delete => self.spec().map(|_| vec![TriggerEvent::Deleted {}])?,
        })
    }

    fn evolve(&mut self, event: TriggerEvent) {
        match event {
            TriggerEvent::Created { spec } | TriggerEvent::Changed { spec } => self.spec = Some(spec),
            TriggerEvent::SecretReplaced {} => {}
            TriggerEvent::Deleted {} => self.spec = None,
        }
    }
}
