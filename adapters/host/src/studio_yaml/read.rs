//! Reading `studio.yaml` as people write it, and saying where it is wrong.

use std::path::{Path, PathBuf};

use serde_json::{Map, Value};
use serde_path_to_error::Segment;

use super::StudioYaml;
use super::check::{YamlProblem, check};
use super::unknown::{canonical_key, unknown_keys};
use crate::formats::yaml::{self, Node, Shape};
use crate::hermes::home::read_text;

const SECTIONS: [&str; 5] = ["agents", "workspaces", "mcpServers", "profiles", "bots"];

/// Reads `studio_file` if it exists, or else Hermes's config if that has any of the sections. Also returns the path
/// that was read.
pub fn read(studio_file: &Path, hermes_config: &Path) -> (PathBuf, Result<StudioYaml, String>) {
    let in_file = |path: &Path, is_shared| {
        let text = read_text(path).map_err(|why| format!("{} {why}", path.display()))?;
        parse(&text.unwrap_or_default(), is_shared).map_err(|why| format!("{}{why}", path.display()))
    };
    match (!studio_file.exists()).then(|| in_file(hermes_config, true)) {
        Some(shared) if shared != Ok(StudioYaml::default()) => (hermes_config.to_owned(), shared),
        _ => (studio_file.to_owned(), in_file(studio_file, false)),
    }
}

pub(super) fn parse(text: &str, is_shared: bool) -> Result<StudioYaml, String> {
    let mut value = normalize(yaml::parse_as_text(text).map_err(|why| format!(" {why}"))?, "");
    if let Value::Object(sections) = &mut value
        && is_shared
    {
        // Hermes has mappings under some of these names.
        sections.retain(|name, section| SECTIONS.contains(&name.as_str()) && section.is_array());
    }
    let with_line_number = |(key, why): YamlProblem| format!("line {}: {key}: {why}", line_of(text, &key));
    let warnings: Vec<_> = unknown_keys(&value).into_iter().map(with_line_number).collect();
    for bot in
        value.get_mut("bots").and_then(Value::as_array_mut).into_iter().flatten().filter_map(Value::as_object_mut)
    {
        let channel = bot.get("channel").cloned().unwrap_or_else(|| "".into());
        bot.entry("id").or_insert(channel);
    }
    let typed = serde_path_to_error::deserialize::<_, Option<StudioYaml>>(value).map_err(|error| {
        let step = |segment: &Segment| match segment {
            Segment::Seq { index } => Some(index.to_string()),
            Segment::Map { key } => Some(key.clone()),
            _ => None,
        };
        // Leave out the value that was found, because it could be a secret.
        let why = error.inner().to_string();
        let why = why.rsplit_once(", expected ").map_or(why.clone(), |(_, wanted)| format!("must be {wanted}"));
        let why =
            if why.contains("struct ") { "must be a mapping".into() } else { why.replace("a sequence", "a list") };
        (error.path().iter().filter_map(step).collect::<Vec<_>>().join("."), why)
    });
    let checked =
        typed.map(Option::unwrap_or_default).and_then(|studio_yaml| check(&studio_yaml).map(|()| studio_yaml));
    match checked {
        Ok(studio_yaml) => Ok(StudioYaml { warnings, ..studio_yaml }),
        // A misspelt key is often why another is missing.
        Err(mistake) => Err(warnings
            .iter()
            .fold(format!(", {}", with_line_number(mistake)), |all, next| format!("{all}; also {next}"))),
    }
}

/// Puts keys and keywords in their usual case, turns every scalar into a string, and drops keys without a value.
fn normalize(value: Value, key: &str) -> Value {
    let has_free_form_keys = matches!(key, "env" | "headers");
    match value {
        Value::Object(fields) => {
            let field = |(name, inner): (String, Value)| {
                if has_free_form_keys {
                    (name, normalize(inner, ""))
                } else {
                    (canonical_key(&name), normalize(inner, &canonical_key(&name)))
                }
            };
            fields.into_iter().filter(|(_, inner)| !inner.is_null()).map(field).collect::<Map<_, _>>().into()
        }
        // ACP itself writes these as a list of names and values.
        Value::Array(pairs) if has_free_form_keys && pairs.iter().all(|pair| pair["name"].is_string()) => {
            let pair = |mut pair: Value| Some((pair["name"].as_str()?.to_owned(), normalize(pair["value"].take(), "")));
            pairs.into_iter().filter_map(pair).collect::<Map<_, _>>().into()
        }
        Value::Array(items) => items.into_iter().map(|item| normalize(item, "")).collect(),
        Value::String(word) if matches!(key, "channel" | "outputMode" | "approvalMode") => word.to_lowercase().into(),
        Value::Number(_) | Value::Bool(_) => value.to_string().into(),
        other => other,
    }
}

