//! The copy of its folder that a replay runs unrecorded calls and the project's check in. It is made when it is first
//! needed. A call that is answered from the record changes the copy as it changed the folder.

use std::collections::BTreeMap;
use std::io;
use std::path::{Path, PathBuf};

use studio_domain::chat::session::Session;
use studio_domain::gate::record::{Record, RecordEvent};
use studio_domain::gate::sandbox::SandboxSpec;
use studio_domain::projects::check::{Check, CheckEvent, CheckStatus};
use studio_domain::projects::net_change::ChangeKind;
use studio_domain::replay::matching::{ComparedFile, ReplayAnswer};
use studio_domain::replay::purpose::ReplaySpec;
use studio_domain::{Actor, RunId};
use studio_host::checkpoints::compare::compare;
use studio_host::checkpoints::{copy, restore};
use studio_host::fs::root::{optional, resolved};
use tokio::task::block_in_place;

use super::recorded::{RecordedCall, RecordedTurn};
use crate::access::requester::{Requester, Wall};
use crate::chat::runner::execute::Runner;
use crate::gate::confinement;
use crate::projects::check;
use crate::projects::checkpoints::contents;
use crate::projects::past::PastFolder;
use crate::projects::workplace::Workplace;
use crate::{Context, Error, Result};

pub(super) const MAX_FILES: usize = 200;
pub(super) const MAX_DIFF_BYTES: usize = 20_000;

/// Where a replay keeps what it needs on disk. The gateway can reach it, and no sandbox can unless it is told to.
pub(crate) fn scratch_folder(ctx: &Context, run: &RunId) -> PathBuf {
    let home = resolved(&std::path::absolute(&ctx.config().hermes_home).unwrap_or_default());
    home.join("cache/studio-replays").join(run.as_str())
}

pub(crate) struct FolderCopy<'a> {
    runner: &'a Runner,
    recorded: &'a RecordedTurn,
    pub path: PathBuf,
}

impl<'a> FolderCopy<'a> {
    pub fn of(runner: &'a Runner, recorded: &'a RecordedTurn) -> Self {
        Self { runner, recorded, path: scratch_folder(&runner.ctx, &runner.run.id).join("folder") }
    }

    /// The folder that the model is told of, and the one that is copied. A worktree may have been merged into its project.
    async fn folders(&self) -> Result<(PathBuf, PathBuf)> {
        let Runner { ctx, run } = self.runner;
        let session = ctx.store().load(Session::stream(&run.session_key)).await?;
        let of_project = Workplace::of(ctx, &run.session_key, &session).await?.folder;
        let told =
            self.runner.state().await?.gated_in.clone().map(PathBuf::from).or(of_project.clone()).unwrap_or_default();
        Ok((told.clone(), of_project.filter(|_| !told.is_dir()).unwrap_or(told)))
    }

    /// A turn that was imported has no past here, and gets the folder as it is now.
    async fn past(&self, source: &Path) -> Result<PastFolder> {
        let ctx = &self.runner.ctx;
        let at = if self.recorded.run.started_at.is_some() {
            self.recorded.folder_as_found
        } else {
            self.runner.run.position
        };
        PastFolder::open(ctx, source, at).await
    }

    /// `answers` are those that the replay has had so far.
    pub async fn make_if_missing(&self, answers: impl Iterator<Item = ReplayAnswer>) -> Result<()> {
        if self.path.is_dir() {
            return Ok(());
        }
        let (source, unfinished) = (self.folders().await?.1, self.path.with_extension("unfinished"));
        optional(tokio::fs::remove_dir_all(&unfinished).await)?;
        tokio::fs::create_dir_all(&unfinished).await?;
        self.past(&source).await?.copy_to(&self.runner.ctx, &unfinished).await?;
        block_in_place(|| copy::link_dependencies(&source, &unfinished))?;
        for answer in answers {
            if let ReplayAnswer::Recorded { index } = answer
                && let Some(call) = self.recorded.calls.get(index)
            {
                self.put_changes(&unfinished, call).await?;
            }
        }
        Ok(tokio::fs::rename(unfinished, &self.path).await?)
    }

    /// Does nothing while there is no copy.
    pub async fn follow(&self, call: &RecordedCall) -> Result<()> {
        if self.path.is_dir() { self.put_changes(&self.path, call).await } else { Ok(()) }
    }

    async fn put_changes(&self, folder: &Path, call: &RecordedCall) -> Result<()> {
        let latest: BTreeMap<_, _> =
            call.checkpoints.iter().flat_map(|checkpoint| &checkpoint.files).map(|file| (&file.path, file)).collect();
        let mut files = Vec::from_iter(latest.into_values());
        // What is in a folder goes before the folder does.
        files.sort_by_key(|file| std::cmp::Reverse(file.after.is_none().then_some(file.path.len())));
        for file in files {
            let content = match &file.after {
                Some(version) if !version.is_folder() => contents::load(&self.runner.ctx, version).await?,
                _ => Some(Vec::new()),
            };
            let put =
                |content: Vec<u8>| block_in_place(|| restore::put(folder, &file.path, file.after.as_ref(), &content));
            // The replay's own commands may have put something in the way.
            if let Some(Err(error)) = content.map(put) {
                tracing::debug!("a recorded change does not fit a replay's copy: {error}");
            }
        }
        Ok(())
    }

