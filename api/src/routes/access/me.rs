//! The caller's own account: their name, devices, linked accounts and memory.

use axum::Json;
use serde::{Deserialize, Serialize};
use studio_domain::access::identity::IdentityKind;
use studio_domain::access::login::LoginMethod;
use studio_domain::{IdentityId, LoginId, Millis};
use studio_runtime::Context;
use studio_runtime::access::login::Admission;
use studio_runtime::access::own_folder::{self, MemoryFile};
use studio_runtime::access::users::{self, UserChanges};
use studio_runtime::access::{bot_accounts, devices, identities, passwords};
use utoipa::ToSchema;

use super::dto::User;
use crate::http::error::Result;
use crate::http::extract::as_of::{AsOf, AsOfQuery};
use crate::http::extract::body::Command;
use crate::http::extract::path::Path;
use crate::http::middleware::Caller;
use crate::http::reply::{Acknowledged, Committed, OK};
use crate::http::route::routes;
use crate::routes::Routes;

pub fn routes() -> Routes {
    Routes::new()
        .routes(routes!(get_me => Read, rename_me => Account))
        .routes(routes!(list_devices => Account))
        .routes(routes!(revoke_device => Account))
        .routes(routes!(list_identities => Account))
        .routes(routes!(unlink_identity => Account))
        .routes(routes!(make_bot_code => Account))
        .routes(routes!(read_own_memory => Read, write_own_memory => Files))
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct Me {
    ok: bool,
    user: User,
    has_password: bool,
}

async fn me(ctx: &Context) -> Result<Me> {
    let id = &ctx.person().id;
    let user = User::seen_by(ctx, users::find(&ctx.read().await?, id).await?);
    Ok(Me { ok: true, user, has_password: passwords::has_password(ctx, id).await? })
}

/// Your account
#[utoipa::path(get, path = "/api/me", tag = "People", responses((status = OK, body = Me)))]
async fn get_me(ctx: Context) -> Result<Json<Me>> {
    Ok(Json(me(&ctx).await?))
}

#[derive(Deserialize, ToSchema)]
struct OwnName {
    name: String,
}

/// Change your name
#[utoipa::path(patch, path = "/api/me", tag = "People", request_body = OwnName, responses((status = OK, body = Me)))]
async fn rename_me(ctx: Context, command: Command<OwnName>) -> Result<Committed<Me>> {
    let rename = UserChanges { name: Some(command.body.name), ..UserChanges::default() };
    Ok(Committed(users::change(&ctx, &command.origin, &ctx.person().id, rename).await?.position, me(&ctx).await?))
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct Device {
    id: LoginId,
    /// It is the one that asks.
    current: bool,
    address: String,
    #[schema(required)]
    user_agent: Option<String>,
    #[schema(required)]
    method: Option<LoginMethod>,
    signed_in_at: Millis,
    /// To within a minute.
    #[schema(required)]
    last_used_at: Option<Millis>,
    takes_notifications: bool,
}

#[derive(Serialize, ToSchema)]
struct DeviceList {
    ok: bool,
    devices: Vec<Device>,
}

/// List the devices on which you are signed in, newest first
#[utoipa::path(get, path = "/api/me/devices", tag = "People", responses((status = OK, body = DeviceList)))]
async fn list_devices(ctx: Context, caller: Caller) -> Result<Json<DeviceList>> {
    let device = |devices::Device { login, last_used_at, takes_notifications }| Device {
        current: caller.admission() == Some(&Admission::SignedIn(login.id.clone())),
        id: login.id,
        address: login.address,
        user_agent: login.device,
        method: login.method,
        signed_in_at: login.began_at,
        last_used_at,
        takes_notifications,
    };
    Ok(Json(DeviceList { ok: true, devices: devices::list(&ctx).await?.into_iter().map(device).collect() }))
}

/// Sign one of your devices out
#[utoipa::path(delete, path = "/api/me/devices/{id}", tag = "People", params(("id" = String, Path)), responses((status = OK, body = Acknowledged)))]
async fn revoke_device(ctx: Context, Path(id): Path<LoginId>, command: Command) -> Result<Committed<Acknowledged>> {
    Ok(Committed(devices::revoke(&ctx, &command.origin, &id).await?.position, OK))
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct Identity {
    id: IdentityId,
    kind: IdentityKind,
    label: String,
    linked_at: Millis,
}

#[derive(Serialize, ToSchema)]
struct IdentityList {
    ok: bool,
    identities: Vec<Identity>,
}

/// List your passkeys and linked accounts, newest first
#[utoipa::path(get, path = "/api/me/identities", tag = "People", params(AsOfQuery), responses((status = OK, body = IdentityList)))]
async fn list_identities(ctx: Context, as_of: AsOf) -> Result<Json<IdentityList>> {
    let rows = as_of.reader(&ctx).await?.identities(&ctx.person().id).await?;
    let identities =
        rows.into_iter().map(|row| Identity { id: row.id, kind: row.kind, label: row.label, linked_at: row.linked_at });
    Ok(Json(IdentityList { ok: true, identities: identities.collect() }))
}

/// Remove a passkey or a linked account
#[utoipa::path(delete, path = "/api/me/identities/{id}", tag = "People", params(("id" = String, Path)), responses((status = OK, body = Acknowledged)))]
async fn unlink_identity(
    ctx: Context,
    Path(id): Path<IdentityId>,
    command: Command,
) -> Result<Committed<Acknowledged>> {
    Ok(Committed(identities::unlink(&ctx, &command.origin, &id).await?.position, OK))
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct BotCode {
    ok: bool,
    /// Send a bot `/link CODE` in Telegram, or `!link CODE` in Discord.
    code: String,
    expires_at: Millis,
}

/// Get a code that links your account in Telegram or Discord
#[utoipa::path(post, path = "/api/me/bot-code", tag = "People", responses((status = OK, body = BotCode)))]
async fn make_bot_code(ctx: Context, _: Command) -> Result<Committed<BotCode>> {
    let (code, expires_at, position) = bot_accounts::new_code(&ctx).await?;
    Ok(Committed(position, BotCode { ok: true, code, expires_at }))
}

#[derive(Serialize, ToSchema)]
struct OwnMemory {
    ok: bool,
    content: String,
    /// Null if the file does not exist yet.
    #[schema(required)]
    version: Option<String>,
}

/// Read what the agent remembers from your turns
#[utoipa::path(get, path = "/api/me/memory/{file}", tag = "People", params(("file" = inline(MemoryFile), Path)), responses((status = OK, body = OwnMemory)))]
async fn read_own_memory(ctx: Context, Path(file): Path<MemoryFile>) -> Result<Json<OwnMemory>> {
    let (content, version) = own_folder::read_memory(&ctx, file).await?.unzip();
    Ok(Json(OwnMemory { ok: true, content: content.unwrap_or_default(), version }))
}

#[derive(Deserialize, ToSchema)]
struct OwnMemoryEdit {
    content: String,
    /// The version that the edit began from. It is refused if the file has changed since.
    version: Option<String>,
}

/// Change what the agent remembers from your turns
#[utoipa::path(
    put, path = "/api/me/memory/{file}", tag = "People",
    params(("file" = inline(MemoryFile), Path)), request_body = OwnMemoryEdit, responses((status = OK, body = OwnMemory)),
)]
async fn write_own_memory(
    ctx: Context,
    Path(file): Path<MemoryFile>,
    command: Command<OwnMemoryEdit>,
) -> Result<Committed<OwnMemory>> {
    let OwnMemoryEdit { content, version } = command.body;
    let written = own_folder::write_memory(&ctx, &command.origin, file, content.clone(), version).await?;
    Ok(Committed(written.position, OwnMemory { ok: true, content, version: written.version }))
}
