//! The folder that Studio keeps its backups in. The files in it are the list of backups.

use std::cmp::Reverse;
use std::fs::File;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use tempfile::NamedTempFile;

use super::{BackupFacts, BackupFile, describe};
use crate::Result;
use crate::open::{create_private_folder, file_error};

const EXTENSION: &str = "backup";
const PARTIAL_PREFIX: &str = ".hermes-studio-partial-";

#[derive(Debug, Clone)]
pub struct BackupFolder(pub PathBuf);

impl BackupFolder {
    fn files(&self) -> Result<Vec<PathBuf>> {
        match std::fs::read_dir(&self.0) {
            Err(error) if error.kind() == ErrorKind::NotFound => Ok(Vec::new()),
            entries => Ok(entries.map_err(file_error(&self.0))?.flatten().map(|entry| entry.path()).collect()),
        }
    }

    /// Newest first. Other files are passed over.
    pub fn list(&self) -> Result<Vec<BackupFile>> {
        let named = self.files()?.into_iter().filter(|path| path.extension().is_some_and(|it| it == EXTENSION));
        let mut backups: Vec<_> = named.filter(|path| path.is_file()).filter_map(|path| describe(&path).ok()).collect();
        backups.sort_by_key(|backup| Reverse(backup.facts.taken_at));
        Ok(backups)
    }

    pub(super) fn path_for(&self, facts: &BackupFacts) -> PathBuf {
        let time = chrono::DateTime::from_timestamp_millis(facts.taken_at.0).unwrap_or_default().format("%F-%H%M%S");
        self.0.join(format!("{time}-{}-{}-{}.{EXTENSION}", facts.reason.as_str(), facts.instance, facts.head))
    }

    /// A file that only its owner can read. Those that a killed process left are removed first.
    pub(super) fn begin_file(&self) -> Result<NamedTempFile> {
        create_private_folder(&self.0).map_err(file_error(&self.0))?;
        let is_partial =
            |path: &Path| path.file_name().is_some_and(|it| it.to_string_lossy().starts_with(PARTIAL_PREFIX));
        for path in self.files()?.into_iter().filter(|path| is_partial(path)) {
            if File::open(&path).is_ok_and(|file| file.try_lock().is_ok()) {
                std::fs::remove_file(&path).map_err(file_error(&path))?;
            }
        }
        let file = NamedTempFile::with_prefix_in(PARTIAL_PREFIX, &self.0).map_err(file_error(&self.0))?;
        file.as_file().lock().map_err(file_error(&self.0))?;
        Ok(file)
    }
}