    /// It can write in the copy alone, reads no more than a member's, and has no network. The real folder is hidden, or a
    /// package that is installed as a link to it would have today's files tested in place of the copy's.
    pub async fn sandbox(&self, requester: &Requester) -> Result<SandboxSpec> {
        let (ctx, source) = (&self.runner.ctx, self.folders().await?.1);
        let mut spec = SandboxSpec { write: vec![self.path.clone()], ..SandboxSpec::default() };
        spec.read = copy::dependencies_of(&source);
        spec.read.extend(requester.own_attachments().map(Path::to_owned));
        spec.hide = confinement::studio_secrets(ctx);
        spec.hide.push(source);
        Ok(Wall::load(ctx).await?.around(&self.path, spec))
    }

    async fn changes(&self) -> Result<Vec<ComparedFile>> {
        let (told, source) = self.folders().await?;
        let past = self.past(&source).await?;
        let mut files = Vec::new();
        for (path, is_there) in
            block_in_place(|| copy::changed_files(&self.path, past.versions()))?.into_iter().take(MAX_FILES)
        {
            let before = if past.is_file(&path) { Some(past.read(&self.runner.ctx, &path).await.ok()) } else { None };
            let after = is_there.then(|| block_in_place(|| copy::content_in(&self.path, &path)));
            let kind = match (&before, &after) {
                (None, _) => ChangeKind::Added,
                (_, None) => ChangeKind::Deleted,
                _ => ChangeKind::Modified,
            };
            let [old, new] = [&before, &after].map(|side| {
                side.as_ref().map_or(Some(None), |content| Some(Some((path.as_str(), content.as_deref()?))))
            });
            let diff =
                old.zip(new).and_then(|(old, new)| block_in_place(|| compare(old, new))).map(|change| change.diff);
            let diff = diff.filter(|diff| diff.len() <= MAX_DIFF_BYTES);
            let diff = diff.map(|diff| diff.replace(&*self.path.to_string_lossy(), &told.to_string_lossy()));
            files.push(ComparedFile { path, kind, diff });
        }
        Ok(files)
    }

    async fn run_check(&self, session: &Session, record: &Record) -> Result<()> {
        let Runner { ctx, run } = self.runner;
        let project = Workplace::of(ctx, &run.session_key, session).await?.project;
        let Some(command) = project.and_then(|(_, spec)| spec.check_command) else { return Ok(()) };
        let (origin, stream) = (self.runner.origin(Actor::system()), Check::stream(&run.id, &run.session_key));
        ctx.store().execute(&origin, stream.clone(), CheckEvent::Started { command: command.clone() }).await?;
        let (status, output) = match self.make_if_missing(record.replayed.iter().map(|(_, answer)| *answer)).await {
            Ok(()) => {
                check::run_in_sandbox(
                    self.runner,
                    &command,
                    &self.path,
                    self.sandbox(&Requester::of(ctx, run).await?).await?,
                )
                .await?
            }
            Err(Error::Refused(why)) => (CheckStatus::NotRun, why.to_string()),
            Err(error) => return Err(error),
        };
        Ok(ctx.store().execute(&origin, stream, CheckEvent::Finished { status, output }).await.map(drop)?)
    }
}

/// The replay is about to end. Records what its copy has become, runs the project's check if that is asked for, and
/// removes all that it kept on disk.
pub(crate) async fn finish(runner: &Runner, session: &Session, spec: &ReplaySpec, has_completed: bool) -> Result<()> {
    let Runner { ctx, run } = runner;
    let (scratch, runs_check) = (scratch_folder(ctx, &run.id), spec.runs_check && has_completed);
    if !scratch.exists() && !runs_check {
        return Ok(());
    }
    let recorded = RecordedTurn::load(ctx, &spec.original).await?;
    let (copy, stream) = (FolderCopy::of(runner, &recorded), Record::stream(&run.id, &run.session_key));
    if copy.path.is_dir() {
        match copy.changes().await {
            Ok(files) => drop(
                ctx.store()
                    .execute(&runner.origin(Actor::system()), stream.clone(), RecordEvent::CopyChanged { files })
                    .await?,
            ),
            Err(Error::Refused(why)) => tracing::warn!("the files of replay {} cannot be compared: {why}", run.id),
            Err(error) => return Err(error),
        }
    }
    if runs_check {
        copy.run_check(session, &*ctx.store().load(stream).await?).await?;
    }
    if let Err(error) = block_in_place(|| remove_whatever_its_modes(&scratch)) {
        tracing::warn!("{} could not be removed: {error}", scratch.display());
    }
    Ok(())
}

/// Some tools leave folders that cannot be written to, as Go does with its modules.
fn remove_whatever_its_modes(folder: &Path) -> io::Result<()> {
    optional(std::fs::remove_dir_all(folder)).map(drop).or_else(|_| {
        std::process::Command::new("chmod").args(["-R", "u+rwX"]).arg(folder).output()?;
        std::fs::remove_dir_all(folder)
    })
}
