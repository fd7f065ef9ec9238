//! A starting point for a crew or a mission. The built-in ones have no stream.

mod built_in;

use serde::{Deserialize, Serialize};
use serde_json::Value;
use utoipa::ToSchema;

pub use built_in::built_in;

use crate::agent::{MAX_EMOJI, MAX_PROMPT, MAX_TAGS, tags};
use crate::aggregate::{aggregate, name};
use crate::crew::{Charter, MAX_GOAL, MAX_NAME, Role};
use crate::event::events;
use crate::session::MAX_MODEL;
use crate::workflow::Graph;
use crate::{MemberId, Refusal, StreamId, TemplateId};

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
pub struct Seat {
    /// What the workflow's tasks are assigned to.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub id: Option<MemberId>,
    /// An agent's name or specialty.
    pub persona: String,
    pub role: Role,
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
pub struct Blueprint {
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
    pub default_members: Vec<Seat>,
    #[serde(default)]
    #[schema(required)]
    pub tags: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub conductor_config: Option<ConductorConfig>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub workflow: Option<Graph>,
}

/// Version 2 added the workflow and the members' own settings, all of them optional.
fn without_workflow(old: Value) -> Value {
    old
}

events! {
    pub enum TemplateEvent {
        "template.created"
            text("blueprint.name", "blueprint.description", "blueprint.icon", "blueprint.defaultGoal", "blueprint.defaultMembers.persona", "blueprint.defaultMembers.systemPrompt", "blueprint.tags", "blueprint.workflow.tasks.label", "blueprint.workflow.tasks.prompt")
            upcast(without_workflow)
            => Created { blueprint: Blueprint },
        "template.deleted" => Deleted {},
    }
}

#[derive(Debug, Clone)]
pub enum TemplateCommand {
    Create(Blueprint),
    Delete,
}

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Template {
    exists: bool,
}

aggregate!(Template, "template", TemplateCommand, TemplateEvent);

impl Template {
    pub fn stream(id: &TemplateId) -> Result<StreamId<Self>, Refusal> {
        if built_in().any(|(known, _)| known == *id) {
            return Err(Refusal::Forbidden("a built-in template cannot be deleted".into()));
        }
        Ok(StreamId::new(id.as_str(), None))
    }

    pub fn not_found() -> Refusal {
        Refusal::NotFound("Template not found".into())
    }

    fn decide(&self, command: TemplateCommand) -> Result<Vec<TemplateEvent>, Refusal> {
        match command {
            TemplateCommand::Create(blueprint) => Ok(vec![TemplateEvent::Created { blueprint: blueprint.checked()? }]),
            TemplateCommand::Delete if self.exists => Ok(vec![TemplateEvent::Deleted {}]),
            TemplateCommand::Delete => Err(Self::not_found()),
        }
    }

    fn evolve(&mut self, event: TemplateEvent) {
        self.exists = matches!(event, TemplateEvent::Created { .. });
    }
}

impl Blueprint {
    /// For a template from elsewhere: tags that would be refused for their number go into the description.
    pub fn fitted(mut self) -> Self {
        if self.tags.len() > MAX_TAGS {
            let rest = self.tags.split_off(MAX_TAGS).join(", ");
            self.description = format!("{}\n\nMore tags: {rest}", self.description);
        }
        self
    }

    fn checked(self) -> Result<Self, Refusal> {
        let required = |field: &str, text| {
            name(field, Some(text), MAX_NAME)?.ok_or_else(|| Refusal::Invalid(format!("{field} is required")))
        };
        let title = required("name", self.name)?;
        Charter::check_size(self.default_members.len())?;
        self.workflow.as_ref().map(Graph::dependencies).transpose()?;
        let seat = |seat: Seat| {
            Ok(Seat {
                id: name("id", seat.id.map(|id| id.to_string()), MAX_NAME)?.map(MemberId::new),
                persona: required("persona", seat.persona)?,
                role: seat.role,
                system_prompt: name("systemPrompt", seat.system_prompt, MAX_PROMPT)?,
                model: name("model", seat.model, MAX_MODEL)?,
                backend_override: name("backendOverride", seat.backend_override, MAX_NAME)?,
                profile_name: name("profileName", seat.profile_name, MAX_NAME)?,
            })
        };
        Ok(Self {
            name: title,
            description: name("description", Some(self.description), MAX_GOAL)?.unwrap_or_default(),
            icon: name("icon", Some(self.icon), MAX_EMOJI)?.unwrap_or_else(|| "🤖".into()),
            category: self.category,
            default_goal: name("defaultGoal", Some(self.default_goal), MAX_GOAL)?.unwrap_or_default(),
            default_members: self.default_members.into_iter().map(seat).collect::<Result<_, Refusal>>()?,
            tags: tags(self.tags)?,
            conductor_config: self.conductor_config.filter(|_| self.category == Category::Conductor),
            workflow: self.workflow,
        })
    }
}
