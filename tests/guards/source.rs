//! Parses the source of a crate.

use std::path::Path;

/// The top-level items of every file in that crate's `src`.
pub fn items_of(crate_folder: &str) -> Vec<syn::Item> {
    let mut items = Vec::new();
    read_folder(&Path::new(env!("CARGO_MANIFEST_DIR")).join("..").join(crate_folder).join("src"), &mut items);
    items
}

fn read_folder(folder: &Path, items: &mut Vec<syn::Item>) {
    for path in std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
        if path.is_dir() {
            read_folder(&path, items);
        } else if path.extension().is_some_and(|extension| extension == "rs") {
            items.extend(syn::parse_file(&std::fs::read_to_string(path).unwrap()).unwrap().items);
        }
    }
}
