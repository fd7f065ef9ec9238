//! The channels that jobs deliver to. Their addresses are write-only.

use axum::Json;
use axum::extract::State;
use axum::http::StatusCode;
use serde::{Deserialize, Serialize};
use studio_domain::channel::{self, ChannelEvent, Destination, Kind};
use studio_domain::{ChannelId, Event, Refusal};
use studio_projections::channels::ChannelRow;
use studio_runtime::version_of;
use utoipa::ToSchema;
use utoipa_axum::routes;

use super::Routes;
use crate::app::App;
use crate::command::{Acknowledged, Command, Done, OK, Path};
use crate::error::Result;
use crate::moment::{At, Moment};
use crate::wire::null_as_empty;

pub fn routes() -> Routes {
    Routes::new()
        .routes(routes!(list_channels, create_channel))
        .routes(routes!(change_channel, delete_channel))
        .routes(routes!(test_channel))
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct Channel {
    id: ChannelId,
    /// To send with a change.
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
#[utoipa::path(get, path = "/api/channels", tag = "Jobs", params(At), responses((status = OK, body = ChannelList)))]
async fn list_channels(State(app): State<App>, moment: Moment) -> Result<Json<ChannelList>> {
    let rows = moment.reader(&app).await?.channels().await?.into_iter();
    Ok(Json(ChannelList { ok: true, channels: rows.map(Channel::from).collect() }))
}

#[derive(Deserialize, ToSchema)]
struct ChannelFields {
    /// Required for a new channel, and fixed from then on.
    kind: Option<Kind>,
    name: Option<String>,
    /// Of the webhook, or of signal-cli's daemon. Telegram has none.
    url: Option<String>,
    #[serde(default, deserialize_with = "null_as_empty")]
    sender: Option<String>,
    recipient: Option<String>,
    /// As it was read. If there has been a change since, the reply is 409.
    version: Option<String>,
}

#[derive(Serialize, ToSchema)]
struct OneChannel {
    ok: bool,
    channel: Channel,
}

async fn save(
    app: &App,
    id: Option<&ChannelId>,
    Command { body, origin, .. }: Command<ChannelFields>,
) -> Result<Done<OneChannel>> {
    let edit = |old: Option<Destination>| {
        let blank = body.kind.map(|kind| Destination { name: String::new(), kind, sender: None, recipient: None });
        let old = old.or(blank).filter(|old| body.kind.is_none_or(|kind| kind == old.kind));
        let old =
            old.ok_or_else(|| Refusal::Invalid("kind is required for a new channel, and cannot be changed".into()))?;
        let (sender, recipient) = (body.sender.clone().or(old.sender), body.recipient.clone().or(old.recipient));
        Ok(Destination { name: body.name.clone().unwrap_or(old.name), kind: old.kind, sender, recipient })
    };
    let commit = app.studio.save_channel(&origin, id, body.url.as_deref(), body.version.as_deref(), edit).await?;
    let saved = commit.find("channel.saved").ok_or_else(channel::Channel::not_found)?;
    let row: Option<ChannelRow> = app.studio.projections.row_at(&saved.stream_id, commit.position).await?;
    Ok(Done(commit.position, OneChannel { ok: true, channel: row.ok_or_else(channel::Channel::not_found)?.into() }))
}

/// Add a channel
#[utoipa::path(post, path = "/api/channels", tag = "Jobs", request_body = ChannelFields, responses((status = CREATED, body = OneChannel)))]
async fn create_channel(
    State(app): State<App>,
    command: Command<ChannelFields>,
) -> Result<(StatusCode, Done<OneChannel>)> {
    Ok((StatusCode::CREATED, save(&app, None, command).await?))
}

/// Change a channel
///
/// A field that is left out stays as it is.
#[utoipa::path(patch, path = "/api/channels/{id}", tag = "Jobs", params(("id" = String, Path)), request_body = ChannelFields, responses((status = OK, body = OneChannel)))]
async fn change_channel(
    State(app): State<App>,
    Path(id): Path<ChannelId>,
    command: Command<ChannelFields>,
) -> Result<Done<OneChannel>> {
    save(&app, Some(&id), command).await
}

/// Delete a channel that no job names
#[utoipa::path(delete, path = "/api/channels/{id}", tag = "Jobs", params(("id" = String, Path)), responses((status = OK, body = Acknowledged)))]
async fn delete_channel(
    State(app): State<App>,
    Path(id): Path<ChannelId>,
    command: Command,
) -> Result<Done<Acknowledged>> {
    Ok(Done(app.studio.delete_channel(&command.origin, &id).await?.position, OK))
}

#[derive(Serialize, ToSchema)]
struct ChannelTrial {
    ok: bool,
    delivered: bool,
    /// Why not.
    #[serde(serialize_with = "crate::language::optional_error")]
    error: Option<String>,
}

/// Send a test message
#[utoipa::path(post, path = "/api/channels/{id}/test", tag = "Jobs", params(("id" = String, Path)), responses((status = OK, body = ChannelTrial)))]
async fn test_channel(
    State(app): State<App>,
    Path(id): Path<ChannelId>,
    command: Command,
) -> Result<Done<ChannelTrial>> {
    let commit = app.studio.test_channel(&command.origin, &id).await?;
    let tested = commit.find("channel.tested").ok_or_else(channel::Channel::not_found)?.event()?;
    let error = if let Event::Channel(ChannelEvent::Tested { error }) = tested { error } else { None };
    Ok(Done(commit.position, ChannelTrial { ok: true, delivered: error.is_none(), error }))
}
