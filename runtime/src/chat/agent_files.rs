//! Files that an agent has made, and names in a reply.

use std::fs::File;
use std::path::{Path, PathBuf};

use studio_domain::backends::backend;
use studio_domain::chat::session::Session;
use studio_domain::{CommandError, SessionKey, problem};
use studio_host::fs::root::Root;
use studio_host::hermes::profiles::DEFAULT;
use studio_host::workspace::browse::Workspace;

use crate::backends::acp_session;
use crate::backends::connection::monitor;
use crate::effects::run_blocking;
use crate::workspace::files;
use crate::{Context, Result};

/// Opens a file in the folder that the session's agent works in. `path` is relative to that folder, absolute, or starts
/// with `~`.
pub async fn open(ctx: &Context, key: &SessionKey, path: &str) -> Result<File> {
    let session = ctx.store().load(Session::stream(key)).await?;
    session.require_open()?;
    let folder = working_folder(ctx, &session).await?;
    let path = path.strip_prefix("~/").map_or(Path::new(path).to_owned(), |rest| ctx.config().user_home.join(rest));
    let hidden_paths = ctx.config().secret_paths();
    run_blocking(move || {
        let workspace = Workspace(Root::open(&folder)?.excluding(&hidden_paths));
        workspace.0.open_file(&workspace.relative_path(&path.to_string_lossy())?)
    })
    .await
}

async fn working_folder(ctx: &Context, session: &Session) -> Result<PathBuf> {
    let connection = monitor::connection_to(ctx, session.backend()).await;
    if connection.agent().is_some() {
        return Ok(acp_session::acp_folder(ctx, &session.acp_settings).map_err(CommandError::NotFound)?);
    } else if connection.probe.runs && !connection.is_of_home() {
        // A file here with the same name would be another file.
        return Err(CommandError::NotFound(problem::agent_on_another_machine()).into());
    }
    Ok(files::find_folder(ctx, Some(backend::profile_of(session.backend()).unwrap_or(DEFAULT))).await?.path)
}
