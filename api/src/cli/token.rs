//! Getting in without a password: the commands `token` and `reset-password`, and the link that the server prints and opens.

use std::io::{IsTerminal, Write};
use std::process::Stdio;

use anyhow::{Context, Result, bail, ensure};
use studio_domain::UserId;
use studio_domain::backends::settings::Secret;
use studio_runtime::access::token::{LinkHolder, TokenFile};
use studio_runtime::access::{invitations, login, passwords};
use studio_runtime::backends::settings;
use studio_runtime::host::system::child;

use super::Cli;

/// A file in the data folder with the address where the server last listened, which a flag or `PORT=0` may have chosen.
const ADDRESS_FILE: &str = "address";

pub(super) fn link(url: &str, file: &TokenFile, holder: LinkHolder) -> Result<String> {
    Ok(format!("{url}/?token={}", file.new_link_code(holder)?))
}

pub async fn print_token(cli: &Cli, as_link: bool, reset: bool) -> Result<()> {
    let config = cli.config()?;
    // Before the first start there is no database, and so no password in it.
    let has_saved_password = match cli.open_read_only().await {
        Ok(ctx) => settings::has_secret(&ctx, Secret::Password).await?,
        Err(_) => false,
    };
    if config.password.is_some() || has_saved_password {
        bail!("a password is set, so no token is accepted. Sign in with it, or get a bearer token from POST /api/auth");
    }
    let file = config.token.context("STUDIO_AUTH is none, so no token is needed")?;
    if reset {
        file.0.replace()?;
    }
    if !as_link {
        println!("{}", file.token()?);
        return Ok(());
    }
    println!("{}", link(&last_address(cli)?, &file, LinkHolder::Anyone)?);
    Ok(())
}

pub(super) fn last_address(cli: &Cli) -> Result<String> {
    if let Ok(url) = std::fs::read_to_string(cli.data_folder()?.join(ADDRESS_FILE)) {
        return Ok(url.trim().to_owned());
    }
    let (host, port) = cli.address()?;
    let host = if host.contains(':') { format!("[{host}]") } else { host.to_owned() };
    Ok(format!("http://{host}:{port}{}", cli.site()?.base_path))
}

pub async fn print_password_link(cli: &Cli, name: &str) -> Result<()> {
    let ctx = cli.open_read_only().await?;
    let (user, invitation) =
        invitations::for_name(&ctx, name).await.with_context(|| format!("no link can be made for {name:?}"))?;
    if user.is_first_owner() && cli.config()?.password.is_some() {
        bail!("{}", studio_domain::problem::password_from_environment());
    }
    println!("{}/invitation#{}", last_address(cli)?, invitation.code);
    Ok(())
}

/// Prints the server's address and how to sign in. On a terminal, it also opens a browser if nobody is signed in yet.
pub async fn announce(cli: &Cli, ctx: &studio_runtime::Context, url: &str) -> Result<()> {
    let mut greeting = format!("Hermes Studio is at {url}\n");
    let has_password = passwords::has_password(ctx, &UserId::first_owner()).await?;
    match &ctx.config().token {
        _ if has_password => {}
        Some(file) => {
            greeting +=
                &format!("Sign in with this link, which works once: {}\n", link(url, file, LinkHolder::Anyone)?);
            if std::io::stdout().is_terminal() && !login::has_logins(ctx).await? {
                let link = link(url, file, LinkHolder::SameAccount)?;
                tokio::spawn(async move {
                    if let Err(error) = open_in_browser(&link).await {
                        tracing::info!("{error}; open the sign-in link yourself");
                    }
                });
            }
        }
        None => tracing::warn!("STUDIO_AUTH is none: any program on this machine, the agent included, can use Studio"),
    }
    if let Err(error) = std::fs::write(cli.data_folder()?.join(ADDRESS_FILE), url) {
        tracing::debug!("the address was not noted for `hermes-studio token --link`: {error}");
    }
    Ok(std::io::stdout().write_all(greeting.as_bytes())?)
}

pub(super) async fn open_in_browser(link: &str) -> Result<()> {
    let default = if cfg!(target_os = "macos") { "open" } else { "xdg-open" };
    let program = std::env::var("BROWSER").ok().filter(|program| !program.is_empty()).unwrap_or_else(|| default.into());
    // The browser gets its own process group, so that Ctrl-C here does not close it.
    let opened =
        child::command(&program).arg(link).stdout(Stdio::null()).stderr(Stdio::null()).process_group(0).status().await;
    ensure!(opened.is_ok_and(|status| status.success()), "{program} could not open a browser");
    Ok(())
}
