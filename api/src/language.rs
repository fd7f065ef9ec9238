//! The language that a caller wants its errors in. One that names none gets them as they were written.

use axum::extract::Request;
use axum::middleware::Next;
use axum::response::Response;
use serde::{Serialize, Serializer};
use studio_domain::Language;
use studio_domain::problem::in_plain_words;

const HEADER: &str = "studio-language";

tokio::task_local! {
    static WANTED: Option<Language>;
}

/// Holds it for as long as the request is being answered, so that no reply has to be handed it.
pub async fn note(request: Request, next: Next) -> Response {
    let name = request.headers().get(HEADER).and_then(|name| name.to_str().ok());
    let language = name.map(|name| serde_json::from_value(name.into()).unwrap_or_default());
    WANTED.scope(language, next.run(request)).await
}

pub fn wanted() -> Option<Language> {
    WANTED.try_with(|language| *language).ok().flatten()
}

pub fn told(error: &str) -> String {
    wanted().map_or_else(|| error.to_owned(), |language| in_plain_words(error, language))
}

/// These three are for `serialize_with`, on a field that says what went wrong.
pub fn error<S: Serializer>(error: &impl AsRef<str>, serializer: S) -> Result<S::Ok, S::Error> {
    told(error.as_ref()).serialize(serializer)
}

pub fn optional_error<S: Serializer>(error: &Option<impl AsRef<str>>, serializer: S) -> Result<S::Ok, S::Error> {
    error.as_ref().map(|error| told(error.as_ref())).serialize(serializer)
}

pub fn errors<S: Serializer>(errors: &[String], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_seq(errors.iter().map(|error| told(error)))
}
