//! Changing the workspace.

use std::collections::HashMap;

use axum::extract::State;
use axum::http::header::CONTENT_TYPE;
use serde::{Deserialize, Serialize};
use studio_domain::{TrashId, problem};
use studio_runtime::Context;
use studio_runtime::log::CommandOrigin;
use studio_runtime::workspace::files::{self, ChangedFiles, FileChange, OnClash, UploadedFile};
use utoipa::ToSchema;

use super::dto::PathQuery;
use super::files::WorkspaceQuery;
use crate::http::app::App;
use crate::http::error::{ApiError, Result};
use crate::http::extract::body::{Command, RawBody};
use crate::http::extract::query::Query;
use crate::http::middleware::{Client, PrivateNetworkOnly};
use crate::http::reply::Committed;
use crate::http::route::routes;
use crate::routes::Routes;

const MAX_BODY: usize = 50 << 20;

pub fn routes() -> Routes {
    Routes::new().routes(routes!(change_files => Files, delete_file => Files))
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
    /// If this is left out, an empty file is created, and only if there is none yet.
    content: Option<String>,
    /// The `version` that was last read, or empty for a new file. If the file has changed since, the reply is 409.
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

/// Makes the change, and shapes the reply.
async fn apply(
    ctx: &Context,
    origin: &CommandOrigin,
    workspace: WorkspaceQuery,
    change: FileChange,
) -> Result<Committed<FileChanged>> {
    let ChangedFiles { position, path, version, trashed } =
        files::change(ctx, origin, &workspace.folder(ctx).await?, change).await?;
    Ok(Committed(position, FileChanged { ok: true, path, version, trashed }))
}

/// Write, upload, rename or delete, or make a folder
///
/// An upload is `multipart/form-data`, with a `file` field for each file and their folder as `path`. With
/// `replace=false`, it is refused if a file of that name exists. An `overwrite` or a `keepBoth` field with a file's
/// name decides for that file alone. What is deleted or replaced goes to the trash.
#[utoipa::path(
    post, path = "/api/files", tag = "Files",
    params(WorkspaceQuery),
    request_body = FileFields,
    responses((status = OK, body = FileChanged)),
)]
async fn change_files(
    State(app): State<App>,
    ctx: Context,
    client: Client,
    private_network: Result<PrivateNetworkOnly>,
    Query(workspace): Query<WorkspaceQuery>,
    raw: RawBody<MAX_BODY>,
) -> Result<Committed<FileChanged>> {
    if let Some(boundary) =
        raw.parts.headers.get(CONTENT_TYPE).and_then(|kind| multer::parse_boundary(kind.to_str().ok()?).ok())
    {
        app.file_changes.admit(client.address)?;
        let origin = raw.origin()?;
        let (profile, change) =
            parse_upload(raw.bytes, boundary).await.map_err(|error| ApiError::invalid(problem::bad_form(&error)))?;
        let change = change.ok_or(ApiError::invalid(problem::is_required("file")))?;
        return apply(&ctx, &origin, workspace.or_profile(profile), change).await;
    }
    let command: Result<Command<FileFields, MAX_BODY>> = raw.json();
    let is_save = command.as_ref().is_ok_and(|Command { body, .. }| {
        matches!(body.action, None | Some(FileAction::Write)) && body.content.is_some() && body.version.is_some()
    });
    let limiter = if is_save { &app.file_saves } else { &app.file_changes };
    limiter.admit(client.address)?;
    let Command { body: FileFields { action, profile, path, content, version, keep_old, from, to }, origin, .. } =
        command?;
    let change = match action.unwrap_or_default() {
        FileAction::Rename => FileChange::Rename { from, to },
        _ if path.is_empty() => return Err(ApiError::invalid(problem::is_required("path"))),
        FileAction::Write => FileChange::Write {
            path,
            keep_old: keep_old.unwrap_or(content.is_some() && version.is_none()),
            version: if content.is_some() { version } else { Some(String::new()) },
            content: content.unwrap_or_default(),
        },
        FileAction::Mkdir => FileChange::MakeFolder(path),
        FileAction::Delete => private_network.map(|_| FileChange::Delete(path))?,
    };
    apply(&ctx, &origin, workspace.or_profile(profile), change).await
}

/// Reads a multipart form. Returns its profile, and the upload if the form has a file.
async fn parse_upload(bytes: Vec<u8>, boundary: String) -> multer::Result<(Option<String>, Option<FileChange>)> {
    let mut form = multer::Multipart::new(futures::stream::iter([Ok::<_, std::io::Error>(bytes)]), boundary);
    let mut profile = None;
    let mut path = String::new();
    let mut default_on_clash = OnClash::Replace;
    let mut files = Vec::new();
    let mut on_clash_by_name = HashMap::new();
    while let Some(field) = form.next_field().await? {
        match field.name() {
            Some("profile") => profile = Some(field.text().await?),
            Some("path") => path = field.text().await?,
            Some("replace") => {
                default_on_clash = if field.text().await? == "false" { OnClash::Refuse } else { OnClash::Replace }
            }
            Some("overwrite") => on_clash_by_name.extend([(field.text().await?, OnClash::Replace)]),
            Some("keepBoth") => on_clash_by_name.extend([(field.text().await?, OnClash::KeepBoth)]),
            Some("file") => files.push((field.file_name().unwrap_or("upload").to_owned(), field.bytes().await?.into())),
            _ => {}
        }
    }
    let file = |(name, bytes): (String, Vec<u8>)| UploadedFile {
        on_clash: on_clash_by_name.get(&name).copied().unwrap_or(default_on_clash),
        name,
        bytes,
    };
    let files: Vec<_> = files.into_iter().map(file).collect();
    Ok((profile, (!files.is_empty()).then_some(FileChange::Upload { path, files })))
}

/// Move a file, or a folder with all that is in it, to the trash
#[utoipa::path(
    delete, path = "/api/files", tag = "Files",
    params(PathQuery, WorkspaceQuery),
    responses((status = OK, body = FileChanged)),
)]
async fn delete_file(
    ctx: Context,
    _: PrivateNetworkOnly,
    Query(workspace): Query<WorkspaceQuery>,
    Query(query): Query<PathQuery>,
    command: Command<FileFields>,
) -> Result<Committed<FileChanged>> {
    let path = if command.body.path.is_empty() { query.path } else { command.body.path };
    apply(&ctx, &command.origin, workspace.or_profile(command.body.profile), FileChange::Delete(path)).await
}
