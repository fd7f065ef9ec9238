//! The web app's files.

use std::collections::HashMap;
use std::io::Read;
use std::sync::LazyLock;

use axum::body::Bytes;
use axum::extract::State;
use axum::http::header::{ACCEPT_ENCODING, CACHE_CONTROL, CONTENT_ENCODING, CONTENT_TYPE, VARY};
use axum::http::{HeaderMap, Method, Uri};
use axum::response::{Html, IntoResponse, Response};
use parking_lot::Mutex;

use crate::app::App;
use crate::error::{ApiError, Result};

pub async fn serve(State(app): State<App>, method: Method, uri: Uri, headers: HeaderMap) -> Result<Response> {
    let path = uri.path().trim_start_matches('/');
    // These files have their content's hash in their names.
    let is_asset = path.starts_with("assets/");
    match studio_frontend::file(path).filter(|_| path != "index.html") {
        _ if method != Method::GET && method != Method::HEAD => Err(ApiError::NoRoute),
        Some(bytes) => {
            let kind = mime_guess::from_path(path).first_raw().unwrap_or("application/octet-stream");
            let caching = if is_asset { "public, max-age=31536000, immutable" } else { "no-cache" };
            let described = [(CONTENT_TYPE, kind), (CACHE_CONTROL, caching), (VARY, "accept-encoding")];
            let accepted = headers.get(ACCEPT_ENCODING).and_then(|list| list.to_str().ok()).unwrap_or_default();
            Ok(if kind.starts_with("text/") && accepted.split(',').any(|encoding| encoding.trim() == "gzip") {
                (described, [(CONTENT_ENCODING, "gzip")], gzipped(path, bytes).await?).into_response()
            } else {
                (described, bytes).into_response()
            })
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

/// Once for each file, and so with more effort than other replies get.
async fn gzipped(path: &str, bytes: &'static [u8]) -> Result<Bytes> {
    static KEPT: LazyLock<Mutex<HashMap<String, Bytes>>> = LazyLock::new(Mutex::default);
    if let Some(kept) = KEPT.lock().get(path) {
        return Ok(kept.clone());
    }
    let compress = move || {
        let mut packed = Vec::new();
        flate2::read::GzEncoder::new(bytes, flate2::Compression::best())
            .read_to_end(&mut packed)
            .map(|_| Bytes::from(packed))
    };
    let packed = tokio::task::spawn_blocking(compress).await.map_err(std::io::Error::from).flatten();
    let packed = packed.map_err(|error| ApiError::Internal(error.to_string()))?;
    KEPT.lock().insert(path.to_owned(), packed.clone());
    Ok(packed)
}
