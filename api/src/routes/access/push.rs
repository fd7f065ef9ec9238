//! The notifications of the device that asks.

use crate::http::language::requested_language;
use axum::Json;
use axum::extract::State;
use serde::{Deserialize, Serialize};
use studio_domain::access::push::PushOptions;
use studio_domain::{CommandError, LoginId, problem};
use studio_runtime::Context;
use studio_runtime::access::login::Admission;
use studio_runtime::access::push::subscriptions::{self, Subscription};
use utoipa::ToSchema;

use crate::http::app::App;
use crate::http::error::Result;
use crate::http::extract::body::Command;
use crate::http::extract::visit::Visit;
use crate::http::middleware::Caller;
use crate::http::reply::{Acknowledged, Committed, OK};
use crate::http::route::routes;
use crate::routes::Routes;

pub fn routes() -> Routes {
    Routes::new()
        .routes(routes!(get_push => Account, subscribe => Account, unsubscribe => Account))
        .routes(routes!(send_test_push => Account))
}

fn login_of(caller: &Caller) -> Result<&LoginId> {
    match caller.admission() {
        Some(Admission::SignedIn(login)) => Ok(login),
        _ => Err(CommandError::Conflict(problem::push_needs_login()).into()),
    }
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct PushState {
    ok: bool,
    /// The `applicationServerKey` to subscribe with.
    public_key: String,
    subscribed: bool,
    shows_text: bool,
}

/// Whether this device takes notifications
#[utoipa::path(get, path = "/api/me/push", tag = "People", responses((status = OK, body = PushState)))]
async fn get_push(ctx: Context, caller: Caller) -> Result<Json<PushState>> {
    let options = subscriptions::options(&ctx, login_of(&caller)?).await?;
    let public_key = subscriptions::public_key(&ctx).await?;
    Ok(Json(PushState {
        ok: true,
        public_key,
        subscribed: options.is_some(),
        shows_text: options.unwrap_or_default().shows_text,
    }))
}

#[derive(Deserialize, ToSchema)]
struct PushKeys {
    p256dh: String,
    auth: String,
}

/// A browser's `PushSubscription`, in its JSON form.
#[derive(Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct NewPushSubscription {
    endpoint: String,
    keys: PushKeys,
    /// Commands, questions and titles are shown, on the lock screen too. They are left out by default.
    shows_text: Option<bool>,
}

/// Have notifications sent to this device
///
/// They are in the language that the header `Studio-Language` names, and end when the device is signed out.
#[utoipa::path(put, path = "/api/me/push", tag = "People", request_body = NewPushSubscription, responses((status = OK, body = Acknowledged)))]
async fn subscribe(
    ctx: Context,
    caller: Caller,
    visit: Visit,
    command: Command<NewPushSubscription>,
) -> Result<Committed<Acknowledged>> {
    let NewPushSubscription { endpoint, keys: PushKeys { p256dh, auth }, shows_text } = command.body;
    let to = Subscription { endpoint, p256dh, auth, contact: visit.page_for_others.to_string() };
    let options =
        PushOptions { shows_text: shows_text == Some(true), language: requested_language().unwrap_or_default() };
    Ok(Committed(subscriptions::subscribe(&ctx, &command.origin, login_of(&caller)?, &to, options).await?.position, OK))
}

/// Stop the notifications to this device
#[utoipa::path(delete, path = "/api/me/push", tag = "People", responses((status = OK, body = Acknowledged)))]
async fn unsubscribe(ctx: Context, caller: Caller, command: Command) -> Result<Committed<Acknowledged>> {
    Ok(Committed(subscriptions::unsubscribe(&ctx, &command.origin, login_of(&caller)?).await?.position, OK))
}

/// Send this device a notification
#[utoipa::path(post, path = "/api/me/push/test", tag = "People", responses((status = OK, body = Acknowledged)))]
async fn send_test_push(
    State(app): State<App>,
    ctx: Context,
    caller: Caller,
    visit: Visit,
    _: Command,
) -> Result<Committed<Acknowledged>> {
    app.visits.admit(visit.client.address)?;
    subscriptions::send_test(&ctx, login_of(&caller)?).await?;
    Ok(Committed(ctx.log().head().await?, OK))
}