/// The line of the key, or else of its nearest ancestor that exists.
fn line_of(text: &str, key: &str) -> usize {
    fn inside<'a>(node: &'a Node, step: &str) -> Option<(usize, &'a Node)> {
        match &node.shape {
            Shape::List(items) => items.get(step.parse::<usize>().ok()?).map(|item| (item.span.start, item)),
            Shape::Map(entries) => {
                let found = entries
                    .iter()
                    .rfind(|(name, _)| name.text().is_some_and(|name| canonical_key(name) == canonical_key(step)));
                found.map(|(name, inner)| (name.span.start, inner))
            }
            _ => None,
        }
    }
    let root = yaml::outline(text);
    let steps = key.split('.').scan(root.as_ref(), |node, step| {
        let (start, inner) = inside((*node)?, step)?;
        *node = Some(inner);
        Some(start)
    });
    text[..steps.last().unwrap_or(0)].matches('\n').count() + 1
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    const CLEAN: &str = "agents:\n  - id: a\n    command: x\n    env: {Port: '80'}\nprofiles:\n  - id: p\n    \
        defaultAgentId: a\n    tools: {approvalMode: auto}\nbots:\n  - channel: telegram\n    profileId: p\n    \
        access: {allowUsers: ['7']}\n    adapter:\n      token: '1:secret'\n";

    #[test]
    fn other_spellings_give_the_same() {
        let clean = parse(CLEAN, false).unwrap();
        assert!(clean.bots[0].allows("telegram:1", "telegram:7") && !clean.bots[0].allows("telegram:7", "telegram:77"));
        for (usual, other) in [
            ("'7'", "7"),
            ("{Port: '80'}", "[{name: Port, value: 80}]"),
            ("defaultAgentId", "default_agent_id"),
            ("channel: telegram", "Channel: Telegram"),
            ("bots:", "workspaces:\nbots:"),
        ] {
            assert_eq!(parse(&CLEAN.replace(usual, other), false).as_ref(), Ok(&clean), "{other}");
        }
        let arguments =
            parse("agents: [{id: a, command: x, args: [3.10, 007, off]}]", false).unwrap().agents.remove(0).args;
        assert_eq!(arguments, ["3.10", "007", "off"]);
        assert_eq!(parse(&format!("{CLEAN}mcp_servers: {{x: {{}}}}\nmodel: m"), true), Ok(clean));
    }

    #[test]
    fn a_mistake_is_named_by_line_and_key_and_no_secret_is_quoted() {
        for (usual, wrong, expected) in [
            ("profileId: p", "profileId: q", "line 11: bots.0.profileId: there is no profile q"),
            ("'7'", "'@me'", "line 12: bots.0.access.allowUsers.0: must be a user's number, which the bot tells them"),
            ("auto", "often", "line 8: profiles.0.tools.approvalMode: must be `manual` or `auto`"),
            ("    command: x\n", "", "line 2: agents.0: missing field `command`"),
            ("\n      token:", "", "line 13: bots.0.adapter: must be a mapping"),
        ] {
            assert_eq!(parse(&CLEAN.replace(usual, wrong), false).unwrap_err(), format!(", {expected}"));
        }
    }

    #[test]
    fn an_unknown_key_is_named_with_the_nearest_known_one() {
        assert_eq!(parse(CLEAN, false).unwrap().warnings, [""; 0]);
        for (usual, wrong, key, nearest) in [
            ("bots:", "bot:", "9: bot", "bots"),
            ("approvalMode", "aprovalMode", "8: profiles.0.tools.aprovalMode", "approvalMode"),
            ("allowUsers", "allowed_users", "12: bots.0.access.allowed_users", "allowUsers"),
        ] {
            let warnings = parse(&CLEAN.replace(usual, wrong), false).unwrap().warnings;
            assert_eq!(warnings, [format!("line {key}: is not a known key; the nearest is {nearest}")]);
        }
        assert!(parse(&CLEAN.replace("command", "comand"), false).unwrap_err().ends_with("the nearest is command"));
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn a_damaged_file_is_read_or_refused_with_a_line(at in 0..CLEAN.len(), noise in "[ -~é\n]{0,4}") {
            if let Err(why) = parse(&format!("{}{noise}{}", &CLEAN[..at], &CLEAN[at + 1..]), false) {
                prop_assert!(why.contains("line ") && !why.contains("secret"), "{why}");
            }
        }
    }
}
