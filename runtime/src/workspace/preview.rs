//! Showing a file, and the files that it refers to, in a frame that has no login. A ticket in the address stands in for
//! the login. It opens one folder, for a while, and none of its hidden files.

use std::fs::File;
use std::path::PathBuf;
use std::time::Duration;

use serde::{Deserialize, Serialize};
use studio_domain::{CommandError, Millis, UserId, problem};
use studio_host::fs::root::{Root, normalize_relative, resolved};
use studio_store::now;

use super::files::WorkspaceFolder;
use crate::access::{own_folder, people};
use crate::effects::run_blocking;
use crate::projects::folders;
use crate::{Context, Error, Principal, Result};

const PURPOSE: &str = "preview";
const LIFETIME: Duration = Duration::from_secs(4 * 60 * 60);

#[derive(Serialize, Deserialize)]
struct Ticket {
    folder: PathBuf,
    /// The file that was asked for. It may be hidden.
    path: String,
    expires_at: Millis,
    /// It stops working when this person loses the folder.
    user: UserId,
}

/// Returns the ticket, which can be a part of a path, and the file's path in the folder.
pub async fn issue(ctx: &Context, folder: &WorkspaceFolder, path: String) -> Result<(String, String)> {
    let open = move |workspace: studio_host::workspace::browse::Workspace| {
        let path = workspace.relative_path(&path)?;
        workspace.0.open_file(&path).map(|_| path)
    };
    let path = folder.read(open).await?;
    let ticket = Ticket {
        folder: resolved(&folder.path),
        path: path.clone(),
        expires_at: now() + LIFETIME,
        user: ctx.person().id.clone(),
    };
    let json = serde_json::to_string(&ticket).map_err(|error| Error::Internal(error.to_string()))?;
    Ok((hex::encode(ctx.store().seal(PURPOSE, &json)?), path))
}

pub async fn open(ctx: &Context, ticket: &str, path: &str) -> Result<File> {
    let read = || {
        serde_json::from_str::<Ticket>(&ctx.store().unseal(PURPOSE, str::from_utf8(&hex::decode(ticket).ok()?).ok()?)?)
            .ok()
    };
    let ticket = read()
        .filter(|ticket| ticket.expires_at > now() && folders::is_in_place(&ticket.folder))
        .ok_or(CommandError::Forbidden(problem::preview_expired()))?;
    let holder = people::find(ctx, &ticket.user).await?.ok_or(CommandError::Forbidden(problem::preview_expired()))?;
    own_folder::require_reach(&ctx.acting_as(Principal::Person(holder.into())), &ticket.folder).await?;
    let (path, hidden_paths) = (normalize_relative(path)?, ctx.config().secret_paths());
    run_blocking(move || {
        // A link must not lead to a hidden file either.
        let target = resolved(&ticket.folder.join(&path));
        let inside = target.strip_prefix(&ticket.folder).unwrap_or(&target);
        if path != ticket.path && inside.iter().any(|part| part.as_encoded_bytes().starts_with(b".")) {
            return Err(std::io::Error::new(
                std::io::ErrorKind::NotFound,
                problem::does_not_exist(format!("{path:.200}")),
            ));
        }
        Root::open(&ticket.folder)?.excluding(&hidden_paths).open_file(&path)
    })
    .await
}
