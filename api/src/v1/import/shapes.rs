//! Converts what 1.20 stored into commands. 1.20 validated little, so a missing or unknown value becomes the default.

use std::collections::BTreeMap;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Deserializer};
use serde_json::{Value, json};
use studio_domain::chat::output::OutputCommand;
use studio_domain::chat::session::MAX_TITLE;
use studio_domain::teams::agent::{MAX_TAGS, PersonaEdit};
use studio_domain::teams::crew::{
    CrewCommand, CrewRole, CrewSpec, CrewStatus, MAX_ACTIVITY, Member, MemberSpec, MemberStatus, UsageReport,
};
use studio_domain::teams::task::{CardEdit, CardSource, Column, Priority, SortKey, SourceType, TaskCommand};
use studio_domain::teams::template::{Category, ConductorConfig, TemplateMember, TemplateSpec};
use studio_domain::teams::workflow::{WorkflowEdge, WorkflowGraph, WorkflowNode};
use studio_domain::{CallId, MemberId, Millis, Price, Usage};
use studio_runtime::PastTurn;
use studio_runtime::v1::import::{LegacyCard, LegacyCrew, LegacyRecord, LegacySession, legacy_session_key};

use super::events_db::{self, CardHistory};
use crate::routes::teams::dto::appearance::colour_of;

pub struct Located<T> {
    pub item: T,
    /// Its key in its file's map.
    pub key: String,
    pub location: String,
}

impl<T> Located<T> {
    fn into_record<U>(self, times: (Option<Millis>, Option<Millis>), convert: impl FnOnce(T) -> U) -> LegacyRecord<U> {
        let created_at = times.0.or(times.1).unwrap_or_else(studio_runtime::log::now);
        LegacyRecord {
            location: self.location,
            id: self.key,
            created_at,
            updated_at: times.1.unwrap_or(created_at),
            content: convert(self.item),
        }
    }
}

