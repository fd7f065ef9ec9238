//! Reading MCP servers from the JSON that their READMEs give, whichever client it was written for.

use serde::Serialize;
use serde_json::{Map, Value, json};
use studio_domain::{CommandError, Problem, problem};
use studio_host::fs::text;
use utoipa::ToSchema;

use super::mcp::McpServer;

const MAX_SERVERS: usize = 100;
/// For a server that the snippet does not name.
const DEFAULT_NAME: &str = "server";
/// The keys that clients list their servers under. VS Code has `servers` inside `mcp`.
const SECTIONS: [&str; 5] = ["mcpServers", "mcp_servers", "context_servers", "mcp", "servers"];
const ADDRESS_KEYS: [&str; 3] = ["url", "serverUrl", "httpUrl"];

#[derive(Default, Serialize, ToSchema)]
pub struct McpSnippet {
    servers: Vec<McpServer>,
    /// The settings that were left out, as `server.key`.
    ignored: Vec<String>,
    /// The settings whose values seem to be for the user to fill in, as `server.key`.
    placeholders: Vec<String>,
}

pub fn read(bytes: &[u8]) -> Result<McpSnippet, CommandError> {
    let text = text::decode(bytes).ok_or_else(|| problem::snippet_not_json(format!("it {}", text::NOT_TEXT)));
    text.and_then(|text| parse(&text)).and_then(|json| servers_in(&json)).map_err(CommandError::Invalid)
}

fn parse(text: &str) -> Result<Value, Problem> {
    // A page's indentation is often copied as no-break spaces.
    let lines = text.lines().map(str::trim).map(|line| if line.starts_with("```") { "" } else { line });
    let json = lines.collect::<Vec<_>>().join("\n");
    // Many READMEs give only the entry that goes into an existing file.
    let json = if json.trim_start().starts_with('"') { format!("{{{json}\n}}") } else { json };
    let options = jsonc_parser::ParseOptions { allow_missing_commas: false, ..Default::default() };
    jsonc_parser::parse_to_serde_value(&json, &options).map_err(problem::snippet_not_json)
}

fn is_server(entry: &Value) -> bool {
    entry["command"].is_string() || entry["command"].is_array() || ADDRESS_KEYS.iter().any(|key| entry[key].is_string())
}

fn servers_in(json: &Value) -> Result<McpSnippet, Problem> {
    let mut section = json;
    while let Some(inner) = SECTIONS.iter().map(|key| &section[key]).find(|it| it.is_object() && !is_server(it)) {
        section = inner;
    }
    let entries: Vec<(&str, &Value)> = if is_server(section) {
        vec![(section["name"].as_str().unwrap_or(DEFAULT_NAME), section)]
    } else {
        section.as_object().into_iter().flatten().map(|(name, entry)| (name.trim(), entry)).collect()
    };
    if entries.len() > MAX_SERVERS {
        return Err(problem::too_many_items("servers", entries.len(), MAX_SERVERS));
    }
    let mut snippet = McpSnippet::default();
    for (name, entry) in entries {
        match entry.as_object().filter(|_| is_server(entry)) {
            Some(fields) => snippet.add(if name.is_empty() { DEFAULT_NAME } else { name }, fields.clone())?,
            None => snippet.ignored.push(name.to_owned()),
        }
    }
    if snippet.servers.is_empty() { Err(problem::snippet_without_servers()) } else { Ok(snippet) }
}

/// Hermes fills in `${NAME}` from its `.env`, but nothing fills in these.
fn is_placeholder(value: &str) -> bool {
    const SIGNS: [&str; 8] = ["${input:", "${workspace", "your_", "your-", "your ", "/path/to/", "/username/", "_here"];
    let value = value.to_lowercase();
    SIGNS.iter().any(|sign| value.contains(sign)) || value.split_once('<').is_some_and(|(_, rest)| rest.contains('>'))
}

/// A blank that came with copying would break a command, an address or a header. Arguments and variables stay exact.
fn clean_copied_blanks(entry: &mut Value) {
    for (key, value) in entry.as_object_mut().into_iter().flatten() {
        let values = match (key.as_str(), value) {
            ("command" | "url", value) => vec![value],
            ("headers", Value::Object(headers)) => headers.values_mut().collect(),
            _ => continue,
        };
        for value in values {
            if let Value::String(text) = value {
                *text = text.replace('\u{a0}', " ").trim().to_owned();
            }
        }
    }
}

