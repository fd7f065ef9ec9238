//! The channels that jobs deliver to. Their addresses are write-only.

use axum::Json;
use axum::http::StatusCode;
use serde::{Deserialize, Serialize};
use studio_domain::jobs::channel::{self, ChannelEvent, ChannelEventType, ChannelKind, Destination};
use studio_domain::{ChannelId, Event};
use studio_projections::jobs::channels::ChannelRow;
use studio_runtime::Context;
use studio_runtime::jobs::channels;
use studio_runtime::jobs::channels::ChannelChanges;
use studio_runtime::version::version_of;
use utoipa::ToSchema;

use crate::http::error::Result;
use crate::http::extract::as_of::{AsOf, AsOfQuery};
use crate::http::extract::body::Command;
use crate::http::extract::path::Path;
use crate::http::format::null_as_empty;
use crate::http::reply::{Acknowledged, Committed, OK};
use crate::http::route::routes;
use crate::routes::Routes;

pub fn routes() -> Routes {
    Routes::new()
        .routes(routes!(list_channels => Read, create_channel => Admin))
        .routes(routes!(change_channel => Admin, delete_channel => Admin))
        .routes(routes!(test_channel => Admin))
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct Channel {
    id: ChannelId,
    /// Send this back with a change, so that the change cannot overwrite a newer one.
    version: String,
    /// How often its address has been replaced.
    address_changes: u64,
    #[serde(flatten)]
    destination: Destination,
}

impl From<ChannelRow> for Channel {
    fn from(ChannelRow { id, destination, address_changes, .. }: ChannelRow) -> Self {
        Self { id, version: version_of(&(&destination, address_changes)), address_changes, destination }
    }
}

#[derive(Serialize, ToSchema)]
struct ChannelList {
    ok: bool,
    channels: Vec<Channel>,
}

/// List the channels, newest first
#[utoipa::path(
    get, path = "/api/channels", tag = "Jobs",
    params(AsOfQuery),
    responses((status = OK, body = ChannelList)),
)]
async fn list_channels(ctx: Context, as_of: AsOf) -> Result<Json<ChannelList>> {
    let rows = as_of.reader(&ctx).await?.channels().await?.into_iter();
    Ok(Json(ChannelList { ok: true, channels: rows.map(Channel::from).collect() }))
}

#[derive(Deserialize, ToSchema)]
struct ChannelFields {
    /// Required for a new channel, and fixed from then on.
    kind: Option<ChannelKind>,
    name: Option<String>,
    /// The address of the webhook, or of signal-cli's daemon. Telegram needs none.
    url: Option<String>,
    #[serde(default, deserialize_with = "null_as_empty")]
    sender: Option<String>,
    recipient: Option<String>,
    /// The `version` that was last read. If it has changed since, the reply is 409.
    version: Option<String>,
}

#[derive(Serialize, ToSchema)]
struct OneChannel {
    ok: bool,
    channel: Channel,
}

async fn save(
    ctx: &Context,
    id: Option<&ChannelId>,
    Command { body, origin, .. }: Command<ChannelFields>,
) -> Result<Committed<OneChannel>> {
    let ChannelFields { kind, name, url, sender, recipient, version } = body;
    let commit =
        channels::save(ctx, &origin, id, &ChannelChanges { kind, name, url, sender, recipient, version }).await?;
    let saved = commit.find(ChannelEventType::Saved).ok_or_else(channel::Channel::not_found)?;
    let row: Option<ChannelRow> = ctx.row_at(&saved.stream_id, commit.position).await?;
    Ok(Committed(
        commit.position,
        OneChannel { ok: true, channel: row.ok_or_else(channel::Channel::not_found)?.into() },
    ))
}

/// Add a channel
#[utoipa::path(
    post, path = "/api/channels", tag = "Jobs",
    request_body = ChannelFields,
    responses((status = CREATED, body = OneChannel)),
)]
async fn create_channel(ctx: Context, command: Command<ChannelFields>) -> Result<(StatusCode, Committed<OneChannel>)> {
    Ok((StatusCode::CREATED, save(&ctx, None, command).await?))
}

/// Change a channel
///
/// A field that is left out stays as it is.
#[utoipa::path(
    patch, path = "/api/channels/{id}", tag = "Jobs",
    params(("id" = String, Path)),
    request_body = ChannelFields,
    responses((status = OK, body = OneChannel)),
)]
async fn change_channel(
    ctx: Context,
    Path(id): Path<ChannelId>,
    command: Command<ChannelFields>,
) -> Result<Committed<OneChannel>> {
    save(&ctx, Some(&id), command).await
}

/// Delete a channel that no job names
#[utoipa::path(
    delete, path = "/api/channels/{id}", tag = "Jobs",
    params(("id" = String, Path)),
    responses((status = OK, body = Acknowledged)),
)]
async fn delete_channel(ctx: Context, Path(id): Path<ChannelId>, command: Command) -> Result<Committed<Acknowledged>> {
    Ok(Committed(channels::delete(&ctx, &command.origin, &id).await?.position, OK))
}

#[derive(Serialize, ToSchema)]
struct ChannelTrial {
    ok: bool,
    delivered: bool,
    /// Why the message was not delivered.
    #[serde(serialize_with = "crate::http::language::optional_error")]
    error: Option<String>,
}

/// Send a test message
#[utoipa::path(
    post, path = "/api/channels/{id}/test", tag = "Jobs",
    params(("id" = String, Path)),
    responses((status = OK, body = ChannelTrial)),
)]
async fn test_channel(ctx: Context, Path(id): Path<ChannelId>, command: Command) -> Result<Committed<ChannelTrial>> {
    let commit = channels::send_test(&ctx, &command.origin, &id).await?;
    let tested = commit.find(ChannelEventType::Tested).ok_or_else(channel::Channel::not_found)?.event()?;
    let error = if let Event::Channel(ChannelEvent::Tested { error }) = tested { error } else { None };
    Ok(Committed(commit.position, ChannelTrial { ok: true, delivered: error.is_none(), error }))
}