/// Reads an enum's variant in any letter case. An unknown value gives the default.
pub fn lenient_enum<'de, D: Deserializer<'de>, T: DeserializeOwned + Default>(field: D) -> Result<T, D::Error> {
    let written = Value::deserialize(field)?.as_str().map(|word| word.trim().to_lowercase());
    Ok(serde_json::from_value(json!(written)).unwrap_or_default())
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Agent {
    name: String,
    emoji: Option<String>,
    color: Option<String>,
    role_label: Option<String>,
    system_prompt: Option<String>,
    model: Option<String>,
    tags: Option<Vec<String>>,
    created_at: Option<Millis>,
    updated_at: Option<Millis>,
}

impl Agent {
    pub fn convert(old: Located<Self>) -> LegacyRecord<PersonaEdit> {
        let times = (old.item.created_at, old.item.updated_at);
        old.into_record(times, |item| PersonaEdit {
            mode: None,
            name: Some(item.name),
            emoji: item.emoji,
            colour: item.color.as_deref().and_then(colour_of),
            role: item.role_label,
            prompt: item.system_prompt,
            model: item.model,
            // 1.20 itself kept no more.
            tags: item.tags.map(|tags| tags.into_iter().take(MAX_TAGS).collect()),
        })
    }
}

#[derive(Deserialize)]
struct LegacyTemplateMember {
    persona: String,
    #[serde(default, deserialize_with = "lenient_enum")]
    role: CrewRole,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Template {
    name: String,
    description: Option<String>,
    icon: Option<String>,
    #[serde(default, deserialize_with = "lenient_enum")]
    category: Option<Category>,
    template_type: Option<String>,
    default_goal: Option<String>,
    default_members: Vec<LegacyTemplateMember>,
    tags: Option<Vec<String>>,
    conductor_config: Option<ConductorConfig>,
    created_at: Option<Millis>,
}

impl Template {
    pub fn convert(old: Located<Self>) -> LegacyRecord<TemplateSpec> {
        let times = (old.item.created_at, None);
        old.into_record(times, |item| {
            TemplateSpec {
                name: item.name,
                description: item.description.unwrap_or_default(),
                icon: item.icon.unwrap_or_default(),
                category: match item.template_type.as_deref() {
                    Some("conductor") => Category::Conductor,
                    _ => item.category.unwrap_or(Category::Operations),
                },
                default_goal: item.default_goal.unwrap_or_default(),
                default_members: item
                    .default_members
                    .into_iter()
                    .map(|LegacyTemplateMember { persona, role }| TemplateMember {
                        persona,
                        role,
                        ..TemplateMember::default()
                    })
                    .collect(),
                tags: item.tags.unwrap_or_default(),
                conductor_config: item.conductor_config,
                workflow: None,
            }
            .made_valid()
        })
    }
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Task {
    title: String,
    description: Option<String>,
    #[serde(default, deserialize_with = "lenient_enum")]
    column: Column,
    #[serde(default, deserialize_with = "lenient_enum")]
    priority: Priority,
    assignee: Option<String>,
    tags: Option<Vec<String>>,
    due_date: Option<String>,
    position: Option<f64>,
    #[serde(default, deserialize_with = "lenient_enum")]
    source_type: SourceType,
    source_id: Option<String>,
    source_links: Option<Vec<String>>,
    created_by: Option<String>,
    created_at: Option<Millis>,
    updated_at: Option<Millis>,
}

impl Task {
    /// A card that only the events know, if they have its creation and its deletion.
    pub fn deleted(id: &str, card_history: &CardHistory) -> Option<Located<Self>> {
        let (created_at, title, source_type) =
            card_history.created.clone().filter(|_| card_history.deleted_at.is_some())?;
        let column = card_history.moves.last().map(|(_, column)| *column).unwrap_or_default();
        let item = Self { title, source_type, column, created_at: Some(created_at), ..Self::default() };
        Some(Located { item, key: id.to_owned(), location: format!("{}, card {id}", events_db::FILE) })
    }

    /// The events do not say where a card began. One that has moved is taken to have begun in 1.20's default column.
    pub fn convert(old: Located<Self>, card_history: CardHistory) -> LegacyRecord<LegacyCard> {
        let created_at = old.item.created_at;
        let updated_at = old.item.updated_at;
        let to = |column| TaskCommand::Move { column, order: None };
        let mut history: Vec<_> = card_history.moves.iter().map(|(at, column)| (*at, to(*column))).collect();
        let last_move = card_history.moves.last();
        if let Some((at, _)) = last_move.filter(|(_, column)| *column != old.item.column) {
            history.push((updated_at.unwrap_or(*at), to(old.item.column)));
        }
        let last_known = history.last().map(|(at, _)| *at).or(created_at);
        if let Some(at) = updated_at
            && last_known.is_some_and(|last| at > last)
        {
            history.push((at, TaskCommand::Touch));
        }
        if let Some(at) = card_history.deleted_at {
            history.push((at, TaskCommand::Delete));
        }
        let created = created_at.unwrap_or_default().0 as f64;
        old.into_record((created_at, updated_at), |item| LegacyCard {
            history,
            create: TaskCommand::Create {
                card: CardEdit {
                    title: Some(item.title),
                    description: item.description,
                    priority: Some(item.priority),
                    assignee: Some(item.assignee),
                    tags: item.tags,
                    due_date: Some(item.due_date),
                    source_links: item.source_links,
                    ..CardEdit::default()
                }
                .made_valid(),
                column: if last_move.is_some() { Column::Backlog } else { item.column },
                order: SortKey(vec![item.position.unwrap_or(created), created]),
                source: CardSource {
                    source_type: item.source_type,
                    source_id: item.source_id,
                    created_by: item.created_by.unwrap_or_default(),
                },
            },
        })
    }
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct LegacyWorkflowNode {
    id: String,
    label: Option<String>,
    prompt: Option<String>,
    assignee_id: Option<MemberId>,
    x: Option<f64>,
    y: Option<f64>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Workflow {
    id: Option<String>,
    #[serde(alias = "nodes")]
    tasks: Vec<LegacyWorkflowNode>,
    edges: Option<Vec<WorkflowEdge>>,
    created_at: Option<Millis>,
    updated_at: Option<Millis>,
}

impl Workflow {
    fn convert(mut old: Located<Self>) -> LegacyRecord<WorkflowGraph> {
        let node = |(number, item): (u32, LegacyWorkflowNode)| WorkflowNode {
            id: item.id,
            label: item.label.unwrap_or_default(),
            prompt: item.prompt.unwrap_or_default(),
            assignee_id: item.assignee_id,
            x: item.x.unwrap_or(f64::from(80 + 220 * (number % 4))),
            y: item.y.unwrap_or(f64::from(80 + 120 * (number / 4))),
        };
        let times = (old.item.created_at, old.item.updated_at);
        old.key = old.item.id.take().unwrap_or_default();
        old.into_record(times, |item| WorkflowGraph {
            tasks: (0..).zip(item.tasks).map(node).collect(),
            edges: item.edges.unwrap_or_default(),
        })
    }
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Cost {
    display_name: Option<String>,
    model: Option<String>,
    input_tokens: Option<u64>,
    output_tokens: Option<u64>,
    estimated_cost_usd: Option<f64>,
    last_updated_at: Option<Millis>,
}

#[derive(Deserialize)]
pub struct Costs {
    members: BTreeMap<String, Cost>,
}

impl Cost {
    /// The usage, priced at the single rate that gives the cost which 1.20 showed.
    fn into_report(self, session: &str) -> UsageReport {
        let input_tokens = self.input_tokens.unwrap_or(0);
        let output_tokens = self.output_tokens.unwrap_or(0);
        let usage = Usage { input_tokens, output_tokens, ..Usage::default() };
        let rate =
            self.estimated_cost_usd.map(|cost| cost * 1e6 / usage.total() as f64).filter(|rate| rate.is_finite());
        let price = rate.map(|rate| Price { input: rate, output: rate, blended: true, ..Price::FREE });
        UsageReport {
            session_key: legacy_session_key(session).to_string(),
            display_name: self.display_name.unwrap_or_default(),
            model: self.model,
            usage,
            price,
        }
    }
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct LegacyMember {
    id: MemberId,
    session_key: String,
    persona: String,
    #[serde(default, deserialize_with = "lenient_enum")]
    role: CrewRole,
    model: Option<String>,
    profile_name: Option<String>,
    #[serde(default, deserialize_with = "lenient_enum")]
    status: MemberStatus,
    last_activity: Option<String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Crew {
    name: String,
    goal: Option<String>,
    #[serde(default, deserialize_with = "lenient_enum")]
    status: CrewStatus,
    members: Vec<LegacyMember>,
    created_at: Option<Millis>,
    updated_at: Option<Millis>,
}

impl Crew {
    pub fn convert(
        old: Located<Self>,
        workflow: Option<Located<Workflow>>,
        costs: Option<Costs>,
    ) -> LegacyRecord<LegacyCrew> {
        let times = (old.item.created_at, old.item.updated_at);
        let at = times.1.or(times.0).unwrap_or_else(studio_runtime::log::now);
        old.into_record(times, |item| {
            let usage = |(session, cost): (String, Cost)| {
                (cost.last_updated_at.unwrap_or(at), CrewCommand::ReportUsage(cost.into_report(&session)))
            };
            let mut reports: Vec<_> = costs.into_iter().flat_map(|costs| costs.members).map(usage).collect();
            reports.push((at, CrewCommand::SetStatus(item.status)));
            let mut members = Vec::new();
            for LegacyMember { id, session_key, persona, role, model, profile_name: profile, status, last_activity } in
                item.members
            {
                // A member that 1.20 left as running is no longer running.
                let status = Some(if status == MemberStatus::Running { MemberStatus::Idle } else { status });
                let activity = last_activity.map(|activity| activity.chars().take(MAX_ACTIVITY).collect());
                reports.push((at, CrewCommand::ReportMember { member: id.clone(), status, activity }));
                let member_spec = MemberSpec { persona, role, model, profile, ..MemberSpec::default() };
                members.push(Member {
                    id,
                    session_key: legacy_session_key(&session_key),
                    agent: None,
                    spec: member_spec,
                });
            }
            let spec =
                CrewSpec { name: item.name, goal: item.goal.unwrap_or_default(), members, ..CrewSpec::default() };
            LegacyCrew { spec, reports, workflow: workflow.map(Workflow::convert) }
        })
    }
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Message {
    role: String,
    content: Option<String>,
    timestamp: Option<Millis>,
    tool_calls: Option<Value>,
    tool_call_id: Option<String>,
    tool_name: Option<String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Session {
    title: Option<String>,
    model: Option<String>,
    /// Set only in the layout where each session has a file of its own.
    messages: Option<Vec<Message>>,
    created_at: Option<Millis>,
    updated_at: Option<Millis>,
}

impl Session {
    pub fn convert(old: Located<Self>, messages: Option<Vec<Message>>) -> LegacyRecord<LegacySession> {
        let times = (old.item.created_at, old.item.updated_at);
        old.into_record(times, |item| {
            let mut turns = Vec::<PastTurn>::new();
            let mut at = times.0.unwrap_or_default();
            for message in messages.or(item.messages).unwrap_or_default() {
                at = message.timestamp.unwrap_or(at);
                let is_prompt = ["user", "system"].contains(&&*message.role.to_lowercase());
                if is_prompt || turns.is_empty() {
                    turns.push(PastTurn { began_at: at, ..PastTurn::default() });
                }
                let Some(turn) = turns.last_mut() else { continue };
                if is_prompt {
                    turn.prompt = message.content.unwrap_or_default();
                } else {
                    let commands = message.into_commands(turn);
                    turn.output.extend(commands.into_iter().map(|command| (at, command)));
                }
            }
            LegacySession {
                title: item.title.map(|title| title.chars().take(MAX_TITLE).collect()),
                model: item.model,
                turns,
            }
        })
    }
}

impl Message {
    fn into_commands(self, turn: &mut PastTurn) -> Vec<OutputCommand> {
        let text = self.content.unwrap_or_default();
        let unnamed = format!("call-{}", turn.output.len());
        if self.role.to_lowercase().starts_with("tool") {
            let message = turn.replies.max(1);
            let call_id = CallId::new(self.tool_call_id.unwrap_or(unnamed));
            turn.replies = message;
            // Starting a call that has started changes nothing.
            let name = self.tool_name.unwrap_or_else(|| "tool".into());
            let start = OutputCommand::StartTool { message, call_id: call_id.clone(), name, arguments: json!({}) };
            return vec![start, OutputCommand::FinishTool { message, call_id, result: text, failed: false }];
        }
        turn.replies += 1;
        turn.is_complete = true;
        let start = |(number, call): (usize, &Value)| {
            let function = if call["function"].is_object() { &call["function"] } else { call };
            let arguments = function.get("arguments").unwrap_or(&function["args"]);
            OutputCommand::StartTool {
                message: turn.replies,
                call_id: CallId::new(call["id"].as_str().map_or_else(|| format!("{unnamed}-{number}"), str::to_owned)),
                name: function["name"].as_str().unwrap_or("tool").to_owned(),
                arguments: arguments
                    .as_str()
                    .and_then(|text| serde_json::from_str(text).ok())
                    .unwrap_or_else(|| arguments.clone()),
            }
        };
        let calls = self.tool_calls.as_ref().and_then(Value::as_array).into_iter().flatten().enumerate().map(start);
        [OutputCommand::CompleteMessage { message: turn.replies, text, reasoning: None }]
            .into_iter()
            .chain(calls)
            .collect()
    }
}
