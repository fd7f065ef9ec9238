//! What needs the user. The items follow from other features' events, so only the user's reactions are stored.

pub mod dismissal;
pub mod read_mark;
