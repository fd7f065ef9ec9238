//! The web app's files.

use axum::extract::State;
use axum::http::header::{CACHE_CONTROL, CONTENT_TYPE};
use axum::http::{Method, Uri};
use axum::response::{Html, IntoResponse, Response};

use crate::app::App;
use crate::error::{ApiError, Result};

pub async fn serve(State(app): State<App>, method: Method, uri: Uri) -> Result<Response> {
    let path = uri.path().trim_start_matches('/');
    // These files have their content's hash in their names.
    let is_asset = path.starts_with("assets/");
    match studio_frontend::file(path).filter(|_| path != "index.html") {
        _ if method != Method::GET && method != Method::HEAD => Err(ApiError::NoRoute),
        Some(bytes) => {
            let kind = mime_guess::from_path(path).first_raw().unwrap_or("application/octet-stream");
            let caching = if is_asset { "public, max-age=31536000, immutable" } else { "no-cache" };
            Ok(([(CONTENT_TYPE, kind), (CACHE_CONTROL, caching)], bytes).into_response())
        }
        None if is_asset => Err(ApiError::NoRoute),
        // Every other address is a screen, and the app's router knows which.
        None => {
            let page = String::from_utf8_lossy(studio_frontend::file("index.html").unwrap_or_default());
            let page = page.replacen("<base href=\"/\"", &format!("<base href=\"{}/\"", app.site.base_path), 1);
            Ok(([(CACHE_CONTROL, "no-cache")], Html(page)).into_response())
        }
    }
}
