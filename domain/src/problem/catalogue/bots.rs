//! Errors of the chat bots.

use super::problems;

problems! {
    bot_removed(id) => "the bot {id} has been removed",
        zh: "机器人 {id} 已被移除";
    bot_lacks_agent(id, choices) => "This bot has no agent {id}. It has {choices}.",
        zh: "此机器人没有智能体 {id}。它有：{choices}";
    bot_switch_first(command) => "Switch first, with {command}.",
        zh: "请先用 {command} 切换";
    bot_file_lost(name, why) => "{name} could not be fetched, so nothing was sent. {why}",
        zh: "无法获取 {name}，因此没有发送任何内容。{why}";
    bot_nothing_waiting() => "Nothing is waiting for an answer.",
        zh: "没有等待答复的请求";
    bot_not_shown_all() =>
        "This chat has not been shown all of that request. Wait for the rest, or answer it in Studio.",
        zh: "该请求尚未在此聊天中完整显示。请等待其余部分，或在 Studio 中答复";
    bot_token_refused
        text: "{id} refused adapter.token",
        zh: "{id} 拒绝了 adapter.token";
    bot_needs_intent
        text: "Turn on the Message Content intent for this bot in Discord's developer portal",
        zh: "请在 Discord 开发者门户中为此机器人开启 Message Content intent";
    platform_pause
        text: "The platform asks for a pause of {n} s",
        zh: "平台要求暂停 {n} 秒";
    platform_answered
        text: "{name} answered {n} {detail}",
        zh: "{name} 返回了 {n} {detail}";
}
