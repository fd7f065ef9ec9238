//! Working out which files an undo restores, and which it leaves alone.

use std::collections::{BTreeSet, HashMap};
use std::path::Path;

use studio_domain::projects::net_change::{self, ConflictReason, Consent, NetChange, UndoStep};
use studio_domain::projects::undo::{PlannedRestore, UndoConflict, UndoPlan};
use studio_domain::{CommandError, problem};
use studio_host::checkpoints::mirror::Mirror;
use studio_host::checkpoints::restore;
use studio_store::CommandOrigin;

use crate::projects::checkpoints::reading::{self, Checkpoint};
use crate::projects::checkpoints::{WatchedFolder, contents, recording};
use crate::{Context, Error, Result};

#[derive(Default)]
pub struct PathChoice {
    /// Files or folders. `None` is all of them.
    pub paths: Option<Vec<String>>,
    /// Also restores those of `paths` that someone has changed since.
    pub force: bool,
}

impl PathChoice {
    /// What the user has said about each chosen change, by its path. A renamed file is chosen under either name.
    fn consents<'a>(&self, changes: &'a [NetChange], matched: &mut BTreeSet<String>) -> HashMap<&'a str, Consent> {
        let Some(paths) = &self.paths else {
            return changes.iter().map(|it| (it.path.as_str(), Consent::Unasked)).collect();
        };
        let named: HashMap<_, _> = paths.iter().map(|path| (Path::new(path.trim_start_matches("./")), path)).collect();
        let exact = if self.force { Consent::Forced } else { Consent::Named };
        let mut consents = HashMap::new();
        for change in changes {
            let path = Path::new(&change.path);
            if let Some((chosen, written)) = path.ancestors().find_map(|part| named.get_key_value(part)) {
                matched.insert((*written).clone());
                consents
                    .insert(change.path.as_str(), if *chosen == path || self.force { exact } else { Consent::Unasked });
            }
        }
        for listed in net_change::list(changes) {
            let Some(old) = listed.renamed_from else { continue };
            let both = [listed.change.path.as_str(), old.path.as_str()];
            if let Some(consent) = both.iter().filter_map(|path| consents.get(path)).max().copied() {
                consents.extend(both.map(|path| (path, consent)));
            }
        }
        // A folder that was made for a chosen file goes with it, if it is then empty.
        let parents: BTreeSet<_> = consents.keys().flat_map(|path| Path::new(*path).ancestors().skip(1)).collect();
        for change in changes.iter().filter(|change| parents.contains(Path::new(&change.path))) {
            consents.entry(change.path.as_str()).or_insert(if change.is_of_folder() {
                Consent::Named
            } else {
                Consent::Unasked
            });
        }
        consents
    }
}

async fn undo_step(
    ctx: &Context,
    folder: &Path,
    mirror: &Mirror,
    change: &NetChange,
    consent: Consent,
) -> Result<UndoStep> {
    let now = mirror.version(&change.path);
    if now.is_none() && restore::stamp_at(folder, &change.path).is_some() {
        return Ok(UndoStep::Leave(ConflictReason::Ignored));
    }
    // What is forced out must be kept, or this undo could not be undone.
    if now.as_ref().is_some_and(|now| !now.is_folder() && now.content_hash().is_none()) {
        return Ok(UndoStep::Leave(ConflictReason::NotKept));
    }
    Ok(match (change.undo_step(now.as_ref(), consent), change.before()) {
        (UndoStep::Restore, Some(before)) if !contents::is_kept(ctx, before).await? => {
            UndoStep::Leave(ConflictReason::NotKept)
        }
        (step, _) => step,
    })
}

/// Takes a checkpoint of each folder first, so that the plan is made from what is there now.
pub(in crate::projects) async fn plan_files(
    ctx: &Context,
    origin: &CommandOrigin,
    checkpoints: Vec<Checkpoint>,
    choice: &PathChoice,
) -> Result<UndoPlan> {
    if choice.force && choice.paths.is_none() {
        return Err(CommandError::Invalid(problem::force_without_paths()).into());
    }
    let mut plan = UndoPlan { checkpoints: checkpoints.iter().map(|it| it.position).collect(), ..UndoPlan::default() };
    let mut matched = BTreeSet::new();
    for (path, changes) in reading::add_up(checkpoints) {
        let consents = choice.consents(&changes, &mut matched);
        // A worktree is gone once it has been merged.
        let checked = match WatchedFolder::open(ctx, &path).await {
            Ok(folder) => Some(recording::checkpoint(ctx, origin, &folder).await?),
            Err(Error::Refused(_)) => None,
            Err(error) => return Err(error),
        };
        let mirror = checked.as_ref().map(|checked| checked.mirror()).transpose()?;
        // A file that the turns added may be where the content of one that they removed has gone.
        let mut is_content_lost = false;
        for change in changes.iter().filter(|change| change.after().is_none() && !change.is_of_folder()) {
            if let Some(before) = change.before().filter(|before| before.content_hash().is_some()) {
                is_content_lost |= !contents::is_kept(ctx, before).await?;
            }
        }
        for change in &changes {
            let step = match (consents.get(change.path.as_str()), mirror) {
                (Some(Consent::Unasked), Some(_)) if is_content_lost && change.before().is_none() => {
                    UndoStep::Leave(ConflictReason::NotKept)
                }

                (Some(consent), Some(mirror)) => undo_step(ctx, &path, mirror, change, *consent).await?,
                (Some(_), None) => UndoStep::Leave(ConflictReason::FolderGone),
                (None, _) => {
                    let now = mirror.and_then(|mirror| mirror.version(&change.path));
                    let is_undone = change.undo_step(now.as_ref(), Consent::Unasked) == UndoStep::AlreadyUndone;
                    plan.is_partial |= !is_undone && !change.is_of_folder();
                    continue;
                }
            };
            match step {
                UndoStep::Restore => plan.files.push(PlannedRestore {
                    path: change.path.clone(),
                    checkpoint: change.first.checkpoint,
                    stamp: mirror.and_then(|mirror| mirror.stamp(&change.path)),
                    is_folder: change.is_of_folder(),
                }),
                UndoStep::Leave(reason) if !change.is_of_folder() => {
                    plan.conflicts.push(UndoConflict { path: change.path.clone(), reason });
                }
                UndoStep::Leave(_) | UndoStep::AlreadyUndone => {}
            }
        }
    }
    match choice.paths.iter().flatten().find(|path| !matched.contains(*path)) {
        Some(path) => {
            Err(CommandError::Invalid(problem::not_among_changes(format!("{path:.200}")).about("paths")).into())
        }
        None => Ok(plan),
    }
}
