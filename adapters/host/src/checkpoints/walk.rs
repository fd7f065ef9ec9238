//! Walking a folder as Git would, within the limits of a checkpoint.

use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU64, AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, OnceLock};

use ignore::{DirEntry, WalkBuilder, WalkState};
use studio_domain::problem;
use studio_domain::projects::checkpoint::{MAX_ENTRIES, MAX_FILE_BYTES};

use super::ignore_files;
use super::index::Stat;
use crate::STUDIO_FOLDER;
use crate::workspace::trash::IN_WORKSPACE;

/// These are left out even where no `.gitignore` names them.
const ALWAYS_IGNORED: [&str; 6] = [".git", "node_modules", "__pycache__", ".venv", STUDIO_FOLDER, IN_WORKSPACE];
/// Below this many entries, more than one thread costs more than it saves.
const MIN_ENTRIES_FOR_THREADS: usize = 2000;

/// A folder that has checkpoints.
#[derive(Debug, Clone)]
pub struct Tree {
    /// With links resolved.
    pub folder: PathBuf,
    /// Absolute paths to leave out.
    pub skipped: Vec<PathBuf>,
    /// The limit for the files whose content is kept.
    pub max_bytes: u64,
}

impl Tree {
    /// Fails if the tree is past a limit.
    pub fn check_size(&self) -> io::Result<()> {
        self.walk(MAX_ENTRIES, |_, _| ())
    }

    /// A repository around the folder has a say in what is ignored, unless it is that of the user's home folder, which
    /// often ignores everything.
    fn is_inside_repository(&self) -> bool {
        let repository = self.folder.ancestors().find(|folder| folder.join(".git").exists());
        repository.is_some_and(|top| top != self.folder && dirs::home_dir().is_none_or(|home| !home.starts_with(top)))
    }

    /// Calls `visit`, perhaps from several threads, for all that is not ignored. Links are not followed.
    pub(super) fn walk(&self, expected_entries: usize, visit: impl Fn(&str, Stat) + Sync) -> io::Result<()> {
        let (entries, bytes) = (AtomicUsize::new(0), AtomicU64::new(0));
        let prefix = self.folder.as_os_str().len() + 1;
        let step = |entry: Result<DirEntry, ignore::Error>| {
            // What cannot be listed, or has just gone, is passed over.
            let Some((entry, stat)) = entry.ok().filter(|it| it.depth() > 0).and_then(with_stat) else {
                return WalkState::Continue;
            };
            let kept = if stat.size > MAX_FILE_BYTES { 0 } else { stat.size };
            if entries.fetch_add(1, Relaxed) >= MAX_ENTRIES || bytes.fetch_add(kept, Relaxed) + kept > self.max_bytes {
                return WalkState::Quit;
            }
            visit(&String::from_utf8_lossy(&entry.path().as_os_str().as_encoded_bytes()[prefix..]), stat);
            WalkState::Continue
        };
        let unusable = Arc::new(OnceLock::new());
        if let Err(file) = self.folder.ancestors().try_for_each(ignore_files::check_folder) {
            unusable.get_or_init(|| file);
        } else {
            // The walker without threads reads the ignore files even of a folder that it has been told to skip.
            let threads = usize::from(expected_entries < MIN_ENTRIES_FOR_THREADS);
            self.walk_builder(unusable.clone()).threads(threads).build_parallel().run(|| Box::new(&step));
        }
        let too_large = |problem| Err(io::Error::new(ErrorKind::InvalidInput, problem));
        if let Some(file) = unusable.get() {
            Err(io::Error::new(ErrorKind::InvalidInput, problem::ignore_file_unusable(file.display())))
        } else if entries.into_inner() > MAX_ENTRIES {
            too_large(problem::folder_has_too_many_files(self.folder.display(), MAX_ENTRIES))
        } else if bytes.into_inner() > self.max_bytes {
            too_large(problem::folder_has_too_many_bytes(self.folder.display(), self.max_bytes as f64 / 1e6))
        } else {
            Ok(())
        }
    }

    /// It skips a folder whose ignore file cannot be used, and puts that file in `unusable`.
    fn walk_builder(&self, unusable: Arc<OnceLock<PathBuf>>) -> WalkBuilder {
        let is_inside_repository = self.is_inside_repository();
        let is_inside = |path: &&PathBuf| path.starts_with(&self.folder) && **path != self.folder;
        let skipped: Vec<_> = self.skipped.iter().filter(is_inside).cloned().collect();
        let mut builder = WalkBuilder::new(&self.folder);
        builder.hidden(false).ignore(false).parents(is_inside_repository).require_git(is_inside_repository);
        builder.current_dir(&self.folder).filter_entry(move |entry| {
            let is_skipped = |path: &PathBuf| Path::as_os_str(path) == entry.path().as_os_str();
            if ALWAYS_IGNORED.iter().any(|name| entry.file_name() == *name) || skipped.iter().any(is_skipped) {
                return false;
            }
            let is_folder = entry.file_type().is_some_and(|kind| kind.is_dir());
            !is_folder || ignore_files::check_folder(entry.path()).map_err(|file| unusable.set(file)).is_ok()
        });
        builder
    }
}

fn with_stat(entry: DirEntry) -> Option<(DirEntry, Stat)> {
    let stat = if entry.file_type()?.is_dir() { Stat::FOLDER } else { Stat::of(&entry.metadata().ok()?)? };
    Some((entry, stat))
}
