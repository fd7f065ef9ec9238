//! From an empty machine to a first reply, and keeping things running.

use std::os::unix::fs::PermissionsExt;

use crate::support::*;

/// A gateway that Studio starts outlives it, and must not outlive a test that fails.
struct Ending(Home);

impl Drop for Ending {
    fn drop(&mut self) {
        if let Ok(noted) = std::fs::read(self.0.0.join("gateway.pid")) {
            signal("KILL", &serde_json::from_slice::<Value>(&noted).unwrap()["pid"].to_string());
        }
    }
}

#[tokio::test]
async fn from_an_empty_home_studio_installs_sets_up_and_supervises_hermes_until_it_replies() {
    let (rig, port) = (Rig::shared(), free_port());
    let setup = Setup::sqlite().await;
    let user = setup.database.folder.path().to_owned();
    let home = Ending(Home(user.join(".hermes")));
    std::os::unix::fs::symlink(std::fs::canonicalize(rig.get("HERMES_PYTHON")).unwrap(), user.join("python3")).unwrap();
    // pip installs from files, and the scripted model refuses whatever Hermes would fetch.
    let proxy = rig.get("MODEL_URL").replace("/v1", "");
    let variables = [
        ("HERMES_HOME", ""),
        ("HOME", user.to_str().unwrap()),
        ("PATH", &format!("{}:/usr/bin:/bin", user.display())),
        ("HERMES_API_URL", &format!("127.0.0.1:{port}")),
        ("PIP_NO_INDEX", "1"),
        ("PIP_FIND_LINKS", &service("TEST_HERMES_WHEELS")),
        ("http_proxy", &proxy),
        ("https_proxy", &proxy),
        ("no_proxy", "127.0.0.1,localhost"),
        ("AWS_EC2_METADATA_DISABLED", "true"),
    ];
    let setup = variables.iter().fold(setup, |setup, (name, value)| setup.with(name, value));
    let mut studio = setup.start().await;
    let found = studio.get("/api/setup").await;
    assert_eq!(
        json!([found["program"], found["canInstall"], found["hasHome"], found["gateway"]]),
        json!([null, true, false, "stopped"])
    );
    assert!(setup.run(&["doctor"]).await.unwrap_err().contains("cannot be reached") && !home.0.has(""));
    studio.request("POST", "/api/start-hermes").await.refused(409, "not installed");

    assert_eq!(studio.request("POST", "/api/setup/install").await.status, 202);
    let (mut progress, mut lines) = (json!({ "running": true }), Value::Null);
    while progress["running"] == true {
        let look = async || {
            Some(studio.get("/api/setup").await["installation"].take())
                .filter(|now| now["lines"] != lines || now["running"] == false)
        };
        progress = eventually("the installation has gone on", look).await;
        lines = progress["lines"].clone();
    }
    assert!(progress["error"].is_null() && lines.to_string().contains("Successfully installed"), "{progress}");
    let model = json!({ "baseUrl": found["servers"][0]["url"], "model": found["servers"][0]["models"][0], "apiKey": "for-the-model", "port": port });
    studio.post("/api/setup/configure", model).await.ok();
    let pid = studio.request("POST", "/api/start-hermes").await.ok()["pid"].take();
    let is_running = async |studio: &Studio| studio.get("/api/setup").await["gateway"] == "running";
    until("the gateway answers", async || is_running(&studio).await).await;
    assert_eq!(studio.chat("new", "First words").await["output"], "echo: First words");
    studio.chat("new", r#"[[tool terminal {"command": "touch made-here"}]]"#).await;
    // Hermes's Python is inside the data folder, which the sandbox hides.
    let script = studio.send("new", &tool("execute_code", json!({ "code": "import yaml; print(6 * 7)" }))).await;
    let results = studio.results(&script).await;
    assert!(results[0].contains(r#""output": "42"#), "{results:?}");
    let files = studio.get("/api/files").await;
    assert_eq!(each(&files["entries"], "name"), json!(["made-here"]));
    assert_eq!(studio.get("/api/hermes-config").await["config"]["terminal"]["cwd"], files["base"]);
    assert!(setup.run(&["doctor"]).await.unwrap().contains("could write in its folder, and not outside it"));
    assert_eq!(studio.request("POST", "/api/start-agent").await.ok()["message"], "already running");

    studio.crash_and_restart().await;
    signal("KILL", &pid.to_string());
    until("it has been started again", async || {
        studio.events("type=gateway.started").await.len() == 2 && is_running(&studio).await
    })
    .await;
    let sent = studio.send("new", STALL).await;
    studio.speaking(&sent).await;
    studio.request("POST", "/api/restart-hermes").await.ok();
    until("the turn has been resumed", async || {
        studio
            .events("type=run.submitted")
            .await
            .iter()
            .filter(|event| text(&event["stream"]).contains(&sent.run))
            .count()
            == 2
    })
    .await;
    studio.stop_turn(&sent).await;
    studio.ended(&sent, "cancelled").await;
    assert_eq!(studio.request("POST", "/api/mcp/reload").await.ok()["ok"], true);
    studio.request("POST", "/api/stop-hermes").await.ok();
    let after = studio.get("/api/setup").await;
    assert_eq!(json!([after["gateway"], after["supervised"]]), json!(["stopped", false]));
    assert_eq!(
        each(&json!(studio.events("type=gateway.started").await), "actor"),
        json!(["user", "system", "user", "user"])
    );
    std::fs::remove_file(home.0.0.join("gateway.pid")).ok();
}

/// There is no user session of systemd here. The stand-in answers as systemctl(1) describes.
const SYSTEMCTL: &str = r#"#!/bin/sh
echo "$*" >> "$HOME/calls"
unit="$HOME/.config/systemd/user/hermes-studio.service"
case $2 in
  show) if [ -e "$unit" ]; then echo LoadState=loaded; else echo LoadState=not-found; fi ;;
  start|enable) [ -e "$unit" ] || { echo "Unit hermes-studio.service not found." >&2; exit 5; } ;;
esac
"#;

#[tokio::test]
async fn the_service_is_installed_with_this_servers_settings_and_a_failure_is_not_recorded() {
    let (home, setup) = Home::empty(Engine::Sqlite).await;
    home.write("bin/systemctl", SYSTEMCTL);
    std::fs::set_permissions(home.0.join("bin/systemctl"), PermissionsExt::from_mode(0o755)).unwrap();
    let studio =
        setup.with("PATH", &format!("{}/bin:/bin", home.0.display())).with("GITHUB_TOKEN", "a$b\"c").start().await;
    let control = |action: &str| studio.post("/api/systemd-control", json!({ "action": action }));
    control("explode").await.refused(400, "action");
    control("start").await.refused(409, "not found");
    assert_eq!((studio.head().await, &studio.get("/api/systemd-status").await["installed"]), (0, &json!(false)));

    for action in ["install", "enable"] {
        control(action).await.ok();
    }
    assert_eq!(studio.get("/api/systemd-status").await["installed"], true);
    let variables = "../.config/hermes-studio/service.env";
    assert!(
        home.read(variables).contains("GITHUB_TOKEN=\"a\\$b\\\"c\"\n")
            && home.read("../calls").contains("--user enable")
    );
    assert_eq!(home.0.join(variables).metadata().unwrap().permissions().mode() & 0o777, 0o600);
    control("uninstall").await.ok();
    assert!(!home.has(variables) && !home.has("../.config/systemd/user/hermes-studio.service"));
}
