//! A folder for one piece of work, with the instructions and the defaults of the chats that work in it.

use serde::{Deserialize, Serialize};

use crate::aggregate::{aggregate, check_length, trimmed_name};
use crate::chat::session::MAX_MODEL;
use crate::event::events;
use crate::gate::mode::Mode;
use crate::{AgentId, CommandError, ProjectId, StreamId, WorktreeId, problem};

const MAX_NAME: usize = 200;
const MAX_PATH: usize = 1000;
const MAX_INSTRUCTIONS: usize = 50_000;
const MAX_COMMAND: usize = 2000;
const MAX_CHECK_RETRIES: u32 = 10;
const DEFAULT_CHECK_RETRIES: u32 = 2;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct ProjectSpec {
    pub name: String,
    /// Absolute, with links resolved.
    pub path: String,
    pub instructions: String,
    pub agent: Option<AgentId>,
    /// A model of the default backend.
    pub model: Option<String>,
    pub mode: Option<Mode>,
    /// It runs when a card's turn ends.
    pub check_command: Option<String>,
    /// How often a failed check goes back to the agent.
    pub check_retries: u32,
}

impl Default for ProjectSpec {
    fn default() -> Self {
        Self {
            name: String::new(),
            path: String::new(),
            instructions: String::new(),
            agent: None,
            model: None,
            mode: None,
            check_command: None,
            check_retries: DEFAULT_CHECK_RETRIES,
        }
    }
}

impl ProjectSpec {
    pub fn validated(self) -> Result<Self, CommandError> {
        let required = |field, text, limit| {
            trimmed_name(field, Some(text), limit)?.ok_or(CommandError::Invalid(problem::is_required(field)))
        };
        check_length("instructions", &self.instructions, MAX_INSTRUCTIONS)?;
        if self.check_retries > MAX_CHECK_RETRIES {
            return Err(CommandError::Invalid(problem::not_from_to("checkRetries", 0, MAX_CHECK_RETRIES)));
        }
        Ok(Self {
            name: required("name", self.name, MAX_NAME)?,
            path: required("path", self.path, MAX_PATH)?,
            instructions: self.instructions.trim().to_owned(),
            model: trimmed_name("model", self.model, MAX_MODEL)?,
            check_command: trimmed_name("checkCommand", self.check_command, MAX_COMMAND)?,
            ..self
        })
    }
}

/// The project that a session belongs to, and its own worktree there if it has one.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct ProjectPlace {
    pub project: Option<ProjectId>,
    pub worktree: Option<WorktreeId>,
}

impl ProjectPlace {
    pub fn in_folder_of(project: Option<ProjectId>) -> Self {
        Self { project, worktree: None }
    }
}

events! {
    pub enum ProjectEvent, ProjectEventType {
        "project.created"
            text("spec.name", "spec.path", "spec.instructions", "spec.checkCommand")
            safe("spec.model")
            => Created { spec: ProjectSpec },
        "project.changed"
            text("spec.name", "spec.path", "spec.instructions", "spec.checkCommand")
            safe("spec.model")
            => Changed { spec: ProjectSpec },
        /// The project leaves the lists and takes no new work. Its folder, chats and jobs stay as they are.
        "project.archived" => Archived {},
        "project.restored" => Restored {},
    }
}

#[derive(Debug, Clone)]
pub enum ProjectCommand {
    Create(ProjectSpec),
    Change(ProjectSpec),
    Archive(bool),
}

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Project {
    spec: Option<ProjectSpec>,
    pub archived: bool,
}

aggregate!(Project, "project", ProjectCommand, ProjectEvent);

impl Project {
    pub fn stream(id: &ProjectId) -> StreamId<Self> {
        StreamId::new(id.as_str(), None)
    }

    pub fn not_found() -> CommandError {
        CommandError::NotFound(problem::no_such_thing("project"))
    }

    pub fn spec(&self) -> Result<&ProjectSpec, CommandError> {
        self.spec.as_ref().ok_or_else(Self::not_found)
    }

    fn decide(&self, command: ProjectCommand) -> Result<Vec<ProjectEvent>, CommandError> {
        let event = match command {
            ProjectCommand::Create(spec) => Some(ProjectEvent::Created { spec: spec.validated()? }),
            ProjectCommand::Change(spec) => {
                let spec = spec.validated()?;
                (spec != *self.spec()?).then_some(ProjectEvent::Changed { spec })
            }
            ProjectCommand::Archive(archived) => {
                self.spec()?;
                let event = if archived { ProjectEvent::Archived {} } else { ProjectEvent::Restored {} };
                (archived != self.archived).then_some(event)
            }
        };
        Ok(Vec::from_iter(event))
    }

    fn evolve(&mut self, event: ProjectEvent) {
        match event {
            ProjectEvent::Created { spec } | ProjectEvent::Changed { spec } => self.spec = Some(spec),
            ProjectEvent::Archived {} => self.archived = true,
            ProjectEvent::Restored {} => self.archived = false,
        }
    }
}
