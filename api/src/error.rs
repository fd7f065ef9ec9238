//! The one place where errors become statuses. What is internal is logged, not shown.

use std::collections::BTreeMap;
use std::time::Duration;

use axum::Json;
use axum::http::{StatusCode, header};
use axum::response::{IntoResponse, Response};
use serde::Serialize;
use studio_domain::problem::Problem;
use studio_domain::{Refusal, say};
use utoipa::ToSchema;

pub type Result<T, E = ApiError> = std::result::Result<T, E>;

#[derive(Debug, thiserror::Error)]
pub enum ApiError {
    #[error(transparent)]
    Refused(#[from] Refusal),
    #[error("Unauthorized")]
    Unauthorized,
    #[error("Invalid password")]
    WrongPassword,
    #[error("{0}")]
    Forbidden(&'static str),
    #[error("there is no such route; /api/openapi.json lists them")]
    NoRoute,
    #[error("this route does not take that method")]
    WrongMethod,
    #[error("the body is larger than this route's limit of {} MB", .0 >> 20)]
    TooLarge(usize),
    #[error("Content-Type must be application/json")]
    NotJson,
    #[error("{0}")]
    KeyReused(String),
    #[error("Too many attempts; try again in {} seconds", .0.as_secs() + 1)]
    TooMany(Duration),
    #[error("{0}")]
    Overloaded(String),
    #[error(
        "The database's disk is full, so this was not saved. Nothing else is lost. Free some space, and try again."
    )]
    DiskFull,
    /// A failure beyond this server, which the caller may read about.
    #[error("{0}")]
    Failed(String),
    #[error("{0}")]
    Unavailable(String),
    /// With the capability that needs one.
    #[error("{}", studio_runtime::Error::NoHome)]
    NoHome(&'static str),
    #[error("Something went wrong in the server. Its log has the details.")]
    Internal(String),
}

#[derive(Serialize, ToSchema)]
pub struct ErrorReply {
    ok: bool,
    /// In English, with the names that the API has for things.
    error: String,
    /// The same, under the name that clients of jobs read.
    detail: String,
    /// The same in every release and language.
    code: &'static str,
    #[schema(value_type = HashMap<String, String>)]
    params: BTreeMap<&'static str, String>,
    /// For a person, in the language that the header `Studio-Language` names: `en` or `zh-CN`.
    message: String,
    #[serde(flatten)]
    #[schema(ignore)]
    lack: Option<Lack>,
}

/// How 1.20 says that a feature is not to be had.
#[derive(Serialize, ToSchema)]
struct Lack {
    capability: &'static str,
    source: &'static str,
}

impl ApiError {
    pub fn invalid(why: impl Into<String>) -> Self {
        Refusal::Invalid(why.into()).into()
    }
}

fn general_code(status: StatusCode) -> &'static str {
    match status {
        StatusCode::BAD_REQUEST => "invalid",
        StatusCode::FORBIDDEN => "forbidden",
        StatusCode::NOT_FOUND => "not_found",
        StatusCode::CONFLICT => "conflict",
        StatusCode::SERVICE_UNAVAILABLE => "unavailable",
        _ => "failed",
    }
}

impl IntoResponse for ApiError {
    fn into_response(self) -> Response {
        let status = match &self {
            Self::Refused(Refusal::Invalid(_)) => StatusCode::BAD_REQUEST,
            Self::Refused(Refusal::NotFound(_)) | Self::NoRoute => StatusCode::NOT_FOUND,
            Self::Refused(Refusal::Conflict(_)) => StatusCode::CONFLICT,
            Self::Unauthorized | Self::WrongPassword => StatusCode::UNAUTHORIZED,
            Self::Refused(Refusal::Forbidden(_)) | Self::Forbidden(_) => StatusCode::FORBIDDEN,
            Self::WrongMethod => StatusCode::METHOD_NOT_ALLOWED,
            Self::TooLarge(_) => StatusCode::PAYLOAD_TOO_LARGE,
            Self::NotJson => StatusCode::UNSUPPORTED_MEDIA_TYPE,
            Self::KeyReused(_) => StatusCode::UNPROCESSABLE_ENTITY,
            Self::TooMany(_) | Self::Overloaded(_) => StatusCode::TOO_MANY_REQUESTS,
            Self::DiskFull => StatusCode::INSUFFICIENT_STORAGE,
            Self::Unavailable(_) | Self::NoHome(_) => StatusCode::SERVICE_UNAVAILABLE,
            Self::Failed(_) => StatusCode::INTERNAL_SERVER_ERROR,
            Self::Internal(detail) => {
                tracing::error!("a request failed: {detail}");
                StatusCode::INTERNAL_SERVER_ERROR
            }
        };
        let retry_after = match &self {
            Self::TooMany(wait) => Some([(header::RETRY_AFTER, wait.as_secs() + 1)]),
            Self::Overloaded(_) | Self::Unavailable(_) => Some([(header::RETRY_AFTER, 2)]),
            _ => None,
        };
        let (error, language) = (self.to_string(), crate::language::wanted().unwrap_or_default());
        let lack =
            if let Self::NoHome(capability) = self { Some(Lack { capability, source: "portable" }) } else { None };
        let (code, message, params) = match Problem::recognise(&error) {
            Some(problem) => (problem.code, problem.message(language), problem.params),
            // Such as what a database says of a query.
            None => (general_code(status), say!(language, "{error}", "操作未能完成：{error}"), BTreeMap::new()),
        };
        let reply = ErrorReply { ok: false, detail: error.clone(), error, code, params, message, lack };
        (status, retry_after, Json(reply)).into_response()
    }
}

impl From<studio_store::Error> for ApiError {
    fn from(error: studio_store::Error) -> Self {
        use studio_store::Error;
        match error {
            Error::Refused(refusal) => refusal.into(),
            _ if error.is_disk_full() => Self::DiskFull,
            Error::KeyReused => Self::KeyReused(error.to_string()),
            Error::UnreadableSecret(_) => Refusal::Conflict(error.to_string()).into(),
            Error::Contended | Error::Closed => Self::Unavailable(error.to_string()),
            Error::Database(_) | Error::Load(_) => {
                tracing::error!("a request failed: {error}");
                Self::Unavailable("The database is not answering. The server's log has the details.".into())
            }
            _ => Self::Internal(error.to_string()),
        }
    }
}

impl From<studio_projections::Error> for ApiError {
    fn from(error: studio_projections::Error) -> Self {
        match error {
            studio_projections::Error::Store(error) => error.into(),
            _ => Self::Unavailable(error.to_string()),
        }
    }
}

impl From<studio_runtime::Error> for ApiError {
    fn from(error: studio_runtime::Error) -> Self {
        use studio_runtime::Error;
        match error {
            Error::Store(error) => error.into(),
            Error::Projection(error) => error.into(),
            Error::Undelivered(_) => Self::Failed(error.to_string()),
            Error::NoHome => Self::NoHome("config"),
            Error::Unavailable(why) => Self::Unavailable(why),
            Error::Overloaded(why) => Self::Overloaded(why),
            Error::Internal(detail) => Self::Internal(detail),
        }
    }
}