impl McpSnippet {
    fn add(&mut self, name: &str, mut fields: Map<String, Value>) -> Result<(), Problem> {
        let shown = format!("{name:.100}");
        let mut take = |keys: &[&str]| keys.iter().filter_map(|key| fields.shift_remove(*key)).find(|it| !it.is_null());
        take(&["name"]);
        let kind = take(&["type", "transport", "transportType"]).unwrap_or_default();
        let is_sse = match kind.as_str().unwrap_or_default().trim().to_lowercase().replace(['-', '_'], "").as_str() {
            "sse" => true,
            "" | "stdio" | "local" | "http" | "streamablehttp" | "remote" => false,
            other => return Err(problem::snippet_transport_unknown(shown, format!("{other:.40}"))),
        };
        let mut entry = match take(&ADDRESS_KEYS) {
            Some(url) => json!({ "url": url, "headers": take(&["headers"]), "transport": is_sse.then_some("sse") }),
            None => {
                json!({ "command": take(&["command"]), "args": take(&["args"]), "env": take(&["env", "environment"]) })
            }
        };
        // OpenCode has the program and its arguments in one list.
        if let ([program, arguments @ ..], true) =
            (&*entry["command"].as_array().cloned().unwrap_or_default(), entry["args"].is_null())
        {
            (entry["command"], entry["args"]) = (program.clone(), json!(arguments));
        }
        clean_copied_blanks(&mut entry);
        let is_plain = |value: &Value| value.is_string() || value.is_number() || value.is_boolean();
        for (key, value) in entry.as_object().into_iter().flatten().filter(|(_, value)| !value.is_null()) {
            let values: Vec<(String, &Value)> = match (key.as_str(), value) {
                ("args", Value::Array(items)) => items.iter().map(|item| (key.clone(), item)).collect(),
                ("env" | "headers", Value::Object(pairs)) => pairs.iter().map(|(key, it)| (key.clone(), it)).collect(),
                ("command" | "url" | "transport", Value::String(text)) if !text.trim().is_empty() => {
                    vec![(key.clone(), value)]
                }
                _ => return Err(problem::snippet_field_malformed(shown, key)),
            };
            if !values.iter().all(|(_, value)| is_plain(value)) {
                return Err(problem::snippet_field_malformed(shown, key));
            }
            let unfilled = values.iter().filter(|(_, value)| value.as_str().is_some_and(is_placeholder));
            self.placeholders.extend(unfilled.map(|(key, _)| format!("{name}.{key}")));
        }
        self.placeholders.dedup();
        // Among these is `timeout`, which is in seconds for some clients and in milliseconds for others.
        self.ignored.extend(fields.keys().map(|key| format!("{name}.{key}")));
        self.servers.push(McpServer::from_config(name, &entry));
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    fn read_as_json(text: &str) -> Value {
        json!(read(text.as_bytes()).unwrap())
    }

    #[test]
    fn each_clients_form_gives_the_same_server() {
        let entry = r#"{"command": "npx", "args": ["-y", "notes", 8], "env": {"KEY": "é"}}"#;
        let plain = read_as_json(&format!(r#"{{"mcpServers": {{"notes": {entry}}}}}"#));
        assert_eq!(plain["servers"][0]["args"], json!(["-y", "notes", "8"]));
        for form in [
            format!(r#"{{"inputs": [], "servers": {{"notes": {entry}}}}}"#),
            format!(r#"{{"mcp": {{"servers": {{"notes": {entry}}}}}}}"#),
            format!(r#"{{"notes": {entry}}}"#),
            format!(r#""notes": {entry}, // the last"#),
            format!(r#""mcpServers": {{"notes": {entry}}}"#),
            format!("\u{feff}```json\r\n{{\r\n\u{a0}\u{a0}// Add this\r\n\"notes\": {entry},\r\n}}\r\n```"),
            r#"{"mcp": {"notes": {"type": "local", "command": ["npx", "-y", "notes", 8], "environment": {"KEY": "é"}}}}"#.into(),
        ] {
            assert_eq!(read_as_json(&form), plain, "{form}");
        }
    }

    #[test]
    fn it_says_what_is_left_out_and_what_is_still_to_be_filled_in() {
        let snippet = read_as_json(
            r#"{"type": "sse", "serverUrl": "https://example.com/sse", "timeout": 600,
                "headers": {"Authorization": "Bearer <YOUR_TOKEN>", "X-Team": "${TEAM}"}}"#,
        );
        assert_eq!(
            json!([snippet["servers"][0]["url"], snippet["servers"][0]["sse"]]),
            json!(["https://example.com/sse", true])
        );
        assert_eq!(
            json!([snippet["ignored"], snippet["placeholders"]]),
            json!([["server.timeout"], ["server.Authorization"]])
        );
    }

    #[test]
    fn blanks_from_a_web_page_do_not_stay_in_an_address_or_a_header() {
        let snippet = read_as_json("{\"url\": \" https://example.com \", \"headers\": {\"A\": \"Bearer\u{a0}b\"}}");
        let server = &snippet["servers"][0];
        assert_eq!([&server["url"], &server["headers"]["A"]], ["https://example.com", "Bearer b"]);
    }

    #[test]
    fn what_is_no_server_is_refused_with_the_cause() {
        for (text, cause) in [
            ("", "no server"),
            ("{\n\"a\": {\"command\" \"x\"}}", "line 2"),
            (r#"{"mcpServers": {"a": {"args": []}}}"#, "no server"),
            (r#"{"a": {"command": "x", "args": "-y z"}}"#, "a has a malformed args"),
            (r#"{"a": {"command": "x", "env": {"K": null}}}"#, "a has a malformed env"),
            (r#"{"a": {"type": "ws", "url": "wss://example.com"}}"#, "no transport ws"),
            (&"[".repeat(100_000), "not JSON"),
        ] {
            let error = read(text.as_bytes()).err().unwrap().to_string();
            assert!(error.contains(cause), "{text:.80}: {error}");
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

        #[test]
        fn any_arguments_arrive_as_they_were_written(args in prop::collection::vec("\\PC{0,8}", 0..4)) {
            let text = format!("{:#}", json!({ "mcpServers": { "a": { "command": "x", "args": args } } }));
            prop_assert_eq!(&read_as_json(&text)["servers"][0]["args"], &json!(args));
        }
    }
}
