//! What needs the user.

mod items;
mod read_marks;
