//! Starting and stopping the server.

use std::io::IsTerminal;
use std::net::SocketAddr;
use std::time::Duration;

use anyhow::{Context, ensure};
use studio_runtime::cluster::drain;
use studio_runtime::{Principal, Studio, Workers};
use tokio::net::TcpListener;
use tokio_util::sync::CancellationToken;

use super::{Cli, token};
use crate::http::app::App;
use crate::http::listener;
use crate::routes::system::metrics;

/// How long requests get to finish after a signal.
const SHUTDOWN_GRACE: Duration = Duration::from_secs(3);
/// How many connections are allowed in addition to the event streams.
const OTHER_CONNECTIONS: u32 = 10_000;

pub async fn serve(cli: &Cli) -> anyhow::Result<()> {
    let config = cli.config()?;
    let site = cli.site()?;
    let (host, port) = cli.address()?;
    let addresses = tokio::net::lookup_host((host, port)).await;
    let address = addresses.ok().and_then(|addresses| addresses.min_by_key(SocketAddr::is_ipv6));
    let address = address.with_context(|| format!("HOST {host:?} is not an address of this machine"))?;
    ensure!(
        address.ip().is_loopback() || config.password.is_some(),
        "HOST {host} would let other machines run commands here. Set HERMES_PASSWORD, or leave HOST unset"
    );

    let drain_time = cli.drain_time()?;
    raise_open_file_limit();
    tokio::spawn(metrics::run_recorder());
    let database = cli.open_database().await?;
    let listener = TcpListener::bind(address).await;
    let listener = listener.with_context(|| format!("cannot listen on {address}; choose another PORT or HOST"))?;
    let url = format!("http://{}{}", listener.local_addr()?, site.base_path);

    let studio = Studio::open(database, config).await?;
    let mut workers = Workers::start(&studio).await?;
    let ctx = studio.context(Principal::CommandLine);
    let stopping = CancellationToken::new();
    let limit = u32::try_from(site.max_streams).unwrap_or(u32::MAX).saturating_add(OTHER_CONNECTIONS);
    let router = App::new(studio, site, stopping.clone()).await?.router();
    let server = tokio::spawn(listener::accept(listener, router, limit, stopping.clone()));
    let first_signal = signal()?;
    token::announce(cli, &ctx, &url).await?;
    if std::io::stderr().is_terminal() && !ctx.config().studio_yaml.exists() {
        tracing::info!("to add an ACP agent and a Telegram bot, run `hermes-studio init`");
    }

    tokio::select! {
        () = first_signal => {}
        failure = workers.failure() => return Err(failure.into()),
    }
    // The server keeps serving while it drains, because a turn may need an approval to end. A second signal skips the
    // wait.
    let second_signal = signal()?;
    tokio::select! {
        () = second_signal => {}
        drained = tokio::time::timeout(drain_time, drain::drain(&ctx)) => if drained.is_err() {
            tracing::info!("stopping with turns still under way");
        },
    }
    stopping.cancel();
    if tokio::time::timeout(SHUTDOWN_GRACE, server).await.is_err() {
        tracing::info!("stopping with requests still open");
    }
    Ok(workers.stop().await?)
}

/// Each stream is an open file, and the usual limit is 1,024.
fn raise_open_file_limit() {
    use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};
    let Rlimit { current, maximum } = getrlimit(Resource::Nofile);
    let wanted = maximum.unwrap_or(u64::MAX).min(1 << 16);
    if current.is_some_and(|current| current < wanted)
        && let Err(error) = setrlimit(Resource::Nofile, Rlimit { current: Some(wanted), maximum })
    {
        tracing::warn!("the limit on open files could not be raised: {error}");
    }
}

fn signal() -> std::io::Result<impl Future<Output = ()>> {
    use tokio::signal::unix::{SignalKind, signal};
    let mut interrupt = signal(SignalKind::interrupt())?;
    let mut terminate = signal(SignalKind::terminate())?;
    Ok(async move {
        tokio::select! {
            _ = interrupt.recv() => {}
            _ = terminate.recv() => {}
        }
    })
}
