//! The `export` and `import` commands.

use std::fs::File;
use std::io::{BufReader, BufWriter, Read, Write};
use std::path::Path;

use anyhow::{Context, Result, bail};
use indicatif::{ProgressBar, ProgressStyle};
use studio_runtime::backends::import::state_file;
use studio_runtime::history::database;
use studio_runtime::host::fs::text::decoding_reader;
use studio_runtime::log::{ExportSummary, Imported};
use studio_runtime::v1::import as legacy_import;
use studio_runtime::v1::import::LegacyImportReport;
use studio_runtime::{Principal, Studio};

use super::{Cli, inspect};
use crate::v1::import::{events_db, files};

const SQLITE_HEADER: &[u8] = b"SQLite format 3\0";

pub async fn export(cli: &Cli, with_secrets: bool) -> Result<()> {
    let ctx = cli.open_read_only().await?;
    let mut out = BufWriter::new(std::io::stdout());
    let bar = inspect::progress(ctx.log().head().await?)?;
    let verification =
        database::export(&ctx, &mut out, with_secrets, |position| bar.set_position(position.0 as u64)).await?;
    bar.finish_and_clear();
    out.flush()?;
    match verification.first_bad {
        Some(bad) => bail!("event {bad} is altered, missing or out of place. All is written, but it will not import"),
        None => Ok(()),
    }
}

pub async fn import(cli: &Cli, path: &Path) -> Result<()> {
    let report = match path.to_str() {
        Some("-") => import_export(cli, std::io::stdin(), ProgressBar::hidden()).await,
        _ => import_by_type(cli, path).await,
    };
    println!("{}", report.with_context(|| format!("{} was not imported", path.display()))?);
    Ok(())
}

async fn import_by_type(cli: &Cli, path: &Path) -> Result<String> {
    if path.is_dir() {
        return import_v1(cli, path).await;
    } else if path.is_file() && path.ends_with(events_db::FILE) {
        return import_v1(cli, &std::path::absolute(path)?.with_file_name("")).await;
    }
    let mut file = File::open(path)?;
    let mut start = Vec::new();
    (&mut file).take(SQLITE_HEADER.len() as u64).read_to_end(&mut start)?;
    if start == SQLITE_HEADER {
        let ctx = cli.open_context().await?;
        let bar = bar("{wide_bar} {pos} of {len} conversations")?;
        let progress = |done: usize, all: usize| {
            bar.update(|state| {
                state.set_len(all as u64);
                state.set_pos(done as u64);
            })
        };
        let imported = state_file::import(&ctx, &std::path::absolute(path)?, progress).await?;
        bar.finish_and_clear();
        return Ok(if imported == 0 { NOTHING_NEW.into() } else { format!("Conversations imported: {imported}.") });
    }
    let bar = bar("{wide_bar} {bytes} of {total_bytes}")?;
    bar.set_length(file.metadata()?.len());
    // It may be a pipe, which cannot be rewound.
    import_export(cli, start.as_slice().chain(file), bar).await
}

async fn import_v1(cli: &Cli, folder: &Path) -> Result<String> {
    let (legacy, chat_events) = files::read(folder)?;
    let LegacyImportReport { events, left_out } = legacy_import::run(&cli.open_context().await?, &legacy).await?;
    let mut lines = vec![match events {
        0 if left_out.is_empty() => NOTHING_NEW.into(),
        0 => "Nothing was added.".into(),
        _ => format!("Imported the data of Hermes Studio 1.20, as {events} events."),
    }];
    if chat_events > 0 {
        lines.push(format!(
            "Pieces of chats in events.db that were passed over: {chat_events}. \
             Import Hermes's state.db for the conversations."
        ));
    }
    if !left_out.is_empty() {
        lines.push("These were left out. Mend them in their files, and import again to add them:".into());
        lines.extend(left_out.iter().map(|why| format!("  {why}")));
    }
    Ok(lines.join("\n"))
}

const NOTHING_NEW: &str = "All of it is here already. Nothing was added.";

pub fn bar(template: &str) -> Result<ProgressBar> {
    Ok(ProgressBar::new(0).with_style(ProgressStyle::with_template(template)?))
}

async fn import_export(cli: &Cli, export: impl Read, bar: ProgressBar) -> Result<String> {
    let ctx = Studio::without_projections(cli.open_database().await?, cli.config_without_server_settings()?)
        .context(Principal::CommandLine);
    let text = decoding_reader(bar.wrap_read(export));
    let imported = database::import(&ctx, BufReader::with_capacity(1 << 16, text)).await?;
    bar.finish_and_clear();
    let Imported::Added(ExportSummary { events, hash, blobs, secrets }) = imported else {
        return Ok(NOTHING_NEW.into());
    };
    let advice = if secrets == 0 {
        "\nNo secrets came with it: there is no password now, and keys and webhook addresses must be given again."
    } else {
        ""
    };
    Ok(format!("Imported {events} events and {blobs} blobs. Anchor: {events}:{hash}{advice}"))
}
