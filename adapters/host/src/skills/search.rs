//! Where Hermes looks for skills, and which files it takes for one.

use std::path::{Path, PathBuf};

use serde_json::Value;

use super::{FOLDER, MANIFEST, listing};
use crate::home::{HermesHome, with_user_home};

const MAX_ENTRIES: usize = 200_000;
const EXCLUDED: &str = ".git .github .hub .archive .venv venv node_modules site-packages __pycache__ .tox .nox \
    .pytest_cache .mypy_cache .ruff_cache";
/// In a skill's folder these hold its own files, and no further skills.
const SUPPORT: [&str; 4] = ["references", "templates", "assets", "scripts"];
/// It describes a category to the model.
const DESCRIPTION: &str = "DESCRIPTION.md";

/// A list of names, or a lone one.
pub(super) fn names(value: Option<&Value>) -> Vec<String> {
    let items = value.map_or(&[][..], |value| value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice));
    let text = |item: &Value| item.as_str().map_or_else(|| item.to_string(), |name| name.trim().to_owned());
    items.iter().filter(|item| !item.is_null()).map(text).filter(|name| !name.is_empty()).collect()
}

/// `skills`, and then each of `skills.external_dirs` that exists, once.
pub(super) fn folders(home: &Path, files: &HermesHome) -> Vec<PathBuf> {
    let mut folders = vec![home.join(FOLDER)];
    let own = folders[0].canonicalize().ok();
    for entry in names(files.value(&["skills", "external_dirs"])).iter().filter(|entry| *entry != listing::LINK) {
        // Here Hermes also takes a variable without braces.
        let braced = |part: &str| {
            part.strip_prefix('$').filter(|name| !name.starts_with('{')).map(|name| format!("${{{name}}}"))
        };
        let entry: Vec<_> = entry.split('/').map(|part| braced(part).unwrap_or_else(|| part.to_owned())).collect();
        let found =
            with_user_home(&files.expanded(&entry.join("/"))).and_then(|path| home.join(path).canonicalize().ok());
        if let Some(folder) =
            found.filter(|found| found.is_dir() && Some(found) != own.as_ref() && !folders.contains(found))
        {
            folders.push(folder);
        }
    }
    folders
}

/// The files that the model's list of skills is made from, and manifests in other letters, in Hermes's order.
pub(super) fn index_files(folder: &Path) -> Vec<PathBuf> {
    let is_entered = |entry: &ignore::DirEntry| {
        let name = entry.file_name().to_string_lossy();
        let is_support = SUPPORT.contains(&&*name) && entry.path().with_file_name(MANIFEST).exists();
        entry.depth() == 0 || !(is_support || EXCLUDED.split_whitespace().any(|excluded| excluded == name))
    };
    let walk =
        ignore::WalkBuilder::new(folder).standard_filters(false).follow_links(true).filter_entry(is_entered).build();
    let is_wanted = |entry: &ignore::DirEntry| {
        entry.file_type().is_some_and(|kind| kind.is_file())
            && (entry.file_name().eq_ignore_ascii_case(MANIFEST) || entry.file_name() == DESCRIPTION)
    };
    let mut files: Vec<_> =
        walk.take(MAX_ENTRIES).flatten().filter(is_wanted).map(ignore::DirEntry::into_path).collect();
    files.sort_by(|one, other| one.as_os_str().cmp(other.as_os_str()));
    files
}
