//! Installing the plugin, and gateways that lack it or its sandbox.

use crate::support::*;

async fn state(studio: &Studio) -> Value {
    studio.get("/api/supervision").await["state"].take()
}

async fn confinement(studio: &Studio) -> Value {
    studio.get("/api/backends").await["backends"][0]["confinement"].take()
}

#[tokio::test]
async fn a_gateway_without_it_works_unconfined_until_it_is_installed_and_an_old_one_is_upgraded() {
    let rig = Rig::own(&[NO_PLUGIN]).await;
    let setup = Setup::new(Engine::Sqlite, &rig).await;
    let studio = setup.start().await;
    let outside = tempfile::tempdir().unwrap();
    let writes_outside = async || {
        let file = outside.path().join(unique());
        studio.chat("new", &writing(&file)).await;
        file.exists()
    };
    let session = studio.create(json!({})).await;
    assert_eq!((state(&studio).await, writes_outside().await), (json!("not_installed"), true));
    assert_eq!(studio.session(&session).await["confinement"], "unconfined");
    studio.change(&session, json!({ "mode": "plan" })).await.refused(409, "plugin is not installed");
    assert!(setup.run(&["doctor"]).await.unwrap().contains("tools run unconfined"));

    rig.home().write("plugins/hermes-studio/__init__.py", "def register(ctx): pass");
    rig.home().write("config.yaml", rig.home().read("config.yaml") + "plugins: {enabled: [hermes-studio]}\n");
    assert_eq!(state(&studio).await, "outdated");
    studio.request("POST", "/api/supervision/plugin").await.ok();
    assert_eq!(state(&studio).await, "needs_restart");
    rig.restart_gateway().await;
    assert!(!writes_outside().await, "the first turn after the restart is confined");
    assert_eq!((state(&studio).await, confinement(&studio).await), (json!("ready"), json!("workspace")));
    let report = setup.run(&["doctor"]).await.unwrap();
    assert!(
        report.contains("a command that it refused did not run") && report.contains("and not outside it"),
        "{report}"
    );

    // A session that has chosen a mode never runs without it.
    studio.change(&session, json!({ "mode": "plan" })).await.ok();
    studio.request("DELETE", "/api/supervision/plugin").await.ok();
    rig.restart_gateway().await;
    let refused = studio.ended(&studio.send(&session, "Hello").await, "failed").await;
    assert!(text(&refused["error"]).contains("plan cannot be enforced"), "{refused}");
}

#[tokio::test]
async fn on_another_machine_a_script_installs_it_and_without_the_launcher_the_default_is_ask() {
    let rig = Rig::own(&[NO_PLUGIN]).await;
    // Studio runs from a copy that is then removed, as if it were on another machine.
    let elsewhere = tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR")).unwrap();
    let copy = elsewhere.path().join("studio");
    std::fs::hard_link(env!("CARGO_BIN_EXE_hermes-studio"), &copy).unwrap();
    let local = Setup::new(Engine::Sqlite, &rig).await;
    let remote = (local.clone().with("HERMES_HOME", elsewhere.path().join("absent").to_str().unwrap()))
        .with("HERMES_API_URL", &rig.get("HERMES_API_URL"))
        .with("HERMES_API_TOKEN", &rig.get("HERMES_API_TOKEN"));
    let studio = remote.through(&["/bin/sh", "-c", "exec \"$0\"", copy.to_str().unwrap()]).start().await;
    std::fs::remove_file(copy).unwrap();
    assert!(text(&studio.get("/api/supervision").await["reason"]).contains("hermes-studio plugin install"));

    let script = local.run(&["plugin", "print"]).await.unwrap();
    std::fs::write(elsewhere.path().join("install.sh"), script).unwrap();
    let path = format!("{}:/usr/bin:/bin", rig.home().0.with_file_name("bin").display());
    let mut sh = tokio::process::Command::new("sh");
    let installed = sh
        .arg(elsewhere.path().join("install.sh"))
        .env("HERMES_HOME", &rig.home().0)
        .env("PATH", path)
        .output()
        .await
        .unwrap();
    assert!(installed.status.success(), "{installed:?}");
    rig.restart_gateway().await;
    assert_eq!((state(&studio).await, confinement(&studio).await), (json!("ready"), json!("ask")));
    let sent = studio.send("new", &shell("echo hello")).await;
    studio.approve(&studio.pending(&sent).await, "once").await.ok();
    assert!(studio.results(&sent).await[0].contains("hello"));
    assert_eq!(studio.session(&sent.session).await["mode"], "ask");

    assert!(local.run(&["plugin", "install"]).await.unwrap().contains("Restart the gateway"));
    assert_eq!((state(&studio).await, confinement(&studio).await), (json!("ready"), json!("workspace")));
}

#[tokio::test]
async fn its_routes_take_the_gateways_key() {
    let url = format!("{}/v1/studio/gate-3/status", Rig::shared().get("HERMES_API_URL"));
    assert_eq!(Request::new("GET", &url).await.status, 401);
}
