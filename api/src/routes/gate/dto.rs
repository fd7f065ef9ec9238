//! What a turn shows of the gate: its questions, its steering messages and its subagents.

use serde::Serialize;
use studio_domain::UserId;
use studio_domain::chat::run::RunCost;
use studio_domain::gate::question::QuestionCause;
use studio_domain::gate::record::{CallKey, SubagentOutcome};
use studio_domain::{CallId, Millis, Position, QuestionId, RunId, SessionKey, Usage};
use studio_projections::gate::questions::{QuestionRow, QuestionStatus};
use studio_projections::gate::steers::SteerRow;
use studio_projections::gate::subagents::SubagentRow;
use utoipa::ToSchema;

use crate::http::format::iso;
use crate::http::language;
use crate::routes::chat::dto::turn::Tool;

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct Question {
    id: QuestionId,
    session_key: SessionKey,
    run_id: RunId,
    pub question: String,
    /// Suggestions. Any other text is an answer too.
    choices: Vec<String>,
    status: QuestionStatus,
    /// `agent` for the tool `ask_user`. Studio asks the others, and their choices are `Continue` and `Stop`.
    cause: QuestionCause,
    /// The number of the message that the agent asked it in.
    message: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    answer: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    answered_by: Option<String>,
    position: Position,
    asked_at: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    expires_at: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    settled_at: Option<String>,
}

impl From<QuestionRow> for Question {
    fn from(row: QuestionRow) -> Self {
        let prompt = row.prompt;
        Self {
            id: row.id,
            session_key: row.session_key,
            run_id: row.run_id,
            question: if prompt.cause == QuestionCause::Agent {
                prompt.text
            } else {
                language::translated(&prompt.text)
            },
            choices: prompt.choices,
            status: row.status,
            cause: prompt.cause,
            message: prompt.message,
            answer: row.answer,
            answered_by: row.answered_by.map(|actor| actor.to_string()),
            position: row.position,
            asked_at: iso(row.asked_at),
            expires_at: row.expires_at.map(iso),
            settled_at: row.settled_at.map(iso),
        }
    }
}

/// A message that was sent to a running turn.
#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct Steer {
    text: String,
    author_id: UserId,
    /// The number of the first reply that the model wrote after reading it. Null until then, and for good if the turn
    /// ended first: it then became the next message.
    #[schema(required)]
    before_message: Option<u32>,
    position: Position,
    sent_at: Millis,
}

impl From<SteerRow> for Steer {
    fn from(SteerRow { user, text, before_message, position, sent_at, .. }: SteerRow) -> Self {
        Self { author_id: user, text, before_message, position, sent_at }
    }
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct Subagent {
    key: CallKey,
    /// The subagent that started it. Null if the turn's own agent did.
    #[schema(required)]
    parent: Option<CallKey>,
    /// The number of the message, and its tool call, that it works for.
    message: u32,
    call_id: CallId,
    goal: String,
    /// Null until it has ended, and for good if the turn ended first.
    #[schema(required)]
    outcome: Option<SubagentOutcome>,
    tools: Vec<Tool>,
    /// The ids of those of its calls that wait for an approval, their own or another's.
    waiting_calls: Vec<CallKey>,
    /// Its own model calls, without those of its subagents.
    usage: Usage,
    #[schema(required)]
    cost_usd: Option<f64>,
    started_at: Millis,
    ended_at: Option<Millis>,
}

impl From<SubagentRow> for Subagent {
    fn from(row: SubagentRow) -> Self {
        Self {
            key: row.key,
            parent: row.parent,
            message: row.message,
            call_id: row.call_id,
            goal: row.goal,
            outcome: row.outcome,
            waiting_calls: row.waiting_calls,
            tools: row.tools.into_iter().map(Tool::from).collect(),
            usage: row.spend.as_ref().map(|spend| spend.usage).unwrap_or_default(),
            cost_usd: row.spend.as_ref().and_then(RunCost::cost_usd),
            started_at: row.started_at,
            ended_at: row.ended_at,
        }
    }
}
