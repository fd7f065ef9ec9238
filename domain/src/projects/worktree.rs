//! A Git worktree with a branch of its own, in which one chat works apart from the project's folder.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::aggregate::aggregate;
use crate::event::events;
use crate::{CommandError, ProjectId, SessionKey, StreamId, WorktreeId, problem};

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum WorktreeState {
    /// It is made when its chat's first turn begins.
    #[default]
    Requested,
    Open,
    Merged,
    Discarded,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Checkout {
    pub path: String,
    /// The branch that it was made from, and is merged into.
    pub base_branch: String,
}

events! {
    pub enum WorktreeEvent, WorktreeEventType {
        /// `after` are the worktrees whose work it begins with.
        "worktree.requested" => Requested { project: ProjectId, session_key: SessionKey, after: Vec<WorktreeId> },
        /// A chat that goes on after a merge or a discard gets its worktree anew.
        "worktree.created" text("checkout.baseBranch") safe("checkout.path") => Created { checkout: Checkout },
        /// The base branch has been merged into it, and the conflicts are left for its agent.
        "worktree.conflicts_left" text("paths") => ConflictsLeft { paths: Vec<String> },
        "worktree.merged" safe("commit") => Merged { commit: String },
        /// Git keeps `commit`, which has the discarded work, until it next collects its garbage.
        "worktree.discarded" safe("commit") => Discarded { commit: Option<String> },
    }
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Worktree {
    pub state: WorktreeState,
    pub after: Vec<WorktreeId>,
    pub checkout: Option<Checkout>,
    /// The commit that it was merged or discarded at.
    pub commit: Option<String>,
}

aggregate!(Worktree, "worktree", WorktreeEvent, WorktreeEvent);

impl Worktree {
    pub fn stream(id: &WorktreeId) -> StreamId<Self> {
        StreamId::new(id.as_str(), None)
    }

    pub fn not_found() -> CommandError {
        CommandError::NotFound(problem::no_such_thing("worktree"))
    }

    /// The name of its folder. It is the random end of the id, so it holds nothing that could need erasing.
    pub fn name(id: &WorktreeId) -> &str {
        id.as_str().get(id.as_str().len().saturating_sub(10)..).unwrap_or(id.as_str())
    }

    pub fn branch(id: &WorktreeId) -> String {
        format!("studio/{}", Self::name(id))
    }

    pub fn open_checkout(&self) -> Result<&Checkout, CommandError> {
        let checkout = self.checkout.as_ref().filter(|_| self.state == WorktreeState::Open);
        checkout.ok_or_else(|| CommandError::Conflict(problem::worktree_not_open()))
    }

    fn decide(&self, event: WorktreeEvent) -> Result<Vec<WorktreeEvent>, CommandError> {
        match event {
            WorktreeEvent::Created { .. } if self.state == WorktreeState::Open => return Ok(Vec::new()),
            WorktreeEvent::Requested { .. } | WorktreeEvent::Created { .. } => {}
            _ => self.open_checkout().map(drop)?,
        }
        Ok(vec![event])
    }

    fn evolve(&mut self, event: WorktreeEvent) {
        match event {
            WorktreeEvent::Requested { after, .. } => self.after = after,
            WorktreeEvent::Created { checkout } => {
                *self = Self { state: WorktreeState::Open, checkout: Some(checkout), ..Self::default() };
            }
            WorktreeEvent::ConflictsLeft { .. } => {}
            WorktreeEvent::Merged { commit } => (self.state, self.commit) = (WorktreeState::Merged, Some(commit)),
            WorktreeEvent::Discarded { commit } => (self.state, self.commit) = (WorktreeState::Discarded, commit),
        }
    }
}
