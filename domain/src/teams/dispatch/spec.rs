//! What a dispatch is for, and its limits.

use std::time::Duration;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::aggregate::check_length;
use crate::chat::session::MAX_MODEL;
use crate::gate::mode::Mode;
use crate::history::redaction::{MIN_LENGTH, REDACTION_MARKER};
use crate::{AgentId, CommandError, CrewId, DispatchId, ProjectId, SessionKey, TaskId, problem};

pub const DEFAULT_STEP_SECONDS: u64 = 30 * 60;
const MAX_STEP_SECONDS: u64 = 24 * 60 * 60;
/// Large enough for the longest card.
const MAX_GOAL: usize = 250_000;
const MAX_FOLDER: usize = 1000;
const FOLDER_SLUG_LENGTH: usize = 40;
const TITLE_PREFIXES: [&str; 2] = ["worker-", "conductor-"];
const TITLE_SLUG_LENGTH: usize = 60;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct DispatchSpec {
    pub goal: String,
    pub purpose: DispatchPurpose,
    /// How many steps may be under way at once.
    pub max_parallel: usize,
    /// How long a step may take, from when its run begins.
    pub step_seconds: u64,
    /// The mode of the mission, or of the job that began it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub mode: Option<Mode>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub project: Option<ProjectId>,
    /// Each step that does work gets a worktree of its own.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub worktrees: bool,
    /// A crew's members work in new chats. A trigger's payload then neither runs in a mode that their own chats have
    /// chosen, nor stays there for later work.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub new_chats: bool,
    /// For a card that is tried in several ways, the model that was asked for in each step.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub step_models: Vec<Option<String>>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case", rename_all_fields = "camelCase")]
pub enum DispatchPurpose {
    /// If `review_card` is true, a card with the result is put on the board.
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

impl DispatchPurpose {
    pub fn ends_in_review_card(&self) -> bool {
        match self {
            Self::Crew { review_card, .. } => *review_card,
            Self::Card { .. } => true,
            Self::Mission(_) => false,
        }
    }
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
    /// The agents that may work on the mission. If empty, any agent may.
    pub agents: Vec<AgentId>,
}

impl Mission {
    pub fn orchestrator_session(id: &DispatchId) -> SessionKey {
        SessionKey::new(format!("conductor-{id}"))
    }

    /// The title of one of a mission's sessions. Scripts recognise the sessions by these titles.
    pub fn session_title(is_orchestrator: bool, about: &str) -> String {
        format!("{}{}", TITLE_PREFIXES[usize::from(is_orchestrator)], slug(about, TITLE_SLUG_LENGTH))
    }

    /// Redacts `text` from a title that [`Self::session_title`] made, even where the title has only the start of it. `None` if
    /// this is not such a title, or the text is too short.
    pub fn title_without(title: &str, text: &str) -> Option<String> {
        let (prefix, about) = TITLE_PREFIXES.iter().find_map(|prefix| Some((prefix, title.strip_prefix(prefix)?)))?;
        let text = slug(text, usize::MAX);
        if text.len() < MIN_LENGTH {
            return None;
        }
        let is_cut = about.chars().count() + 1 >= TITLE_SLUG_LENGTH;
        let starts = about.char_indices().map(|(at, _)| at).filter(|at| is_cut && about.len() - at >= MIN_LENGTH);
        let whole = about.replace(&text, REDACTION_MARKER);
        let cut = starts.map(|at| about.split_at(at)).find(|(_, end)| text.starts_with(end));
        Some(format!(
            "{prefix}{}",
            cut.map_or(whole, |(start, _)| start.replace(&text, REDACTION_MARKER) + REDACTION_MARKER)
        ))
    }

    /// The folder of a mission that has no project. Two missions with the same goal get different folders.
    pub fn folder(&self, id: &DispatchId, goal: &str) -> String {
        let tail = id.as_str().get(id.as_str().len().saturating_sub(6)..).unwrap_or_default();
        let name = slug(&format!("dispatch {} {tail}", slug(goal, FOLDER_SLUG_LENGTH)), usize::MAX);
        format!("{}/{name}", self.projects_dir.trim_end_matches(['/', '\\']))
    }
}

/// The letters and digits of `text` in lower case, with a dash between words.
pub fn slug(text: &str, limit: usize) -> String {
    let words = text.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
    let joined: String = words.flat_map(|word| word.chars().chain(['-'])).take(limit).collect();
    joined.trim_end_matches('-').to_lowercase()
}

impl DispatchSpec {
    pub fn mission(&self) -> Option<&Mission> {
        match &self.purpose {
            DispatchPurpose::Mission(mission) => Some(mission),
            _ => None,
        }
    }

    pub fn step_limit(&self) -> Duration {
        Duration::from_secs(self.step_seconds)
    }

    pub(super) fn validated(self) -> Result<Self, CommandError> {
        if self.goal.trim().is_empty() {
            return Err(CommandError::Invalid(if self.mission().is_some() {
                problem::required("goal")
            } else {
                problem::is_required("task")
            }));
        }
        check_length("goal", &self.goal, MAX_GOAL)?;
        if !(1..=MAX_STEP_SECONDS).contains(&self.step_seconds) {
            return Err(CommandError::Invalid(problem::out_of_range("stepTimeoutSeconds", MAX_STEP_SECONDS)));
        }
        if let Some(Mission { projects_dir, orchestrator_model, worker_model, .. }) = self.mission() {
            check_length("projectsDir", projects_dir, MAX_FOLDER)?;
            check_length("orchestratorModel", orchestrator_model.as_deref().unwrap_or_default(), MAX_MODEL)?;
            check_length("workerModel", worker_model.as_deref().unwrap_or_default(), MAX_MODEL)?;
            if projects_dir.contains(char::is_control) {
                return Err(CommandError::Invalid(problem::bad_projects_folder()));
            }
        }
        Ok(Self { goal: self.goal.trim().to_owned(), max_parallel: self.max_parallel.max(1), ..self })
    }
}
