//! What 1.20 stored, as commands. It checked little, so a missing or unknown value is the usual one.

use std::collections::BTreeMap;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Deserializer};
use serde_json::{Value, json};
use studio_domain::agent::{MAX_TAGS, PersonaEdit};
use studio_domain::crew::{Charter, CrewCommand, CrewStatus, MAX_ACTIVITY, Member, MemberStatus, Post, Role, Tally};
use studio_domain::output::OutputCommand;
use studio_domain::session::MAX_TITLE;
use studio_domain::task::{Column, Edit, Order, Priority, Provenance, SourceType, TaskCommand};
use studio_domain::template::{Blueprint, Category, ConductorConfig, Seat};
use studio_domain::workflow::{Edge, Graph, Node};
use studio_domain::{CallId, MemberId, Millis, Price, Usage};
use studio_runtime::{Heirloom, OldCard, OldCrew, OldSession, PastTurn, key_of};

use super::old_events::{self, CardHistory};
use crate::wire::looks::colour_of;

pub struct Placed<T> {
    pub item: T,
    /// Its key in its file's map.
    pub key: String,
    pub place: String,
}

impl<T> Placed<T> {
    fn into_heirloom<U>(self, times: (Option<Millis>, Option<Millis>), convert: impl FnOnce(T) -> U) -> Heirloom<U> {
        let created_at = times.0.or(times.1).unwrap_or_else(studio_store::now);
        Heirloom {
            place: self.place,
            id: self.key,
            created_at,
            updated_at: times.1.unwrap_or(created_at),
            content: convert(self.item),
        }
    }
}

/// One of an enum's words, in any case.
pub fn word<'de, D: Deserializer<'de>, T: DeserializeOwned + Default>(field: D) -> Result<T, D::Error> {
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
    pub fn convert(old: Placed<Self>) -> Heirloom<PersonaEdit> {
        let times = (old.item.created_at, old.item.updated_at);
        old.into_heirloom(times, |it| PersonaEdit {
            name: Some(it.name),
            emoji: it.emoji,
            colour: it.color.as_deref().and_then(colour_of),
            role: it.role_label,
            prompt: it.system_prompt,
            model: it.model,
            // 1.20 itself kept no more.
            tags: it.tags.map(|tags| tags.into_iter().take(MAX_TAGS).collect()),
        })
    }
}

#[derive(Deserialize)]
struct OldSeat {
    persona: String,
    #[serde(default, deserialize_with = "word")]
    role: Role,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Template {
    name: String,
    description: Option<String>,
    icon: Option<String>,
    #[serde(default, deserialize_with = "word")]
    category: Option<Category>,
    template_type: Option<String>,
    default_goal: Option<String>,
    default_members: Vec<OldSeat>,
    tags: Option<Vec<String>>,
    conductor_config: Option<ConductorConfig>,
    created_at: Option<Millis>,
}

impl Template {
    pub fn convert(old: Placed<Self>) -> Heirloom<Blueprint> {
        let times = (old.item.created_at, None);
        old.into_heirloom(times, |it| {
            Blueprint {
                name: it.name,
                description: it.description.unwrap_or_default(),
                icon: it.icon.unwrap_or_default(),
                category: match it.template_type.as_deref() {
                    Some("conductor") => Category::Conductor,
                    _ => it.category.unwrap_or(Category::Operations),
                },
                default_goal: it.default_goal.unwrap_or_default(),
                default_members: it
                    .default_members
                    .into_iter()
                    .map(|OldSeat { persona, role }| Seat { persona, role, ..Seat::default() })
                    .collect(),
                tags: it.tags.unwrap_or_default(),
                conductor_config: it.conductor_config,
                workflow: None,
            }
            .fitted()
        })
    }
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Task {
    title: String,
    description: Option<String>,
    #[serde(default, deserialize_with = "word")]
    column: Column,
    #[serde(default, deserialize_with = "word")]
    priority: Priority,
    assignee: Option<String>,
    tags: Option<Vec<String>>,
    due_date: Option<String>,
    position: Option<f64>,
    #[serde(default, deserialize_with = "word")]
    source_type: SourceType,
    source_id: Option<String>,
    source_links: Option<Vec<String>>,
    created_by: Option<String>,
    created_at: Option<Millis>,
    updated_at: Option<Millis>,
}

impl Task {
    /// A card that only the events know, if they have its creation and its deletion.
    pub fn deleted(id: &str, known: &CardHistory) -> Option<Placed<Self>> {
        let (created_at, title, source_type) = known.created.clone().filter(|_| known.deleted_at.is_some())?;
        let column = known.moves.last().map(|(_, column)| *column).unwrap_or_default();
        let item = Self { title, source_type, column, created_at: Some(created_at), ..Self::default() };
        Some(Placed { item, key: id.to_owned(), place: format!("{}, card {id}", old_events::FILE) })
    }

