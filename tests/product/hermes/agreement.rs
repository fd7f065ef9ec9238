//! Studio and the installed Hermes read the same homes, and must find the same in them.

use std::process::Stdio;

use proptest::prelude::*;
use proptest::strategy::ValueTree;
use proptest::test_runner::TestRunner;
use studio_domain::jobs::silence::is_silent_reply;
use studio_runtime::host::hermes::home::HermesHome;
use studio_runtime::host::hermes::skills::Skills;
use studio_runtime::host::hermes::{config, config_rules};
use tokio::io::AsyncWriteExt;

use crate::support::*;

const CONFIGS: [&str; 16] = [
    "",
    "model: lone",
    "model: {default: a, provider: ' OpenRouter '}",
    "model: {model: older, provider: xai}",
    "model: {name: oldest}\nprovider: deepseek\nbase_url: https://a.test/v1",
    "model: lone\nprovider: custom\napi_base: https://b.test/v1",
    "model: {default: a, model: b, provider: custom, api_base: 'https://c.test/v1'}\nprovider: xai",
    "Model: {Default: capitals, Provider: xai}",
    "model: {default: '${NAME}', provider: '${WHO}', base_url: 'https://${WHERE}/v1'}",
    "\u{feff}model:\r\n  default: windows\r\n  provider: zai\r\n",
    "base: &base {default: shared, provider: xai}\nmodel:\n  <<: *base\n  provider: zai",
    "model: {default: first}\nmodel: {default: last}",
    "flags: [y, n, Y, yes, No, ON, off, oN, tRUE, True, null, Null, nULL, ~, '', 'no']",
    "numbers: [010, 089, 0o17, 0x1F, 0b11, 1_000, +5, -7, 1:30, 1:75, 3.10, 1e3, 1.0e+3, 1.5e3, .5, -.5, 1., 0, 00, 1.2.3]",
    "when: 2027-01-31\nlong: >\n  yes\n  no\nplain: 10 minutes\ntagged: !!str 010\nshared: &n 010\nagain: *n\nlist:\n- on # why\n-\n- -x",
    "platforms: {api_server: {enabled: true, extra: {key: from-the-platform-section}}}",
];

const ENVS: [&str; 9] = [
    "NAME=filled\nWHO=custom\nWHERE=d.test",
    "HERMES_INFERENCE_PROVIDER=Anthropic\nAPI_SERVER_KEY=from-the-env-file-0123",
    "api_server_key=lower-case-0123456789\nhttp_proxy_like=a\nHTTP_PROXY_LIKE=b",
    "A=one\nB=${A}-two\nC='${A}'\nD=${MISSING:-usual}\nE=$A\nF=${MISSING}x\nA=three",
    "A=\"line\\nbreak\\t\\q\"\nB='kept\\n\\''\nC=\"two\n  lines\"\nD=after\nE='no\nF=inside'",
    "A=\"closed\" junk\nB='open\nC=3\nD\nE=\nF= # why\nG=#tag\n'H I'=quoted\nexport  J = spaced  # why",
    "# windows\r\nA=one\r\nB=\"two\"\r\n",
    "XAI_API_KEY=xai-\u{200b}pasted\nNOTE=中文",
    "A=C:\\Users\\me\\\nB=it's\nC=a=b#c",
];

const REPLIES: [&str; 14] = [
    "[SILENT]",
    "[silent] All is well",
    "NO_REPLY",
    " no   reply\n",
    "Silent",
    "Two deals filtered.\n\n[SILENT]",
    "NO_REPLY\nNothing new.",
    "Silent retry succeeded",
    "I thought of [SILENT], but the disk is full",
    "One\n[SILENT]\nTwo",
    "**NO_REPLY**",
    "[SILENT",
    "没有新消息",
    "",
];

fn named(name: &str) -> String {
    format!("---\nname: {name}\ndescription: About {name}\n---\nBody\n")
}

