//! Keeping what a job, a crew or a mission needs from being deleted under it.

use studio_domain::Refusal;
use studio_projections::uses::Usable;
use studio_store::Change;

use crate::{Result, Studio};

const NAMED: usize = 5;
/// The events by which something comes to use another thing.
const NEW_USES: [&str; 4] = ["job.created", "job.changed", "crew.created", "crew.edited"];

impl Studio {
    /// The change then holds only if nothing comes to use it meanwhile.
    pub(crate) async fn require_unused(&self, change: &mut Change, kind: Usable, id: &str) -> Result<()> {
        let reader = self.projections.read().await?;
        for event_type in NEW_USES {
            change.expect_at_most(0, event_type, reader.position);
        }
        let uses = reader.uses(kind, id).await?;
        let mut names: Vec<_> = uses.iter().filter(|user| user.blocks).map(|user| format!("“{}”", user.name)).collect();
        if names.len() > NAMED {
            names.truncate(NAMED);
            names.push("…".into());
        }
        if names.is_empty() {
            return Ok(());
        }
        Err(Refusal::Conflict(format!("it is still used by {}; change that first", names.join(", "))).into())
    }
}
