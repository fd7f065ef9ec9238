//! The tools that ask an agent, and read how its turn goes.

use std::time::Duration;

use serde::Deserialize;
use serde_json::{Value, json};
use studio_domain::access::role::TokenScope;
use studio_domain::chat::run::Prompt;
use studio_domain::gate::mode::Mode;
use studio_domain::spending::budget::BudgetHold;
use studio_domain::{RunId, SessionKey};
use studio_projections::approvals::requests::ApprovalStatus;
use studio_projections::chat::messages::ToolCall;
use studio_projections::chat::turns::Turn;
use studio_projections::gate::questions::QuestionStatus;
use studio_runtime::chat::sessions::TargetRequest;
use studio_runtime::chat::turns::{self, Message, SessionTarget};
use studio_runtime::connect::agent_names;
use studio_runtime::connect::asked_turn::{AskedTurn, TurnFollower};
use utoipa::ToSchema;

use super::tool::{Caller, StudioTool, shortened};
use crate::http::error::Result;

/// Clients and proxies give up after a minute.
const MAX_WAIT_SECONDS: u64 = 50;
const MAX_TOOL_CALLS: usize = 50;

fn describe(turn: &Turn) -> Value {
    let run = &turn.run;
    let approvals = turn.approvals.iter().filter(|row| row.status == ApprovalStatus::Pending);
    let questions = turn.questions.iter().filter(|row| row.status == QuestionStatus::Pending);
    let asked: Vec<_> = approvals
        .map(|row| shortened(&row.question.action))
        .chain(questions.map(|row| shortened(&row.prompt.text)))
        .collect();
    let next_step = match run.ended_at {
        Some(_) => None,
        None if !asked.is_empty() => Some("Tell the user to answer in Studio's Inbox, then call read_run.".to_owned()),
        None => run.hold.as_ref().map(BudgetHold::reason).or(Some("Call read_run with wait_seconds.".into())),
    };
    let calls: Vec<_> = turn.replies().iter().flat_map(|reply| &reply.tools).collect();
    let describe_call = |call: &&ToolCall| {
        let outcome = call.outcome.as_ref().map_or("open", |outcome| if outcome.failed { "failed" } else { "done" });
        json!({ "name": call.name, "arguments": format!("{:.300}", call.arguments.to_string()), "outcome": outcome })
    };
    json!({
        "run_id": run.id,
        "chat_id": run.session_key,
        "status": run.status,
        "reply": shortened(&turn.output()),
        "error": run.failure.as_ref().map(|failure| &failure.message),
        "waiting_for": run.wait_reason(),
        "asked_of_user": asked,
        "next_step": next_step,
        "tool_call_count": calls.len(),
        "latest_tool_calls": Value::from_iter(calls[calls.len().saturating_sub(MAX_TOOL_CALLS)..].iter().map(describe_call)),
        "tokens": run.spend.as_ref().map(|spend| spend.usage.total()),
        "cost_usd": run.cost_usd(),
    })
}

async fn wait(caller: &Caller, mut follower: TurnFollower, seconds: u64) -> Result<()> {
    tokio::select! {
        rested = follower.until_it_rests() => Ok(rested?),
        () = tokio::time::sleep(Duration::from_secs(seconds.min(MAX_WAIT_SECONDS))) => Ok(()),
        () = caller.stopping.cancelled() => Ok(()),
    }
}

/// List the agents that can be asked, or be assigned a card.
#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct ListAgents {}

impl StudioTool for ListAgents {
    const NAME: &'static str = "list_agents";
    const SCOPE: TokenScope = TokenScope::Read;

    async fn call(self, Caller { ctx, .. }: Caller) -> Result<Value> {
        let agents = agent_names::list(&ctx).await?.into_iter();
        Ok(json!({ "agents": Value::from_iter(agents.map(|agent| json!({ "name": agent.name, "role": agent.role }))) }))
    }
}

/// Send a message to an agent, which can use its own tools, and wait for its reply. If the turn takes longer than the
/// wait or needs a person, it goes on in Studio, and read_run gives the rest.
#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct AskAgent {
    message: String,
    /// A name from list_agents.
    #[schema(nullable = false)]
    agent: Option<String>,
    /// The chat to continue. Without it, a new chat begins.
    #[schema(nullable = false)]
    chat_id: Option<String>,
    /// The name or id of the project to work in.
    #[schema(nullable = false)]
    project: Option<String>,
    /// Puts the chat in plan mode, where the agent can change nothing. Only the user can take it out again.
    #[schema(nullable = false)]
    read_only: Option<bool>,
    /// 50 by default and at most.
    #[schema(nullable = false)]
    wait_seconds: Option<u64>,
}

impl StudioTool for AskAgent {
    const NAME: &'static str = "ask_agent";
    const SCOPE: TokenScope = TokenScope::Chat;

    async fn call(self, caller: Caller) -> Result<Value> {
        let ctx = &caller.ctx;
        let agent = match &self.agent {
            Some(name) => agent_names::find(ctx, name).await?.id,
            None => None,
        };
        let message = Message {
            to: self.chat_id.map_or(SessionTarget::NewSession, |key| SessionTarget::Existing(SessionKey::new(key))),
            prompt: Prompt { text: self.message, ..Prompt::default() },
            uploads: Vec::new(),
            target: TargetRequest {
                agent: agent.map(|id| id.to_string()),
                project: agent_names::project_id(ctx, self.project.as_deref()).await?,
                mode: (self.read_only == Some(true)).then(|| Mode::Plan.as_str().to_owned()),
                ..TargetRequest::default()
            },
            keeps_mode: true,
        };
        let mut turn = AskedTurn::send(ctx, ctx.origin(), message, caller.stopping.clone()).await?;
        wait(&caller, turn.follow(), self.wait_seconds.unwrap_or(MAX_WAIT_SECONDS)).await?;
        let described = describe(&turns::find(&ctx.read().await?, &turn.run).await?);
        // From here on the caller has the run's id.
        turn.let_run();
        Ok(described)
    }
}

/// Read a turn: its status, its reply so far, its tool calls, its cost, and what it waits for.
#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct ReadRun {
    run_id: String,
    /// Wait this long for it to end or to need a person. 0 by default, and 50 at most.
    #[schema(nullable = false)]
    wait_seconds: Option<u64>,
}

impl StudioTool for ReadRun {
    const NAME: &'static str = "read_run";
    const SCOPE: TokenScope = TokenScope::Read;

    async fn call(self, caller: Caller) -> Result<Value> {
        let (ctx, id) = (&caller.ctx, RunId::new(self.run_id));
        let head = ctx.log().head().await?;
        let mut turn = turns::find(&ctx.read().await?, &id).await?;
        if let Some(seconds) = self.wait_seconds.filter(|_| turn.run.ended_at.is_none()) {
            wait(&caller, TurnFollower::new(ctx, &turn.run.session_key, &id, head), seconds).await?;
            turn = turns::find(&ctx.read().await?, &id).await?;
        }
        Ok(describe(&turn))
    }
}