fn with_skills(home: &Home) {
    let config = "skills:\n  external_dirs: [../team, ~/mine, '${SHARED}', ../team, ../absent, skills]\n  \
        disabled: [off-by-name, off-by-folder, ' padded ', team-off]\n  platform_disabled: {api_server: here-only, telegram: [plain]}\n";
    home.write("config.yaml", config);
    home.write(".env", format!("SHARED={}\n", home.0.join("../by-variable").display()));
    for (folder, name) in [
        ("skills/plain", "plain"),
        ("skills/a/b/c/deep", "deep"),
        ("skills/folder", "other-name"),
        ("skills/.system/hidden", "hidden"),
        ("skills/.archive/old", "archived"),
        ("skills/plain/references/example", "example"),
        ("skills/plain/nested", "nested"),
        ("skills/scripts/category", "in-a-category-named-scripts"),
        ("skills/tool/site-packages/vendored", "vendored"),
        ("skills/x", "off-by-name"),
        ("skills/off-by-folder", "renamed"),
        ("skills/padded", "padded"),
        ("skills/here-only", "here-only"),
        ("../team/review", "review"),
        ("../team/team-off", "team-off"),
        ("../mine/notes", "notes"),
        ("../by-variable/shared", "shared"),
        ("../checkout/writing/linked", "linked"),
    ] {
        home.write(&format!("{folder}/SKILL.md"), named(name));
    }
    home.link("skills/writing", "../checkout/writing");
    for (path, text) in [
        ("../team/plain/SKILL.md", "---\nname: plain\ndescription: Hidden by the local one\n---\n".to_owned()),
        ("skills/colon/SKILL.md", "---\nname: not-yaml\ndescription: Use when: it rains\n---\nBody".into()),
        ("skills/bare/SKILL.md", "# Title\n\nNo front matter.\n".into()),
        ("skills/late/SKILL.md", format!("\n{}", named("after-a-blank-line"))),
        ("skills/capitals/SKILL.md", "---\nName: ignored\nDescription: Ignored\n---\nFirst line\n".into()),
        ("skills/windows/SKILL.md", format!("\u{feff}{}", named("from-windows").replace('\n', "\r\n"))),
        ("skills/lower/skill.md", named("lower")),
        ("skills/foreign/SKILL.md", "---\nname: foreign\nplatforms: [windows]\n---\n".into()),
        ("skills/native/SKILL.md", "---\nname: native\nplatforms: [macos, Linux]\n---\nHere\n".into()),
        ("skills/long/SKILL.md", format!("---\nname: long\ndescription: {}\n---\n", "word ".repeat(300))),
    ] {
        home.write(path, text);
    }
}

/// Lines put together from the pieces that parsers of `.env` disagree on.
fn generated_envs() -> Vec<String> {
    let piece = prop::sample::select(vec!["a", " ", "#", "'", "\"", "\\n", "=", "$", "${A}", "${Z:-z}", "é", "\n"]);
    let value = prop::collection::vec(piece, 0..6).prop_map(|pieces| pieces.concat());
    let file = prop::collection::vec(("(export )?[A-C] ?", value), 1..5)
        .prop_map(|lines| lines.into_iter().map(|(name, value)| format!("{name}={value}\n")).collect::<String>());
    let mut runner = TestRunner::deterministic();
    (0..60).map(|_| file.new_tree(&mut runner).unwrap().current()).collect()
}

/// Hermes cuts a description after this many characters.
fn start_of(description: &str) -> String {
    description.chars().take(1000).collect()
}

fn as_studio_reads(home: &Home) -> Value {
    let files = HermesHome::read(&home.0);
    let skills = Skills::in_home(&home.0).unwrap().list().into_iter();
    let usable = skills.filter(|skill| skill.enabled && skill.manifest.problem.is_none());
    let written = config::read(&home.0).unwrap();
    json!({
        "variables": config::variables(&home.0).unwrap(),
        "model": files.default_model().unwrap_or_default(),
        "provider": files.model(None).provider.unwrap_or("auto".into()),
        "address": files.model_server(None).map(|server| server.address),
        "gatewayKey": files.gateway_key(),
        "maxTurns": written["agent"]["max_turns"].as_u64().unwrap_or(config_rules::DEFAULT_MAX_TURNS),
        "config": written,
        "skills": usable.map(|skill| (skill.name(), start_of(&skill.manifest.description()))).collect::<Value>(),
    })
}

