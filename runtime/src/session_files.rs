//! Files that an agent has made, and names in a reply.

use std::fs::File;
use std::path::{Path, PathBuf};

use studio_domain::session::Session;
use studio_domain::{Refusal, SessionKey, backend};
use studio_host::profiles::DEFAULT;
use studio_host::root::Root;
use studio_host::workspace::Workspace;

use crate::host::on_disk;
use crate::{Result, Studio};

impl Studio {
    /// Only from the folder that the session's agent works in. `path` is from there, absolute, or from `~`.
    pub async fn session_file(&self, key: &SessionKey, path: &str) -> Result<File> {
        let session = self.store.load(Session::stream(key)).await?;
        session.require_open()?;
        let folder = self.working_folder(&session).await?;
        let path = path.strip_prefix("~/").map_or(Path::new(path).to_owned(), |rest| self.config.user_home.join(rest));
        let closed = self.config.secret_paths();
        on_disk(move || {
            let workspace = Workspace(Root::open(&folder)?.without(&closed));
            workspace.0.file(&workspace.inside(&path.to_string_lossy())?)
        })
        .await
    }

    async fn working_folder(&self, session: &Session) -> Result<PathBuf> {
        let connection = self.connection_to(session.backend()).await;
        if connection.agent().is_some() {
            return Ok(self.folder(&session.workplace).map_err(Refusal::NotFound)?);
        } else if connection.findings.runs && !connection.is_of_home() {
            // A file here with the same name would be another file.
            return Err(Refusal::NotFound("this session's agent works on another machine".into()).into());
        }
        Ok(self.workspace(Some(backend::profile_of(session.backend()).unwrap_or(DEFAULT))).await?.path)
    }
}
