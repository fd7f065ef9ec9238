//! Runs, approvals, and the turns that they make up.

use serde::Serialize;
use serde_json::Value;
use studio_domain::approvals::approval::{ApprovalScope, Verdict};
use studio_domain::approvals::approver::Approver;
use studio_domain::chat::run::{Attachment, FailureCause, RunCost};
use studio_domain::gate::record::CallKey;
use studio_domain::jobs::job;
use studio_domain::spending::budget::BudgetHold;
use studio_domain::spending::pricing::PriceSource;
use studio_domain::{
    AgentId, ApprovalId, CallId, ContextUse, DispatchId, GrantId, Millis, Position, Price, Problem, RuleId, RunId,
    SessionKey, Usage, UserId, problem,
};
use studio_projections::approvals::requests::{ApprovalRow, ApprovalStatus};
use studio_projections::chat::messages::{MessageRow, ToolCall};
use studio_projections::chat::runs::RunStatus;
use studio_projections::chat::turns;
use studio_projections::chat::versions::{ChatVersions, TurnVersions};
use studio_projections::teams::waiting::WaitReason;
use utoipa::ToSchema;

use super::room::RoomTurn;
use crate::http::format::iso;
use crate::routes::gate::dto::{Question, Steer, Subagent};
use crate::routes::projects::dto::TurnChanges;

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct Run {
    id: RunId,
    /// Whose turn it is.
    user_id: UserId,
    session_key: SessionKey,
    status: RunStatus,
    backend: String,
    /// The agent whose persona answers it.
    agent_id: Option<AgentId>,
    /// The model that was asked for, else the one that answered.
    #[schema(required)]
    model: Option<String>,
    /// All that the agent has said, with a blank line between messages.
    output: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    #[serde(serialize_with = "crate::http::language::optional_error")]
    error: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    cause: Option<FailureCause>,
    /// The code of `error`. It is absent if the error is in a backend's own words.
    #[serde(skip_serializing_if = "Option::is_none")]
    code: Option<&'static str>,
    /// Zeros while `priceSource` is absent.
    usage: Usage,
    /// Null if the usage or the price is not known.
    #[schema(required)]
    cost_usd: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    price: Option<Price>,
    /// Absent if the usage is not known.
    #[serde(skip_serializing_if = "Option::is_none")]
    price_source: Option<PriceSource>,
    #[serde(skip_serializing_if = "Option::is_none")]
    context: Option<ContextUse>,
    /// If it is a summary, the `position` of the last run that it covers.
    #[serde(skip_serializing_if = "Option::is_none")]
    summary_through: Option<Position>,
    /// It asks the model for the session's title. It has a `summaryThrough`, but stands in for no turn.
    writes_title: bool,
    /// When Hermes compacted the conversation in this turn. Only a turn at the gate shows that.
    compacted_at: Vec<Millis>,
    /// After its reply, Hermes has begun to review its memory and skills. The turn's usage includes that.
    has_review: bool,
    /// The dispatch that it is a step of.
    #[serde(skip_serializing_if = "Option::is_none")]
    dispatch_id: Option<DispatchId>,
    /// It belongs to a job run with the same id, whose result is delivered to the job's channels.
    is_job_run: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    held_by: Option<BudgetHold>,
    /// What it is waiting for, if it is open and not making progress.
    #[serde(skip_serializing_if = "Option::is_none")]
    waiting_for: Option<WaitReason>,
    /// If it waits for a budget or for its gateway, the reason in words.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[serde(serialize_with = "crate::http::language::optional_error")]
    reason: Option<String>,
    /// The turn goes through the gate. It can be steered, its `usage` grows with each model call, and those calls are recorded.
    gated: bool,
    stop_requested: bool,
    /// The position of its request in the log, which `before` takes.
    position: Position,
    correlation_id: String,
    requested_at: Millis,
    started_at: Option<Millis>,
    ended_at: Option<Millis>,
}

