//! Whether the model writes sessions' titles.

use axum::Json;
use serde::{Deserialize, Serialize};
use studio_runtime::Context;
use studio_runtime::chat::titles;
use utoipa::ToSchema;

use crate::http::error::Result;
use crate::http::extract::as_of::{AsOf, AsOfQuery};
use crate::http::extract::body::Command;
use crate::http::reply::Committed;
use crate::http::route::routes;
use crate::routes::Routes;

pub fn routes() -> Routes {
    Routes::new().routes(routes!(get_chat_settings => Read, change_chat_settings => Admin))
}

#[derive(Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct ChatSettings {
    /// After a session's first turn, its model is asked for a title. Otherwise the title is cut from the first message.
    model_titles: bool,
}

#[derive(Serialize, ToSchema)]
struct ChatSettingsReply {
    ok: bool,
    #[serde(flatten)]
    settings: ChatSettings,
}

/// Get the settings for all chats
#[utoipa::path(get, path = "/api/chat-settings", tag = "Chat", params(AsOfQuery), responses((status = OK, body = ChatSettingsReply)))]
async fn get_chat_settings(ctx: Context, AsOf(at): AsOf) -> Result<Json<ChatSettingsReply>> {
    let model_titles = titles::are_written_by_model(&ctx, at).await?;
    Ok(Json(ChatSettingsReply { ok: true, settings: ChatSettings { model_titles } }))
}

/// Change the settings for all chats
#[utoipa::path(
    patch, path = "/api/chat-settings", tag = "Chat",
    request_body = ChatSettings, responses((status = OK, body = ChatSettingsReply)),
)]
async fn change_chat_settings(ctx: Context, command: Command<ChatSettings>) -> Result<Committed<ChatSettingsReply>> {
    let commit = titles::use_model_titles(&ctx, &command.origin, command.body.model_titles).await?;
    Ok(Committed(commit.position, ChatSettingsReply { ok: true, settings: command.body }))
}
