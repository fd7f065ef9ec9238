//! A skill's files in memory, checked before any of them is written.

use std::collections::BTreeMap;
use std::io::{self, Cursor, Read};

use studio_domain::problem;

use super::manifest::Manifest;
use crate::digest;
use crate::fs::root::{invalid, normalize_relative};
use crate::fs::text;

pub const MANIFEST: &str = "SKILL.md";
pub(crate) const MAX_FILES: usize = 500;
pub(crate) const MAX_BYTES: u64 = 20 << 20;
const SYMLINK_MODE: u32 = 0o120_000;

#[derive(Debug, Clone)]
pub struct File {
    pub bytes: Vec<u8>,
    pub is_executable: bool,
}

#[derive(Debug, Clone, Default)]
pub struct Bundle {
    pub files: BTreeMap<String, File>,
    size: u64,
}

impl Bundle {
    /// Adds a file. `mode` is its Unix mode.
    pub fn add(&mut self, path: &str, mode: u32, content: impl Read) -> io::Result<()> {
        let outside_folder = |_| invalid(problem::skill_file_outside(format!("{path:.200}")));
        let path = normalize_relative(&path.replace('\\', "/")).map_err(outside_folder)?;
        if mode & 0o170_000 == SYMLINK_MODE {
            return Err(invalid(problem::skill_has_link(format!("{path:.200}"))));
        }
        let mut bytes = Vec::new();
        self.size += content.take(MAX_BYTES - self.size + 1).read_to_end(&mut bytes)? as u64;
        if self.size > MAX_BYTES || self.files.len() >= MAX_FILES {
            return Err(too_large());
        }
        if !path.split('/').any(|part| matches!(part, "__MACOSX" | ".DS_Store" | ".git")) && !path.is_empty() {
            self.files.insert(path, File { bytes, is_executable: mode & 0o100 != 0 });
        }
        Ok(())
    }

    /// A ZIP file, a tar file with or without gzip, or a bare `SKILL.md`.
    pub fn unpack(bytes: &[u8]) -> io::Result<Self> {
        let mut bundle = Self::default();
        let unpacked = match bytes {
            [b'P', b'K', 3 | 5, ..] => bundle.add_zip(bytes),
            // Skipped entries are decompressed too, so the limit is on the whole stream.
            [0x1f, 0x8b, ..] => bundle.add_tar(flate2::read::GzDecoder::new(bytes).take(2 * MAX_BYTES)),
            _ if bytes.get(257..262) == Some(b"ustar") => bundle.add_tar(bytes),
            _ if text::decode(bytes).is_some() => bundle.add(MANIFEST, 0, bytes),
            _ => Err(invalid(problem::not_a_skill())),
        };
        unpacked.map_err(|error| match error.kind() {
            io::ErrorKind::InvalidInput => error,
            _ => invalid(problem::archive_damaged(&error)),
        })?;
        bundle.rooted_at_manifest()
    }

    fn add_zip(&mut self, bytes: &[u8]) -> io::Result<()> {
        let mut archive = zip::ZipArchive::new(Cursor::new(bytes))?;
        if archive.len() > 4 * MAX_FILES {
            return Err(too_large());
        }
        for index in 0..archive.len() {
            let file = archive.by_index(index)?;
            let name = file.name()?.into_owned();
            let mode = file.unix_mode().unwrap_or(0);
            if !file.is_dir() {
                self.add(&name, mode, file)?;
            }
        }
        Ok(())
    }

    fn add_tar(&mut self, bytes: impl Read) -> io::Result<()> {
        for entry in tar::Archive::new(bytes).entries()? {
            let entry = entry?;
            let name = entry.path()?.to_string_lossy().into_owned();
            let kind = entry.header().entry_type();
            if kind.is_file() || kind.is_symlink() || kind.is_hard_link() {
                self.add(&name, if kind.is_file() { entry.header().mode()? & 0o777 } else { SYMLINK_MODE }, entry)?;
            }
        }
        Ok(())
    }

    /// Keeps only the folder that holds the `SKILL.md`, and re-encodes that file so that Hermes can read it.
    pub(crate) fn rooted_at_manifest(self) -> io::Result<Self> {
        let is_manifest =
            |path: &&String| path.rsplit('/').next().is_some_and(|name| name.eq_ignore_ascii_case(MANIFEST));
        let mut manifests: Vec<_> = self.files.keys().filter(is_manifest).cloned().collect();
        manifests.sort_by_key(|path| path.matches('/').count());
        let manifest = manifests.first().ok_or_else(|| invalid(problem::no_skill_file()))?;
        let folder = &manifest[..manifest.len() - MANIFEST.len()];
        if manifests.iter().any(|other| !other.starts_with(folder)) {
            return Err(invalid(problem::several_skills(manifests.len())));
        }
        let inside =
            self.files.into_iter().filter_map(|(path, file)| Some((path.strip_prefix(folder)?.to_owned(), file)));
        let mut files: BTreeMap<_, _> = inside.collect();
        let written = files.remove(&manifest[folder.len()..]).and_then(|file| text::decode(&file.bytes));
        let written = written.ok_or_else(|| invalid(problem::not_text("SKILL.md")))?;
        files.insert(MANIFEST.into(), File { bytes: written.trim_start_matches('\n').into(), is_executable: false });
        let bundle = Self { files, size: self.size };
        bundle.manifest().map(|_| bundle)
    }

    pub fn manifest(&self) -> io::Result<Manifest> {
        let text = self.files.get(MANIFEST).map(|file| String::from_utf8_lossy(&file.bytes)).unwrap_or_default();
        Manifest::of(&text).validated().map_err(|why| invalid(problem::skill_unusable(&why)))
    }

    /// A digest of every file's path and content.
    pub fn hash(&self) -> String {
        digest(
            self.files
                .iter()
                .map(|(path, file)| format!("{}  {path}\n", digest(&file.bytes)))
                .collect::<String>()
                .as_bytes(),
        )
    }
}

pub(crate) fn too_large() -> io::Error {
    invalid(problem::skill_too_large(MAX_FILES, MAX_BYTES >> 20))
}
