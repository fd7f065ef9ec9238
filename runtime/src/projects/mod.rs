//! Projects, what turns change in their folders, and taking that back.

pub mod attempts;
pub mod changes;
pub(crate) mod check;
pub mod checkpoints;
pub mod commands;
pub mod folders;
pub mod git;
pub mod past;
pub(crate) mod placement;
pub mod rewind;
pub mod undo;
pub mod workplace;
pub mod worktrees;
