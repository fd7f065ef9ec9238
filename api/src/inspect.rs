//! The commands that work on a database without serving it.

use std::io::{Read, Write};

use anyhow::{Context, Result, bail, ensure};
use indicatif::{ProgressBar, ProgressStyle};
use studio_domain::{Position, SessionKey};
use studio_projections::{Projections, console};
use studio_store::Store;

use crate::cli::{Cli, TableFormat};
use crate::wire::csv;
use crate::wire::log::LogEvent;

/// It shows only on a terminal.
pub fn progress(head: Position) -> Result<ProgressBar> {
    Ok(ProgressBar::new(head.0 as u64)
        .with_style(ProgressStyle::with_template("{wide_bar} {human_pos} of {human_len} events")?))
}

pub async fn rebuild(cli: &Cli, only: Option<&str>) -> Result<()> {
    let store = cli.open_store().await?;
    let names = only.map_or(Projections::names(), |name| vec![name]);
    let head = store.head().await?;
    let (projections, bar) = (Projections::start(&store, &names).await?, progress(head)?);
    let mut reached = std::pin::pin!(projections.reach(head));
    loop {
        bar.set_position(projections.checkpoints().iter().map(|(_, at)| at.position.0 as u64).min().unwrap_or(0));
        if let Ok(outcome) = tokio::time::timeout(std::time::Duration::from_millis(100), &mut reached).await {
            bar.finish_and_clear();
            outcome?;
            println!("Rebuilt {} from {head} events.", names.join(", "));
            return Ok(());
        }
    }
}

pub async fn open(cli: &Cli) -> Result<Store> {
    let location = cli.location()?;
    Store::inspect(&location, cli.secret_key()?).await.with_context(|| format!("{location} cannot be read"))
}

pub async fn verify(cli: &Cli, anchor: Option<&str>) -> Result<()> {
    let anchor = anchor.map(|anchor| {
        let parts =
            anchor.trim().split_once(':').and_then(|(position, hash)| Some((Position(position.parse().ok()?), hash)));
        parts.context("--anchor must be POSITION:HASH")
    });
    let (anchor, store) = (anchor.transpose()?, open(cli).await?);
    let bar = progress(store.head().await?)?;
    let found = store.verify(|position| bar.set_position(position.0 as u64)).await?;
    bar.finish_and_clear();
    if let Some(position) = found.first_bad {
        bail!("event {position} is altered, missing or out of place");
    }
    if let Some((position, hash)) = anchor {
        let ours = store.hash_at(position).await?;
        let ours =
            ours.with_context(|| format!("event {} is missing: the log ends before the anchor", found.head.next()))?;
        ensure!(
            ours.eq_ignore_ascii_case(hash),
            "event {position} is not the anchor's: the log was rewritten at or before it"
        );
    }
    println!("The chain holds for all {0} events. Anchor: {0}:{1}", found.head, found.head_hash);
    Ok(())
}

pub async fn tail(cli: &Cli, after: Option<u64>, session: Option<&str>) -> Result<()> {
    let store = open(cli).await?;
    let after = after.map_or(Position((store.head().await?.0 - 10).max(0)), crate::sse::position);
    let mut tail = store.tail(after, session.map(SessionKey::new));
    loop {
        let line = serde_json::to_string(&LogEvent::from(tail.next().await?.as_ref()))?;
        if !print(&format!("{line}\n"))? {
            return Ok(());
        }
    }
}

pub async fn sql(cli: &Cli, query: &str, format: TableFormat) -> Result<()> {
    let mut query = query.to_owned();
    if query == "-" {
        let mut bytes = Vec::new();
        std::io::stdin().take(1 << 20).read_to_end(&mut bytes)?;
        query = studio_runtime::decode_text(&bytes).context("standard input is not text")?;
    }
    let store = open(cli).await?;
    let answer = console::run_beside_server(&store, &query).await?;
    let text = match format {
        TableFormat::Csv => csv::table(&answer),
        TableFormat::Json => {
            format!(
                "{}\n",
                serde_json::json!({ "columns": answer.columns, "rows": answer.rows, "truncated": answer.truncated })
            )
        }
        TableFormat::Table => {
            // An agent's text must not steer the terminal.
            let shown = |cell| csv::text(cell).replace(|c: char| c.is_control() && c != '\n', "\u{fffd}");
            let mut table = comfy_table::Table::new();
            table.load_preset(comfy_table::presets::UTF8_FULL_CONDENSED).set_header(&answer.columns);
            format!("{}\n", table.add_rows(answer.rows.iter().map(|row| row.iter().map(shown))))
        }
    };
    print(&text)?;
    if answer.truncated {
        eprintln!("Only the first {} rows are shown.", answer.rows.len());
    }
    Ok(())
}

/// False if the reader has gone, as `head` does.
fn print(text: &str) -> Result<bool> {
    match std::io::stdout().write_all(text.as_bytes()) {
        Err(error) if error.kind() == std::io::ErrorKind::BrokenPipe => Ok(false),
        written => Ok(written.map(|()| true)?),
    }
}
