//! The OpenAI-compatible endpoint, whose models are Studio's agents.

mod completions;
mod errors;
mod models;
mod request;

use axum::routing::{any, get, post};

use self::completions::complete_chat;
pub use self::errors::reshape_errors;
use self::models::{get_model, list_models};
use crate::http::error::ApiError;
use crate::http::route::handler;
use crate::routes::Routes;

pub const PREFIX: &str = "/v1/";

/// A client lists the models before it chats, so one scope is enough for both.
pub fn routes() -> Routes {
    Routes::new()
        .route("/v1/models", get(handler!(list_models => Chat)))
        .route("/v1/models/{name}", get(handler!(get_model => Chat)))
        .route("/v1/chat/completions", post(handler!(complete_chat => Chat)))
        .route("/v1/{*unknown}", any(async || ApiError::NoRoute))
}
