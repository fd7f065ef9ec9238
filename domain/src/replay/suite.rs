//! A set of cases, and the models and agents that it is run on.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::purpose::UnrecordedCalls;
use crate::aggregate::{aggregate, trimmed_name};
use crate::chat::session::MAX_MODEL;
use crate::event::events;
use crate::{AgentId, CommandError, ProjectId, StreamId, SuiteId, problem};

pub const MAX_CASES: usize = 1000;
const MAX_NAME: usize = 100;
const MAX_IN_GRID: usize = 10;
const MAX_REPEATS: u32 = 50;
const DEFAULT_REPEATS: u32 = 3;

/// How a suite is run.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct SuiteGrid {
    /// Null for the backend of each case's own turn.
    #[schema(required)]
    pub backend: Option<String>,
    /// Empty for the model of each case's own turn.
    pub models: Vec<String>,
    /// Empty for the agent of each case's own turn.
    pub agents: Vec<AgentId>,
    /// How often each case runs on each model and agent.
    pub repeats: u32,
    /// The model that judges rubrics. Null for the backend's default.
    #[schema(required)]
    pub judge_model: Option<String>,
    pub unrecorded_calls: UnrecordedCalls,
}

impl Default for SuiteGrid {
    fn default() -> Self {
        Self {
            backend: None,
            models: Vec::new(),
            agents: Vec::new(),
            repeats: DEFAULT_REPEATS,
            judge_model: None,
            unrecorded_calls: UnrecordedCalls::default(),
        }
    }
}

/// One cell of the grid. Null stands for that of each case's own turn.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct Variant {
    #[schema(required)]
    pub model: Option<String>,
    #[schema(required)]
    pub agent_id: Option<AgentId>,
}

impl SuiteGrid {
    pub fn variants(&self) -> Vec<Variant> {
        fn or_own<T: Clone>(chosen: &[T]) -> Vec<Option<T>> {
            if chosen.is_empty() { vec![None] } else { chosen.iter().cloned().map(Some).collect() }
        }
        let with_agents = |model: Option<String>| {
            or_own(&self.agents).into_iter().map(move |agent_id| Variant { model: model.clone(), agent_id })
        };
        or_own(&self.models).into_iter().flat_map(with_agents).collect()
    }

    pub fn validated(self) -> Result<Self, CommandError> {
        fn distinct<T: PartialEq>(field: &str, all: Vec<T>) -> Result<Vec<T>, CommandError> {
            if all.len() > MAX_IN_GRID {
                return Err(CommandError::Invalid(problem::too_many_items(field, all.len(), MAX_IN_GRID)));
            }
            let add = |mut kept: Vec<T>, item| {
                kept.extend(Some(item).filter(|item| !kept.contains(item)));
                kept
            };
            Ok(all.into_iter().fold(Vec::new(), add))
        }
        if !(1..=MAX_REPEATS).contains(&self.repeats) {
            return Err(CommandError::Invalid(problem::not_from_to("repeats", 1, MAX_REPEATS)));
        }
        let models =
            self.models.into_iter().filter_map(|model| trimmed_name("models", Some(model), MAX_MODEL).transpose());
        Ok(Self {
            backend: trimmed_name("backend", self.backend, MAX_MODEL)?,
            models: distinct("models", models.collect::<Result<_, _>>()?)?,
            agents: distinct("agents", self.agents)?,
            judge_model: trimmed_name("judgeModel", self.judge_model, MAX_MODEL)?,
            ..self
        })
    }
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct SuiteSpec {
    pub name: String,
    /// Its members see the suite, and its imported cases work in its folder.
    pub project: Option<ProjectId>,
    pub grid: SuiteGrid,
    /// It runs by itself when a memory file, a skill or a persona changes.
    pub runs_on_change: bool,
}

events! {
    pub enum SuiteEvent, SuiteEventType {
        "suite.created"
            text("spec.name")
            safe("spec.grid.backend", "spec.grid.models", "spec.grid.judgeModel")
            => Created { spec: SuiteSpec },
        "suite.changed"
            text("spec.name")
            safe("spec.grid.backend", "spec.grid.models", "spec.grid.judgeModel")
            => Changed { spec: SuiteSpec },
        "suite.deleted" => Deleted {},
    }
}

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Suite(Option<SuiteSpec>);

aggregate!(Suite, "suite", SuiteEvent, SuiteEvent);

impl Suite {
    pub fn stream(id: &SuiteId) -> StreamId<Self> {
        StreamId::new(id.as_str(), None)
    }

    pub fn not_found() -> CommandError {
        CommandError::NotFound(problem::no_such_thing("suite"))
    }

    pub fn spec(&self) -> Result<&SuiteSpec, CommandError> {
        self.0.as_ref().ok_or_else(Self::not_found)
    }

    fn decide(&self, event: SuiteEvent) -> Result<Vec<SuiteEvent>, CommandError> {
        let validated = |spec: SuiteSpec| {
            let name = trimmed_name("name", Some(spec.name), MAX_NAME)?;
            let name = name.ok_or(CommandError::Invalid(problem::is_required("name")))?;
            Ok::<_, CommandError>(SuiteSpec { name, grid: spec.grid.validated()?, ..spec })
        };
        Ok(match event {
            SuiteEvent::Created { spec } => vec![SuiteEvent::Created { spec: validated(spec)? }],
            SuiteEvent::Changed { spec } => {
                let spec = validated(spec)?;
                Vec::from_iter((spec != *self.spec()?).then_some(SuiteEvent::Changed { spec }))
            }
            SuiteEvent::Deleted {} => self.spec().map(|_| vec![event])?,
        })
    }

    fn evolve(&mut self, event: SuiteEvent) {
        self.0 = match event {
            SuiteEvent::Created { spec } | SuiteEvent::Changed { spec } => Some(spec),
            SuiteEvent::Deleted {} => None,
        };
    }
}
