//! The commands that a bot offers, and publishing them as the platform's command menu.

use std::time::Duration;

use studio_domain::localized;

use super::{Bot, MAX_BACKOFF, MIN_BACKOFF};
use crate::Result;
use crate::backends::studio_yaml;

/// Each built-in command, with its description in English and in Chinese.
const BUILT_IN: [(&str, &str, &str); 14] = [
    ("new", "Stop the turn, and begin a new chat", "停止本轮，并开始新对话"),
    ("status", "Show the agent, the chat and the turn", "显示智能体、对话和本轮状态"),
    ("cancel", "Stop the turn", "停止本轮"),
    ("approve", "Allow what the agent asks", "批准智能体的请求"),
    ("deny", "Refuse what the agent asks", "拒绝智能体的请求"),
    ("agents", "List the agents", "列出智能体"),
    ("agent", "Switch to an agent", "切换智能体"),
    ("workspace", "Switch the workspace", "切换工作区"),
    ("project", "Switch the project", "切换项目"),
    ("modes", "List the modes", "列出模式"),
    ("mode", "Switch to a mode", "切换模式"),
    ("models", "List the models", "列出模型"),
    ("model", "Switch to a model", "切换模型"),
    ("help", "List the commands", "列出命令"),
];
const MENU_INTERVAL: Duration = Duration::from_secs(2);

impl Bot {
    pub(super) fn agents(&self) -> Result<Vec<String>> {
        Ok(studio_yaml::current(&self.ctx).studio_yaml.agents_of(&self.settings()?.1))
    }

    /// Every command's name and description. An agent's own commands are named `agent:command`.
    pub(super) fn commands(&self) -> Result<Vec<(String, String)>> {
        let loaded_yaml = studio_yaml::current(&self.ctx);
        let mut all =
            Vec::from(BUILT_IN.map(|(name, english, chinese)| {
                (name.to_owned(), localized!(self.language(), "{english}", "{chinese}"))
            }));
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
