//! The user's own Git commands in a project.

use crate::aggregate::fact_stream;
use crate::event::events;
use crate::{ProjectId, StreamId};

events! {
    pub enum GitEvent, GitEventType {
        /// With no `paths`, it is every change. `staged` is false if they were taken out of the next commit.
        "git.staged" text("paths") => Staged { project: ProjectId, paths: Vec<String>, staged: bool },
        "git.committed" text("message") safe("commit") => Committed { project: ProjectId, commit: String, message: String },
        "git.pushed"
            text("remote", "branch")
            safe("commit")
            => Pushed { project: ProjectId, remote: String, branch: String, commit: String },
    }
}

fact_stream!(Git, "git", GitEvent);

impl Git {
    /// Each command has a stream of its own, so that none is run again after a conflict.
    pub fn stream(id: &str) -> StreamId<Self> {
        StreamId::new(id, None)
    }
}

impl GitEvent {
    pub fn project(&self) -> &ProjectId {
        let (Self::Staged { project, .. } | Self::Committed { project, .. } | Self::Pushed { project, .. }) = self;
        project
    }
}
