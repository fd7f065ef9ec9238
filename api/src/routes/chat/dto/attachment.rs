//! A file sent with a message, under any of the field names that 1.20 took.

use std::sync::Arc;

use axum::http::header::{CONTENT_DISPOSITION, CONTENT_SECURITY_POLICY, CONTENT_TYPE};
use axum::response::{IntoResponse, Response};
use base64::Engine;
use base64::engine::{DecodePaddingMode, GeneralPurpose, GeneralPurposeConfig};
use serde::Deserialize;
use studio_domain::chat::run::Attachment;
use studio_domain::problem;
use studio_runtime::chat::turns::Upload;
use utoipa::ToSchema;

use crate::http::error::{ApiError, Result};
use crate::http::format::download_as;

const BASE64: GeneralPurpose = GeneralPurpose::new(
    &base64::alphabet::STANDARD,
    GeneralPurposeConfig::new().with_decode_padding_mode(DecodePaddingMode::Indifferent),
);

/// Clients send several of the aliases at once, so each is a field of its own.
#[derive(Default, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct NewAttachment {
    name: Option<String>,
    file_name: Option<String>,
    content_type: Option<String>,
    mime_type: Option<String>,
    media_type: Option<String>,
    /// Base64, or a data URL.
    content: Option<String>,
    data: Option<String>,
    base64: Option<String>,
    data_url: Option<String>,
}

fn first_non_empty<const N: usize>(aliases: [Option<String>; N]) -> Option<String> {
    aliases.into_iter().flatten().reduce(|first, next| if first.is_empty() { next } else { first })
}

/// Decodes straight into the shared buffer, because converting a `Vec` to an `Arc` would copy it.
fn from_base64(encoded: &[u8]) -> Option<Arc<[u8]>> {
    let digits = encoded.iter().rposition(|byte| *byte != b'=').map_or(0, |last| last + 1);
    let mut bytes: Arc<[u8]> = std::iter::repeat_n(0, digits * 3 / 4).collect();
    BASE64.decode_slice(encoded, Arc::get_mut(&mut bytes)?).ok()?;
    Some(bytes)
}

impl NewAttachment {
    /// `content` is base64, or a data URL.
    pub fn new(name: Option<String>, content: String) -> Self {
        Self { name, content: Some(content), ..Self::default() }
    }

    pub fn decode(self, index: usize) -> Result<Upload> {
        let unreadable = |why| ApiError::invalid(problem::bad_attachment_content(index, why));
        let content = first_non_empty([self.content, self.data, self.base64, self.data_url])
            .ok_or_else(|| unreadable("is missing"))?;
        let (label, start) = match content.strip_prefix("data:").and_then(|url| url.split_once(',')) {
            Some((label, encoded)) => (label.to_owned(), content.len() - encoded.len()),
            None => (";base64".to_owned(), 0),
        };
        // It can be 70 MB, so it is worked on in place.
        let mut encoded = content.into_bytes();
        encoded.drain(..start);
        let bytes = if label.to_ascii_lowercase().ends_with(";base64") {
            // Command-line encoders wrap their lines.
            encoded.retain(|byte| !byte.is_ascii_whitespace());
            from_base64(&encoded).ok_or_else(|| unreadable("is neither base64 nor a data URL"))?
        } else {
            percent_encoding::percent_decode(&encoded).collect()
        };

        let name = first_non_empty([self.name, self.file_name])
            .map(|name| name.trim().to_owned())
            .filter(|name| !name.is_empty());
        let name = name.unwrap_or_else(|| format!("attachment {}", index + 1));
        let stated =
            first_non_empty([self.content_type, self.mime_type, self.media_type, Some(label)]).unwrap_or_default();
        let content_type = match stated.split(';').next().unwrap_or_default().trim().to_ascii_lowercase().as_str() {
            "" | "application/octet-stream" => mime_guess::from_path(&name).first_or_octet_stream().to_string(),
            "image/jpg" => "image/jpeg".to_owned(),
            stated => stated.to_owned(),
        };
        Ok(Upload { name, content_type, bytes })
    }
}

pub fn attachment_reply(file: &Attachment, bytes: Vec<u8>) -> Response {
    // Only images are served with their own type. A script served that way would run as part of this site.
    let content_type = if file.is_image() { &file.content_type } else { "application/octet-stream" };
    let headers = [
        (CONTENT_TYPE, content_type.to_owned()),
        (CONTENT_DISPOSITION, download_as(&file.name)),
        (CONTENT_SECURITY_POLICY, "sandbox; default-src 'none'".to_owned()),
    ];
    (headers, bytes).into_response()
}
