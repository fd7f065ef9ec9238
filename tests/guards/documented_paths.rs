//! The pages for engineers name many files. Each must exist.

use std::path::Path;

const ROOT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/..");

/// The code spans of a text that are relative paths.
fn paths_in(text: &str) -> impl Iterator<Item = &str> {
    let spans = text.split('`').skip(1).step_by(2);
    spans.filter(|span| span.contains('/') && !span.starts_with('/') && !span.contains(' '))
}

/// A table's heading may name a folder, which the paths in its column are inside.
fn paths_in_page(page: &str) -> Vec<String> {
    let mut paths = Vec::new();
    let mut column_folders: Option<Vec<&str>> = None;
    for line in page.lines() {
        let cells = line.split('|');
        match &column_folders {
            _ if !line.starts_with('|') => {
                column_folders = None;
                paths.extend(paths_in(line).map(str::to_owned));
            }
            None => column_folders = Some(cells.map(|heading| paths_in(heading).next().unwrap_or("")).collect()),
            Some(folders) => {
                for (folder, cell) in folders.iter().zip(cells) {
                    paths.extend(paths_in(cell).map(|path| format!("{folder}{path}")));
                }
            }
        }
    }
    paths
}

#[test]
fn every_path_in_the_engineers_pages_exists() {
    let read = |page| std::fs::read_to_string(format!("{ROOT}/docs/{page}.md")).unwrap();
    let paths = paths_in_page(&["architecture", "design", "developing"].map(read).join("\n"));
    assert!(paths.contains(&"domain/src/teams/task/card.rs".to_owned()), "the table of features was not read");

    let is_built = |path: &str| path == "frontend/dist";
    let missing: Vec<_> = paths.iter().filter(|path| !is_built(path) && !Path::new(ROOT).join(path).exists()).collect();
    assert!(missing.is_empty(), "{missing:#?}");
}
