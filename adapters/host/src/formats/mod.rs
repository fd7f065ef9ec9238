//! The formats of Hermes's files.

pub mod dotenv;
pub mod front_matter;
pub mod spelling;
pub mod yaml;
