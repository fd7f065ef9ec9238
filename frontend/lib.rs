//! The web app's files, compressed.
//!
//! A release build embeds them (see `build.rs`). A debug build reads `frontend/dist` as it runs, so that an edit to the
//! web app or the docs rebuilds no Rust. Make that folder with `npm --prefix frontend run build`.

use std::borrow::Cow;

#[cfg(not(debug_assertions))]
pub fn gzipped_file(path: &str) -> Option<Cow<'static, [u8]>> {
    use include_dir::{Dir, include_dir};

    static FILES: Dir<'_> = include_dir!("$OUT_DIR/dist");
    FILES.get_file(path).map(|file| file.contents().into())
}

#[cfg(debug_assertions)]
pub fn gzipped_file(path: &str) -> Option<Cow<'static, [u8]>> {
    use std::io::Read;
    use std::path::{Component, Path};

    const NOT_BUILT: &[u8] = b"This is a debug build. Build its web app with: npm --prefix frontend run build";

    if !Path::new(path).components().all(|part| matches!(part, Component::Normal(_))) {
        return None;
    }
    let bytes = match std::fs::read(Path::new(env!("CARGO_MANIFEST_DIR")).join("dist").join(path)) {
        Ok(bytes) => bytes,
        Err(_) if path == "index.html" => NOT_BUILT.into(),
        Err(_) => return None,
    };
    let mut gzipped = Vec::new();
    flate2::read::GzEncoder::new(&*bytes, flate2::Compression::fast()).read_to_end(&mut gzipped).ok()?;
    Some(gzipped.into())
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_path_cannot_leave_the_web_app() {
        assert!(super::gzipped_file("../Cargo.toml").is_none());
        assert!(super::gzipped_file(concat!(env!("CARGO_MANIFEST_DIR"), "/Cargo.toml")).is_none());
    }
}
