//! Finds the files that arrive in a trigger's folder. It looks every few seconds, which also works on a shared volume and
//! finds what came while Studio was down.

use std::collections::HashSet;
use std::os::unix::fs::MetadataExt;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::{Duration, UNIX_EPOCH};

use studio_domain::gate::record::Record;
use studio_domain::projects::checkpoint::{ChangeAuthor, CheckpointEvent, CheckpointEventType};
use studio_domain::triggers::trigger::TriggerSpec;
use studio_domain::triggers::trigger_delivery::Arrival;
use studio_domain::{Event, Millis};
use studio_host::fs::root::{FileInfo, Root};
use studio_projections::chat::runs::RunStatus;
use studio_projections::triggers::trigger_deliveries::TriggerDeliveryRow;
use studio_projections::triggers::trigger_list::TriggerRow;
use studio_store::{Entry, Filter};

use super::deliveries::{self, Recent};
use super::work;
use crate::effects::run_blocking;
use crate::projects::checkpoints::folder_id;
use crate::projects::folders;
use crate::{Context, Result};

/// A file counts once it has stayed the same for this long.
const INTERVAL: Duration = Duration::from_secs(2);
/// Browsers, editors and sync programs write under such a name, and rename the file when it is whole.
const UNFINISHED_ENDINGS: [&str; 6] = [".part", ".partial", ".crdownload", ".download", ".tmp", "~"];

async fn project_folder(ctx: &Context, spec: &TriggerSpec) -> Result<Option<PathBuf>> {
    let project = ctx.read().await?.without_timeout().project(spec.project_id.as_ref()).await?;
    Ok(project.map(|row| PathBuf::from(row.spec.path)).filter(|path| folders::is_in_place(path)))
}

pub(super) async fn has_folder(ctx: &Context, spec: &TriggerSpec) -> Result<bool> {
    let (Some(project), folder) = (project_folder(ctx, spec).await?, spec.folder.clone()) else { return Ok(false) };
    run_blocking(move || Ok(Root::open(&project).and_then(|root| root.info(&folder)).is_ok_and(|it| it.is_folder)))
        .await
}

/// Tells one state of a file from another.
fn key_of(file: &FileInfo) -> String {
    let modified = file.modified.duration_since(UNIX_EPOCH).unwrap_or_default().as_nanos();
    format!("file/{}/{modified}/{}", file.size, file.path)
}

fn is_finished(file: &FileInfo) -> bool {
    let name = file.name();
    !file.is_folder && !name.starts_with(['.', '~']) && !UNFINISHED_ENDINGS.iter().any(|ending| name.ends_with(ending))
}

pub(super) async fn watch(ctx: Context, row: TriggerRow) -> Result<()> {
    let (mut seen, mut handled) = (HashSet::new(), HashSet::new());
    loop {
        if work::owners_context(&ctx, &row).await?.is_some()
            && let Some(project) = project_folder(&ctx, &row.spec).await?
        {
            let (path, folder) = (project.clone(), row.spec.folder.clone());
            let list = move || Ok(Root::open(&path).and_then(|root| root.children(&folder)).unwrap_or_default());
            let mut files: Vec<_> = run_blocking(list).await?.into_iter().filter(is_finished).collect();
            files.sort_by(|one, other| (one.modified, &one.path).cmp(&(other.modified, &other.path)));
            let seen_before = std::mem::replace(&mut seen, files.iter().map(key_of).collect());
            handled.retain(|key| seen.contains(key));
            for file in files {
                let key = key_of(&file);
                if seen_before.contains(&key) && !handled.contains(&key) {
                    if !Box::pin(handle(&ctx, &row, project.clone(), &file)).await? {
                        break;
                    }
                    handled.insert(key);
                }
            }
        }
        tokio::time::sleep(INTERVAL).await;
    }
}

/// False if the file has to wait, and with it the later ones.
async fn handle(ctx: &Context, row: &TriggerRow, project: PathBuf, file: &FileInfo) -> Result<bool> {
    let payload = deliveries::file_payload(&file.path, file.size);
    if !row.spec.filters.iter().all(|filter| filter.accepts(&payload)) {
        return Ok(true);
    }
    // A file that is moved in keeps the time of its content, but not that of its last change of status.
    let (root, path) = (project.clone(), file.path.clone());
    let status =
        run_blocking(move || Ok(Root::open(&root).and_then(|it| it.open_file(&path)?.metadata()).ok())).await?;
    let arrived = status.map(|status| Millis(status.ctime() * 1000 + status.ctime_nsec() / 1_000_000));
    let Some(arrived) = arrived.filter(|arrived| *arrived >= row.listens_since.1) else { return Ok(true) };

    let (reader, id) = (ctx.read().await?.without_timeout(), deliveries::id_for(&row.id, &key_of(file)));
    if reader.get::<TriggerDeliveryRow>(id.as_str()).await?.is_some() {
        return Ok(true);
    } else if Recent::of(&reader, &row.id).await?.started >= row.spec.per_minute
        || may_be_from_open_call(ctx, row, arrived).await?
    {
        return Ok(false);
    }
    let writer = turn_that_wrote(ctx, project, &file.path, arrived).await?;
    // An agent that works on the file that it was given must not be given it again.
    if writer.as_ref().is_none_or(|(_, is_new)| *is_new) {
        let arrival = Arrival::File { path: file.path.clone(), size: file.size };
        deliveries::deliver(ctx, row, &id, arrival, writer.as_ref().map(|(checkpoint, _)| checkpoint)).await?;
    }
    Ok(true)
}

/// A turn's changes are recorded when its call ends. Until then nobody knows whether a file is part of a chain.
async fn may_be_from_open_call(ctx: &Context, row: &TriggerRow, arrived: Millis) -> Result<bool> {
    let reader = ctx.read().await?.without_timeout();
    for run in reader.open_runs(None).await? {
        let is_suspect = run.status != RunStatus::Queued
            && run.started_at.is_some_and(|at| at <= arrived)
            && reader.project_of(&run.session_key).await?.map(|project| project.id) == row.spec.project_id;
        if is_suspect
            && (!run.is_gated
                || ctx.store().load(Record::stream(&run.id, &run.session_key)).await?.has_open_tool_call())
        {
            return Ok(true);
        }
    }
    Ok(false)
}

/// The checkpoint in which a turn wrote the file, and whether the file was new there.
async fn turn_that_wrote(
    ctx: &Context,
    project: PathBuf,
    path: &str,
    at: Millis,
) -> Result<Option<(Arc<Entry>, bool)>> {
    let mut pages = ctx.store().pages(Filter {
        after: ctx.store().position_at(Millis(at.0 - 1)).await?,
        stream_id: Some(folder_id(&project).to_string()),
        event_types: vec![CheckpointEventType::Recorded.into()],
        ..Filter::default()
    });
    while let Some(entries) = pages.next().await? {
        for entry in entries {
            if let Event::Checkpoints(CheckpointEvent::Recorded { author: ChangeAuthor::Turn(_), files, .. }) =
                entry.event()?
                && let Some(change) = files.iter().find(|change| change.path == path)
            {
                return Ok(Some((entry, change.before.is_none() || change.uncertain)));
            }
        }
    }
    Ok(None)
}
