//! Attachments as files, for an agent on this machine to open. Each is in a folder named by its hash, so two with the
//! same name never collide.

use std::io;
use std::path::{Path, PathBuf};

const MAX_NAME_BYTES: usize = 200;

pub struct AttachmentDir<'a>(pub &'a Path);

impl AttachmentDir<'_> {
    /// The attachment's path. A long name keeps its end, and characters that are special in a path or a shell are
    /// replaced.
    pub fn path(&self, hash: &str, name: &str) -> PathBuf {
        let plain: String =
            name.chars().map(|c| if c.is_alphanumeric() || "._-".contains(c) { c } else { '_' }).collect();
        let end = &plain[plain.ceil_char_boundary(plain.len().saturating_sub(MAX_NAME_BYTES))..];
        let name = end.trim_start_matches('.');
        self.0.join(hash).join(if name.is_empty() { "file" } else { name })
    }

    pub fn put(&self, hash: &str, name: &str, bytes: &[u8]) -> io::Result<()> {
        let folder = self.0.join(hash);
        std::fs::create_dir_all(&folder)?;
        // Write by renaming, so that the path never holds half a file, or a link that the agent left there.
        let mut file = tempfile::NamedTempFile::new_in(&folder)?;
        io::Write::write_all(&mut file, bytes)?;
        file.persist(self.path(hash, name)).map(drop).map_err(|failure| failure.error)
    }

    pub fn hashes(&self) -> io::Result<Vec<String>> {
        match std::fs::read_dir(self.0) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(Vec::new()),
            listing => listing?.map(|entry| Ok(entry?.file_name().to_string_lossy().into_owned())).collect(),
        }
    }

    pub fn remove(&self, hash: &str) -> io::Result<()> {
        std::fs::remove_dir_all(self.0.join(hash))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_cannot_leave_its_folder_or_be_too_long() {
        let name = |name: &str| AttachmentDir(Path::new("s")).path("h", name).to_string_lossy().into_owned();
        assert_eq!(name("../../报告 $(x).pdf"), "s/h/_.._报告___x_.pdf");
        assert_eq!(name(".."), "s/h/file");
        assert_eq!(name(&format!("{}.pdf", "长".repeat(250))), format!("s/h/{}.pdf", "长".repeat(65)));
    }
}
