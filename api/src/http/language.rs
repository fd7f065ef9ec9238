//! The language that a caller wants its errors in. A caller that names none gets them as they were written.

use axum::extract::Request;
use axum::middleware::Next;
use axum::response::Response;
use serde::{Serialize, Serializer};
use studio_domain::Language;
use studio_domain::problem::translate;

const HEADER: &str = "studio-language";

tokio::task_local! {
    static REQUESTED_LANGUAGE: Option<Language>;
}

/// Stores the language in a task-local for the duration of the request, so that it need not be passed to every reply.
pub async fn remember_language(request: Request, next: Next) -> Response {
    let name = request.headers().get(HEADER).and_then(|name| name.to_str().ok());
    let language = name.map(|name| serde_json::from_value(name.into()).unwrap_or_default());
    REQUESTED_LANGUAGE.scope(language, next.run(request)).await
}

pub fn requested_language() -> Option<Language> {
    REQUESTED_LANGUAGE.try_with(|language| *language).ok().flatten()
}

pub fn translated(error: &str) -> String {
    requested_language().map_or_else(|| error.to_owned(), |language| translate(error, language))
}

/// This function and the next two are for `serialize_with`, on a field that holds an error message.
pub fn error<S: Serializer>(error: &impl AsRef<str>, serializer: S) -> Result<S::Ok, S::Error> {
    translated(error.as_ref()).serialize(serializer)
}

pub fn optional_error<S: Serializer>(error: &Option<impl AsRef<str>>, serializer: S) -> Result<S::Ok, S::Error> {
    error.as_ref().map(|error| translated(error.as_ref())).serialize(serializer)
}

pub fn errors<S: Serializer>(errors: &[String], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_seq(errors.iter().map(|error| translated(error)))
}
