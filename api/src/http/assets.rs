//! The web app's files.

use std::borrow::Cow;
use std::collections::HashMap;
use std::io::Read;
use std::sync::LazyLock;

use axum::body::Bytes;
use axum::extract::State;
use axum::http::header::{ACCEPT_ENCODING, CACHE_CONTROL, CONTENT_ENCODING, CONTENT_TYPE, VARY};
use axum::http::{HeaderMap, Method, Uri};
use axum::response::{Html, IntoResponse, Response};
use parking_lot::Mutex;

use super::app::App;
use super::error::{ApiError, Result};

pub async fn serve(State(app): State<App>, method: Method, uri: Uri, headers: HeaderMap) -> Result<Response> {
    let path = uri.path().trim_start_matches('/');
    // These files have their content's hash in their names.
    let is_asset = path.starts_with("assets/");
    match studio_frontend::file(path).filter(|_| path != "index.html") {
        _ if method != Method::GET && method != Method::HEAD => Err(ApiError::NoRoute),
        Some(bytes) => {
            let content_type = mime_guess::from_path(path).first_raw().unwrap_or("application/octet-stream");
            let caching = if is_asset { "public, max-age=31536000, immutable" } else { "no-cache" };
            let content_headers = [(CONTENT_TYPE, content_type), (CACHE_CONTROL, caching), (VARY, "accept-encoding")];
            let accepted = headers.get(ACCEPT_ENCODING).and_then(|list| list.to_str().ok()).unwrap_or_default();
            Ok(if content_type.starts_with("text/") && accepted.split(',').any(|encoding| encoding.trim() == "gzip") {
                (content_headers, [(CONTENT_ENCODING, "gzip")], gzipped(path, bytes).await?).into_response()
            } else {
                (content_headers, bytes).into_response()
            })
        }
        None if is_asset => Err(ApiError::NoRoute),
        // Every other address is a screen, and the app's router knows which.
        None => {
            let index = studio_frontend::file("index.html").unwrap_or_default();
            let page = String::from_utf8_lossy(&index).replacen(
                "<base href=\"/\"",
                &format!("<base href=\"{}/\"", app.site.base_path),
                1,
            );
            Ok(([(CACHE_CONTROL, "no-cache")], Html(page)).into_response())
        }
    }
}

/// Each file is compressed only once, so it gets a higher level than other replies.
async fn gzipped(path: &str, bytes: Cow<'static, [u8]>) -> Result<Bytes> {
    static CACHE: LazyLock<Mutex<HashMap<String, Bytes>>> = LazyLock::new(Mutex::default);
    if let Some(cached) = CACHE.lock().get(path) {
        return Ok(cached.clone());
    }
    let compress = move || {
        let mut compressed = Vec::new();
        flate2::read::GzEncoder::new(&*bytes, flate2::Compression::best())
            .read_to_end(&mut compressed)
            .map(|_| Bytes::from(compressed))
    };
    let compressed = tokio::task::spawn_blocking(compress).await.map_err(std::io::Error::from).flatten();
    let compressed = compressed.map_err(|error| ApiError::Internal(error.to_string()))?;
    CACHE.lock().insert(path.to_owned(), compressed.clone());
    Ok(compressed)
}
