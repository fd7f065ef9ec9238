//! Files on the machine that Studio runs on.

mod dotenv;
mod home;
pub mod text;

pub use home::HermesHome;
