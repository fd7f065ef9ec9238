//! The request and reply types that these routes share.

pub(super) mod link;
pub(super) mod mcp;
pub(super) mod skill;