    /// The events do not say where a card began. One that has moved is taken to have begun in 1.20's default column.
    pub fn convert(old: Placed<Self>, known: CardHistory) -> Heirloom<OldCard> {
        let (created_at, updated_at) = (old.item.created_at, old.item.updated_at);
        let to = |column| TaskCommand::Move { column, order: None };
        let mut history: Vec<_> = known.moves.iter().map(|(at, column)| (*at, to(*column))).collect();
        let last_move = known.moves.last();
        if let Some((at, _)) = last_move.filter(|(_, column)| *column != old.item.column) {
            history.push((updated_at.unwrap_or(*at), to(old.item.column)));
        }
        let last_known = history.last().map(|(at, _)| *at).or(created_at);
        history.extend(
            updated_at.filter(|at| last_known.is_some_and(|last| *at > last)).map(|at| (at, TaskCommand::Touch)),
        );
        history.extend(known.deleted_at.map(|at| (at, TaskCommand::Delete)));
        let created = created_at.unwrap_or_default().0 as f64;
        old.into_heirloom((created_at, updated_at), |it| OldCard {
            history,
            create: TaskCommand::Create {
                card: Edit {
                    title: Some(it.title),
                    description: it.description,
                    priority: Some(it.priority),
                    assignee: Some(it.assignee),
                    tags: it.tags,
                    due_date: Some(it.due_date),
                    source_links: it.source_links,
                }
                .fitted(),
                column: if last_move.is_some() { Column::Backlog } else { it.column },
                order: Order(vec![it.position.unwrap_or(created), created]),
                from: Provenance {
                    source_type: it.source_type,
                    source_id: it.source_id,
                    created_by: it.created_by.unwrap_or_default(),
                },
            },
        })
    }
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct OldNode {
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
    tasks: Vec<OldNode>,
    edges: Option<Vec<Edge>>,
    created_at: Option<Millis>,
    updated_at: Option<Millis>,
}

impl Workflow {
    fn convert(mut old: Placed<Self>) -> Heirloom<Graph> {
        let node = |(number, it): (u32, OldNode)| Node {
            id: it.id,
            label: it.label.unwrap_or_default(),
            prompt: it.prompt.unwrap_or_default(),
            assignee_id: it.assignee_id,
            x: it.x.unwrap_or(f64::from(80 + 220 * (number % 4))),
            y: it.y.unwrap_or(f64::from(80 + 120 * (number / 4))),
        };
        let times = (old.item.created_at, old.item.updated_at);
        old.key = old.item.id.take().unwrap_or_default();
        old.into_heirloom(times, |it| Graph {
            tasks: (0..).zip(it.tasks).map(node).collect(),
            edges: it.edges.unwrap_or_default(),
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
    /// At the one rate that gives the cost which 1.20 showed.
    fn tally(self, session: &str) -> Tally {
        let (input_tokens, output_tokens) = (self.input_tokens.unwrap_or(0), self.output_tokens.unwrap_or(0));
        let usage = Usage { input_tokens, output_tokens, ..Usage::default() };
        let rate =
            self.estimated_cost_usd.map(|cost| cost * 1e6 / usage.total() as f64).filter(|rate| rate.is_finite());
        let price = rate.map(|rate| Price { input: rate, output: rate, blended: true, ..Price::FREE });
        Tally {
            session_key: key_of(session).to_string(),
            display_name: self.display_name.unwrap_or_default(),
            model: self.model,
            usage,
            price,
        }
    }
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct OldMember {
    id: MemberId,
    session_key: String,
    persona: String,
    #[serde(default, deserialize_with = "word")]
    role: Role,
    model: Option<String>,
    profile_name: Option<String>,
    #[serde(default, deserialize_with = "word")]
    status: MemberStatus,
    last_activity: Option<String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Crew {
    name: String,
    goal: Option<String>,
    #[serde(default, deserialize_with = "word")]
    status: CrewStatus,
    members: Vec<OldMember>,
    created_at: Option<Millis>,
    updated_at: Option<Millis>,
}

impl Crew {
    pub fn convert(old: Placed<Self>, workflow: Option<Placed<Workflow>>, costs: Option<Costs>) -> Heirloom<OldCrew> {
        let times = (old.item.created_at, old.item.updated_at);
        let at = times.1.or(times.0).unwrap_or_else(studio_store::now);
        old.into_heirloom(times, |it| {
            let usage = |(session, cost): (String, Cost)| {
                (cost.last_updated_at.unwrap_or(at), CrewCommand::ReportUsage(cost.tally(&session)))
            };
            let mut reports: Vec<_> = costs.into_iter().flat_map(|costs| costs.members).map(usage).collect();
            reports.push((at, CrewCommand::SetStatus(it.status)));
            let mut members = Vec::new();
            for OldMember { id, session_key, persona, role, model, profile_name: profile, status, last_activity } in
                it.members
            {
                // One that 1.20 left running is not.
                let status = Some(if status == MemberStatus::Running { MemberStatus::Idle } else { status });
                let activity = last_activity.map(|said| said.chars().take(MAX_ACTIVITY).collect());
                reports.push((at, CrewCommand::ReportMember { member: id.clone(), status, activity }));
                let post = Post { persona, role, model, profile, ..Post::default() };
                members.push(Member { id, session_key: key_of(&session_key), agent: None, post });
            }
            let charter = Charter { name: it.name, goal: it.goal.unwrap_or_default(), members };
            OldCrew { charter, reports, workflow: workflow.map(Workflow::convert) }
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
    /// Where each session has a file of its own.
    messages: Option<Vec<Message>>,
    created_at: Option<Millis>,
    updated_at: Option<Millis>,
}

impl Session {
    pub fn convert(old: Placed<Self>, messages: Option<Vec<Message>>) -> Heirloom<OldSession> {
        let times = (old.item.created_at, old.item.updated_at);
        old.into_heirloom(times, |it| {
            let (mut turns, mut at) = (Vec::<PastTurn>::new(), times.0.unwrap_or_default());
            for message in messages.or(it.messages).unwrap_or_default() {
                at = message.timestamp.unwrap_or(at);
                let is_prompt = ["user", "system"].contains(&&*message.role.to_lowercase());
                turns.extend((is_prompt || turns.is_empty()).then(|| PastTurn { began_at: at, ..PastTurn::default() }));
                let Some(turn) = turns.last_mut() else { continue };
                if is_prompt {
                    turn.prompt = message.content.unwrap_or_default();
                } else {
                    let said = message.said_in(turn);
                    turn.output.extend(said.into_iter().map(|command| (at, command)));
                }
            }
            OldSession { title: it.title.map(|title| title.chars().take(MAX_TITLE).collect()), model: it.model, turns }
        })
    }
}

impl Message {
    fn said_in(self, turn: &mut PastTurn) -> Vec<OutputCommand> {
        let (text, unnamed) = (self.content.unwrap_or_default(), format!("call-{}", turn.output.len()));
        if self.role.to_lowercase().starts_with("tool") {
            let (message, call_id) = (turn.replies.max(1), CallId::new(self.tool_call_id.unwrap_or(unnamed)));
            turn.replies = message;
            // Starting a call that has started changes nothing.
            let name = self.tool_name.unwrap_or_else(|| "tool".into());
            let start = OutputCommand::StartTool { message, call_id: call_id.clone(), name, arguments: json!({}) };
            return vec![start, OutputCommand::FinishTool { message, call_id, result: text, failed: false }];
        }
        (turn.replies, turn.is_complete) = (turn.replies + 1, true);
        let start = |(number, call): (usize, &Value)| {
            let function = if call["function"].is_object() { &call["function"] } else { call };
            let written = function.get("arguments").unwrap_or(&function["args"]);
            OutputCommand::StartTool {
                message: turn.replies,
                call_id: CallId::new(call["id"].as_str().map_or_else(|| format!("{unnamed}-{number}"), str::to_owned)),
                name: function["name"].as_str().unwrap_or("tool").to_owned(),
                arguments: written
                    .as_str()
                    .and_then(|text| serde_json::from_str(text).ok())
                    .unwrap_or_else(|| written.clone()),
            }
        };
        let calls = self.tool_calls.as_ref().and_then(Value::as_array).into_iter().flatten().enumerate().map(start);
        [OutputCommand::Close { message: turn.replies, text, reasoning: None }].into_iter().chain(calls).collect()
    }
}
