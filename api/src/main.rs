//! The `hermes-studio` program: its command line, and the HTTP server around the runtime.

mod app;
mod cli;
mod command;
mod connections;
mod doctor;
mod error;
mod guard;
mod home;
mod init;
mod inspect;
mod language;
mod moment;
mod openapi;
mod routes;
mod serve;
mod sign_in;
mod sse;
mod transfer;
mod web;
mod wire;

use std::io::IsTerminal;
use std::process::ExitCode;

use clap::Parser;
use tracing_subscriber::EnvFilter;

use crate::cli::{Cli, Task};

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

#[tokio::main]
async fn main() -> ExitCode {
    let cli = Cli::parse();
    let filter = EnvFilter::try_from_default_env().unwrap_or_else(|_| "warn,hermes_studio=info,studio=info".into());
    let log = tracing_subscriber::fmt().with_env_filter(filter).with_target(false).with_writer(std::io::stderr);
    log.with_ansi(std::io::stderr().is_terminal()).init();

    let done = match &cli.task {
        None => serve::serve(&cli).await,
        Some(Task::Init) => init::init(&cli),
        Some(Task::SmokeRuntime { arguments }) => cli::hermes_runtime::smoke(arguments),
        Some(Task::Token { link, reset }) => sign_in::print_token(&cli, *link, *reset).await,
        Some(Task::Doctor) => doctor::doctor(&cli).await,
        Some(Task::Rebuild { projection }) => inspect::rebuild(&cli, projection.as_deref()).await,
        Some(Task::Verify { anchor }) => inspect::verify(&cli, anchor.as_deref()).await,
        Some(Task::Tail { after, session }) => inspect::tail(&cli, *after, session.as_deref()).await,
        Some(Task::Sql { query, format }) => inspect::sql(&cli, query, *format).await,
        Some(Task::Export { with_secrets }) => transfer::export(&cli, *with_secrets).await,
        Some(Task::Import { path }) => transfer::import(&cli, path).await,
        Some(Task::Completions { shell }) => Cli::print_completions(*shell),
        Some(Task::Openapi) => app::document().to_pretty_json().map(|json| println!("{json}")).map_err(Into::into),
    };
    match done {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("hermes-studio: {error:#}");
            ExitCode::FAILURE
        }
    }
}
