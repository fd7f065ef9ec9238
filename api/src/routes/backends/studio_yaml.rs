//! The ACP agents and the bots that the config file lists.

use axum::Json;
use serde::{Deserialize, Serialize};
use studio_domain::SessionKey;
use studio_domain::gate::mode::Mode;
use studio_runtime::backends::studio_yaml;
use studio_runtime::bots::{self, BotLiveness, modes};
use studio_runtime::{AgentState, Context};
use utoipa::ToSchema;

use crate::http::error::Result;
use crate::http::extract::as_of::{AsOf, AsOfQuery};
use crate::http::extract::body::Command;
use crate::http::extract::path::Path;
use crate::http::reply::{Acknowledged, Committed, OK};
use crate::http::route::routes;
use crate::routes::Routes;

pub fn routes() -> Routes {
    Routes::new()
        .routes(routes!(get_assistant => Admin))
        .routes(routes!(add_acp_agent => Admin))
        .routes(routes!(adopt_default_mode => Admin))
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct AcpAgent {
    id: String,
    /// Without its arguments, which may hold secrets.
    command: String,
    state: BotLiveness,
    #[serde(serialize_with = "crate::http::language::optional_error")]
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
    state: BotLiveness,
    #[serde(serialize_with = "crate::http::language::optional_error")]
    last_error: Option<String>,
    /// How many users and chats its lists have.
    admitted: usize,
    /// Null for the default.
    #[schema(required)]
    mode: Option<Mode>,
    /// It has the mode `full` only because it is from before there were modes.
    keeps_full_mode: bool,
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
    /// What is wrong with the file. Its last valid version stays in force.
    #[serde(serialize_with = "crate::http::language::optional_error")]
    problem: Option<String>,
    /// A sentence for each unknown key in the file.
    #[serde(serialize_with = "crate::http::language::errors")]
    warnings: Vec<String>,
    agents: Vec<AcpAgent>,
    /// Known agents on this machine that the file does not list.
    found: Vec<FoundAgent>,
    bots: Vec<Bot>,
}

/// Get the state of each ACP agent and bot on this node
///
/// With `at`, the bots' chats are as they were then.
#[utoipa::path(
    get, path = "/api/assistant", tag = "Backends",
    params(AsOfQuery),
    responses((status = OK, body = AssistantState)),
)]
async fn get_assistant(ctx: Context, as_of: AsOf) -> Result<Json<AssistantState>> {
    let loaded_yaml = studio_yaml::current(&ctx);
    let reader = as_of.reader(&ctx).await?;
    let mut bots = Vec::new();
    for bot in &loaded_yaml.studio_yaml.bots {
        let state = bots::bot_state(&ctx, &bot.id);
        let chats = reader.bot_chats(&bot.account()).await?;
        bots.push(Bot {
            id: bot.id.clone(),
            channel: bot.channel.name(),
            state: state.liveness,
            last_error: state.last_error,
            admitted: bot.access.allow_users.len() + bot.access.allow_chats.len(),
            mode: modes::mode_of(bot, &chats),
            keeps_full_mode: modes::keeps_full_mode(bot, &chats),
            chats: chats.into_iter().map(|row| BotChat { chat: row.chat, session_key: row.session }).collect(),
        });
    }
    let agents = loaded_yaml.agents.iter().map(|agent| AcpAgent {
        id: agent.id.clone(),
        command: agent.program.command.clone(),
        state: match agent.state() {
            AgentState::Starting => BotLiveness::Starting,
            AgentState::Running => BotLiveness::Running,
            AgentState::Down => BotLiveness::Down,
        },
        last_error: agent.last_error(),
    });
    let unlisted = studio_yaml::unlisted_agents(&ctx)
        .await?
        .into_iter()
        .map(|agent| FoundAgent { id: agent.id, command: agent.command });
    let path = loaded_yaml.path.display().to_string();
    let problem = loaded_yaml.problem.clone();
    let warnings = loaded_yaml.studio_yaml.warnings.clone();
    Ok(Json(AssistantState {
        ok: true,
        path,
        problem,
        warnings,
        agents: agents.collect(),
        found: unlisted.collect(),
        bots,
    }))
}

#[derive(Deserialize, ToSchema)]
struct NewAcpAgent {
    /// One of `unlisted`.
    id: String,
}

/// Add an agent that was found to the config file, and start it
#[utoipa::path(
    post, path = "/api/assistant/agents", tag = "Backends",
    request_body = NewAcpAgent,
    responses((status = OK, body = Acknowledged)),
)]
async fn add_acp_agent(ctx: Context, command: Command<NewAcpAgent>) -> Result<Committed<Acknowledged>> {
    Ok(Committed(studio_yaml::add_acp_agent(&ctx, &command.origin, command.body.id).await?.position, OK))
}

/// Give the default mode to a bot that has kept `full`
#[utoipa::path(
    post, path = "/api/assistant/bots/{id}/default-mode", tag = "Backends",
    params(("id" = String, Path)), responses((status = OK, body = Acknowledged)),
)]
async fn adopt_default_mode(ctx: Context, Path(id): Path<String>, command: Command) -> Result<Committed<Acknowledged>> {
    Ok(Committed(modes::adopt_default_mode(&ctx, &command.origin, &id).await?.position, OK))
}
