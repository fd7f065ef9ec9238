//! Signing in through an OpenID Connect provider. The provider sends the browser back to a screen of the web app, which
//! posts its answer together with the state that it has kept. So an answer counts only in the browser that asked.

use axum::Json;
use axum::extract::State;
use axum::response::Response;
use serde::{Deserialize, Serialize};
use studio_domain::access::role::Requirement;
use studio_runtime::access::single_sign_on;
use utoipa::ToSchema;

use super::dto::{Token, signed_in};
use crate::http::app::App;
use crate::http::error::{ApiError, Result};
use crate::http::extract::body::RawBody;
use crate::http::extract::visit::Visit;
use crate::http::middleware::Caller;

use crate::http::route::routes;
use crate::routes::Routes;

const CALLBACK_SCREEN: &str = "sign-in/callback";

pub fn public() -> Routes {
    Routes::new().routes(routes!(begin_single_sign_on => Public)).routes(routes!(finish_single_sign_on => Public))
}

#[derive(Deserialize, ToSchema)]
struct SingleSignOnRequest {
    /// Links the provider's account to the person who is signed in.
    link: Option<bool>,
}

#[derive(Serialize, ToSchema)]
struct SingleSignOnStart {
    ok: bool,
    /// Where to send the browser.
    url: String,
    /// Keep it until the browser is back, for 15 minutes at most.
    pending: String,
}

/// Begin to sign in through the provider
#[utoipa::path(post, path = "/api/auth/oidc/start", tag = "Access", request_body = SingleSignOnRequest, responses((status = OK, body = SingleSignOnStart)))]
async fn begin_single_sign_on(
    State(app): State<App>,
    visit: Visit,
    caller: Caller,
    body: RawBody<{ 1 << 20 }>,
) -> Result<Json<SingleSignOnStart>> {
    let SingleSignOnRequest { link } = body.parse_json()?;
    app.visits.admit(visit.client.address)?;
    let mut links_to = None;
    if link == Some(true) {
        let person = caller.person().ok_or(ApiError::Unauthorized)?;
        person.require(Requirement::Account)?;
        links_to = Some(person.id.clone());
    }
    let (url, pending) =
        single_sign_on::begin(&app.system_context(), &format!("{}{CALLBACK_SCREEN}", visit.page), links_to).await?;
    Ok(Json(SingleSignOnStart { ok: true, url, pending }))
}

#[derive(Deserialize, ToSchema)]
struct SingleSignOnAnswer {
    pending: String,
    /// This and `code` are in the address that the browser came back to.
    state: String,
    code: String,
}

/// Finish signing in through the provider
#[utoipa::path(post, path = "/api/auth/oidc/finish", tag = "Access", request_body = SingleSignOnAnswer, responses((status = OK, body = Token)))]
async fn finish_single_sign_on(
    State(app): State<App>,
    visit: Visit,
    caller: Caller,
    body: RawBody<{ 1 << 20 }>,
) -> Result<Response> {
    let SingleSignOnAnswer { pending, state, code } = body.parse_json()?;
    app.visits.admit(visit.client.address)?;
    let user = caller.person().map(|person| &person.id);
    Ok(signed_in(
        &app,
        &visit,
        single_sign_on::finish(&app.system_context(), &pending, [&state, &code], user, &visit.visitor).await?,
    ))
}
