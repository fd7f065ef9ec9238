//! The `init` command, which asks its questions and writes a first config file.

use std::io::Write;

use anyhow::{Result, bail, ensure};
use rustix::termios::{LocalModes, OptionalActions, Termios, tcgetattr, tcsetattr};
use serde_json::json;
use studio_domain::backends::backend;
use studio_runtime::host::studio_yaml::{self, StudioYaml};

use super::Cli;

/// Asks until the answer is accepted. An empty answer means `default`.
fn ask(question: &str, default: &str, accepts: impl Fn(&str) -> bool) -> Result<String> {
    loop {
        print!("{question}{}: ", if default.is_empty() { String::new() } else { format!(" [{default}]") });
        std::io::stdout().flush()?;
        let mut line = String::new();
        if std::io::stdin().read_line(&mut line)? == 0 {
            bail!("the input ended before the last question; nothing was written");
        }
        let typed = line.trim_start_matches('\u{feff}').trim();
        let answer = if typed.is_empty() { default } else { typed };
        if accepts(answer) {
            return Ok(answer.to_owned());
        }
        println!("That is not one of the answers, or not in that form.");
    }
}

/// Keeps a terminal from showing what is typed, until it is dropped.
struct EchoOff(Termios);

impl EchoOff {
    /// `None` if the input is not a terminal.
    fn begin() -> Result<Option<Self>> {
        let Ok(original) = tcgetattr(std::io::stdin()) else { return Ok(None) };
        let mut quiet = original.clone();
        quiet.local_modes = (quiet.local_modes - LocalModes::ECHO) | LocalModes::ECHONL;
        tcsetattr(std::io::stdin(), OptionalActions::Now, &quiet)?;
        Ok(Some(Self(original)))
    }
}

impl Drop for EchoOff {
    fn drop(&mut self) {
        // It fails only if the terminal has gone.
        tcsetattr(std::io::stdin(), OptionalActions::Now, &self.0).ok();
    }
}

fn confirm(question: &str, default: &str) -> Result<bool> {
    let answer = ask(&format!("{question} (yes or no)"), default, |answer| {
        ["y", "yes", "n", "no"].contains(&&*answer.to_lowercase())
    })?;
    Ok(answer.starts_with(['y', 'Y']))
}

pub fn init(cli: &Cli) -> Result<()> {
    let config = cli.config()?;
    let (path, read) = config.read_studio_yaml();
    ensure!(!path.exists() && read == Ok(StudioYaml::default()), "there is a config already; edit {}", path.display());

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
    let echo_off = EchoOff::begin()?;
    let question =
        "The Telegram bot's token from @BotFather, such as 123456:ABC-def, or nothing for no bot (not shown)";
    let token = ask(question, "", is_token)?;
    drop(echo_off);
    let mut bots = Vec::new();
    let mut is_manual = true;
    if !token.is_empty() {
        let is_id = |answer: &str| answer.is_empty() || answer.parse::<u64>().is_ok();
        let user = ask("Your Telegram user id, or nothing to have the bot tell you", "", is_id)?;
        is_manual = confirm("Should the agent wait for your approval when it asks", "yes")?;
        let allowed_users = if user.is_empty() { Vec::new() } else { vec![user] };
        bots.push(json!({
            "id": "telegram",
            "channel": "telegram",
            "profileId": "default",
            "access": { "allowUsers": allowed_users, "allowChats": [] },
            "adapter": { "token": token },
        }));
    }
    let openclaw_workspace = config.user_home.join(".openclaw/workspace");
    let workspace = config.default_workspace();
    let should_copy = openclaw_workspace.is_dir()
        && confirm(&format!("Copy {} into {}", openclaw_workspace.display(), workspace.display()), "no")?;

    let tools = json!({ "approvalMode": if is_manual { "manual" } else { "auto" } });
    let profile = json!({ "id": "default", "defaultAgentId": agent, "outputMode": "full", "tools": tools });
    let agents: Vec<_> = agents.iter().filter(|installed| installed.id == agent).collect();
    studio_yaml::create(&path, &json!({ "agents": agents, "profiles": [profile], "bots": bots }))?;
    println!("Wrote {}.", path.display());
    if should_copy {
        let (copied, kept) = studio_yaml::copy_missing(&openclaw_workspace, &workspace)?;
        println!("Files copied: {copied}. Left as they were, being there already: {kept}.");
    }
    Ok(())
}
