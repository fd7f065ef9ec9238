//! Projects, their turns' changes, taking those back, and Git.

mod changes;
mod checks;
mod folders;
mod git;
mod previews;
mod random_edits;
mod rewind;
mod storage;
mod undo;
mod work;
mod worktrees;
