//! The `doctor` command.

use anyhow::{Result, ensure};
use studio_runtime::hermes::doctor::{Finding, Severity, examine};
use studio_runtime::history::database;
use studio_runtime::log::Location;
use studio_runtime::{Config, Context, Database, Principal, Studio};
use tokio::net::TcpListener;

use super::Cli;

/// Works beside a running server, and changes nothing.
pub async fn doctor(cli: &Cli) -> Result<()> {
    let config = cli.config()?;
    let location = cli.location()?;
    let (host, port) = cli.address()?;
    // This is called only to report a mistake in its settings.
    cli.site()?;

    let (ctx, database) = check_database(cli, &location).await?;
    let mut findings = vec![database, check_address(host, port, &config).await];
    if let Some(path) = location.damaged_read_models().await? {
        let text =
            format!("{} is damaged. Stop Studio and run `hermes-studio rebuild`; nothing is lost.", path.display());
        findings.push(Finding { about: "Views", severity: Severity::Problem, text });
    }
    findings.extend(examine(&config, ctx.as_ref()).await?);
    for Finding { about, severity, text } in &findings {
        let mark = match severity {
            Severity::Fine => "ok",
            Severity::Warning => "warning",
            Severity::Problem => "PROBLEM",
        };
        println!("{mark:8}{about:13}{text}");
    }
    let problems: Vec<_> = findings
        .iter()
        .filter(|finding| finding.severity == Severity::Problem)
        .map(|finding| finding.text.as_str())
        .collect();
    ensure!(problems.is_empty(), "{}", problems.join(" "));
    Ok(())
}

/// Also returns a context, if the database can be used.
async fn check_database(cli: &Cli, location: &Location) -> Result<(Option<Context>, Finding)> {
    let finding = |severity, text| Finding { about: "Database", severity, text };
    let ctx = match Database::open_read_only(location, cli.secret_key()?).await {
        Ok(database) => Studio::without_projections(database, cli.config()?).context(Principal::CommandLine),
        Err(_) if matches!(location, Location::Sqlite(path) if !path.exists()) => {
            return Ok((None, finding(Severity::Fine, format!("{location} will be made at the first start"))));
        }
        Err(error) => return Ok((None, finding(Severity::Problem, format!("{location} cannot be read: {error}")))),
    };
    if let Some(path) = location.damaged_log().await? {
        let text = format!("{} is damaged; restore it from a backup", path.display());
        return Ok((None, finding(Severity::Problem, text)));
    }
    if let Err(error) = database::require_readable_secrets(&ctx).await {
        return Ok((None, finding(Severity::Problem, error.to_string())));
    }
    let events = ctx.log().head().await?;
    Ok((Some(ctx), finding(Severity::Fine, format!("{events} events in {location}"))))
}

async fn check_address(host: &str, port: u16, config: &Config) -> Finding {
    let (severity, text) = match TcpListener::bind((host, port)).await.and_then(|socket| socket.local_addr()) {
        Ok(address) if !address.ip().is_loopback() && config.password.is_none() => {
            (Severity::Problem, format!("{host} needs HERMES_PASSWORD"))
        }
        Ok(_) => (Severity::Fine, format!("{host}:{port} is free")),
        Err(error) => {
            (Severity::Warning, format!("{host}:{port} cannot be listened on, unless Studio is there already: {error}"))
        }
    };
    Finding { about: "Address", severity, text }
}
