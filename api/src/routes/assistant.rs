//! The ACP agents and the bots that the config file lists.

use axum::Json;
use axum::extract::State;
use serde::{Deserialize, Serialize};
use studio_domain::SessionKey;
use studio_runtime::{AgentState, Liveness};
use utoipa::ToSchema;
use utoipa_axum::routes;

use super::Routes;
use crate::app::App;
use crate::command::{Acknowledged, Command, Done, OK};
use crate::error::Result;
use crate::moment::{At, Moment};

pub fn routes() -> Routes {
    Routes::new().routes(routes!(get_assistant)).routes(routes!(add_acp_agent))
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct AcpAgent {
    id: String,
    /// Without its arguments, which may hold secrets.
    command: String,
    state: Liveness,
    #[serde(serialize_with = "crate::language::optional_error")]
    last_error: Option<String>,
}

#[derive(Serialize, ToSchema)]
struct FoundAgent {
    id: String,
    command: String,
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct Bot {
    id: String,
    channel: &'static str,
    state: Liveness,
    #[serde(serialize_with = "crate::language::optional_error")]
    last_error: Option<String>,
    /// How many users and chats its lists have.
    admitted: usize,
    chats: Vec<BotChat>,
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct BotChat {
    chat: String,
    session_key: SessionKey,
}

#[derive(Serialize, ToSchema)]
struct AssistantState {
    ok: bool,
    /// The config file, which need not exist.
    path: String,
    /// What is wrong with it. Its last good version is in force meanwhile.
    #[serde(serialize_with = "crate::language::optional_error")]
    problem: Option<String>,
    /// A sentence for each key in it that means nothing.
    #[serde(serialize_with = "crate::language::errors")]
    warnings: Vec<String>,
    agents: Vec<AcpAgent>,
    /// Known agents on this machine that it does not list.
    found: Vec<FoundAgent>,
    bots: Vec<Bot>,
}

/// Get the state of each ACP agent and bot on this node
///
/// With `at`, the bots' chats are as they were then.
#[utoipa::path(get, path = "/api/assistant", tag = "Backends", params(At), responses((status = OK, body = AssistantState)))]
async fn get_assistant(State(app): State<App>, moment: Moment) -> Result<Json<AssistantState>> {
    let (lineup, reader, mut bots) = (app.studio.lineup(), moment.reader(&app).await?, Vec::new());
    for bot in &lineup.assistant.bots {
        let (state, chats) = (app.studio.bot_state(&bot.id), reader.chats(&bot.account()).await?);
        bots.push(Bot {
            id: bot.id.clone(),
            channel: bot.channel.name(),
            state: state.liveness,
            last_error: state.last_error,
            admitted: bot.access.allow_users.len() + bot.access.allow_chats.len(),
            chats: chats.into_iter().map(|row| BotChat { chat: row.chat, session_key: row.session }).collect(),
        });
    }
    let agents = lineup.agents.iter().map(|agent| AcpAgent {
        id: agent.id.clone(),
        command: agent.program.command.clone(),
        state: match agent.state() {
            AgentState::Starting => Liveness::Starting,
            AgentState::Running => Liveness::Running,
            AgentState::Down => Liveness::Down,
        },
        last_error: agent.last_error(),
    });
    let found = app
        .studio
        .agents_to_offer()
        .await?
        .into_iter()
        .map(|agent| FoundAgent { id: agent.id, command: agent.command });
    let (path, problem) = (lineup.path.display().to_string(), lineup.problem.clone());
    let warnings = lineup.assistant.warnings.clone();
    Ok(Json(AssistantState {
        ok: true,
        path,
        problem,
        warnings,
        agents: agents.collect(),
        found: found.collect(),
        bots,
    }))
}

#[derive(Deserialize, ToSchema)]
struct NewAcpAgent {
    /// One of `found`.
    id: String,
}

/// Add an agent that was found to the config file, and start it
#[utoipa::path(post, path = "/api/assistant/agents", tag = "Backends", request_body = NewAcpAgent, responses((status = OK, body = Acknowledged)))]
async fn add_acp_agent(State(app): State<App>, command: Command<NewAcpAgent>) -> Result<Done<Acknowledged>> {
    Ok(Done(app.studio.add_acp_agent(&command.origin, command.body.id).await?.position, OK))
}
