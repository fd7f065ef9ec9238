//! The web app's files.
//!
//! A release build embeds them (see `build.rs`). A debug build reads `frontend/dist` as it runs, so that an edit to the
//! web app or the docs rebuilds no Rust. Make that folder with `npm --prefix frontend run build`.

use std::borrow::Cow;

#[cfg(not(debug_assertions))]
pub fn file(path: &str) -> Option<Cow<'static, [u8]>> {
    use include_dir::{Dir, include_dir};

    static FILES: Dir<'_> = include_dir!("$OUT_DIR/dist");
    FILES.get_file(path).map(|file| file.contents().into())
}

#[cfg(debug_assertions)]
pub fn file(path: &str) -> Option<Cow<'static, [u8]>> {
    use std::path::{Component, Path};

    const NOT_BUILT: &[u8] = b"This is a debug build. Build its web app with: npm --prefix frontend run build";

    if !Path::new(path).components().all(|part| matches!(part, Component::Normal(_))) {
        return None;
    }
    match std::fs::read(Path::new(env!("CARGO_MANIFEST_DIR")).join("dist").join(path)) {
        Ok(bytes) => Some(bytes.into()),
        Err(_) if path == "index.html" => Some(NOT_BUILT.into()),
        Err(_) => None,
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_path_cannot_leave_the_web_app() {
        assert!(super::file("../Cargo.toml").is_none());
        assert!(super::file(concat!(env!("CARGO_MANIFEST_DIR"), "/Cargo.toml")).is_none());
    }
}
