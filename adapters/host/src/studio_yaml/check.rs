//! Checks across the sections of `studio.yaml`.

use super::{Bot, Channel, DEFAULT_WORKSPACE, StudioYaml};

/// A key, as a dotted path, and what is wrong with it.
pub(super) type YamlProblem = (String, String);

const MAX_ENTRIES: usize = 100;
const MAX_ID: usize = 40;

fn require(condition: bool, key: String, why: impl Into<String>) -> Result<(), YamlProblem> {
    if condition { Ok(()) } else { Err((key, why.into())) }
}

fn ids<'a, T>(section: &str, field: &str, items: &'a [T], id: fn(&T) -> &String) -> Result<Vec<&'a str>, YamlProblem> {
    require(items.len() <= MAX_ENTRIES, section.into(), format!("has more than {MAX_ENTRIES} entries"))?;
    let ids: Vec<_> = items.iter().map(|item| id(item).as_str()).collect();
    for (at, id) in ids.iter().enumerate() {
        let key = || format!("{section}.{at}.{field}");
        let is_plain = id.chars().all(|c| c.is_alphanumeric() || "-_.".contains(c));
        let requirement = format!("must be 1 to {MAX_ID} letters, digits and the signs - _ .");
        require(is_plain && (1..=MAX_ID).contains(&id.chars().count()), key(), requirement)?;
        require(!ids[..at].contains(id), key(), format!("{id} is there twice; give each its own {field}"))?;
    }
    Ok(ids)
}

pub(super) fn check(
    StudioYaml { agents, workspaces, mcp_servers, profiles, bots, .. }: &StudioYaml,
) -> Result<(), YamlProblem> {
    let agent_ids = ids("agents", "id", agents, |agent| &agent.id)?;
    let workspace_ids = ids("workspaces", "id", workspaces, |workspace| &workspace.id)?;
    let server_names = ids("mcpServers", "name", mcp_servers, |server| &server.name)?;
    let profile_ids = ids("profiles", "id", profiles, |profile| &profile.id)?;
    ids("bots", "id", bots, |bot| &bot.id)?;
    for (at, workspace) in workspaces.iter().enumerate() {
        require(workspace.path.is_absolute(), format!("workspaces.{at}.path"), "must be an absolute path")?;
    }
    for (at, server) in mcp_servers.iter().enumerate() {
        require(
            server.command.is_some() != server.url.is_some(),
            format!("mcpServers.{at}"),
            "needs either a command or a url",
        )?;
    }
    for (at, profile) in profiles.iter().enumerate() {
        let enabled = profile.enabled_agent_ids.iter().flatten().map(|id| ("enabledAgentIds", id));
        for (field, id) in profile.default_agent_id.iter().map(|id| ("defaultAgentId", id)).chain(enabled) {
            let is_backend = matches!(id.split('@').next(), Some("gateway" | "hermes-runtime"));
            require(
                is_backend || agent_ids.contains(&id.as_str()),
                format!("profiles.{at}.{field}"),
                format!("there is no agent {id:.60}"),
            )?;
        }
        for name in &profile.mcp_server_names {
            require(
                server_names.contains(&name.as_str()),
                format!("profiles.{at}.mcpServerNames"),
                format!("there is no MCP server {name:.60}"),
            )?;
        }
    }
    for (at, bot) in bots.iter().enumerate() {
        let profile = bot.profile_id.as_str();
        let workspace = bot.default_workspace_id.as_deref().unwrap_or(DEFAULT_WORKSPACE);
        require(
            profile_ids.contains(&profile),
            format!("bots.{at}.profileId"),
            format!("there is no profile {profile:.60}"),
        )?;
        let is_known = workspace == DEFAULT_WORKSPACE || workspace_ids.contains(&workspace);
        require(is_known, format!("bots.{at}.defaultWorkspaceId"), format!("there is no workspace {workspace:.60}"))?;
        check_bot(bot).map_err(|(key, why)| (format!("bots.{at}.{key}"), why))?;
        let is_same_account = |other: &Bot| other.account() == bot.account();
        require(!bots[..at].iter().any(is_same_account), format!("bots.{at}.adapter"), "is that of an earlier bot")?;
    }
    Ok(())
}

fn check_bot(Bot { channel, access, adapter, .. }: &Bot) -> Result<(), YamlProblem> {
    let is_plain =
        !adapter.token.is_empty() && adapter.token.chars().all(|c| c.is_ascii_alphanumeric() || ":-_.".contains(c));
    let is_token = is_plain && (*channel == Channel::Discord || adapter.token.contains(':'));
    require(is_token, "adapter.token".into(), "is not a bot's token")?;
    let is_address =
        |address: &String| url::Url::parse(address).is_ok_and(|url| matches!(url.scheme(), "http" | "https"));
    require(
        adapter.api_url.as_ref().is_none_or(is_address),
        "adapter.apiUrl".into(),
        "must begin with http:// or https://",
    )?;
    for (at, user) in access.allow_users.iter().enumerate() {
        let is_number = user.trim().trim_start_matches(channel.name()).trim_start_matches(':').parse::<u64>().is_ok();
        require(is_number, format!("access.allowUsers.{at}"), "must be a user's number, which the bot tells them")?;
    }
    if *channel == Channel::Discord {
        require(adapter.application_id.is_some(), "adapter".into(), "missing field `applicationId`")?;
        for (at, chat) in access.allow_chats.iter().enumerate() {
            let requirement = "must be discord:@me:CHANNEL, discord:GUILD:CHANNEL or discord:GUILD:CHANNEL:THREAD";
            require(chat.trim_start_matches("discord:").contains(':'), format!("access.allowChats.{at}"), requirement)?;
        }
    }
    Ok(())
}
