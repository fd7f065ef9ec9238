//! Projects, their worktrees, and what each turn changed and how its check went.

pub mod checks;
pub mod project_list;
pub mod turn_changes;
pub mod worktrees;
