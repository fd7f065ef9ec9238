//! The folder that the file browser is confined to.

use std::io;
use std::path::Path;
use std::time::{Duration, Instant};

use nucleo_matcher::pattern::{AtomKind, CaseMatching, Normalization, Pattern};
use nucleo_matcher::{Config, Matcher};

use super::trash::IN_WORKSPACE;
use crate::fs::line_search::{LineHit, MAX_HITS, SearchWords};
use crate::fs::root::{FileInfo, Root, normalize_relative};
use crate::fs::text;

/// A listing leaves these out unless it is asked for all. A search always leaves them out.
const HIDDEN: [&str; 9] =
    ["node_modules", ".git", ".next", ".turbo", ".cache", "__pycache__", ".venv", "dist", ".DS_Store"];
const MAX_NAMES: usize = 50;
const MAX_SEARCHED_BYTES: u64 = 1 << 20;
const SEARCH_TIME_LIMIT: Duration = Duration::from_secs(5);

pub struct Workspace(pub Root);

pub struct FileTreeEntry {
    pub info: FileInfo,
    /// `None` for a file, and for a folder that was not opened.
    pub children: Option<Vec<FileTreeEntry>>,
}

impl Workspace {
    /// The path relative to the workspace. An absolute path is accepted if it is inside.
    pub fn relative_path(&self, path: &str) -> io::Result<String> {
        normalize_relative(Path::new(path).strip_prefix(&self.0.path).ok().and_then(Path::to_str).unwrap_or(path))
    }

    /// Lists folders first, and then by name. A `*` in the last part of `path` stands for any text. `entries_left` is
    /// how many more entries fit.
    pub fn list(
        &self,
        path: &str,
        depth: usize,
        all: bool,
        entries_left: &mut usize,
    ) -> io::Result<Vec<FileTreeEntry>> {
        let (folder, last) = path.rsplit_once('/').unwrap_or(("", path));
        let pattern = (last.contains('*') && self.0.info(path).is_err()).then(|| wildmatch::WildMatch::new(last));
        let mut info = self.0.children(if pattern.is_some() { folder } else { path })?;
        info.retain(|info| {
            info.name() != IN_WORKSPACE
                && (all || !HIDDEN.contains(&info.name()))
                && pattern.as_ref().is_none_or(|pattern| pattern.matches(info.name()))
        });
        info.sort_by_cached_key(|info| (!info.is_folder, info.name().to_lowercase(), info.path.clone()));
        info.truncate(*entries_left);
        *entries_left -= info.len();
        let entry = |info: FileInfo| {
            let children = (info.is_folder && depth > 1 && *entries_left > 0)
                .then(|| self.list(&info.path, depth - 1, all, entries_left).unwrap_or_default());
            FileTreeEntry { info, children }
        };
        Ok(info.into_iter().map(entry).collect())
    }

    /// The paths of all files. Links are not followed, and what git ignores is left out.
    fn paths(&self) -> impl Iterator<Item = String> {
        let mut walk = ignore::WalkBuilder::new(&self.0.path);
        walk.hidden(false).parents(false).filter_entry(|entry| {
            entry.depth() == 0 || !HIDDEN.iter().chain([&IN_WORKSPACE]).any(|name| entry.file_name() == *name)
        });
        let files = walk.build().flatten().filter(|entry| entry.file_type().is_some_and(|kind| kind.is_file()));
        files
            .filter_map(|entry| self.relative_path(entry.path().to_str()?).ok())
            .filter(|path| !self.0.is_excluded(path))
    }

    /// Fuzzy search by file name, with the best matches first. The letters only have to appear in order.
    pub fn find(&self, letters: &str) -> Vec<String> {
        let began = Instant::now();
        let pattern = Pattern::new(letters, CaseMatching::Ignore, Normalization::Smart, AtomKind::Fuzzy);
        let paths = self.paths().take_while(|_| began.elapsed() < SEARCH_TIME_LIMIT);
        let mut scored = pattern.match_list(paths, &mut Matcher::new(Config::DEFAULT.match_paths()));
        scored.sort_by(|(a, first), (b, second)| (second, a.len(), a).cmp(&(first, b.len(), b)));
        scored.into_iter().take(MAX_NAMES).map(|(path, _)| path).collect()
    }

    /// Searches the files' contents. Also returns whether it stopped early, at the limit on hits or on time.
    pub fn search(&self, words: &str) -> (Vec<LineHit>, bool) {
        let Some(wanted) = SearchWords::new(words, false) else { return (Vec::new(), false) };
        let began = Instant::now();
        let mut hits = Vec::new();
        for path in self.paths() {
            if hits.len() == MAX_HITS || began.elapsed() > SEARCH_TIME_LIMIT {
                return (hits, true);
            }
            if let Some(text) = self.0.read(&path, MAX_SEARCHED_BYTES).ok().and_then(|bytes| text::decode(&bytes)) {
                hits.extend(wanted.hits(&path, &text).take(MAX_HITS - hits.len()));
            }
        }
        (hits, false)
    }
}
