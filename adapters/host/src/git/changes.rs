//! What differs from a commit, with the contents on both sides. Nothing is written to the repository for it.

use std::collections::HashMap;
use std::io;

use studio_domain::projects::checkpoint::MAX_FILE_BYTES;
use tokio::process::Command;

use super::{Repository, run, run_for_text};
use crate::fs::root::{Root, optional};

const LINK_MODE: u32 = 0o120_000;
const REPOSITORY_MODE: u32 = 0o160_000;
/// Contents are read until they add up to this.
const MAX_CONTENT_BYTES: u64 = 64 << 20;

pub struct GitChange {
    pub before: Option<GitFile>,
    pub after: Option<GitFile>,
}

pub struct GitFile {
    pub path: String,
    pub mode: u32,
    pub object: String,
    pub size: u64,
    /// `None` if it is too large, or is a repository of its own.
    pub content: Option<Vec<u8>>,
}

impl GitFile {
    pub fn is_link(&self) -> bool {
        self.mode == LINK_MODE
    }

    pub fn is_repository(&self) -> bool {
        self.mode == REPOSITORY_MODE
    }
}

/// Reads `git diff --raw -z`.
fn parse(printed: &str) -> Vec<GitChange> {
    let mut fields = printed.split('\0');
    let next = || {
        let [old_mode, new_mode, old, new, status] =
            fields.next()?.strip_prefix(':')?.split(' ').collect::<Vec<_>>()[..]
        else {
            return None;
        };
        let old_path = fields.next()?;
        let new_path = if status.starts_with('R') { fields.next()? } else { old_path };
        let file = |path: &str, mode, object: &str| {
            let mode = u32::from_str_radix(mode, 8).ok().filter(|mode| *mode != 0)?;
            Some(GitFile { path: path.to_owned(), mode, object: object.to_owned(), size: 0, content: None })
        };
        Some(GitChange { before: file(old_path, old_mode, old), after: file(new_path, new_mode, new) })
    };
    std::iter::from_fn(next).collect()
}

impl Repository {
    /// What the next commit would change.
    pub async fn staged_changes(&self) -> io::Result<Vec<GitChange>> {
        self.changes_in_index(None, |arguments| self.command(arguments)).await
    }

    /// How the files, new ones included, differ from a commit. By default that is the last one.
    pub async fn changes_since(&self, base: Option<&str>) -> io::Result<Vec<GitChange>> {
        let (index, objects) = (self.scratch.path().join("index"), self.scratch.path().join("objects"));
        std::fs::create_dir_all(objects.join("info"))?;
        std::fs::write(objects.join("info/alternates"), self.top.join(".git/objects").as_os_str().as_encoded_bytes())?;
        let own_index = self.git_folder().join("index");
        let own_index = own_index.strip_prefix(&self.top).unwrap_or(&own_index).to_string_lossy();
        if let Some(mut own) = optional(Root::open(&self.top)?.open_file(&own_index))? {
            let mut copy = std::fs::File::create(&index)?;
            io::copy(&mut own, &mut copy)?;
            // Git goes by the index's own time to tell which files it has to read again.
            copy.set_modified(own.metadata()?.modified()?)?;
        }
        let apart = |arguments: &[&str]| {
            // Git LFS stores each file that it is shown.
            let arguments = [&["-c", "core.splitIndex=false"], arguments].concat();
            let mut command = self.command_that_writes(&self.top.join(".git/lfs"), &arguments)?;
            command.env("GIT_INDEX_FILE", &index).env("GIT_OBJECT_DIRECTORY", &objects);
            Ok(command)
        };
        run(apart(&["add", "--all"])?, &[]).await?;
        self.changes_in_index(base, apart).await
    }

    async fn changes_in_index(
        &self,
        base: Option<&str>,
        git: impl Fn(&[&str]) -> io::Result<Command>,
    ) -> io::Result<Vec<GitChange>> {
        let diff = [&["diff", "--cached", "--raw", "--no-abbrev", "--find-renames", "-z"], base.as_slice(), &["--"]];
        let mut changes = parse(&run_for_text(git(&diff.concat())?).await?);
        let mut files: Vec<_> = changes.iter_mut().flat_map(|it| [&mut it.before, &mut it.after]).flatten().collect();
        files.retain(|file| !file.is_repository());
        let objects = |files: &[&mut GitFile]| files.iter().flat_map(|file| [&file.object, "\n"]).collect::<String>();

        let sizes = git(&["cat-file", "--batch-check=%(objectname) %(objectsize)"])?;
        let sizes = String::from_utf8_lossy(&run(sizes, objects(&files).as_bytes()).await?).into_owned();
        let sizes: HashMap<_, _> = sizes.lines().filter_map(|line| line.split_once(' ')).collect();
        let mut total = 0;
        files.retain_mut(|file| {
            let Some(size) = sizes.get(file.object.as_str()).and_then(|size| size.parse().ok()) else { return false };
            file.size = size;
            total += if size <= MAX_FILE_BYTES { size } else { 0 };
            size <= MAX_FILE_BYTES && total <= MAX_CONTENT_BYTES
        });
        // Each content comes after an empty line, and before a line break.
        let contents = run(git(&["cat-file", "--batch="])?, objects(&files).as_bytes()).await?;
        let mut start = 1;
        for file in files {
            file.content = contents.get(start..start + file.size as usize).map(<[u8]>::to_vec);
            start += file.size as usize + 2;
        }
        Ok(changes)
    }

    pub async fn object(&self, id: &str) -> io::Result<Vec<u8>> {
        run(self.command(&["cat-file", "--end-of-options", "blob", id])?, &[]).await
    }
}
