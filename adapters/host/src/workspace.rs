//! The folder that the file browser is confined to.

use std::io;
use std::path::Path;
use std::time::{Duration, Instant};

use nucleo_matcher::pattern::{AtomKind, CaseMatching, Normalization, Pattern};
use nucleo_matcher::{Config, Matcher};

use crate::lines::{Hit, MAX_HITS, Wanted};
use crate::root::{Found, Root, relative};
use crate::trash::IN_WORKSPACE;

/// A listing leaves these out unless it is asked for all, and a search always does.
const HIDDEN: [&str; 9] =
    ["node_modules", ".git", ".next", ".turbo", ".cache", "__pycache__", ".venv", "dist", ".DS_Store"];
const MAX_NAMES: usize = 50;
const MAX_SEARCHED_BYTES: u64 = 1 << 20;
const SEARCH_TIME: Duration = Duration::from_secs(5);

pub struct Workspace(pub Root);

pub struct Entry {
    pub found: Found,
    /// `None` for a file, and for a folder that was not opened.
    pub children: Option<Vec<Entry>>,
}

impl Workspace {
    /// It may be absolute, if it is inside.
    pub fn inside(&self, path: &str) -> io::Result<String> {
        relative(Path::new(path).strip_prefix(&self.0.path).ok().and_then(Path::to_str).unwrap_or(path))
    }

    /// Folders first, and then by name. A `*` in the last part stands for any text. `room` is how many more entries fit.
    pub fn list(&self, path: &str, depth: usize, all: bool, room: &mut usize) -> io::Result<Vec<Entry>> {
        let (folder, last) = path.rsplit_once('/').unwrap_or(("", path));
        let pattern = (last.contains('*') && self.0.find(path).is_err()).then(|| wildmatch::WildMatch::new(last));
        let mut found = self.0.children(if pattern.is_some() { folder } else { path })?;
        found.retain(|found| {
            found.name() != IN_WORKSPACE
                && (all || !HIDDEN.contains(&found.name()))
                && pattern.as_ref().is_none_or(|pattern| pattern.matches(found.name()))
        });
        found.sort_by_cached_key(|found| (!found.is_folder, found.name().to_lowercase(), found.path.clone()));
        found.truncate(*room);
        *room -= found.len();
        let entry = |found: Found| {
            let children = (found.is_folder && depth > 1 && *room > 0)
                .then(|| self.list(&found.path, depth - 1, all, room).unwrap_or_default());
            Entry { found, children }
        };
        Ok(found.into_iter().map(entry).collect())
    }

    /// Links are not followed, and what git ignores is left out.
    fn paths(&self) -> impl Iterator<Item = String> {
        let mut walk = ignore::WalkBuilder::new(&self.0.path);
        walk.hidden(false).parents(false).filter_entry(|entry| {
            entry.depth() == 0 || !HIDDEN.iter().chain([&IN_WORKSPACE]).any(|name| entry.file_name() == *name)
        });
        let files = walk.build().flatten().filter(|entry| entry.file_type().is_some_and(|kind| kind.is_file()));
        files.filter_map(|entry| self.inside(entry.path().to_str()?).ok()).filter(|path| !self.0.is_closed(path))
    }

    /// The best matches first. The letters need only be there in order.
    pub fn find(&self, letters: &str) -> Vec<String> {
        let began = Instant::now();
        let pattern = Pattern::new(letters, CaseMatching::Ignore, Normalization::Smart, AtomKind::Fuzzy);
        let paths = self.paths().take_while(|_| began.elapsed() < SEARCH_TIME);
        let mut scored = pattern.match_list(paths, &mut Matcher::new(Config::DEFAULT.match_paths()));
        scored.sort_by(|(a, first), (b, second)| (second, a.len(), a).cmp(&(first, b.len(), b)));
        scored.into_iter().take(MAX_NAMES).map(|(path, _)| path).collect()
    }

    /// With whether it stopped early, for the number of hits or for time.
    pub fn search(&self, words: &str) -> (Vec<Hit>, bool) {
        let (Some(wanted), began, mut hits) = (Wanted::new(words, false), Instant::now(), Vec::new()) else {
            return (Vec::new(), false);
        };
        for path in self.paths() {
            if hits.len() == MAX_HITS || began.elapsed() > SEARCH_TIME {
                return (hits, true);
            }
            if let Some(text) =
                self.0.read(&path, MAX_SEARCHED_BYTES).ok().and_then(|bytes| crate::text::decode(&bytes))
            {
                hits.extend(wanted.hits(&path, &text).take(MAX_HITS - hits.len()));
            }
        }
        (hits, false)
    }
}
