//! The `export` and `import` commands.

mod old_events;
mod old_files;
mod old_shapes;

use std::fs::File;
use std::io::{BufReader, BufWriter, Read, Write};
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use encoding_rs_io::DecodeReaderBytesBuilder;
use indicatif::{ProgressBar, ProgressStyle};
use studio_runtime::{Inherited, Studio};
use studio_store::{Contents, Restored};

use crate::cli::Cli;
use crate::inspect;

const SQLITE: &[u8] = b"SQLite format 3\0";

pub async fn export(cli: &Cli, with_secrets: bool) -> Result<()> {
    let (store, mut out) = (inspect::open(cli).await?, BufWriter::new(std::io::stdout()));
    let bar = inspect::progress(store.head().await?)?;
    let found = store.export(&mut out, with_secrets, |position| bar.set_position(position.0 as u64)).await?;
    bar.finish_and_clear();
    out.flush()?;
    match found.first_bad {
        Some(bad) => bail!("event {bad} is altered, missing or out of place. All is written, but it will not import"),
        None => Ok(()),
    }
}

pub async fn import(cli: &Cli, path: &Path) -> Result<()> {
    let told = match path.to_str() {
        Some("-") => restore(cli, std::io::stdin(), ProgressBar::hidden()).await,
        _ => recognise(cli, path).await,
    };
    println!("{}", told.with_context(|| format!("{} was not imported", path.display()))?);
    Ok(())
}

async fn recognise(cli: &Cli, path: &Path) -> Result<String> {
    if path.is_dir() {
        return from_1_20(cli, path).await;
    } else if path.is_file() && path.ends_with(old_events::FILE) {
        return from_1_20(cli, &std::path::absolute(path)?.with_file_name("")).await;
    }
    let (mut file, mut start) = (File::open(path)?, Vec::new());
    (&mut file).take(SQLITE.len() as u64).read_to_end(&mut start)?;
    if start == SQLITE {
        let (studio, bar) = (
            Studio::open(cli.open_store().await?, cli.config()?).await?,
            bar("{wide_bar} {pos} of {len} conversations")?,
        );
        let progress = |done: usize, all: usize| {
            bar.update(|state| {
                state.set_len(all as u64);
                state.set_pos(done as u64);
            })
        };
        let brought = studio.import_state_file(&std::path::absolute(path)?, progress).await?;
        bar.finish_and_clear();
        return Ok(if brought == 0 { NOTHING.into() } else { format!("Conversations imported: {brought}.") });
    }
    let bar = bar("{wide_bar} {bytes} of {total_bytes}")?;
    bar.set_length(file.metadata()?.len());
    // It may be a pipe, which cannot be rewound.
    restore(cli, start.as_slice().chain(file), bar).await
}

async fn from_1_20(cli: &Cli, folder: &Path) -> Result<String> {
    let (heritage, chat_events) = old_files::read(folder)?;
    let Inherited { events, left_out } =
        Studio::open(cli.open_store().await?, cli.config()?).await?.inherit(&heritage).await?;
    let mut lines = vec![match events {
        0 if left_out.is_empty() => NOTHING.into(),
        0 => "Nothing was added.".into(),
        _ => format!("Imported the data of Hermes Studio 1.20, as {events} events."),
    }];
    if chat_events > 0 {
        lines.push(format!("Pieces of chats in events.db that were passed over: {chat_events}. Import Hermes's state.db for the conversations."));
    }
    if !left_out.is_empty() {
        lines.push("These were left out. Mend them in their files, and import again to add them:".into());
        lines.extend(left_out.iter().map(|why| format!("  {why}")));
    }
    Ok(lines.join("\n"))
}

const NOTHING: &str = "All of it is here already. Nothing was added.";

fn bar(template: &str) -> Result<ProgressBar> {
    Ok(ProgressBar::new(0).with_style(ProgressStyle::with_template(template)?))
}

async fn restore(cli: &Cli, export: impl Read, bar: ProgressBar) -> Result<String> {
    let store = cli.open_store().await?;
    ensure!(store.leases.live_nodes().await?.is_empty(), "a server is using this database; stop it first");
    // PowerShell saves what a program prints as UTF-16.
    let text = DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(bar.wrap_read(export));
    let restored = store.restore(BufReader::with_capacity(1 << 16, text)).await?;
    bar.finish_and_clear();
    let Restored::Now(Contents { events, hash, blobs, secrets }) = restored else { return Ok(NOTHING.into()) };
    let advice = if secrets == 0 {
        "\nNo secrets came with it: there is no password now, and keys and webhook addresses must be given again."
    } else {
        ""
    };
    Ok(format!("Imported {events} events and {blobs} blobs. Anchor: {events}:{hash}{advice}"))
}
