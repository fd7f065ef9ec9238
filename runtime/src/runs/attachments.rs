//! How a prompt's files reach the model: images as images, text in the message, and the rest as files on disk.

use std::path::{Path, PathBuf};

use studio_agents::Image;
use studio_domain::run::{Attachment, Packing, Prompt};
use studio_domain::{BlobHash, Refusal};
use studio_host::shelf::Shelf;

use super::Upload;
use super::history::shorten;
use crate::connection::Connection;
use crate::{Error, Result, Studio};

#[derive(Default)]
pub(super) struct Unpacked {
    pub text: String,
    pub images: Vec<Image>,
    /// The files whose paths the text gives.
    pub shelved: Vec<Attachment>,
}

fn as_text(bytes: &[u8]) -> Option<String> {
    // A PDF can be all ASCII, and is still no text to read.
    studio_host::text::decode(bytes).filter(|text| !text.starts_with("%PDF-"))
}

fn json_bytes(text: &str) -> usize {
    let escaped = |byte| match byte {
        b'"' | b'\\' | b'\n' | b'\r' | b'\t' => 2,
        ..b' ' => 6,
        _ => 1,
    };
    text.bytes().map(escaped).sum()
}

/// Refuses a message that the backend would turn down for its size.
pub(super) fn check_size(connection: &Connection, prompt: &Prompt, uploads: &[Upload]) -> Result<(), Refusal> {
    let Some(limit) = connection.turn_limit() else { return Ok(()) };
    let sent = |file: &Upload| match Attachment::is_image_type(&file.content_type) {
        true => file.bytes.len().div_ceil(3) * 4,
        false => as_text(&file.bytes).map_or(0, |text| json_bytes(&text)),
    };
    let sizes: Vec<_> = uploads.iter().map(|file| (sent(file), file.name.as_str())).collect();
    let total = json_bytes(&prompt.text) + sizes.iter().map(|(bytes, _)| bytes).sum::<usize>();
    match sizes.iter().max() {
        Some((_, largest)) if total > limit - ROOM.min(limit / 10) => Err(Refusal::Invalid(format!(
            "with {largest:.100}, this message is {:.1} MB as sent; the backend's limit for a turn, with its history, is {} MB",
            total as f64 / 1e6,
            limit as f64 / 1e6
        ))),
        _ => Ok(()),
    }
}

/// For the request's other fields, and a little history.
const ROOM: usize = 100_000;

impl Studio {
    /// Under the agent's workspace, and apart from any other instance that shares the home.
    async fn shelf(&self) -> Result<PathBuf> {
        let folder = self.config.hermes_home.join("workspace/attachments").join(self.store.instance_id().await?);
        std::path::absolute(folder).map_err(|error| Error::Internal(error.to_string()))
    }

    pub(super) async fn shelf_for(&self, connection: &Connection) -> Result<Option<String>> {
        Ok(if connection.is_local() { Some(self.shelf().await?.to_string_lossy().into_owned()) } else { None })
    }

    pub(super) async fn shelve(&self, shelf: &str, files: Vec<Attachment>) -> Result<std::io::Result<()>> {
        for Attachment { name, blob, .. } in files {
            let shelf = PathBuf::from(shelf);
            if tokio::fs::try_exists(Shelf(&shelf).path(blob.as_str(), &name)).await.unwrap_or(false) {
                continue;
            }
            let Some(bytes) = self.store.blob(&blob).await? else { continue };
            let put = tokio::task::spawn_blocking(move || Shelf(&shelf).put(blob.as_str(), &name, &bytes));
            if let Err(error) = put.await.map_err(std::io::Error::from).flatten() {
                return Ok(Err(error));
            }
        }
        Ok(Ok(()))
    }

    /// Removes the files whose blobs are gone. It says why, if it could not.
    pub(crate) async fn sweep_shelf(&self) -> Result<Option<String>> {
        let folder = self.shelf().await?;
        let shelf = Shelf(&folder);
        let failed = |error| Ok(Some(format!("The attachments in {}: {error}.", folder.display())));
        let hashes = match tokio::task::block_in_place(|| shelf.hashes()) {
            Ok(hashes) => hashes,
            Err(error) => return failed(error),
        };
        for hash in hashes {
            if !self.store.has_blob(&BlobHash::new(&hash)).await?
                && let Err(error) = tokio::task::block_in_place(|| shelf.remove(&hash))
            {
                return failed(error);
            }
        }
        Ok(None)
    }

    /// A message with its text files written out, and its images apart if they are to be shown.
    pub(super) async fn unpack(
        &self,
        text: &str,
        files: &[Attachment],
        packing: &Packing,
        show_images: bool,
    ) -> Result<Unpacked> {
        let (mut paragraphs, mut unpacked) =
            (Vec::from_iter((!text.is_empty()).then(|| text.to_owned())), Unpacked::default());
        for file @ Attachment { name, content_type, blob, .. } in files {
            let path = packing
                .shelf
                .as_ref()
                .filter(|_| !blob.as_str().is_empty())
                .map(|shelf| Shelf(Path::new(shelf)).path(blob.as_str(), name));
            let bytes = if file.is_image() && !show_images { None } else { self.store.blob(blob).await? };
            let mut content = bytes.as_deref().filter(|_| !file.is_image()).and_then(as_text);
            // A long text may be cut from the history later, or not fit the window at all.
            let is_short = content.as_ref().is_some_and(|content| content.len() <= packing.history_bytes / 4);
            match (bytes.filter(|_| file.is_image()), path) {
                (Some(bytes), _) => unpacked.images.push(Image { content_type: content_type.clone(), bytes }),
                (_, Some(path)) if !is_short => {
                    paragraphs.push(format!(
                        "(The attachment {name:?}, of type {content_type}, is the file {} )",
                        path.display()
                    ));
                    unpacked.shelved.push(file.clone());
                    let too_long = |content: String| {
                        if content.len() > packing.history_bytes / 7 * 10 {
                            shorten(&content, packing.history_bytes / 10)
                        } else {
                            content
                        }
                    };
                    content = content.map(too_long);
                }
                _ if content.is_none() => {
                    paragraphs.push(format!("(The attachment {name:?}, of type {content_type}, is not shown here.)"))
                }
                _ => {}
            }
            paragraphs.extend(content.map(|content| format!("<attachment name={name:?}>\n{content}\n</attachment>")));
        }
        Ok(Unpacked { text: paragraphs.join("\n\n"), ..unpacked })
    }
}
