//! A random key in a file that only its owner can read.

use std::io::{ErrorKind, Write};
use std::path::{Path, PathBuf};

use crate::Result;
use crate::open::{create_private_folder, file_error};

/// The shortest key that a person may supply, in characters.
pub const MIN_KEY_LENGTH: usize = 32;

#[derive(Debug, Clone)]
pub struct KeyFile(pub PathBuf);

impl KeyFile {
    /// `None` if there is no such file.
    pub fn read(&self) -> Result<Option<String>> {
        let text = match std::fs::read_to_string(&self.0) {
            Err(error) if error.kind() == ErrorKind::NotFound => return Ok(None),
            read => read.map_err(file_error(&self.0))?,
        };
        let key = text.trim_start_matches('\u{feff}').trim();
        if key.len() < MIN_KEY_LENGTH {
            let why = format!("it must hold a key of at least {MIN_KEY_LENGTH} characters");
            return Err(file_error(&self.0)(std::io::Error::other(why)));
        }
        Ok(Some(key.to_owned()))
    }

    /// Reads the key, creating it first if there is none. Processes that do this at the same time get the same key.
    pub fn read_or_create(&self) -> Result<String> {
        loop {
            if let Some(key) = self.read()? {
                return Ok(key);
            }
            match self.write(|new, path| new.persist_noclobber(path)) {
                Err(error) if error.kind() == ErrorKind::AlreadyExists && self.0.exists() => {}
                written => written.map_err(file_error(&self.0))?,
            }
        }
    }

    /// Writes a new random key over the old one.
    pub fn replace(&self) -> Result<()> {
        self.write(|new, path| new.persist(path)).map_err(file_error(&self.0))
    }

    fn write(
        &self,
        persist: impl FnOnce(tempfile::NamedTempFile, &Path) -> Result<std::fs::File, tempfile::PersistError>,
    ) -> std::io::Result<()> {
        let folder = self.0.parent().unwrap_or(Path::new("."));
        create_private_folder(folder)?;
        let mut new = tempfile::NamedTempFile::new_in(folder)?;
        writeln!(new, "{}", hex::encode(rand::random::<[u8; 32]>()))?;
        new.as_file().sync_all()?;
        persist(new, &self.0)?;
        // Sync the folder too. Otherwise a power cut could lose the key, but keep the data that it encrypted.
        std::fs::File::open(folder)?.sync_all()
    }
}
