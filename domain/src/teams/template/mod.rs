//! A starting point for a crew or a mission. The built-in ones have no stream.

mod built_in;

use serde::{Deserialize, Serialize};
use serde_json::Value;
use utoipa::ToSchema;

pub use self::built_in::built_in;
use super::agent::{MAX_EMOJI, MAX_PROMPT, MAX_TAGS, clean_tags};
use super::crew::{CrewRole, CrewSpec, MAX_GOAL, MAX_NAME};
use super::workflow::WorkflowGraph;
use crate::aggregate::{aggregate, trimmed_name};
use crate::chat::session::MAX_MODEL;
use crate::event::events;
use crate::{CommandError, MemberId, StreamId, TemplateId, problem};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
#[schema(as = TemplateCategory)]
pub enum Category {
    Research,
    Engineering,
    Creative,
    Operations,
    /// It starts a mission, not a crew.
    Conductor,
}

/// A member, as a crew is created with it.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct TemplateMember {
    /// The id that the workflow's tasks are assigned to.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub id: Option<MemberId>,
    /// An agent's name or specialty.
    pub persona: String,
    pub role: CrewRole,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub system_prompt: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub model: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub backend_override: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub profile_name: Option<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct ConductorConfig {
    pub max_parallel: usize,
    pub supervised: bool,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct TemplateSpec {
    #[serde(default)]
    #[schema(required)]
    pub name: String,
    #[serde(default)]
    #[schema(required)]
    pub description: String,
    #[serde(default)]
    #[schema(required)]
    pub icon: String,
    pub category: Category,
    #[serde(default)]
    #[schema(required)]
    pub default_goal: String,
    pub default_members: Vec<TemplateMember>,
    #[serde(default)]
    #[schema(required)]
    pub tags: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub conductor_config: Option<ConductorConfig>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub workflow: Option<Box<WorkflowGraph>>,
}

/// Version 2 added the workflow and the members' own settings, all of them optional.
fn without_workflow(old: Value) -> Value {
    old
}

events! {
    pub enum TemplateEvent, TemplateEventType {
        "template.created"
            text(
                "blueprint.name", "blueprint.description", "blueprint.icon", "blueprint.defaultGoal",
                "blueprint.defaultMembers.persona", "blueprint.defaultMembers.systemPrompt", "blueprint.tags",
                "blueprint.workflow.tasks.label", "blueprint.workflow.tasks.prompt"
            )
            safe(
                "blueprint.defaultMembers.backendOverride", "blueprint.defaultMembers.model",
                "blueprint.defaultMembers.profileName", "blueprint.workflow.edges.from", "blueprint.workflow.edges.to",
                "blueprint.workflow.tasks.id"
            )
            upcast(without_workflow)
            => Created { #[serde(rename = "blueprint")] spec: TemplateSpec },
        "template.deleted" => Deleted {},
    }
}

#[derive(Debug, Clone)]
pub enum TemplateCommand {
    Create(TemplateSpec),
    Delete,
}

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Template {
    exists: bool,
}

aggregate!(Template, "template", TemplateCommand, TemplateEvent);

impl Template {
    pub fn stream(id: &TemplateId) -> Result<StreamId<Self>, CommandError> {
        if built_in().any(|(known, _)| known == *id) {
            return Err(CommandError::Forbidden(problem::built_in_template()));
        }
        Ok(StreamId::new(id.as_str(), None))
    }

    pub fn not_found() -> CommandError {
        CommandError::NotFound(problem::thing_not_found("Template"))
    }

    fn decide(&self, command: TemplateCommand) -> Result<Vec<TemplateEvent>, CommandError> {
        match command {
            TemplateCommand::Create(spec) => Ok(vec![TemplateEvent::Created { spec: spec.validated()? }]),
            TemplateCommand::Delete if self.exists => Ok(vec![TemplateEvent::Deleted {}]),
            TemplateCommand::Delete => Err(Self::not_found()),
        }
    }

    fn evolve(&mut self, event: TemplateEvent) {
        self.exists = matches!(event, TemplateEvent::Created { .. });
    }
}

impl TemplateSpec {
    /// Makes an imported template valid by moving the tags over the limit into the description.
    pub fn made_valid(mut self) -> Self {
        if self.tags.len() > MAX_TAGS {
            let rest = self.tags.split_off(MAX_TAGS).join(", ");
            self.description = format!("{}\n\nMore tags: {rest}", self.description);
        }
        self
    }

    fn validated(self) -> Result<Self, CommandError> {
        let required = |field: &str, text| {
            trimmed_name(field, Some(text), MAX_NAME)?.ok_or_else(|| CommandError::Invalid(problem::is_required(field)))
        };
        let name = required("name", self.name)?;
        CrewSpec::check_size(self.default_members.len())?;
        if let Some(workflow) = &self.workflow {
            workflow.dependencies()?;
        }
        let clean_member = |member: TemplateMember| {
            Ok(TemplateMember {
                id: trimmed_name("id", member.id.map(|id| id.to_string()), MAX_NAME)?.map(MemberId::new),
                persona: required("persona", member.persona)?,
                role: member.role,
                system_prompt: trimmed_name("systemPrompt", member.system_prompt, MAX_PROMPT)?,
                model: trimmed_name("model", member.model, MAX_MODEL)?,
                backend_override: trimmed_name("backendOverride", member.backend_override, MAX_NAME)?,
                profile_name: trimmed_name("profileName", member.profile_name, MAX_NAME)?,
            })
        };
        Ok(Self {
            name,
            description: trimmed_name("description", Some(self.description), MAX_GOAL)?.unwrap_or_default(),
            icon: trimmed_name("icon", Some(self.icon), MAX_EMOJI)?.unwrap_or_else(|| "🤖".into()),
            category: self.category,
            default_goal: trimmed_name("defaultGoal", Some(self.default_goal), MAX_GOAL)?.unwrap_or_default(),
            default_members: self.default_members.into_iter().map(clean_member).collect::<Result<_, CommandError>>()?,
            tags: clean_tags(self.tags)?,
            conductor_config: self.conductor_config.filter(|_| self.category == Category::Conductor),
            workflow: self.workflow,
        })
    }
}
