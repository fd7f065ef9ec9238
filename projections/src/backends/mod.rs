//! The servers and programs that run turns.

pub mod backend_list;
