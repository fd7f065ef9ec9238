//! Pictures and files that a reply names.

use axum::body::Body;

use axum::response::IntoResponse;
use serde::Deserialize;
use studio_domain::SessionKey;
use studio_runtime::Context;
use studio_runtime::chat::agent_files;
use tokio_util::io::ReaderStream;
use utoipa::IntoParams;

use crate::http::error::Result;
use crate::http::extract::path::Path;
use crate::http::extract::query::Query;
use crate::http::format::picture_or_download;
use crate::http::route::routes;
use crate::routes::Routes;

pub fn routes() -> Routes {
    Routes::new().routes(routes!(get_session_file => Read))
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct SessionFileQuery {
    /// From the folder that the session's agent works in, or absolute and inside it.
    path: String,
}

/// Download a file from the folder that a session's agent works in
#[utoipa::path(
    get, path = "/api/sessions/{key}/file", tag = "Files", params(("key" = String, Path), SessionFileQuery),
    responses((status = OK, content_type = "application/octet-stream", body = String)),
)]
async fn get_session_file(
    ctx: Context,
    Path(key): Path<SessionKey>,
    Query(SessionFileQuery { path }): Query<SessionFileQuery>,
) -> Result<impl IntoResponse> {
    let file = agent_files::open(&ctx, &key, &path).await?;
    Ok((picture_or_download(&path), Body::from_stream(ReaderStream::new(tokio::fs::File::from_std(file)))))
}
