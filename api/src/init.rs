//! The `init` command, which asks its questions and writes a first config file.

use std::io::Write;

use anyhow::{Result, bail, ensure};
use rustix::termios::{LocalModes, OptionalActions, Termios, tcgetattr, tcsetattr};
use serde_json::json;
use studio_domain::backend;
use studio_runtime::disk::assistant::{self, Assistant};

use crate::cli::Cli;

/// Until the answer is accepted. An empty one is `usual`.
fn ask(question: &str, usual: &str, accepts: impl Fn(&str) -> bool) -> Result<String> {
    loop {
        print!("{question}{}: ", if usual.is_empty() { String::new() } else { format!(" [{usual}]") });
        std::io::stdout().flush()?;
        let mut line = String::new();
        if std::io::stdin().read_line(&mut line)? == 0 {
            bail!("the input ended before the last question; nothing was written");
        }
        match Some(line.trim_start_matches('\u{feff}').trim()).filter(|answer| !answer.is_empty()).unwrap_or(usual) {
            answer if accepts(answer) => return Ok(answer.to_owned()),
            _ => println!("That is not one of the answers, or not in that form."),
        }
    }
}

/// Keeps a terminal from showing what is typed, until it is dropped.
struct Unechoed(Termios);

impl Unechoed {
    /// `None` if the input is not a terminal.
    fn begin() -> Result<Option<Self>> {
        let Ok(usual) = tcgetattr(std::io::stdin()) else { return Ok(None) };
        let mut quiet = usual.clone();
        quiet.local_modes = (quiet.local_modes - LocalModes::ECHO) | LocalModes::ECHONL;
        tcsetattr(std::io::stdin(), OptionalActions::Now, &quiet)?;
        Ok(Some(Self(usual)))
    }
}

impl Drop for Unechoed {
    fn drop(&mut self) {
        // It fails only if the terminal has gone.
        tcsetattr(std::io::stdin(), OptionalActions::Now, &self.0).ok();
    }
}

fn confirm(question: &str, usual: &str) -> Result<bool> {
    let answer = ask(&format!("{question} (yes or no)"), usual, |answer| {
        ["y", "yes", "n", "no"].contains(&&*answer.to_lowercase())
    })?;
    Ok(answer.starts_with(['y', 'Y']))
}

pub fn init(cli: &Cli) -> Result<()> {
    let config = cli.config()?;
    let (path, read) = config.read_assistant();
    ensure!(!path.exists() && read == Ok(Assistant::default()), "there is a config already; edit {}", path.display());

    let agents = config.installed_agents();
    let ids: Vec<_> = agents.iter().map(|agent| agent.id.as_str()).chain([backend::DEFAULT]).collect();
    let agent =
        ask(&format!("Which agent should answer ({})", ids.join(", ")), ids[0], |answer| ids.contains(&answer))?;
    let is_token = |answer: &str| {
        let is_secret =
            |secret: &str| !secret.is_empty() && secret.chars().all(|c| c.is_ascii_alphanumeric() || "-_".contains(c));
        answer.is_empty()
            || answer.split_once(':').is_some_and(|(id, secret)| id.parse::<u64>().is_ok() && is_secret(secret))
    };
    let unechoed = Unechoed::begin()?;
    let question =
        "The Telegram bot's token from @BotFather, such as 123456:ABC-def, or nothing for no bot (not shown)";
    let token = ask(question, "", is_token)?;
    drop(unechoed);
    let (mut bots, mut is_manual) = (Vec::new(), true);
    if !token.is_empty() {
        let is_id = |answer: &str| answer.is_empty() || answer.parse::<u64>().is_ok();
        let user = ask("Your Telegram user id, or nothing to have the bot tell you", "", is_id)?;
        is_manual = confirm("Should the agent wait for your approval when it asks", "yes")?;
        let access =
            json!({ "allowUsers": Vec::from_iter(Some(user).filter(|user| !user.is_empty())), "allowChats": [] });
        bots.push(json!({ "id": "telegram", "channel": "telegram", "profileId": "default", "access": access, "adapter": { "token": token } }));
    }
    let (theirs, workspace) = (config.user_home.join(".openclaw/workspace"), config.default_workspace());
    let copies = theirs.is_dir() && confirm(&format!("Copy {} into {}", theirs.display(), workspace.display()), "no")?;

    let tools = json!({ "approvalMode": if is_manual { "manual" } else { "auto" } });
    let profile = json!({ "id": "default", "defaultAgentId": agent, "outputMode": "full", "tools": tools });
    let agents: Vec<_> = agents.iter().filter(|found| found.id == agent).collect();
    assistant::create(&path, &json!({ "agents": agents, "profiles": [profile], "bots": bots }))?;
    println!("Wrote {}.", path.display());
    if copies {
        let (copied, kept) = assistant::copy_missing(&theirs, &workspace)?;
        println!("Files copied: {copied}. Left as they were, being there already: {kept}.");
    }
    Ok(())
}
