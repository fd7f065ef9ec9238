//! Imports the conversations of a Hermes `state.db`, under the keys that they would get from its gateway.

use std::path::{Path, PathBuf};

use studio_agents::{ListedSession, StateFile};
use studio_domain::backends::backend;
use studio_domain::history::backend_copies::BackendCopies;
use studio_domain::{CommandError, Problem};
use studio_host::hermes::profiles::{DEFAULT, Profiles};
use tokio::task::block_in_place;

use super::{ImportStatus, import_status, outside_turns, record};
use crate::{Context, Error, Result};

pub(super) const STATE_FILE: &str = "state.db";

/// One profile's file, as it was when it was opened.
pub(super) struct ProfileFile {
    path: PathBuf,
    backend: String,
    file: StateFile,
}

fn unreadable(path: &Path, why: String) -> Error {
    CommandError::Invalid(Problem::from_text(format!("{}: {why}", path.display()))).into()
}

/// The files of a home's other profiles, each with its profile's name.
pub(super) fn files_of_profiles(home: &Path) -> Vec<(String, PathBuf)> {
    let profiles = Profiles::in_home(home);
    let with_file = |name: String| Some((name.clone(), profiles.home(&name).ok()?.join(STATE_FILE)));
    profiles
        .names()
        .into_iter()
        .filter(|name| name != DEFAULT)
        .filter_map(with_file)
        .filter(|(_, path)| path.is_file())
        .collect()
}

impl ProfileFile {
    pub fn open(profile: &str, path: &Path) -> Result<Self> {
        let file = block_in_place(|| StateFile::open(path)).map_err(|why| unreadable(path, why))?;
        Ok(Self { path: path.to_owned(), backend: backend::for_profile(profile), file })
    }

    fn read<T>(&self, read: impl FnOnce(&StateFile) -> Result<T, String>) -> Result<T> {
        block_in_place(|| read(&self.file)).map_err(|why| unreadable(&self.path, why))
    }

    pub fn conversations(&self) -> Result<Vec<ListedSession>> {
        self.read(StateFile::conversations)
    }

    /// Returns false if the conversation is not fully imported yet.
    pub async fn import_changes(&self, ctx: &Context, listed: &ListedSession) -> Result<bool> {
        let read = |after| self.read(|file| file.conversation(listed, after));
        match import_status(ctx, listed).await? {
            ImportStatus::External(key) => {
                let conversation = read(record::imported_through(ctx, &key).await?)?;
                record::write(ctx, &self.backend, listed, &key, conversation).await
            }
            ImportStatus::StudioCopy(session) => {
                let after = outside_turns::imported_through(ctx, listed, &session.key).await?;
                let copies = ctx.store().load(BackendCopies::stream(&session.key)).await?;
                outside_turns::write(ctx, &self.backend, listed, &session.key, after, &copies, &read(after)?).await
            }
            ImportStatus::UpToDate => Ok(true),
        }
    }
}

/// Imports a `state.db`, and those of the other profiles in its home. Returns how many conversations had something new.
/// `progress` is called with the number read so far and the total.
pub async fn import(ctx: &Context, path: &Path, progress: impl Fn(usize, usize)) -> Result<usize> {
    let home = path.parent().unwrap_or(path);
    let is_of_profile = home.parent().is_some_and(|folder| folder.ends_with("profiles"));
    let profile = home.file_name().and_then(|name| name.to_str()).filter(|_| is_of_profile).unwrap_or(DEFAULT);
    let mut files = vec![ProfileFile::open(profile, path)?];
    for (profile, path) in files_of_profiles(home) {
        files.push(ProfileFile::open(&profile, &path)?);
    }
    // Everything is read once before anything is written, so that a damaged file changes nothing.
    let mut all = Vec::new();
    for file in &files {
        file.read(StateFile::check)?;
        for listed in file.conversations()? {
            file.read(|file| file.conversation(&listed, 0))?;
            all.push((file, listed));
        }
    }
    let mut imported = 0;
    for (number, (file, listed)) in all.iter().enumerate() {
        progress(number, all.len());
        let head = ctx.store().head().await?;
        file.import_changes(ctx, listed).await?;
        imported += usize::from(ctx.store().head().await? > head);
    }
    Ok(imported)
}
