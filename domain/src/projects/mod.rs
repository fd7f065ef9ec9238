//! Projects, what turns change in their folders, and taking that back.

pub mod attribution;
pub mod check;
pub mod checkpoint;
pub mod git;
pub mod lasting_effect;
pub mod net_change;
pub mod project;
pub mod storage;
pub mod turn_changes;
pub mod undo;
pub mod worktree;
pub mod write_targets;
