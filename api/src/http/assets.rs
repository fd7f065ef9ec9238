//! The web app's files.

use std::io::Read;

use axum::extract::State;
use axum::http::header::{ACCEPT_ENCODING, CACHE_CONTROL, CONTENT_ENCODING, CONTENT_TYPE, VARY};
use axum::http::{HeaderMap, Method, Uri};
use axum::response::{Html, IntoResponse, Response};

use super::app::App;
use super::error::{ApiError, Result};

pub async fn serve(State(app): State<App>, method: Method, uri: Uri, headers: HeaderMap) -> Result<Response> {
    let path = uri.path().trim_start_matches('/');
    // These files have their content's hash in their names.
    let is_asset = path.starts_with("assets/");
    match studio_frontend::gzipped_file(path).filter(|_| path != "index.html") {
        _ if method != Method::GET && method != Method::HEAD => Err(ApiError::NoRoute),
        Some(gzipped) => {
            let content_type = mime_guess::from_path(path).first_raw().unwrap_or("application/octet-stream");
            let caching = if is_asset { "public, max-age=31536000, immutable" } else { "no-cache" };
            let content_headers = [(CONTENT_TYPE, content_type), (CACHE_CONTROL, caching), (VARY, "accept-encoding")];
            let accepted = headers.get(ACCEPT_ENCODING).and_then(|list| list.to_str().ok()).unwrap_or_default();
            Ok(if content_type.starts_with("text/") && accepted.split(',').any(|encoding| encoding.trim() == "gzip") {
                (content_headers, [(CONTENT_ENCODING, "gzip")], gzipped).into_response()
            } else {
                (content_headers, unpack(&gzipped)?).into_response()
            })
        }
        None if is_asset => Err(ApiError::NoRoute),
        // Every other address is a screen, and the app's router knows which.
        None => {
            let index = unpack(&studio_frontend::gzipped_file("index.html").unwrap_or_default())?;
            let page = String::from_utf8_lossy(&index).replacen(
                "<base href=\"/\"",
                &format!("<base href=\"{}/\"", app.site.base_path),
                1,
            );
            Ok(([(CACHE_CONTROL, "no-cache")], Html(page)).into_response())
        }
    }
}

fn unpack(gzipped: &[u8]) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    flate2::read::GzDecoder::new(gzipped)
        .read_to_end(&mut bytes)
        .map_err(|error| ApiError::Internal(error.to_string()))?;
    Ok(bytes)
}
