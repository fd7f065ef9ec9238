//! Bringing in the conversations of a Hermes `state.db`, under the keys that they would get from its gateway.

use std::path::{Path, PathBuf};

use studio_agents::{Listed, StateFile};
use studio_domain::copies::Copies;
use studio_domain::{Refusal, backend};
use studio_host::profiles::{DEFAULT, Profiles};
use tokio::task::block_in_place;

use super::{Standing, record, rejoin, standing};
use crate::{Error, Result, Studio};

pub(super) const STATE_FILE: &str = "state.db";

/// One profile's file, as it was when it was opened.
pub(super) struct ProfileFile {
    path: PathBuf,
    backend: String,
    file: StateFile,
}

fn unreadable(path: &Path, why: String) -> Error {
    Refusal::Invalid(format!("{}: {why}", path.display())).into()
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

    pub fn conversations(&self) -> Result<Vec<Listed>> {
        self.read(StateFile::conversations)
    }

    /// False if there is more to come.
    pub async fn bring_in(&self, studio: &Studio, listed: &Listed) -> Result<bool> {
        let read = |after| self.read(|file| file.conversation(listed, after));
        match standing(studio, listed).await? {
            Standing::Foreign(key) => {
                let conversation = read(record::through(studio, &key).await?)?;
                record::write(studio, &self.backend, listed, &key, conversation).await
            }
            Standing::Own(own) => {
                let after = rejoin::through(studio, listed, &own.key).await?;
                let copies = studio.store.load(Copies::stream(&own.key)).await?;
                rejoin::write(studio, &self.backend, listed, &own.key, (after, &copies), &read(after)?).await
            }
            Standing::Settled => Ok(true),
        }
    }
}

impl Studio {
    /// A home's own file brings its profiles' too. Gives how many conversations had something new. `progress` is told
    /// how many have been read, and of how many.
    pub async fn import_state_file(&self, path: &Path, progress: impl Fn(usize, usize)) -> Result<usize> {
        let home = path.parent().unwrap_or(path);
        let is_of_profile = home.parent().is_some_and(|folder| folder.ends_with("profiles"));
        let profile = home.file_name().and_then(|name| name.to_str()).filter(|_| is_of_profile).unwrap_or(DEFAULT);
        let mut files = vec![ProfileFile::open(profile, path)?];
        for (profile, path) in files_of_profiles(home) {
            files.push(ProfileFile::open(&profile, &path)?);
        }
        // Once through first, so that a damaged file changes nothing.
        let mut all = Vec::new();
        for file in &files {
            file.read(StateFile::check)?;
            for listed in file.conversations()? {
                file.read(|file| file.conversation(&listed, 0))?;
                all.push((file, listed));
            }
        }
        let mut brought = 0;
        for (number, (file, listed)) in all.iter().enumerate() {
            progress(number, all.len());
            let head = self.store.head().await?;
            file.bring_in(self, listed).await?;
            brought += usize::from(self.store.head().await? > head);
        }
        Ok(brought)
    }
}
