//! The request and reply types that these routes share.

pub(super) mod audit;
pub(crate) mod event;
