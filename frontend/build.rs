//! Builds the web app for a release build, so that `cargo run --release` is all that a fresh clone needs.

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
    npm(&["run", "build", "--", "--outDir", &format!("{out}/dist"), "--emptyOutDir"])
}

fn npm(arguments: &[&str]) -> Result<(), String> {
    let status = Command::new("npm").args(arguments).status();
    match status {
        Ok(status) if status.success() => Ok(()),
        Ok(status) => Err(format!("`npm {}` ended with {status}", arguments.join(" "))),
        Err(error) => Err(format!("npm did not start ({error}). Install Node.js 20.19 or later.")),
    }
}
