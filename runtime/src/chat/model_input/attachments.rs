//! How a prompt's files reach the model: images as images, text in the message, and the rest as files on disk.

use std::path::{Path, PathBuf};

use studio_agents::Image;
use studio_domain::chat::run::{Attachment, Prompt, PromptRecipe};
use studio_domain::{BlobHash, CommandError, problem};
use studio_host::fs::text;
use studio_host::workspace::attachments::{AttachmentDir, folder_in_project};

use super::history::shorten;
use crate::access::own_folder::OwnFolder;
use crate::access::requester::Requester;
use crate::backends::connection::Connection;
use crate::chat::turns::Upload;
use crate::projects::commands;
use crate::{Context, Error, Result};

/// The part of a backend's size limit that is kept for the request's other fields and a little history.
const RESERVED_BYTES: usize = 100_000;

#[derive(Default)]
pub(crate) struct Unpacked {
    pub text: String,
    pub images: Vec<Image>,
    /// The attachments that the text refers to by path.
    pub files_on_disk: Vec<Attachment>,
}

fn as_text(bytes: &[u8]) -> Option<String> {
    // A PDF can be all ASCII, but it is still not readable text.
    text::decode(bytes).filter(|text| !text.starts_with("%PDF-"))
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
pub(crate) fn check_size(connection: &Connection, prompt: &Prompt, uploads: &[Upload]) -> Result<(), CommandError> {
    let Some(limit) = connection.turn_limit() else { return Ok(()) };
    let sent_bytes = |file: &Upload| {
        if Attachment::is_image_type(&file.content_type) {
            file.bytes.len().div_ceil(3) * 4
        } else {
            as_text(&file.bytes).map_or(0, |text| json_bytes(&text))
        }
    };
    let sizes: Vec<_> = uploads.iter().map(|file| (sent_bytes(file), file.name.as_str())).collect();
    let total = json_bytes(&prompt.text) + sizes.iter().map(|(bytes, _)| bytes).sum::<usize>();
    match sizes.iter().max() {
        Some((_, largest)) if total > limit - RESERVED_BYTES.min(limit / 10) => {
            Err(CommandError::Invalid(problem::message_too_large(
                format!("{largest:.100}"),
                format!("{:.1}", total as f64 / 1e6),
                limit as f64 / 1e6,
            )))
        }
        _ => Ok(()),
    }
}

/// The folder for attachments. It is inside the agent's workspace, and separate for each instance that shares the home.
async fn default_attachment_dir(ctx: &Context) -> Result<PathBuf> {
    let folder = ctx.config().hermes_home.join("workspace/attachments").join(ctx.store().instance_id().await?);
    std::path::absolute(folder).map_err(|error| Error::Internal(error.to_string()))
}

/// `None` for a backend on another machine.
pub(crate) async fn usual_attachment_dir(ctx: &Context, connection: &Connection) -> Result<Option<String>> {
    Ok(Some(default_attachment_dir(ctx).await?.to_string_lossy().into_owned()).filter(|_| connection.is_local()))
}

/// A chat is private and its project is not, so only someone who is alone has their attachments put in the project.
pub(crate) async fn attachment_dir_for(
    ctx: &Context,
    connection: &Connection,
    requester: &Requester,
    project_folder: Option<&Path>,
) -> Result<Option<String>> {
    let folder = match (requester.own_attachments(), project_folder) {
        _ if !connection.is_local() => return Ok(None),
        (Some(own), _) => own.join(ctx.store().instance_id().await?),
        (None, Some(project)) if requester.is_alone() => folder_in_project(project, &ctx.store().instance_id().await?),
        (None, _) => return usual_attachment_dir(ctx, connection).await,
    };
    Ok(Some(folder.to_string_lossy().into_owned()))
}

pub(crate) async fn write_attachments(
    ctx: &Context,
    attachment_dir: &str,
    files: Vec<Attachment>,
) -> Result<std::io::Result<()>> {
    for Attachment { name, blob, .. } in files {
        let attachment_dir = PathBuf::from(attachment_dir);
        if tokio::fs::try_exists(AttachmentDir(&attachment_dir).path(blob.as_str(), &name)).await.unwrap_or(false) {
            continue;
        }
        let Some(bytes) = ctx.store().blob(&blob).await? else { continue };
        let put = tokio::task::spawn_blocking(move || AttachmentDir(&attachment_dir).put(blob.as_str(), &name, &bytes));
        if let Err(error) = put.await.map_err(std::io::Error::from).flatten() {
            return Ok(Err(error));
        }
    }
    Ok(Ok(()))
}

/// Removes the files whose blobs are gone. It returns a sentence for each folder in which that fails.
pub(crate) async fn remove_orphan_attachments(ctx: &Context) -> Result<Vec<String>> {
    let instance = ctx.store().instance_id().await?;
    let mut remaining = Vec::from_iter(remove_orphans_in(ctx, &default_attachment_dir(ctx).await?).await?);
    for own in OwnFolder::all(ctx) {
        remaining.extend(remove_orphans_in(ctx, &own.attachments().join(&instance)).await?);
    }
    for folder in commands::all_folders(ctx).await? {
        remaining.extend(remove_orphans_in(ctx, &folder_in_project(&folder, &instance)).await?);
    }
    Ok(remaining)
}

async fn remove_orphans_in(ctx: &Context, folder: &Path) -> Result<Option<String>> {
    let attachment_dir = AttachmentDir(folder);
    let failed = |error| Ok(Some(problem::copy_in_attachments(folder.display(), &error).to_string()));
    let hashes = match tokio::task::block_in_place(|| attachment_dir.hashes()) {
        Ok(hashes) => hashes,
        Err(error) => return failed(error),
    };
    for hash in hashes {
        if !ctx.store().has_blob(&BlobHash::new(&hash)).await?
            && let Err(error) = tokio::task::block_in_place(|| attachment_dir.remove(&hash))
        {
            return failed(error);
        }
    }
    Ok(None)
}

/// Writes a message's text attachments into its text. Images are returned separately if `show_images` is set.
pub(crate) async fn unpack(
    ctx: &Context,
    text: &str,
    files: &[Attachment],
    recipe: &PromptRecipe,
    show_images: bool,
) -> Result<Unpacked> {
    let mut paragraphs = Vec::new();
    if !text.is_empty() {
        paragraphs.push(text.to_owned());
    }
    let mut unpacked = Unpacked::default();
    for file @ Attachment { name, content_type, blob, .. } in files {
        let path = recipe
            .attachment_dir
            .as_ref()
            .filter(|_| !blob.as_str().is_empty())
            .map(|attachment_dir| AttachmentDir(Path::new(attachment_dir)).path(blob.as_str(), name));
        let bytes = if file.is_image() && !show_images { None } else { ctx.store().blob(blob).await? };
        let mut content = bytes.as_deref().filter(|_| !file.is_image()).and_then(as_text);
        // A long text is also written to disk, because it may be cut from the history later, or not fit the window at
        // all.
        let is_short = content.as_ref().is_some_and(|content| content.len() <= recipe.history_bytes / 4);
        match (bytes.filter(|_| file.is_image()), path) {
            (Some(bytes), _) => unpacked.images.push(Image { content_type: content_type.clone(), bytes }),
            (_, Some(path)) if !is_short => {
                paragraphs.push(format!(
                    "(The attachment {name:?}, of type {content_type}, is the file {} )",
                    path.display()
                ));
                unpacked.files_on_disk.push(file.clone());
                let shorten_if_too_long = |content: String| {
                    if content.len() > recipe.history_bytes / 7 * 10 {
                        shorten(&content, recipe.history_bytes / 10)
                    } else {
                        content
                    }
                };
                content = content.map(shorten_if_too_long);
            }
            _ if content.is_none() => {
                paragraphs.push(format!("(The attachment {name:?}, of type {content_type}, is not shown here.)"))
            }
            _ => {}
        }
        if let Some(content) = content {
            paragraphs.push(format!("<attachment name={name:?}>\n{content}\n</attachment>"));
        }
    }
    Ok(Unpacked { text: paragraphs.join("\n\n"), ..unpacked })
}
