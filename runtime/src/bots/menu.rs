//! The commands that a bot offers, and publishing them as the platform's command menu.

use std::time::Duration;

use studio_domain::{Language, localized};

use super::{Bot, MAX_BACKOFF, MIN_BACKOFF};
use crate::Result;
use crate::backends::studio_yaml;

const MENU_INTERVAL: Duration = Duration::from_secs(2);

fn built_in_commands(language: Language) -> Vec<(String, String)> {
    let commands = [
        ("new", localized!(language, "Stop the turn, and begin a new chat")),
        ("status", localized!(language, "Show the agent, the chat and the turn")),
        ("cancel", localized!(language, "Stop the turn")),
        ("approve", localized!(language, "Allow what the agent asks")),
        ("deny", localized!(language, "Refuse what the agent asks")),
        ("agents", localized!(language, "List the agents")),
        ("agent", localized!(language, "Switch to an agent")),
        ("workspace", localized!(language, "Switch the workspace")),
        ("project", localized!(language, "Switch the project")),
        ("modes", localized!(language, "List the modes")),
        ("mode", localized!(language, "Switch to a mode")),
        ("models", localized!(language, "List the models")),
        ("model", localized!(language, "Switch to a model")),
        ("help", localized!(language, "List the commands")),
    ];
    commands.map(|(name, description)| (name.to_owned(), description)).into()
}

impl Bot {
    pub(super) fn agents(&self) -> Result<Vec<String>> {
        Ok(studio_yaml::current(&self.ctx).studio_yaml.agents_of(&self.settings()?.1))
    }

    /// Every command's name and description. An agent's own commands are named `agent:command`.
    pub(super) fn commands(&self) -> Result<Vec<(String, String)>> {
        let loaded_yaml = studio_yaml::current(&self.ctx);
        let mut all = built_in_commands(self.language());
        for agent in self.agents()?.iter().filter_map(|id| loaded_yaml.agent(id)) {
            all.extend(
                agent
                    .capabilities()
                    .commands
                    .into_iter()
                    .map(|command| (format!("{}:{}", agent.id, command.id), command.description)),
            );
        }
        Ok(all)
    }
}

pub(super) async fn keep_published(bot: &Bot) {
    let mut published = Vec::new();
    let mut pause = MIN_BACKOFF;
    loop {
        let commands = bot.commands().unwrap_or_default();
        if commands != published {
            match bot.platform.set_command_menu(&commands).await {
                Ok(()) => {
                    published = commands;
                    pause = MIN_BACKOFF;
                }
                Err(send_error) => {
                    bot.report_error(send_error);
                    pause = MAX_BACKOFF.min(pause * 2);
                    tokio::time::sleep(pause).await;
                }
            }
        }
        tokio::time::sleep(MENU_INTERVAL).await;
    }
}
