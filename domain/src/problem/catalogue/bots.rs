//! Errors of the chat bots.

use super::problems;

problems! {
    bot_removed(id) => "the bot {id} has been removed";
    bot_lacks_agent(id, choices) => "This bot has no agent {id}. It has {choices}.";
    bot_switch_first(command) => "Switch first, with {command}.";
    bot_file_lost(name, why) => "{name} could not be fetched, so nothing was sent. {why}";
    bot_nothing_waiting() => "Nothing is waiting for an answer.";
    bot_not_shown_all() =>
        "This chat has not been shown all of that request. Wait for the rest, or answer it in Studio.";
    bot_token_refused
        text: "{id} refused adapter.token";
    bot_needs_intent
        text: "Turn on the Message Content intent for this bot in Discord's developer portal";
    platform_pause
        text: "The platform asks for a pause of {n} s";
    platform_answered
        text: "{name} answered {n} {detail}";
}
