//! Where Hermes looks for skills, and which files it treats as one.

use std::path::{Path, PathBuf};

use serde_json::Value;

use super::bundle::MANIFEST;
use super::{FOLDER, listing};
use crate::hermes::home::{HermesHome, with_user_home};

const MAX_ENTRIES: usize = 200_000;
const EXCLUDED_FOLDERS: &str = ".git .github .hub .archive .venv venv node_modules site-packages __pycache__ .tox .nox \
    .pytest_cache .mypy_cache .ruff_cache";
/// Inside a skill, these folders hold the skill's own files, and no further skills.
const SUPPORT_FOLDERS: [&str; 4] = ["references", "templates", "assets", "scripts"];
/// This file describes a category to the model.
const CATEGORY_DESCRIPTION: &str = "DESCRIPTION.md";

/// Reads a list of names, or a single name.
pub(super) fn names(value: Option<&Value>) -> Vec<String> {
    let items = value.map_or(&[][..], |value| value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice));
    let text = |item: &Value| item.as_str().map_or_else(|| item.to_string(), |name| name.trim().to_owned());
    items.iter().filter(|item| !item.is_null()).map(text).filter(|name| !name.is_empty()).collect()
}

/// `skills`, and then each of `skills.external_dirs` that exists, once.
pub(super) fn folders(home: &Path, files: &HermesHome) -> Vec<PathBuf> {
    let mut folders = vec![home.join(FOLDER)];
    let in_home = folders[0].canonicalize().ok();
    for entry in names(files.value(&["skills", "external_dirs"])).iter().filter(|entry| *entry != listing::LINK) {
        // In this setting Hermes also accepts a variable without braces.
        let braced = |part: &str| {
            part.strip_prefix('$').filter(|name| !name.starts_with('{')).map(|name| format!("${{{name}}}"))
        };
        let entry: Vec<_> = entry.split('/').map(|part| braced(part).unwrap_or_else(|| part.to_owned())).collect();
        let found =
            with_user_home(&files.expanded(&entry.join("/"))).and_then(|path| home.join(path).canonicalize().ok());
        if let Some(folder) =
            found.filter(|found| found.is_dir() && Some(found) != in_home.as_ref() && !folders.contains(found))
        {
            folders.push(folder);
        }
    }
    folders
}

/// The files that the model's list of skills is made from, in Hermes's order. Manifests whose name is in another letter
/// case are included.
pub(super) fn index_files(folder: &Path) -> Vec<PathBuf> {
    let is_entered = |entry: &ignore::DirEntry| {
        let name = entry.file_name().to_string_lossy();
        let is_support = SUPPORT_FOLDERS.contains(&&*name) && entry.path().with_file_name(MANIFEST).exists();
        entry.depth() == 0 || !(is_support || EXCLUDED_FOLDERS.split_whitespace().any(|excluded| excluded == name))
    };
    let walk =
        ignore::WalkBuilder::new(folder).standard_filters(false).follow_links(true).filter_entry(is_entered).build();
    let is_wanted = |entry: &ignore::DirEntry| {
        entry.file_type().is_some_and(|kind| kind.is_file())
            && (entry.file_name().eq_ignore_ascii_case(MANIFEST) || entry.file_name() == CATEGORY_DESCRIPTION)
    };
    let mut files: Vec<_> =
        walk.take(MAX_ENTRIES).flatten().filter(is_wanted).map(ignore::DirEntry::into_path).collect();
    files.sort_by(|one, other| one.as_os_str().cmp(other.as_os_str()));
    files
}
