//! The command `open`.

use anyhow::{Context, Result};
use studio_runtime::access::token::LinkHolder;

use super::fields::text;
use super::project;
use crate::cli::remote::{Remote, RemoteFlags, segment};
use crate::cli::{Cli, print, token};

const SCREENS: [&str; 10] =
    ["inbox", "chat", "approvals", "tasks", "jobs", "triggers", "webhooks", "projects", "analytics", "settings"];

#[derive(clap::Args)]
pub struct OpenFlags {
    /// A chat's id, a card's id or title, `.` for the current folder's project, or one of inbox, chat, approvals, tasks,
    /// jobs, triggers, webhooks, projects, analytics and settings
    what: Option<String>,
    /// Print the address, and open nothing
    #[arg(long)]
    print: bool,
    #[command(flatten)]
    remote: RemoteFlags,
}

async fn path_of(remote: &Remote, what: &str) -> Result<String> {
    if what.is_empty() || SCREENS.contains(&what) {
        return Ok(what.to_owned());
    } else if what == "." {
        let project = project::of_current_folder(remote).await?.context("no project has the current folder")?;
        return Ok(format!("projects/{}", segment(&project)));
    }
    match remote.get(&format!("sessions/{}/status", segment(what))).await {
        Ok(chat) => Ok(format!("chat/{}", segment(&text(&chat["key"])))),
        Err(_) => {
            let unknown =
                || format!("{what:?} was not found as a chat or a card, and is none of {}", SCREENS.join(", "));
            Ok(format!("tasks/{}", segment(&remote.id_of("tasks", what).await.with_context(unknown)?)))
        }
    }
}

pub async fn open(cli: &Cli, flags: &OpenFlags) -> Result<()> {
    let remote = Remote::new(cli, &flags.remote)?;
    // A refusal is no obstacle, because the browser has a login of its own.
    let is_admitted = match remote.get("projects").await {
        Err(error) if error.is::<reqwest::Error>() => return Err(error),
        reply => reply.is_ok(),
    };
    let screen = path_of(&remote, flags.what.as_deref().unwrap_or_default()).await?;
    let address = format!("{}/{screen}", remote.url);
    print::line(&address)?;
    if flags.print {
        return Ok(());
    }
    let token_file = if is_admitted && remote.has_own_token { cli.config()?.token } else { None };
    let link = match token_file {
        Some(file) => {
            format!("{}&screen={}", token::link(&remote.url, &file, LinkHolder::SameAccount)?, segment(&screen))
        }
        None => address,
    };
    token::open_in_browser(&link).await
}
