//! Pictures and files that a reply names.

use axum::body::Body;
use axum::extract::State;
use axum::http::header::{CONTENT_DISPOSITION, CONTENT_SECURITY_POLICY, CONTENT_TYPE};
use axum::response::IntoResponse;
use serde::Deserialize;
use studio_domain::SessionKey;
use tokio_util::io::ReaderStream;
use utoipa::IntoParams;
use utoipa_axum::routes;

use super::Routes;
use crate::app::App;
use crate::command::{Path, Query};
use crate::error::Result;
use crate::wire::download_as;

pub fn routes() -> Routes {
    Routes::new().routes(routes!(get_session_file))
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
    State(app): State<App>,
    Path(key): Path<SessionKey>,
    Query(SessionFileQuery { path }): Query<SessionFileQuery>,
) -> Result<impl IntoResponse> {
    let file = app.studio.session_file(&key, &path).await?;
    // Under its own type, a script that an agent wrote would count as this site's.
    let picture = mime_guess::from_path(&path).first_raw().filter(|kind| kind.starts_with("image/"));
    let headers = [
        (CONTENT_TYPE, picture.unwrap_or("application/octet-stream").to_owned()),
        (CONTENT_DISPOSITION, download_as(path.rsplit('/').next().unwrap_or_default())),
        (CONTENT_SECURITY_POLICY, "sandbox; default-src 'none'; style-src 'unsafe-inline'".to_owned()),
    ];
    Ok((headers, Body::from_stream(ReaderStream::new(tokio::fs::File::from_std(file)))))
}
