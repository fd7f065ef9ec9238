//! What needs the user.

pub mod dismissals;
pub mod read_marks;
