//! The one place where errors become statuses. What is internal is logged, not shown.

use std::collections::BTreeMap;
use std::time::Duration;

use axum::http::{StatusCode, header};
use axum::response::{IntoResponse, Response};
use axum::{Extension, Json};
use serde::Serialize;
use studio_domain::{CommandError, Problem, localized, problem};
use studio_runtime::access::rate_limit::RetryAfter;
use utoipa::ToSchema;

use super::language;

pub type Result<T, E = ApiError> = std::result::Result<T, E>;

#[derive(Debug, thiserror::Error)]
#[error("{}", self.problem())]
pub enum ApiError {
    Refused(#[from] CommandError),
    Unauthorized,
    WrongPassword(Problem),
    Forbidden(Problem),
    NoRoute,
    WrongMethod,
    TooLarge(usize),
    NotJson,
    KeyReused,
    TooMany(Duration),
    Overloaded(Problem),
    DiskFull,
    /// A failure outside this server, whose cause the caller is shown.
    Failed(Problem),
    /// A turn has failed at its backend or its model.
    TurnFailed(Problem),
    Unavailable(Problem),
    /// There is no Hermes home. The field names the capability that needs one.
    NoHome(&'static str),
    Internal(String),
}

#[derive(Serialize, ToSchema)]
pub struct ErrorReply {
    ok: bool,
    /// The error in English, in the API's own terms.
    error: String,
    /// The same text as `error`, under the name that clients of the jobs API read.
    detail: String,
    /// An identifier of the error that is stable across releases and languages.
    code: &'static str,
    #[schema(value_type = HashMap<String, String>)]
    params: BTreeMap<&'static str, String>,
    /// The error for a person to read, in the language that the header `Studio-Language` names: `en`, `zh-CN`, `ja`,
    /// `es`, `de`, `fr`, `pt` or `ru`.
    message: String,
    #[serde(flatten)]
    #[schema(ignore)]
    missing_capability: Option<MissingCapability>,
}

/// It is in the extensions of each error's response, for a protocol that has its own shape for errors.
#[derive(Clone)]
pub struct ErrorSummary {
    pub text: String,
    pub code: &'static str,
}

/// How 1.20 reports that a feature is unavailable.
#[derive(Serialize, ToSchema)]
struct MissingCapability {
    capability: &'static str,
    source: &'static str,
}

impl ApiError {
    pub fn invalid(problem: Problem) -> Self {
        CommandError::Invalid(problem).into()
    }

    fn problem(&self) -> Problem {
        match self {
            Self::Refused(refusal) => refusal.clone().into_problem(),
            Self::Forbidden(problem)
            | Self::WrongPassword(problem)
            | Self::Overloaded(problem)
            | Self::Failed(problem)
            | Self::TurnFailed(problem)
            | Self::Unavailable(problem) => problem.clone(),
            Self::Unauthorized => problem::unauthorized(),

            Self::NoRoute => problem::no_route(),
            Self::WrongMethod => problem::wrong_method(),
            Self::TooLarge(limit) => problem::too_large(limit >> 20),
            Self::NotJson => problem::not_json(),
            Self::KeyReused => problem::key_reused(),
            Self::TooMany(wait) => problem::too_many_attempts(wait.as_secs() + 1),
            Self::DiskFull => problem::disk_full(),
            Self::NoHome(_) => problem::no_hermes_home(),
            Self::Internal(_) => problem::internal(),
        }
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
            Self::Refused(CommandError::Invalid(_)) => StatusCode::BAD_REQUEST,
            Self::Refused(CommandError::NotFound(_)) | Self::NoRoute => StatusCode::NOT_FOUND,
            Self::Refused(CommandError::Conflict(_)) => StatusCode::CONFLICT,
            Self::Unauthorized | Self::WrongPassword(_) => StatusCode::UNAUTHORIZED,
            Self::Refused(CommandError::Forbidden(_)) | Self::Forbidden(_) => StatusCode::FORBIDDEN,
            Self::WrongMethod => StatusCode::METHOD_NOT_ALLOWED,
            Self::TooLarge(_) => StatusCode::PAYLOAD_TOO_LARGE,
            Self::NotJson => StatusCode::UNSUPPORTED_MEDIA_TYPE,
            Self::KeyReused => StatusCode::UNPROCESSABLE_ENTITY,
            Self::TooMany(_) | Self::Overloaded(_) => StatusCode::TOO_MANY_REQUESTS,
            Self::DiskFull => StatusCode::INSUFFICIENT_STORAGE,
            Self::Unavailable(_) | Self::NoHome(_) => StatusCode::SERVICE_UNAVAILABLE,
            Self::TurnFailed(_) => StatusCode::BAD_GATEWAY,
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
        let missing_capability = if let Self::NoHome(capability) = self {
            Some(MissingCapability { capability, source: "portable" })
        } else {
            None
        };
        let problem = self.problem();
        let language = language::requested_language().unwrap_or_default();
        let error = problem.to_string();
        let params = problem.params().clone();
        let (code, message) = match problem.code() {
            Some(code) => (code, problem.message(language)),
            // An error without a code is in somebody else's words, such as a database's message about a query.
            None => (general_code(status), localized!(language, "{error}", error)),
        };
        let summary = Extension(ErrorSummary { text: error.clone(), code });
        let reply = ErrorReply { ok: false, detail: error.clone(), error, code, params, message, missing_capability };
        (status, retry_after, summary, Json(reply)).into_response()
    }
}

impl From<studio_runtime::log::Error> for ApiError {
    fn from(error: studio_runtime::log::Error) -> Self {
        use studio_runtime::log::Error;
        match error {
            Error::Refused(refusal) => refusal.into(),
            _ if error.is_disk_full() => Self::DiskFull,
            Error::KeyReused => Self::KeyReused,
            Error::Unchecked(why) => Self::Unavailable(why),
            Error::UnreadableSecret(id) => CommandError::Conflict(problem::secret_unreadable(id)).into(),
            Error::Contended => Self::Unavailable(problem::contended()),
            Error::Closed => Self::Unavailable(problem::shutting_down()),
            Error::Database(_) | Error::Load(_) => {
                tracing::error!("a request failed: {error}");
                Self::Unavailable(problem::database_away())
            }
            _ => Self::Internal(error.to_string()),
        }
    }
}

impl From<studio_projections::Error> for ApiError {
    fn from(error: studio_projections::Error) -> Self {
        studio_runtime::Error::from(error).into()
    }
}

impl From<studio_runtime::Error> for ApiError {
    fn from(error: studio_runtime::Error) -> Self {
        use studio_runtime::Error;
        match error {
            Error::Store(error) => error.into(),
            Error::Refused(why) => why.into(),
            Error::Projection(error) => Self::Unavailable(error.problem()),
            Error::Undelivered(why) => Self::Failed(problem::answer_undelivered(why)),
            Error::NoHome => Self::NoHome("config"),
            Error::Unavailable(why) => Self::Unavailable(why),
            Error::Overloaded(why) => Self::Overloaded(why),
            Error::Internal(detail) => Self::Internal(detail),
        }
    }
}

impl From<RetryAfter> for ApiError {
    fn from(wait: RetryAfter) -> Self {
        Self::TooMany(wait.0)
    }
}
