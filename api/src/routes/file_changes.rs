//! Changing the workspace.

use axum::extract::State;
use axum::http::header::CONTENT_TYPE;
use serde::{Deserialize, Serialize};
use studio_domain::TrashId;
use studio_runtime::host::{FileChange, OnClash, UploadedFile};
use studio_store::Origin;
use utoipa::ToSchema;
use utoipa_axum::routes;

use super::Routes;
use super::files::InWorkspace;
use super::trash::added_in;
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
#[serde(rename_all = "camelCase")]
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
    /// Whether what a write replaces goes to the trash. By default it does if there is no `version`.
    keep_old: Option<bool>,
    #[serde(default)]
    from: String,
    /// With a slash at its end, the folder to move into.
    #[serde(default)]
    to: String,
}

#[derive(Serialize, ToSchema)]
struct FileChanged {
    ok: bool,
    path: String,
    /// After a write.
    version: Option<String>,
    /// What was deleted or replaced. Restoring these undoes that.
    trashed: Vec<TrashId>,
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
    Ok(Done(made.commit.position, FileChanged { ok: true, path, version, trashed: added_in(&made.commit) }))
}

/// Write, upload, rename or delete, or make a folder
///
/// An upload is `multipart/form-data`, with each `file`, their folder as `path`, and `replace=false` to be refused
/// where there is one of that name. An `overwrite` or a `keepBoth` with a file's name decides for that file alone.
/// What is deleted or replaced goes to the trash.
#[utoipa::path(post, path = "/api/files", tag = "Files", params(InWorkspace), request_body = FileFields, responses((status = OK, body = FileChanged)))]
async fn change_files(
    State(app): State<App>,
    client: Client,
    nearby: Result<Nearby>,
    Query(place): Query<InWorkspace>,
    raw: Raw<MAX_BODY>,
) -> Result<Done<FileChanged>> {
    if let Some(boundary) =
        raw.parts.headers.get(CONTENT_TYPE).and_then(|kind| multer::parse_boundary(kind.to_str().ok()?).ok())
    {
        app.file_changes.admit(client.address)?;
        let origin = raw.origin()?;
        let (profile, change) = uploaded(raw.bytes, boundary)
            .await
            .map_err(|error| ApiError::invalid(format!("the form is malformed: {error}")))?;
        return make(&app, &origin, profile.or(place.profile), change.ok_or(ApiError::invalid("file is required"))?)
            .await;
    }
    let command: Result<Command<FileFields, MAX_BODY>> = raw.json();
    let is_save = command.as_ref().is_ok_and(|Command { body, .. }| {
        matches!(body.action, None | Some(FileAction::Write)) && body.content.is_some() && body.version.is_some()
    });
    if is_save { &app.file_saves } else { &app.file_changes }.admit(client.address)?;
    let Command { body: FileFields { action, profile, path, content, version, keep_old, from, to }, origin, .. } =
        command?;
    let change = match action.unwrap_or_default() {
        FileAction::Rename => FileChange::Rename { from, to },
        _ if path.is_empty() => return Err(ApiError::invalid("path is required")),
        FileAction::Write => FileChange::Write {
            path,
            keep_old: keep_old.unwrap_or(content.is_some() && version.is_none()),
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
    let (mut profile, mut path, mut usual) = (None, String::new(), OnClash::Replace);
    let (mut files, mut decided) = (Vec::new(), std::collections::HashMap::new());
    while let Some(field) = form.next_field().await? {
        match field.name() {
            Some("profile") => profile = Some(field.text().await?),
            Some("path") => path = field.text().await?,
            Some("replace") => usual = if field.text().await? == "false" { OnClash::Refuse } else { OnClash::Replace },
            Some("overwrite") => decided.extend([(field.text().await?, OnClash::Replace)]),
            Some("keepBoth") => decided.extend([(field.text().await?, OnClash::KeepBoth)]),
            Some("file") => files.push((field.file_name().unwrap_or("upload").to_owned(), field.bytes().await?.into())),
            _ => {}
        }
    }
    let file = |(name, bytes): (String, Vec<u8>)| UploadedFile {
        on_clash: decided.get(&name).copied().unwrap_or(usual),
        name,
        bytes,
    };
    let files: Vec<_> = files.into_iter().map(file).collect();
    Ok((profile, (!files.is_empty()).then_some(FileChange::Upload { path, files })))
}

/// Move a file, or a folder with all that is in it, to the trash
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