async fn ask_hermes(user: &std::path::Path, question: Value) -> Value {
    let mut reader = tokio::process::Command::new(Rig::shared().get("HERMES_PYTHON"));
    reader.arg(concat!(env!("CARGO_MANIFEST_DIR"), "/../tests/rig/read_home.py")).env_clear().env("HOME", user);
    let mut reader = reader.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    reader.stdin.take().unwrap().write_all(question.to_string().as_bytes()).await.unwrap();
    let output = reader.wait_with_output().await.unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    serde_json::from_str(String::from_utf8(output.stdout).unwrap().lines().last().unwrap()).unwrap()
}

#[tokio::test]
async fn hermes_and_studio_find_the_same_skills_models_settings_and_variables() {
    let (of_skills, studio) = Home::with_studio().await;
    let user = of_skills.0.parent().unwrap().to_owned();
    with_skills(&of_skills);
    let (mut homes, mut ours) = (Vec::new(), Vec::new());
    let pairs = CONFIGS.iter().flat_map(|config| ENVS[..2].iter().map(move |env| (*config, (*env).to_owned())));
    let envs = ENVS.map(str::to_owned).into_iter().chain(generated_envs()).map(|env| ("", env));
    for (config, env) in pairs.chain(envs) {
        let home = Home::at(user.join(format!("case-{}", homes.len())));
        home.write("config.yaml", config);
        home.write(".env", &env);
        ours.push((format!("{config:?} with {env:?}"), as_studio_reads(&home)));
        homes.push(home.0);
    }

    // What Studio writes must be read as it was meant.
    let written = Home::at(user.join("written"));
    let values = ["it's", "a b # c", "C:\\me\\", "\"quoted\"", "$HOME", "a\\'b c #", "中文"];
    let wanted = values.iter().enumerate().map(|(number, value)| (format!("V{number}"), (*value).to_owned())).collect();
    config::set_variables(&written.0, &wanted).unwrap();
    let settings = json!({ "texts": ["no", "y", "010", "1:30", "1e3", "null"], "numbers": [1e-7, 10, -0.5] });
    config::edit(&written.0, |config| config.merge(&settings)).unwrap();
    ours.push(("what Studio wrote".into(), json!({ "variables": wanted, "config": settings })));
    homes.push(written.0);

    let listed = studio.get("/api/skills?limit=60").await["skills"].take();
    let usable = items(&listed).iter().filter(|skill| skill["enabled"] == true && skill["problem"].is_null());
    let usable: Value = usable.map(|skill| (text(&skill["name"]), start_of(text(&skill["description"])))).collect();
    assert_eq!(usable.as_object().unwrap().len(), 17, "{usable}");
    ours.push(("the home with skills".into(), json!({ "skills": usable })));
    homes.push(of_skills.0);

    let mut theirs = ask_hermes(&user, json!({ "homes": homes, "replies": REPLIES })).await;
    let mut differences = Vec::new();
    assert_eq!(items(&theirs["homes"]).len(), ours.len());
    for ((case, ours), theirs) in ours.iter().zip(theirs["homes"].as_array_mut().unwrap()) {
        for description in theirs["skills"].as_object_mut().unwrap().values_mut() {
            *description = start_of(text(description)).into();
        }
        for (field, value) in ours.as_object().unwrap() {
            // Where the config has no address, Studio knows the provider's own.
            if *value != theirs[field] && !(field == "address" && theirs[field].is_null()) {
                differences.push(format!("{case}: {field} is {} to Hermes, and {value} to Studio", theirs[field]));
            }
        }
    }
    assert!(differences.is_empty(), "{}", differences.join("\n"));
    assert_eq!(theirs["silent"], json!(REPLIES.map(is_silent_reply)));
    assert_eq!(theirs["toolsets"], json!(config_rules::TOOLSETS.split_whitespace().collect::<Vec<_>>()));
    assert_eq!(theirs["minWindow"], config_rules::MIN_WINDOW);
}