impl From<&turns::Turn> for Run {
    fn from(turn: &turns::Turn) -> Self {
        let run = turn.run.clone();
        let spend = turn.run.spend.as_ref();
        let waiting_for = run.wait_reason();
        let for_gateway = (waiting_for == Some(WaitReason::Gateway)).then(|| problem::waits_for_gateway().to_string());
        Self {
            is_job_run: run.session_key == job::session_of(run.id.as_str()),
            id: run.id,
            user_id: run.user,
            session_key: run.session_key,
            status: run.status,
            backend: run.backend,
            agent_id: run.agent,
            model: run.model.or_else(|| spend?.model.clone()),
            output: turn.output(),
            code: run.failure.as_ref().and_then(|failure| Problem::from_text(&failure.message).code()),
            cause: run.failure.as_ref().map(|failure| failure.cause),
            error: run.failure.map(|failure| failure.message),
            usage: spend.map(|spend| spend.usage).unwrap_or_default(),
            cost_usd: spend.and_then(RunCost::cost_usd),
            price: spend.and_then(|spend| spend.price),
            price_source: spend.map(|spend| spend.price_source),
            context: spend.map(|spend| spend.context),
            summary_through: run.summary_through,
            writes_title: run.writes_title,
            compacted_at: run.compacted_at,
            has_review: run.has_review,
            dispatch_id: run.dispatch,
            waiting_for,
            reason: run.hold.as_ref().map(BudgetHold::reason).or(for_gateway),
            gated: run.is_gated,
            held_by: run.hold,
            stop_requested: run.stop_requested,
            position: run.position,
            correlation_id: run.correlation_id,
            requested_at: run.requested_at,
            started_at: run.started_at,
            ended_at: run.ended_at,
        }
    }
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct Approval {
    id: ApprovalId,
    session_key: SessionKey,
    run_id: RunId,
    /// The whole command.
    action: String,
    /// Why the backend asks.
    context: String,
    /// Pending until the backend has the answer.
    status: ApprovalStatus,
    tool: Option<String>,
    /// Studio asked, because of the mode or a rule, and Hermes saw no danger. `context` then holds the call's other arguments.
    screened: bool,
    /// The number of the message, and its tool call, that waits for this.
    message: Option<u32>,
    call_id: Option<CallId>,
    /// The backend's names for the kinds of danger.
    patterns: Vec<String>,
    /// Where it would run, if that is known. `.` is wherever the backend's agent starts.
    folder: Option<String>,
    /// What a write would change, as a unified diff.
    #[serde(skip_serializing_if = "Option::is_none")]
    diff: Option<String>,
    /// Approving it lets the call run outside the sandbox.
    leaves_sandbox: bool,
    /// The subagent that made the call.
    #[serde(skip_serializing_if = "Option::is_none")]
    subagent: Option<CallKey>,
    /// Whether a denial can carry a `reason` for the model.
    takes_reason: bool,
    /// The reason that it was denied with.
    #[serde(skip_serializing_if = "Option::is_none")]
    reason: Option<String>,
    /// Whether a lasting approval can have a `pattern`.
    can_widen: bool,
    /// The pattern that the approval was widened to.
    #[serde(skip_serializing_if = "Option::is_none")]
    pattern: Option<String>,
    /// The scopes that it can be approved with.
    scopes: Vec<ApprovalScope>,
    #[serde(skip_serializing_if = "Option::is_none")]
    verdict: Option<Verdict>,
    #[serde(skip_serializing_if = "Option::is_none")]
    scope: Option<ApprovalScope>,
    /// The person's name, or `user` for someone who is alone; `grant`, with `grantIds`; `rule`, with `ruleId`; or `agent` if it was allowed at the backend.
    #[serde(skip_serializing_if = "Option::is_none")]
    decided_by: Option<String>,
    /// The id of the person who decided.
    #[serde(skip_serializing_if = "Option::is_none")]
    decided_by_user_id: Option<UserId>,
    /// The id of the person whose turn it is.
    requested_by: UserId,
    /// What a rule asks of whoever approves it.
    #[serde(flatten)]
    approver: Approver,
    grant_ids: Vec<GrantId>,
    #[serde(skip_serializing_if = "Option::is_none")]
    rule_id: Option<RuleId>,
    /// Why the last answer did not arrive. It can be given again.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[serde(serialize_with = "crate::http::language::optional_error")]
    delivery_error: Option<String>,
    position: Position,
    requested_at: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    expires_at: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    settled_at: Option<String>,
}

impl From<ApprovalRow> for Approval {
    fn from(row: ApprovalRow) -> Self {
        let question = row.question;
        let decision = row.answer.as_ref().map(|answer| &answer.decision);
        let grant_ids = decision.map(|decision| decision.grants.clone()).unwrap_or_default();
        let decider = row.answer.as_ref().map(|answer| match answer.decision.rule {
            Some(_) => "rule",
            None if grant_ids.is_empty() => row.decider_name.as_deref().unwrap_or(answer.by.as_str()),
            None => "grant",
        });
        Self {
            can_widen: question.can_widen(),
            takes_reason: question.gate.is_some(),
            leaves_sandbox: question.gate.as_ref().is_some_and(|gate| gate.leaves_sandbox),
            subagent: question.gate.as_ref().and_then(|gate| gate.subagent.clone()),
            diff: question.gate.and_then(|gate| gate.diff),
            reason: decision.and_then(|decision| decision.reason.clone()),
            pattern: decision.and_then(|decision| decision.pattern.clone()),
            folder: question.folder,
            id: row.id,
            session_key: row.session_key,
            run_id: row.run_id,
            action: question.action,
            context: question.reason,
            status: row.status,
            tool: question.tool,
            screened: question.from_plugin,
            message: question.call.as_ref().map(|call| call.message),
            call_id: question.call.map(|call| call.id),
            patterns: question.patterns,
            scopes: question.scopes,
            verdict: decision.map(|decision| decision.verdict),
            scope: decision.filter(|decision| decision.verdict == Verdict::Approve).map(|decision| decision.scope),
            decided_by: decider.map(str::to_owned),
            decided_by_user_id: row.answer.as_ref().and_then(|answer| answer.by.user_id()),
            requested_by: row.requester,
            approver: question.approver,
            grant_ids,
            rule_id: decision.and_then(|decision| decision.rule.clone()),
            delivery_error: row.delivery_error,
            position: row.position,
            requested_at: iso(row.requested_at),
            expires_at: row.expires_at.map(iso),
            settled_at: row.settled_at.map(iso),
        }
    }
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct Turn {
    run: Run,
    /// Absent for someone who is alone.
    #[serde(skip_serializing_if = "Option::is_none")]
    author: Option<Author>,
    #[serde(skip_serializing_if = "Option::is_none")]
    room: Option<RoomTurn>,
    text: String,
    attachments: Vec<Attachment>,
    replies: Vec<Reply>,
    approvals: Vec<Approval>,
    questions: Vec<Question>,
    steers: Vec<Steer>,
    subagents: Vec<Subagent>,
    /// The turn comes from a session that this one was forked from, and is shown as it was at the fork.
    inherited: bool,
    /// It is inherited from another version of the same chat, so to the user it is the chat's own.
    from_same_chat: bool,
    /// Present if the turn has been edited or regenerated in this chat.
    #[serde(skip_serializing_if = "Option::is_none")]
    versions: Option<TurnVersions>,
    /// Present once it has ended, if it changed files.
    #[serde(skip_serializing_if = "Option::is_none")]
    changes: Option<TurnChanges>,
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct Reply {
    number: u32,
    text: String,
    /// How many `message.delta` events `text` holds. The next has this as its `part`.
    parts: u32,
    complete: bool,
    reasoning: String,
    /// How many `message.reasoned` events `reasoning` holds.
    reasoning_parts: u32,
    tools: Vec<Tool>,
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct Tool {
    id: CallId,
    name: String,
    arguments: Value,
    /// Null until it has finished.
    result: Option<String>,
    failed: bool,
    started_at: Millis,
    ended_at: Option<Millis>,
}

impl From<ToolCall> for Tool {
    fn from(call: ToolCall) -> Self {
        Self {
            id: call.id,
            name: call.name,
            arguments: call.arguments,
            failed: call.outcome.as_ref().is_some_and(|outcome| outcome.failed),
            started_at: call.started_at,
            ended_at: call.outcome.as_ref().map(|outcome| outcome.at),
            result: call.outcome.map(|outcome| outcome.result),
        }
    }
}

impl Turn {
    pub fn in_chat(turn: turns::Turn, chat: &ChatVersions) -> Self {
        let from_same_chat = turn.inherited && chat.0.iter().any(|version| version.key == turn.run.session_key);
        Self { from_same_chat, versions: chat.of_turn(&turn.run), ..turn.into() }
    }
}

impl From<turns::Turn> for Turn {
    fn from(turn: turns::Turn) -> Self {
        let reply = |MessageRow { number, text, parts, complete, reasoning, reasoning_parts, tools, .. }| Reply {
            number,
            text,
            parts,
            complete,
            reasoning,
            reasoning_parts,
            tools: tools.into_iter().map(Tool::from).collect(),
        };
        let (run, author) = (Run::from(&turn), Author::of(&turn));
        let room = RoomTurn::of(&turn);
        let mut messages = turn.messages.into_iter();
        let (text, attachments) = messages.next().map(|prompt| (prompt.text, prompt.attachments)).unwrap_or_default();
        let approvals = turn.approvals.into_iter().map(Approval::from).collect();
        Self {
            run,
            author,
            room,
            text,
            attachments,
            replies: messages.map(reply).collect(),
            approvals,
            questions: turn.questions.into_iter().map(Question::from).collect(),
            steers: turn.steers.into_iter().map(Steer::from).collect(),
            subagents: turn.subagents.into_iter().map(Subagent::from).collect(),
            inherited: turn.inherited,
            from_same_chat: false,
            versions: None,
            changes: turn.changes.and_then(TurnChanges::of),
        }
    }
}

#[derive(Serialize, ToSchema)]
pub struct Author {
    id: UserId,
    name: String,
}

impl Author {
    pub fn of(turn: &turns::Turn) -> Option<Self> {
        Some(Self { id: turn.run.user.clone(), name: turn.author.clone()? })
    }
}
