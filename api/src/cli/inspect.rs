//! The commands that work on a database without serving it.

use std::io::Read;

use anyhow::{Context, Result, bail, ensure};
use indicatif::{ProgressBar, ProgressStyle};
use studio_domain::{Position, SessionKey};
use studio_projections::Projections;
use studio_runtime::cluster::readiness;
use studio_runtime::history::database;
use studio_runtime::host::fs::text;
use studio_runtime::{Principal, Studio};

use super::{Cli, TableFormat, print};
use crate::http::{csv, sse};
use crate::routes::history::dto::event::LogEvent;

/// A progress bar over the log's events. It is drawn only on a terminal.
pub fn progress(head: Position) -> Result<ProgressBar> {
    Ok(ProgressBar::new(head.0 as u64)
        .with_style(ProgressStyle::with_template("{wide_bar} {human_pos} of {human_len} events")?))
}

pub async fn rebuild(cli: &Cli, only: Option<&str>) -> Result<()> {
    let names = only.map_or(Projections::names(), |name| vec![name]);
    let studio =
        Studio::open_and_rebuild(cli.open_database().await?, cli.config_without_server_settings()?, &names).await?;
    let head = wait_for_projections(&studio.context(Principal::CommandLine)).await?;
    println!("Rebuilt {} from {head} events.", names.join(", "));
    Ok(())
}

/// Shows progress until the projections have reached the head, and returns that.
pub async fn wait_for_projections(ctx: &studio_runtime::Context) -> Result<Position> {
    let head = ctx.log().head().await?;
    let bar = progress(head)?;
    let mut reached = std::pin::pin!(database::wait_for_projections(ctx, head));
    loop {
        bar.set_position(
            readiness::checkpoints(ctx).iter().map(|(_, checkpoint)| checkpoint.position.0 as u64).min().unwrap_or(0),
        );
        if let Ok(outcome) = tokio::time::timeout(std::time::Duration::from_millis(100), &mut reached).await {
            bar.finish_and_clear();
            outcome?;
            return Ok(head);
        }
    }
}

pub async fn verify(cli: &Cli, anchor: Option<&str>) -> Result<()> {
    let anchor = anchor.map(|anchor| {
        let parts =
            anchor.trim().split_once(':').and_then(|(position, hash)| Some((Position(position.parse().ok()?), hash)));
        parts.context("--anchor must be POSITION:HASH")
    });
    let anchor = anchor.transpose()?;
    let ctx = cli.open_read_only().await?;
    let bar = progress(ctx.log().head().await?)?;
    let verification = ctx.log().verify(|position| bar.set_position(position.0 as u64)).await?;
    bar.finish_and_clear();
    if let Some(position) = verification.first_bad {
        bail!("event {position} is altered, missing or out of place");
    }
    if let Some((position, hash)) = anchor {
        let our_hash = ctx.log().hash_at(position).await?;
        let our_hash = our_hash.with_context(|| {
            format!("event {} is missing: the log ends before the anchor", verification.head.next())
        })?;
        ensure!(
            our_hash.eq_ignore_ascii_case(hash),
            "event {position} is not the anchor's: the log was rewritten at or before it"
        );
    }
    println!("The chain holds for all {0} events. Anchor: {0}:{1}", verification.head, verification.head_hash);
    Ok(())
}

pub async fn tail(cli: &Cli, after: Option<u64>, session: Option<&str>) -> Result<()> {
    let ctx = cli.open_read_only().await?;
    let after = after.map_or(Position((ctx.log().head().await?.0 - 10).max(0)), sse::position);
    let mut tail = ctx.log().tail(after, session.map(SessionKey::new));
    loop {
        let line = serde_json::to_string(&LogEvent::from(tail.next().await?.as_ref()))?;
        if !print::raw(&format!("{line}\n"))? {
            return Ok(());
        }
    }
}

pub async fn sql(cli: &Cli, query: &str, format: TableFormat) -> Result<()> {
    let mut query = query.to_owned();
    if query == "-" {
        let mut bytes = Vec::new();
        std::io::stdin().take(1 << 20).read_to_end(&mut bytes)?;
        query = text::decode(&bytes).with_context(|| format!("standard input {}", text::NOT_TEXT))?;
    }
    let ctx = cli.open_read_only().await?;
    let result = database::query_beside_server(&ctx, &query).await?;
    let text = match format {
        TableFormat::Csv => csv::table(&result),
        TableFormat::Json => {
            format!(
                "{}\n",
                serde_json::json!({ "columns": result.columns, "rows": result.rows, "truncated": result.truncated })
            )
        }
        TableFormat::Table => {
            let printable = |cell| print::printable(&csv::text(cell)).replace('\t', " ");
            let mut table = comfy_table::Table::new();
            table.load_preset(comfy_table::presets::UTF8_FULL_CONDENSED).set_header(&result.columns);
            format!("{}\n", table.add_rows(result.rows.iter().map(|row| row.iter().map(printable))))
        }
    };
    print::raw(&text)?;
    if result.truncated {
        eprintln!("Only the first {} rows are shown.", result.rows.len());
    }
    Ok(())
}
