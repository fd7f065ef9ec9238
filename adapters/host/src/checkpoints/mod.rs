//! Finding what has changed in a folder, and putting earlier versions back.

pub mod compare;
pub mod copy;
mod ignore_files;
mod index;
pub mod mirror;
pub mod mirror_store;
pub mod restore;
pub mod walk;
