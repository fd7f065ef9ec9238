//! The request and reply types that these routes share.

pub(crate) mod attachment;
pub(super) mod markdown;
mod room;
pub(crate) mod session;
pub(crate) mod turn;
