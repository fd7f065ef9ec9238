//! Attachments as files, for an agent on this machine to open. Each is in a folder named by its hash, so two with the
//! same name never collide.

use std::io;
use std::path::{Path, PathBuf};

use studio_domain::problem;

use crate::STUDIO_FOLDER;
use crate::fs::root::{invalid, optional};

const MAX_NAME_BYTES: usize = 200;
const HASH_LENGTH: usize = 64;

pub struct AttachmentDir<'a>(pub &'a Path);

/// The folder for one instance's attachments inside a project.
pub fn folder_in_project(project: &Path, instance: &str) -> PathBuf {
    project.join(STUDIO_FOLDER).join("attachments").join(instance)
}

impl AttachmentDir<'_> {
    /// An agent can write where the folder is, and could make a part of its path a link to anywhere.
    fn require_no_links(&self, hash: &str) -> io::Result<()> {
        let folder = self.0.join(hash);
        let is_studios = |part: &&Path| part.ends_with(STUDIO_FOLDER);
        match folder.ancestors().take(3).chain(folder.ancestors().nth(3).filter(is_studios)).find(|it| it.is_symlink())
        {
            Some(link) => Err(invalid(problem::leads_outside_folder(link.display()))),
            None => Ok(()),
        }
    }

    /// Keeps the attachments in a project out of its repository.
    fn hide_from_git(&self) -> io::Result<()> {
        let Some(own) = self.0.ancestors().nth(2).filter(|own| own.ends_with(STUDIO_FOLDER)) else { return Ok(()) };
        match std::fs::File::create_new(own.join(".gitignore")) {
            Err(error) if error.kind() == io::ErrorKind::AlreadyExists => Ok(()),
            created => io::Write::write_all(&mut created?, b"*\n"),
        }
    }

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
        self.require_no_links(hash)?;
        let folder = self.0.join(hash);
        std::fs::create_dir_all(&folder)?;
        self.hide_from_git()?;
        // Write by renaming, so that the path never holds half a file, or a link that the agent left there.
        let mut file = tempfile::NamedTempFile::new_in(&folder)?;
        io::Write::write_all(&mut file, bytes)?;
        file.persist(self.path(hash, name)).map(drop).map_err(|failure| failure.error)
    }

    pub fn hashes(&self) -> io::Result<Vec<String>> {
        let Some(listing) = optional(std::fs::read_dir(self.0))? else { return Ok(Vec::new()) };
        let names = listing.map(|entry| Ok(entry?.file_name().to_string_lossy().into_owned()));
        let mut names = names.collect::<io::Result<Vec<_>>>()?;
        names.retain(|name| name.len() == HASH_LENGTH && name.bytes().all(|byte| byte.is_ascii_hexdigit()));
        Ok(names)
    }

    pub fn remove(&self, hash: &str) -> io::Result<()> {
        self.require_no_links(hash)?;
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
