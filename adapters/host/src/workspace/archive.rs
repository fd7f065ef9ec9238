//! A folder as a ZIP file.

use std::fs::File;
use std::io::{self, ErrorKind, Seek};
use std::os::unix::fs::MetadataExt;
use std::path::Path;

use studio_domain::problem;
use zip::write::SimpleFileOptions;

use super::trash::IN_WORKSPACE;
use crate::STUDIO_FOLDER;
use crate::fs::root::Root;

const MAX_MEGABYTES: u64 = 1000;
/// What an entry takes in the archive beside its content, so that the limit holds for empty files too.
const ENTRY_BYTES: u64 = 4096;
const LEFT_OUT: [&str; 3] = [".git", STUDIO_FOLDER, IN_WORKSPACE];

/// Writes the archive to a temporary file. Links are left out.
pub fn zip(root: &Root, folder: &str) -> io::Result<File> {
    let mut entries = Vec::new();
    let mut unlisted = vec![folder.to_owned()];
    let mut bytes = 0;
    while let Some(next) = unlisted.pop() {
        for entry in root.children(&next)? {
            if LEFT_OUT.contains(&entry.name()) || root.path.join(&entry.path).is_symlink() {
                continue;
            }
            bytes += entry.size + ENTRY_BYTES;
            if bytes > MAX_MEGABYTES * 1_000_000 {
                return Err(io::Error::new(
                    ErrorKind::FileTooLarge,
                    problem::folder_too_large_to_download(MAX_MEGABYTES),
                ));
            }
            unlisted.extend(entry.is_folder.then(|| entry.path.clone()));
            entries.push(entry);
        }
    }
    let mut archive = zip::ZipWriter::new(tempfile::tempfile()?);
    let options = SimpleFileOptions::default().compression_level(Some(1));
    for entry in entries {
        let name = Path::new(&entry.path).strip_prefix(folder).unwrap_or(Path::new(&entry.path)).to_string_lossy();
        if entry.is_folder {
            archive.add_directory(name, SimpleFileOptions::default())?;
            continue;
        }
        let mut file = match root.open_file(&entry.path) {
            // A pipe or a socket has no content.
            Err(error) if error.kind() == ErrorKind::InvalidInput => continue,
            opened => opened?,
        };
        archive.start_file(name, options.unix_permissions(file.metadata()?.mode()))?;
        io::copy(&mut file, &mut archive)?;
    }
    let mut file = archive.finish()?;
    file.rewind().map(|()| file)
}
