//! Runs the subcommand that was asked for.

use std::io::IsTerminal;
use std::process::ExitCode;

use clap::Parser;
use tracing_subscriber::EnvFilter;

use super::{
    Cli, CliCommand, backup, connect, doctor, eval, hermes_cli, init, inspect, plugin, print, receipt, sandbox, serve,
    token, transfer,
};
use crate::http::app;

pub fn run() -> ExitCode {
    // Every confined command begins here, so this comes before the flags are parsed and any thread is started.
    match sandbox::launch_if_asked().unwrap_or_else(run_subcommand) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            print::note(&format!("hermes-studio: {error:#}"));
            // Shells give this status to a program that Ctrl-C has ended.
            if error.is::<connect::Interrupted>() { ExitCode::from(130) } else { ExitCode::FAILURE }
        }
    }
}

#[tokio::main]
async fn run_subcommand() -> anyhow::Result<()> {
    let cli = Cli::parse();
    let filter = EnvFilter::try_from_default_env().unwrap_or_else(|_| "warn,hermes_studio=info,studio=info".into());
    let log = tracing_subscriber::fmt().with_env_filter(filter).with_target(false).with_writer(std::io::stderr);
    log.with_ansi(std::io::stderr().is_terminal()).init();

    match &cli.command {
        None => serve::serve(&cli).await,
        Some(CliCommand::Connect(command)) => command.run(&cli).await,
        Some(CliCommand::Init) => init::init(&cli),
        Some(CliCommand::SmokeRuntime { arguments }) => hermes_cli::smoke(arguments),
        Some(CliCommand::Token { link, reset }) => token::print_token(&cli, *link, *reset).await,
        Some(CliCommand::ResetPassword { name }) => token::print_password_link(&cli, name).await,
        Some(CliCommand::Doctor) => doctor::doctor(&cli).await,
        Some(CliCommand::Plugin { action }) => plugin::run(&cli, action),
        Some(CliCommand::Sandbox) => sandbox::check(),
        Some(CliCommand::Rebuild { projection }) => inspect::rebuild(&cli, projection.as_deref()).await,
        Some(CliCommand::Verify { receipt: Some(path), key: Some(key), .. }) => receipt::verify(path, key),
        Some(CliCommand::Verify { anchor, .. }) => inspect::verify(&cli, anchor.as_deref()).await,
        Some(CliCommand::Tail { after, session }) => inspect::tail(&cli, *after, session.as_deref()).await,
        Some(CliCommand::Sql { query, format }) => inspect::sql(&cli, query, *format).await,
        Some(CliCommand::Eval(flags)) => eval::eval(&cli, flags).await,
        Some(CliCommand::Backup { path }) => backup::back_up(&cli, path.as_deref()).await,
        Some(CliCommand::Restore { file, check: true, .. }) => backup::check(file).await,
        Some(CliCommand::Restore { file, replace, .. }) => backup::restore(&cli, file, *replace).await,
        Some(CliCommand::Export { with_secrets }) => transfer::export(&cli, *with_secrets).await,
        Some(CliCommand::Import { path }) => transfer::import(&cli, path).await,
        Some(CliCommand::Completions { shell }) => Cli::print_completions(*shell),
        Some(CliCommand::Openapi) => {
            app::document().to_pretty_json().map(|json| println!("{json}")).map_err(Into::into)
        }
    }
}
