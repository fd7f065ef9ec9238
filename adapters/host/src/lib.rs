//! The machine that Studio runs on: the Hermes home, the workspace, terminals, and where skills come from.

pub mod checkpoints;
pub mod formats;
pub mod fs;
pub mod git;
pub mod hermes;
pub mod sandbox;
pub mod studio_yaml;
pub mod system;
pub mod workspace;

use sha2::{Digest, Sha256};

/// Where Studio keeps its own state in a Hermes home or in a project.
const STUDIO_FOLDER: &str = ".studio";

/// SHA-256, in hex.
pub fn digest(bytes: &[u8]) -> String {
    hex::encode(Sha256::digest(bytes))
}
