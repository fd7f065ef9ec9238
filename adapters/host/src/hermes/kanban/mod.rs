//! Hermes's own kanban boards. Studio only reads their files, and has `hermes kanban` make each change.

mod command;
mod read;

use std::io;
use std::path::{Path, PathBuf};

use serde::Deserialize;
use studio_domain::problem;

pub use self::command::KanbanCommand;
pub use self::read::{KanbanCard, KanbanCardDetails, KanbanComment};
use crate::system::child;

const DEFAULT_BOARD: &str = "default";
const HOME_VARIABLE: &str = "HERMES_KANBAN_HOME";

/// The boards of a Hermes home, which all its profiles share.
#[derive(Debug, Clone)]
pub struct Kanban {
    root: PathBuf,
}

#[derive(Debug, Clone)]
pub struct KanbanBoard {
    pub slug: String,
    pub name: String,
    root: PathBuf,
    file: PathBuf,
}

/// What Studio reads of a `board.json`.
#[derive(Default, Deserialize)]
struct BoardFile {
    name: Option<String>,
    archived: Option<bool>,
}

fn is_slug(name: &str) -> bool {
    name.len() <= 64
        && name.starts_with(|first: char| first.is_ascii_alphanumeric())
        && name.chars().all(|c| c.is_ascii_lowercase() || c.is_ascii_digit() || "-_".contains(c))
}

impl Kanban {
    pub fn in_home(home: &Path) -> io::Result<Self> {
        let chosen = child::variable(HOME_VARIABLE).filter(|folder| !folder.trim().is_empty());
        Ok(Self { root: std::path::absolute(chosen.map_or_else(|| home.to_owned(), PathBuf::from))? })
    }

    /// The boards that are not archived. The default one comes first, and always exists.
    pub fn boards(&self) -> Vec<KanbanBoard> {
        let folders = std::fs::read_dir(self.root.join("kanban/boards")).into_iter().flatten().flatten();
        let mut slugs: Vec<_> = folders.filter_map(|folder| folder.file_name().into_string().ok()).collect();
        slugs.retain(|slug| slug != DEFAULT_BOARD);
        slugs.sort();
        slugs.insert(0, DEFAULT_BOARD.into());
        slugs.iter().filter_map(|slug| self.board(slug).ok()).collect()
    }

    pub fn board(&self, slug: &str) -> io::Result<KanbanBoard> {
        let missing = || io::Error::new(io::ErrorKind::NotFound, problem::no_such_thing("board"));
        if !is_slug(slug) {
            return Err(missing());
        }
        let is_default = slug == DEFAULT_BOARD;
        let folder = self.root.join("kanban/boards").join(slug);
        let file = if is_default { &self.root } else { &folder }.join("kanban.db");
        let text = std::fs::read(folder.join("board.json")).ok();
        let described: BoardFile =
            text.as_deref().and_then(|text| serde_json::from_slice(text).ok()).unwrap_or_default();
        if !is_default && (described.archived == Some(true) || (text.is_none() && !file.is_file())) {
            return Err(missing());
        }
        let name = described.name.filter(|name| !name.trim().is_empty()).unwrap_or_else(|| slug.to_owned());
        Ok(KanbanBoard { slug: slug.to_owned(), name, root: self.root.clone(), file })
    }
}
