//! Reading, following and verifying the log.

pub(crate) mod chain;
pub(crate) mod entry;
pub(crate) mod excerpt;
pub(crate) mod filter;
pub(crate) mod pages;
pub(crate) mod tail;
