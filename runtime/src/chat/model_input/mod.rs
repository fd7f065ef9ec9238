//! What the model is sent with a turn.

pub mod assemble;
pub(crate) mod attachments;
pub(crate) mod audience;
pub(crate) mod history;
pub(crate) mod home_instructions;
pub mod summary;
pub mod window;
