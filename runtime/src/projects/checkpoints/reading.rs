//! Finding checkpoints in the log.

use std::collections::BTreeMap;
use std::path::PathBuf;

use studio_domain::projects::checkpoint::{
    ChangeAuthor, CheckpointEvent, CheckpointEventType, Checkpoints, FileChange,
};
use studio_domain::projects::net_change::{self, NetChange};
use studio_domain::{Aggregate, CommandError, Event, FolderId, Position, SessionKey, problem};
use studio_projections::chat::runs::RunRow;
use studio_store::{Entry, Filter};

use crate::{Context, Result};

pub(crate) struct Checkpoint {
    pub position: Position,
    pub folder: PathBuf,
    pub author: ChangeAuthor,
    pub files: Vec<FileChange>,
}

impl Checkpoint {
    pub fn of(entry: &Entry) -> Result<Option<Self>> {
        let Event::Checkpoints(CheckpointEvent::Recorded { folder, author, files }) = entry.event()? else {
            return Ok(None);
        };
        Ok(Some(Self { position: entry.position, folder: folder.into(), author, files }))
    }
}

pub(crate) fn recorded() -> Filter {
    Filter { event_types: vec![CheckpointEventType::Recorded.into()], ..Filter::default() }
}

pub(crate) fn of_folder(id: &FolderId, after: Position) -> Filter {
    Filter { after, stream_type: Some(Checkpoints::TYPE.into()), stream_id: Some(id.to_string()), ..recorded() }
}

pub(crate) fn of_session(key: &SessionKey, after: Position) -> Filter {
    Filter { after, subject: Some(key.clone()), ..recorded() }
}

pub(crate) async fn read(
    ctx: &Context,
    filter: Filter,
    is_wanted: impl Fn(&Checkpoint) -> bool,
) -> Result<Vec<Checkpoint>> {
    let mut pages = ctx.store().pages(filter);
    let mut checkpoints = Vec::new();
    while let Some(entries) = pages.next().await? {
        for entry in entries {
            checkpoints.extend(Checkpoint::of(&entry)?.filter(&is_wanted));
        }
    }
    Ok(checkpoints)
}

pub(crate) async fn at(ctx: &Context, position: Position) -> Result<Checkpoint> {
    let entry = ctx.store().entry(position).await?;
    let checkpoint = entry.map(|entry| Checkpoint::of(&entry)).transpose()?.flatten();
    Ok(checkpoint.ok_or(CommandError::NotFound(problem::no_such_thing("checkpoint")))?)
}

pub(crate) async fn of_run(ctx: &Context, run: &RunRow, until: Option<Position>) -> Result<Vec<Checkpoint>> {
    let author = ChangeAuthor::Turn(run.id.clone());
    read(ctx, Filter { until, ..of_session(&run.session_key, run.position) }, |it| it.author == author).await
}

/// What checkpoints add up to in each of their folders.
pub(crate) fn add_up(mut checkpoints: Vec<Checkpoint>) -> BTreeMap<PathBuf, Vec<NetChange>> {
    checkpoints.sort_by_key(|checkpoint| checkpoint.position);
    let mut by_folder = BTreeMap::<_, Vec<_>>::new();
    for Checkpoint { position, folder, files, .. } in checkpoints {
        by_folder.entry(folder).or_default().extend(files.into_iter().map(|file| (position, file)));
    }
    by_folder.into_iter().map(|(folder, changes)| (folder, net_change::add_up(changes))).collect()
}
