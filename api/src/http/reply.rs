//! A command's reply.

use axum::Json;
use axum::response::{IntoResponse, Response};
use serde::Serialize;
use studio_domain::Position;
use utoipa::ToSchema;

pub const POSITION_HEADER: &str = "x-position";

/// A successful command's reply, with the position of its last event.
pub struct Committed<T>(pub Position, pub T);

impl<T: Serialize> IntoResponse for Committed<T> {
    fn into_response(self) -> Response {
        ([(POSITION_HEADER, self.0.0)], Json(self.1)).into_response()
    }
}

#[derive(Serialize, ToSchema)]
pub struct Acknowledged {
    ok: bool,
}

pub const OK: Acknowledged = Acknowledged { ok: true };
