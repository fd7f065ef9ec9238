//! What a dispatch is for, and the limits that it keeps.

use std::time::Duration;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::aggregate::within;
use crate::redaction::{MARK, MIN_LENGTH};
use crate::session::MAX_MODEL;
use crate::{AgentId, CrewId, DispatchId, Refusal, SessionKey, TaskId};

pub const DEFAULT_STEP_SECONDS: u64 = 30 * 60;
const MAX_STEP_SECONDS: u64 = 24 * 60 * 60;
/// The longest card fits.
const MAX_GOAL: usize = 250_000;
const MAX_FOLDER: usize = 1000;
const SLUG: usize = 40;
const TITLES: [&str; 2] = ["worker-", "conductor-"];
const TITLE_SLUG: usize = 60;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Order {
    pub goal: String,
    pub purpose: Purpose,
    /// How many steps may be under way at once.
    pub max_parallel: usize,
    /// How long a step may take, from when its run begins.
    pub step_seconds: u64,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case", rename_all_fields = "camelCase")]
pub enum Purpose {
    /// With `review_card`, its result goes on the board.
    Crew {
        crew: CrewId,
        strategy: Strategy,
        review_card: bool,
    },
    Mission(Mission),
    Card {
        task: TaskId,
    },
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum Strategy {
    #[default]
    Parallel,
    Sequential,
    /// In the order of the crew's workflow.
    Dag,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Mission {
    pub backend: String,
    pub orchestrator_model: Option<String>,
    pub worker_model: Option<String>,
    pub projects_dir: String,
    pub supervised: bool,
    /// No worker starts until a person has approved the plan.
    pub review_plan: bool,
    /// Who may work on it. With none, anyone in the library.
    pub agents: Vec<AgentId>,
}

impl Mission {
    pub fn orchestrator(id: &DispatchId) -> SessionKey {
        SessionKey::new(format!("conductor-{id}"))
    }

    /// Scripts know a mission's sessions by these titles.
    pub fn title(is_orchestrator: bool, about: &str) -> String {
        format!("{}{}", TITLES[usize::from(is_orchestrator)], slug(about, TITLE_SLUG))
    }

    /// Such a title without what it has of `text`, which it may cut short.
    pub fn title_without(title: &str, text: &str) -> Option<String> {
        let (kind, about) = TITLES.iter().find_map(|kind| Some((kind, title.strip_prefix(kind)?)))?;
        let text = Some(slug(text, usize::MAX)).filter(|text| text.len() >= MIN_LENGTH)?;
        let is_cut = about.chars().count() + 1 >= TITLE_SLUG;
        let starts = about.char_indices().map(|(at, _)| at).filter(|at| is_cut && about.len() - at >= MIN_LENGTH);
        let whole = about.replace(&text, MARK);
        let cut = starts.map(|at| about.split_at(at)).find(|(_, end)| text.starts_with(end));
        Some(format!("{kind}{}", cut.map_or(whole, |(start, _)| start.replace(&text, MARK) + MARK)))
    }

    /// Where its workers put what they make. Two missions with one goal get different folders.
    pub fn folder(&self, id: &DispatchId, goal: &str) -> String {
        let tail = id.as_str().get(id.as_str().len().saturating_sub(6)..).unwrap_or_default();
        let name = slug(&format!("dispatch {} {tail}", slug(goal, SLUG)), usize::MAX);
        format!("{}/{name}", self.projects_dir.trim_end_matches(['/', '\\']))
    }
}

/// Its letters and digits in lower case, with a dash between words.
pub fn slug(text: &str, limit: usize) -> String {
    let words = text.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
    let joined: String = words.flat_map(|word| word.chars().chain(['-'])).take(limit).collect();
    joined.trim_end_matches('-').to_lowercase()
}

impl Order {
    pub fn mission(&self) -> Option<&Mission> {
        match &self.purpose {
            Purpose::Mission(mission) => Some(mission),
            _ => None,
        }
    }

    pub fn step_limit(&self) -> Duration {
        Duration::from_secs(self.step_seconds)
    }

    pub(super) fn checked(self) -> Result<Self, Refusal> {
        let invalid = |why: &str| Err(Refusal::Invalid(why.into()));
        if self.goal.trim().is_empty() {
            return invalid(if self.mission().is_some() { "goal required" } else { "task is required" });
        }
        within("goal", &self.goal, MAX_GOAL)?;
        if !(1..=MAX_STEP_SECONDS).contains(&self.step_seconds) {
            return invalid(&format!("stepTimeoutSeconds must be 1 to {MAX_STEP_SECONDS}"));
        }
        if let Some(Mission { projects_dir, orchestrator_model, worker_model, .. }) = self.mission() {
            within("projectsDir", projects_dir, MAX_FOLDER)?;
            within("orchestratorModel", orchestrator_model.as_deref().unwrap_or_default(), MAX_MODEL)?;
            within("workerModel", worker_model.as_deref().unwrap_or_default(), MAX_MODEL)?;
            if projects_dir.contains(char::is_control) {
                return invalid("projectsDir must be a folder's path, on one line");
            }
        }
        Ok(Self { goal: self.goal.trim().to_owned(), max_parallel: self.max_parallel.max(1), ..self })
    }
}
