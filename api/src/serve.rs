//! Starting and stopping the server.

use std::net::SocketAddr;
use std::time::Duration;

use anyhow::{Context, ensure};
use std::io::IsTerminal;
use studio_runtime::Studio;
use tokio::net::TcpListener;
use tokio_util::sync::CancellationToken;

use crate::app::App;
use crate::cli::Cli;

/// How long requests get to finish after a signal.
const GRACE: Duration = Duration::from_secs(3);
/// Besides those of streams.
const OTHER_CONNECTIONS: u32 = 10_000;

pub async fn serve(cli: &Cli) -> anyhow::Result<()> {
    let (config, site, (host, port)) = (cli.config()?, cli.site()?, cli.address()?);
    let addresses = tokio::net::lookup_host((host, port)).await;
    let address = addresses.ok().and_then(|found| found.min_by_key(SocketAddr::is_ipv6));
    let address = address.with_context(|| format!("HOST {host:?} is not an address of this machine"))?;
    ensure!(
        address.ip().is_loopback() || config.password.is_some(),
        "HOST {host} would let other machines run commands here. Set HERMES_PASSWORD, or leave HOST unset"
    );

    let drain_time = cli.drain_time()?;
    allow_more_files();
    tokio::spawn(crate::routes::metrics::keep());
    let store = cli.open_store().await?;
    let listener = TcpListener::bind(address).await;
    let listener = listener.with_context(|| format!("cannot listen on {address}; choose another PORT or HOST"))?;
    let url = format!("http://{}{}", listener.local_addr()?, site.base_path);

    let (studio, mut workers) = Studio::start(store, config).await?;
    let stopping = CancellationToken::new();
    let limit = u32::try_from(site.max_streams).unwrap_or(u32::MAX).saturating_add(OTHER_CONNECTIONS);
    let router = App::new(studio.clone(), site, stopping.clone()).await?.router();
    let server = tokio::spawn(crate::connections::accept(listener, router, limit, stopping.clone()));
    let first = signal()?;
    crate::sign_in::announce(cli, &studio, &url).await?;
    if std::io::stderr().is_terminal() && !studio.config.assistant.exists() {
        tracing::info!("to add an ACP agent and a Telegram bot, run `hermes-studio init`");
    }

    tokio::select! {
        () = first => {}
        failure = workers.failure() => return Err(failure.into()),
    }
    // It goes on serving meanwhile, as a turn may need an approval to end. A second signal does not wait.
    let second = signal()?;
    tokio::select! {
        () = second => {}
        drained = tokio::time::timeout(drain_time, studio.drain()) => if drained.is_err() {
            tracing::info!("stopping with turns still under way");
        },
    }
    stopping.cancel();
    if tokio::time::timeout(GRACE, server).await.is_err() {
        tracing::info!("stopping with requests still open");
    }
    Ok(workers.stop().await?)
}

/// Each stream is an open file, and the usual limit is 1,024.
fn allow_more_files() {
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
    let (mut interrupt, mut terminate) = (signal(SignalKind::interrupt())?, signal(SignalKind::terminate())?);
    Ok(async move {
        tokio::select! {
            _ = interrupt.recv() => {}
            _ = terminate.recv() => {}
        }
    })
}
