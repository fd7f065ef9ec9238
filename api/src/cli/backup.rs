//! The `backup` and `restore` commands.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use indicatif::{DecimalBytes, ProgressBar};
use studio_runtime::log::backup::{self, BackupFacts, OnOtherLog, Restored};
use studio_runtime::storage::{backups, restore};
use studio_runtime::{Principal, Studio};

use super::{Cli, inspect, transfer};

fn describe(BackupFacts { taken_at, head, .. }: &BackupFacts) -> String {
    let time = chrono::DateTime::from_timestamp_millis(taken_at.0).unwrap_or_default().format("%F %T UTC");
    format!("{head} events, as of {time}")
}

pub async fn back_up(cli: &Cli, path: Option<&Path>) -> Result<()> {
    let ctx = cli.open_read_only().await?;
    let bar = inspect::progress(ctx.log().head().await?)?;
    let taken = backups::take_now(&ctx, path, |position| bar.set_position(position.0 as u64)).await;
    bar.finish_and_clear();
    let file = taken.context("no backup was taken")?;
    println!(
        "Backed up and checked {} ({}):\n{}",
        describe(&file.facts),
        DecimalBytes(file.bytes),
        file.path.display()
    );
    Ok(())
}

fn open_with_progress(path: &Path) -> Result<(impl Read, ProgressBar)> {
    let file = File::open(path).with_context(|| format!("{} cannot be read", path.display()))?;
    ensure!(!path.is_dir(), "{} is a folder; name one of the .backup files in it", path.display());
    let bar = transfer::bar("{wide_bar} {bytes} of {total_bytes}")?;
    bar.set_length(file.metadata()?.len());
    Ok((bar.wrap_read(file), bar))
}

async fn checked(path: &Path) -> Result<BackupFacts> {
    let (file, bar) = open_with_progress(path)?;
    let checked = backup::check(file).await;
    bar.finish_and_clear();
    checked.with_context(|| format!("{} cannot be restored", path.display()))
}

pub async fn check(path: &Path) -> Result<()> {
    let facts = checked(path).await?;
    println!("The backup is whole: {}. Anchor: {}:{}", describe(&facts), facts.head, facts.head_hash);
    Ok(())
}

pub async fn restore(cli: &Cli, path: &Path, replace: bool) -> Result<()> {
    let (location, key, folder) = (cli.location()?, cli.secret_key()?, cli.backup_folder()?);
    let on_other_log = if replace { OnOtherLog::Replace } else { OnOtherLog::Refuse };
    let (file, bar) = open_with_progress(path)?;
    let restored = location.restore(&key, &folder, file, on_other_log).await;
    bar.finish_and_clear();
    let Restored { facts, replaced, unreadable_secrets } =
        restored.with_context(|| format!("{} was not restored", path.display()))?;
    println!("Restored {}, into {location}. Everyone has to sign in again.", describe(&facts));
    if let Some(backup) = replaced {
        println!("The log that it replaced is in {}.", backup.path.display());
    }
    if unreadable_secrets > 0 {
        println!(
            "Secrets that cannot be read: {unreadable_secrets}. Restore again with the STUDIO_SECRET_KEY that the \
             backup was taken with, or enter them again."
        );
    }

    let studio = Studio::open(cli.open_database().await?, cli.config_without_server_settings()?).await?;
    let ctx = studio.context(Principal::CommandLine);
    inspect::wait_for_projections(&ctx).await?;
    let stopped = restore::finish(&ctx).await?;
    if stopped.turns > 0 {
        println!("Turns that were under way in the backup, and are now stopped: {}.", stopped.turns);
    }
    if stopped.retention {
        println!("Retention is now off, so that it does not erase what was restored. Turn it on again in Settings.");
    }
    Ok(())
}
