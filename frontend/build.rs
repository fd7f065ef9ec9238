//! Builds the web app for a release build, so that `cargo run --release` is all that a fresh clone needs.

use std::fs::File;
use std::io::Read;
use std::path::Path;
use std::process::{Command, ExitCode};

const INPUTS: [&str; 8] =
    ["src", "public", "index.html", "package-lock.json", "vite.config.ts", "tsconfig.json", "../docs", "../README.md"];

fn main() -> ExitCode {
    if std::env::var_os("CARGO_CFG_DEBUG_ASSERTIONS").is_some() {
        println!("cargo::rerun-if-changed=build.rs");
        return ExitCode::SUCCESS;
    }
    for input in INPUTS {
        println!("cargo::rerun-if-changed={input}");
    }
    match build() {
        Ok(()) => ExitCode::SUCCESS,
        Err(why) => {
            eprintln!("The web app could not be built: {why}");
            ExitCode::FAILURE
        }
    }
}

fn build() -> Result<(), String> {
    let out = std::env::var("OUT_DIR").map_err(|error| format!("OUT_DIR: {error}"))?;
    let modified = |path| Path::new(path).metadata().and_then(|file| file.modified()).ok();
    if modified("node_modules/.package-lock.json") < modified("package-lock.json") {
        npm(&["ci", "--include=dev", "--no-audit", "--no-fund"])?;
    }
    npm(&["run", "build", "--", "--outDir", &format!("{out}/dist"), "--emptyOutDir"])?;
    gzip_in_place(&Path::new(&out).join("dist")).map_err(|error| format!("it could not be compressed: {error}"))
}

/// Browsers are sent the files as they are embedded, and compressed they take a third of the room.
fn gzip_in_place(path: &Path) -> std::io::Result<()> {
    if path.is_dir() {
        return std::fs::read_dir(path)?.try_for_each(|entry| gzip_in_place(&entry?.path()));
    }
    let mut gzipped = Vec::new();
    flate2::read::GzEncoder::new(File::open(path)?, flate2::Compression::best()).read_to_end(&mut gzipped)?;
    std::fs::write(path, gzipped)
}

fn npm(arguments: &[&str]) -> Result<(), String> {
    let status = Command::new("npm").args(arguments).status();
    match status {
        Ok(status) if status.success() => Ok(()),
        Ok(status) => Err(format!("`npm {}` ended with {status}", arguments.join(" "))),
        Err(error) => Err(format!("npm did not start ({error}). Install Node.js 20.19 or later.")),
    }
}
