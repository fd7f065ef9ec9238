//! The request and reply types that these routes share.

pub(crate) mod appearance;
pub(super) mod crew;
pub(super) mod dispatch;
