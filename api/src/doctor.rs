//! The `doctor` command.

use anyhow::{Result, ensure};
use studio_runtime::host::{Finding, Severity, examine};
use studio_store::{Location, Store};

use crate::cli::Cli;

/// Works beside a running server, and changes nothing.
pub async fn doctor(cli: &Cli) -> Result<()> {
    let (config, location, (host, port)) = (cli.config()?, cli.location()?, cli.address()?);
    cli.site()?;
    let (store, (severity, text)) = match Store::inspect(&location, cli.secret_key()?).await {
        Ok(_) if let Some(path) = location.damaged_log().await? => {
            (None, (Severity::Problem, format!("{} is damaged; restore it from a backup", path.display())))
        }
        Ok(store) if let Some(id) = store.unreadable_secrets().await?.pop() => {
            (None, (Severity::Problem, studio_store::Error::UnreadableSecret(id).to_string()))
        }
        Ok(store) => {
            let events = store.head().await?;
            (Some(store), (Severity::Fine, format!("{events} events in {location}")))
        }
        Err(_) if matches!(&location, Location::Sqlite(path) if !path.exists()) => {
            (None, (Severity::Fine, format!("{location} will be made at the first start")))
        }
        Err(error) => (None, (Severity::Problem, format!("{location} cannot be read: {error}"))),
    };
    let database = Finding { about: "Database", severity, text };
    let (severity, text) =
        match tokio::net::TcpListener::bind((host, port)).await.and_then(|socket| socket.local_addr()) {
            Ok(address) if !address.ip().is_loopback() && config.password.is_none() => {
                (Severity::Problem, format!("{host} needs HERMES_PASSWORD"))
            }
            Ok(_) => (Severity::Fine, format!("{host}:{port} is free")),
            Err(error) => (
                Severity::Warning,
                format!("{host}:{port} cannot be listened on, unless Studio is there already: {error}"),
            ),
        };
    let mut findings = vec![database, Finding { about: "Address", severity, text }];
    if let Some(path) = location.damaged_read_models().await? {
        let text =
            format!("{} is damaged. Stop Studio and run `hermes-studio rebuild`; nothing is lost.", path.display());
        findings.push(Finding { about: "Views", severity: Severity::Problem, text });
    }
    findings.extend(examine(&config, store.as_ref()).await?);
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
