//! Files that an agent has made, and names in a reply.

use std::fs::File;
use std::path::Path;

use studio_domain::SessionKey;
use studio_host::fs::root::Root;
use studio_host::workspace::browse::Workspace;

use crate::effects::run_blocking;
use crate::workspace::scope;
use crate::{Context, Result};

/// Opens a file in the folder that the session's agent works in. `path` is relative to that folder, absolute, or starts
/// with `~`.
pub async fn open(ctx: &Context, key: &SessionKey, path: &str) -> Result<File> {
    let folder = scope::of_session(ctx, key).await?.path;
    let path = path.strip_prefix("~/").map_or(Path::new(path).to_owned(), |rest| ctx.config().user_home.join(rest));
    let hidden_paths = ctx.config().secret_paths();
    run_blocking(move || {
        let workspace = Workspace(Root::open(&folder)?.excluding(&hidden_paths));
        workspace.0.open_file(&workspace.relative_path(&path.to_string_lossy())?)
    })
    .await
}
