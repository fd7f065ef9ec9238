//! The memory, identity and skills of a replay that does not have those of today.

use std::collections::BTreeMap;
use std::path::PathBuf;

use studio_domain::backends::backend;
use studio_domain::hermes::revision::RevisionKind;
use studio_domain::replay::proposal::Proposal;
use studio_domain::replay::purpose::{Learned, TestPurpose};
use studio_domain::{BlobHash, CommandError, Position, problem};
use studio_host::hermes::{config, learned};
use studio_projections::Page;
use studio_projections::chat::runs::RunRow;
use studio_projections::replay::proposals::ProposalRow;

use super::folder_copy::scratch_folder;
use crate::hermes::homes::{self, Home};
use crate::{Context, Result};

/// By path, the content of each file that differs from today's. `None` is for a file that is not there.
type Differences = BTreeMap<String, Option<BlobHash>>;

/// `None` for a turn that has the home's own.
pub(crate) fn folder_for(ctx: &Context, run: &RunRow, purpose: Option<&TestPurpose>) -> Option<PathBuf> {
    (purpose?.replay()?.learned != Learned::Now).then(|| scratch_folder(ctx, &run.id).join("learned"))
}

/// Makes that folder.
pub(crate) async fn prepare(ctx: &Context, run: &RunRow, purpose: &TestPurpose) -> Result<()> {
    let (Some(folder), Some(spec)) = (folder_for(ctx, run, Some(purpose)), purpose.replay()) else { return Ok(()) };
    let home = match homes::find(ctx, backend::profile_of(&run.backend)).await {
        Err(crate::Error::NoHome) => return Err(CommandError::Conflict(problem::replay_needs_local_home()).into()),
        home => home?,
    };
    let differences = match &spec.learned {
        Learned::Now => Differences::new(),
        Learned::AsOf { position } => differences_at(ctx, &home, *position).await?,
        Learned::WithProposal { proposal } => {
            let row = ctx
                .read()
                .await?
                .without_timeout()
                .get::<ProposalRow>(proposal.as_str())
                .await?
                .ok_or_else(Proposal::not_found)?;
            let files = row.change.files.into_iter().filter(|_| row.change.lineage == home.lineage);
            files.map(|file| (file.path, file.blob)).collect()
        }
    };
    let mut contents = Vec::new();
    for (path, blob) in differences {
        let erased = || CommandError::Conflict(problem::revision_erased());
        contents.push((
            path,
            if let Some(blob) = blob { Some(ctx.store().blob(&blob).await?.ok_or_else(erased)?) } else { None },
        ));
    }
    let make = move |home: &Home| {
        learned::copy(&home.folder, &folder)?;
        learned::link_config(&home.folder, &folder)?;
        contents.iter().try_for_each(|(path, content)| learned::put(&folder, path, content.as_deref()))
    };
    home.read(make).await
}

async fn differences_at(ctx: &Context, home: &Home, position: Position) -> Result<Differences> {
    let newest_first = ctx.read().await?.without_timeout().revisions_in(&home.lineage, Page::ALL).await?;
    let (later, earlier): (Vec<_>, Vec<_>) = newest_first.into_iter().partition(|row| row.position > position);
    let mut differences = Differences::new();
    // A file's first revision is the file as it was found, or else its creation.
    for row in later.into_iter().filter(|row| row.revision.path != config::FILE) {
        differences.insert(row.revision.path, row.revision.blob.filter(|_| row.revision.kind == RevisionKind::Found));
    }
    for row in earlier.into_iter().rev() {
        differences.entry(row.revision.path).and_modify(|blob| *blob = row.revision.blob);
    }
    Ok(differences)
}
