//! Which project a command works in.

use std::path::Path;

use anyhow::Result;

use super::fields::text;
use crate::cli::remote::Remote;

#[derive(clap::Args)]
pub struct ProjectFlags {
    /// The project, by its name or id [default: the one that has the current folder]
    #[arg(long)]
    pub project: Option<String>,
    /// Use no project
    #[arg(long, conflicts_with = "project")]
    pub no_project: bool,
}

impl ProjectFlags {
    pub async fn id(&self, remote: &Remote) -> Result<Option<String>> {
        match &self.project {
            Some(name) => remote.id_of("projects", name).await.map(Some),
            None if self.no_project => Ok(None),
            None => of_current_folder(remote).await,
        }
    }
}

/// The id of the innermost project that has the current folder. Another machine's folders are not ours.
pub async fn of_current_folder(remote: &Remote) -> Result<Option<String>> {
    let Some(here) = std::env::current_dir().ok().filter(|_| remote.is_local) else { return Ok(None) };
    let projects = remote.list("projects", "projects").await?;
    let around = projects.iter().filter_map(|project| {
        let folder = Path::new(project["path"].as_str()?).canonicalize().ok()?;
        here.starts_with(&folder).then(|| (folder, text(&project["id"])))
    });
    Ok(around.max().map(|(_, id)| id))
}
