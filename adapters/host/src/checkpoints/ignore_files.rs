//! Looking at a folder's ignore files before the walker reads them. It reads whatever is there to its end, so a pipe or
//! a link to a device would hold it for ever.

use std::path::{Path, PathBuf};

const MAX_BYTES: u64 = 1_000_000;

/// `Ok` has whether the file is there. `Err` has its path if it cannot be used.
fn check(file: &Path) -> Result<bool, PathBuf> {
    let Ok(metadata) = file.metadata() else { return Ok(false) };
    // The files of `/proc` look empty, and some never end.
    let is_ordinary = metadata.is_file() && (metadata.len() > 0 || !file.is_symlink());
    if is_ordinary && metadata.len() <= MAX_BYTES { Ok(true) } else { Err(file.to_owned()) }
}

fn first_line(file: &Path) -> Result<Option<String>, PathBuf> {
    let text = check(file)?.then(|| std::fs::read_to_string(file).ok()).flatten();
    Ok(text.and_then(|text| text.lines().next().map(str::to_owned)))
}

/// `Err` has the first file that cannot be used.
pub(super) fn check_folder(folder: &Path) -> Result<(), PathBuf> {
    check(&folder.join(".gitignore"))?;
    let mut git = folder.join(".git");
    let Ok(metadata) = git.metadata() else { return Ok(()) };
    // In a worktree, `.git` is a file that leads to the repository.
    if !metadata.is_dir() {
        let Some(own) = first_line(&git)?.and_then(|line| Some(folder.join(line.strip_prefix("gitdir: ")?))) else {
            return Ok(());
        };
        git = own.join(first_line(&own.join("commondir"))?.unwrap_or_default());
    }
    check(&git.join("info/exclude")).map(drop)
}
