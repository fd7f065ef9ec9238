//! Keeping the dependencies between cards free of cycles.

use std::collections::{HashMap, HashSet};

use crate::TaskId;

/// Whether letting `card` depend on `on` would close a cycle. `depends_on` has what each card depends on now.
pub fn closes_cycle(depends_on: &HashMap<TaskId, Vec<TaskId>>, card: &TaskId, on: &TaskId) -> bool {
    let mut seen = HashSet::from([on]);
    let mut open = vec![on];
    while let Some(next) = open.pop() {
        open.extend(depends_on.get(next).into_iter().flatten().filter(|dependency| seen.insert(dependency)));
    }
    seen.contains(card)
}
