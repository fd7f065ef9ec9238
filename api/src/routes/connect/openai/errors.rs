//! Errors in OpenAI's shape.

use axum::body::Body;
use axum::extract::{Request, State};
use axum::http::StatusCode;
use axum::http::header::CONTENT_LENGTH;
use axum::middleware::Next;
use axum::response::{IntoResponse, Response, sse};
use serde_json::{Value, json};
use studio_domain::problem;

use super::PREFIX;
use crate::http::app::App;
use crate::http::error::{ApiError, ErrorSummary};

fn body_of(response: &Response) -> Option<Value> {
    let ErrorSummary { text, code } = response.extensions().get()?;
    let kind = match response.status() {
        _ if Some(*code) == problem::turn_over_budget().code() => "insufficient_quota",
        StatusCode::UNAUTHORIZED => "authentication_error",
        StatusCode::FORBIDDEN => "permission_error",
        StatusCode::TOO_MANY_REQUESTS => "rate_limit_error",
        status if status.is_server_error() => "server_error",
        _ => "invalid_request_error",
    };
    Some(json!({ "error": { "message": text, "type": kind, "param": null, "code": code } }))
}

/// It goes around all other layers, so that their refusals get the shape too.
pub async fn reshape_errors(State(app): State<App>, request: Request, next: Next) -> Response {
    let is_ours = request.uri().path().strip_prefix(&app.site.base_path).is_some_and(|path| path.starts_with(PREFIX));
    let mut response = next.run(request).await;
    if is_ours && let Some(body) = body_of(&response) {
        response.headers_mut().remove(CONTENT_LENGTH);
        *response.body_mut() = Body::from(body.to_string());
    }
    response
}

/// For an error that comes after a stream has begun.
pub fn frame(error: ApiError) -> sse::Event {
    sse::Event::default().data(body_of(&error.into_response()).unwrap_or_default().to_string())
}
