//! Changing the workspace.

use axum::extract::State;
use axum::http::header::CONTENT_TYPE;
use serde::{Deserialize, Serialize};
use studio_runtime::host::FileChange;
use studio_store::Origin;
use utoipa::ToSchema;
use utoipa_axum::routes;

use super::Routes;
use super::files::InWorkspace;
use crate::app::App;
use crate::command::{Command, Done, Query, Raw};
use crate::error::{ApiError, Result};
use crate::guard::{Client, Nearby};
use crate::wire::disk::OnePath;

const MAX_BODY: usize = 50 << 20;

pub fn routes() -> Routes {
    Routes::new().routes(routes!(change_files, delete_file))
}

#[derive(Clone, Copy, Default, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
enum FileAction {
    #[default]
    Write,
    Mkdir,
    Rename,
    Delete,
}

#[derive(Deserialize, ToSchema)]
struct FileFields {
    /// `write` by default.
    action: Option<FileAction>,
    profile: Option<String>,
    #[serde(default)]
    path: String,
    /// Without it, only a new and empty file is made.
    content: Option<String>,
    /// As it was read, or empty for a new file. If the file has changed since, the reply is 409.
    version: Option<String>,
    #[serde(default)]
    from: String,
    #[serde(default)]
    to: String,
}

#[derive(Serialize, ToSchema)]
struct FileChanged {
    ok: bool,
    path: String,
    /// After a write.
    version: Option<String>,
}

/// The reply is made from the command's first event, so a repeat gets the same.
async fn make(app: &App, origin: &Origin, profile: Option<String>, change: FileChange) -> Result<Done<FileChanged>> {
    let folder = app.studio.workspace(profile.as_deref()).await?;
    let (is_write, made) =
        (matches!(change, FileChange::Write { .. }), app.studio.change_files(origin, &folder, change).await?);
    let told = made.commit.entries.first().map(|entry| entry.json()).transpose()?.unwrap_or_default();
    let whole = std::path::Path::new(told["to"].as_str().or(told["path"].as_str()).unwrap_or_default());
    let path = whole.strip_prefix(&folder.path).unwrap_or(whole).display().to_string();
    let again = path.clone();
    let version = match made.outcome {
        None if is_write => {
            folder.look(move |workspace| workspace.0.read_text(&again)).await.ok().map(|text| text.version)
        }
        outcome => outcome.flatten(),
    };
    Ok(Done(made.commit.position, FileChanged { ok: true, path, version }))
}

/// Write, upload, rename or delete, or make a folder
///
/// An upload is `multipart/form-data`, with each `file`, their folder as `path`, and `replace=false` to keep what is there.
#[utoipa::path(post, path = "/api/files", tag = "Files", params(InWorkspace), request_body = FileFields, responses((status = OK, body = FileChanged)))]
async fn change_files(
    State(app): State<App>,
    client: Client,
    nearby: Result<Nearby>,
    Query(place): Query<InWorkspace>,
    raw: Raw<MAX_BODY>,
) -> Result<Done<FileChanged>> {
    app.file_changes.admit(client.address)?;
    if let Some(boundary) =
        raw.parts.headers.get(CONTENT_TYPE).and_then(|kind| multer::parse_boundary(kind.to_str().ok()?).ok())
    {
        let origin = raw.origin()?;
        let (profile, change) = uploaded(raw.bytes, boundary)
            .await
            .map_err(|error| ApiError::invalid(format!("the form is malformed: {error}")))?;
        return make(&app, &origin, profile.or(place.profile), change.ok_or(ApiError::invalid("file is required"))?)
            .await;
    }
    let Command { body: FileFields { action, profile, path, content, version, from, to }, origin, .. } = raw.json()?;
    let change = match action.unwrap_or_default() {
        FileAction::Rename => FileChange::Rename { from, to },
        _ if path.is_empty() => return Err(ApiError::invalid("path is required")),
        FileAction::Write => FileChange::Write {
            path,
            version: if content.is_some() { version } else { Some(String::new()) },
            content: content.unwrap_or_default(),
        },
        FileAction::Mkdir => FileChange::MakeFolder(path),
        FileAction::Delete => nearby.map(|_| FileChange::Delete(path))?,
    };
    make(&app, &origin, profile.or(place.profile), change).await
}

/// The profile, and the change if there is a file.
async fn uploaded(bytes: Vec<u8>, boundary: String) -> multer::Result<(Option<String>, Option<FileChange>)> {
    let mut form = multer::Multipart::new(futures::stream::iter([Ok::<_, std::io::Error>(bytes)]), boundary);
    let (mut profile, mut path, mut replace, mut files) = (None, String::new(), true, Vec::new());
    while let Some(field) = form.next_field().await? {
        match field.name() {
            Some("profile") => profile = Some(field.text().await?),
            Some("path") => path = field.text().await?,
            Some("replace") => replace = field.text().await? != "false",
            Some("file") => files.push((field.file_name().unwrap_or("upload").to_owned(), field.bytes().await?.into())),
            _ => {}
        }
    }
    Ok((profile, (!files.is_empty()).then_some(FileChange::Upload { path, files, replace })))
}

/// Delete a file, or a folder with all that is in it
#[utoipa::path(delete, path = "/api/files", tag = "Files", params(OnePath, InWorkspace), responses((status = OK, body = FileChanged)))]
async fn delete_file(
    State(app): State<App>,
    _: Nearby,
    Query(place): Query<InWorkspace>,
    Query(named): Query<OnePath>,
    command: Command<FileFields>,
) -> Result<Done<FileChanged>> {
    let path = if command.body.path.is_empty() { named.path } else { command.body.path };
    make(&app, &command.origin, command.body.profile.or(place.profile), FileChange::Delete(path)).await
}
