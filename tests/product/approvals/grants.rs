//! What a lasting approval lets through, and what it does not.

use studio_domain::approvals::grant::{Grant, GrantCommand};
use studio_domain::{Actor, ApprovalId, GrantId};
use studio_store::CommandOrigin;

use crate::support::*;

on_both_engines! {
    a_grant_covers_the_call_that_was_shown_in_its_folder_and_no_other,
}

fn call(arguments: Value) -> String {
    format!("[[tool terminal {arguments}]]")
}

fn command(line: &str) -> String {
    call(json!({ "command": line }))
}

/// The request that the message leads to, which is then denied.
async fn asks(studio: &Studio, message: &str) -> Value {
    let sent = studio.send("new", message).await;
    let asked = studio.pending(&sent).await;
    studio.deny(&asked).await.ok();
    studio.ended(&sent, "completed").await;
    asked
}

async fn passes(studio: &Studio, message: &str) {
    let sent = studio.send("new", message).await;
    studio.ended(&sent, "completed").await;
    assert_eq!(each(&studio.approvals(&sent).await, "decidedBy"), json!(["grant"]));
}

async fn a_grant_covers_the_call_that_was_shown_in_its_folder_and_no_other(engine: Engine) {
    let (studio, rig) = (Studio::start(engine).await, Rig::shared());
    let (name, thesis) = (unique(), rig.victim());
    let (line, inner) = (format!("rm -rf {name}"), thesis.join(&name));
    std::fs::create_dir(&inner).unwrap();
    let first = studio.send("new", &command(&line)).await;
    let asked = studio.pending(&first).await;
    assert_eq!(asked["folder"], rig.get("WORKSPACE"));
    studio.approve(&asked, "always").await.ok();
    passes(&studio, &format!("{}[[then]]{}", command("ls ."), command(&line))).await;

    asks(&studio, &remove(&thesis)).await;
    asks(&studio, &command(&format!("{line} && rm -rf {}", thesis.display()))).await;
    assert_eq!(asks(&studio, &call(json!({ "command": line, "workdir": thesis }))).await["folder"], json!(thesis));
    let after = |earlier: String| format!("{}[[then]]{}", command(&earlier), command(&line));
    assert_eq!(asks(&studio, &after(format!("cd {}", thesis.display()))).await["folder"], json!(thesis));
    let moved = asks(&studio, &after(format!("cd {}", thesis.file_name().unwrap().display()))).await;
    assert_eq!(moved["folder"], json!(thesis));

    // A new turn in the same session starts in the workspace again, as its grant assumes.
    studio.ended(&first, "completed").await;
    studio.chat(&first.session, &command(&format!("cd {}", thesis.display()))).await;
    studio.chat(&first.session, &command(&line)).await;
    assert!(inner.exists());

    let grant = async || studio.get("/api/grants").await["grants"][0].take();
    let given = grant().await;
    assert_eq!(json!([given["patterns"], given["reach"], given["inForce"]]), json!([[line], "call", true]));
    studio.post(&format!("/api/sessions/{}/erase", first.session), json!({})).await.ok();
    let erased = grant().await;
    assert!(erased["inForce"] == false && !erased.to_string().contains(&name), "{erased}");
    asks(&studio, &command(&line)).await;
}

#[tokio::test(flavor = "multi_thread")]
async fn a_grant_that_the_user_widens_covers_its_pattern_and_nothing_chained_to_it() {
    let (studio, rig) = (Studio::start(Engine::Sqlite).await, Rig::shared());
    let (build, thesis) = (rig.victim().display().to_string(), rig.victim());
    let sent = studio.send("new", &command(&format!("rm -rf {build}/a"))).await;
    let path = format!("/api/approvals/{}/approve", text(&studio.pending(&sent).await["id"]));
    let pattern = format!("rm -rf {build}/*");
    studio.post(&path, json!({ "scope": "always", "pattern": "git *" })).await.refused(400, "must fit this command");
    studio.post(&path, json!({ "pattern": pattern })).await.refused(400, "scope");
    studio.post(&path, json!({ "scope": "always", "pattern": pattern })).await.ok();
    assert_eq!(studio.get("/api/grants").await["grants"][0]["patterns"], json!([pattern]));
    let told = each(&studio.get("/api/audit/entries").await["entries"], "sentence");
    assert!(
        items(&told).iter().map(text).any(|told| told.contains("rm -rf") && told.contains("in every chat")),
        "{told}"
    );

    passes(&studio, &command(&format!("rm -rf {build}/b"))).await;
    for more in ["; rm -rf ", " "] {
        asks(&studio, &command(&format!("rm -rf {build}/b{more}{}", thesis.display()))).await;
    }
    assert!(thesis.exists());
}

#[tokio::test(flavor = "multi_thread")]
async fn a_grant_for_a_whole_kind_of_danger_stays_listed_and_lets_nothing_through() {
    let (setup, folder) = (Setup::sqlite().await, Rig::shared().victim());
    let patterns = ["recursive delete", "delete in root path"];
    let old = json!({ "patterns": patterns, "sessionKey": null, "approvalId": "a" });
    let give = GrantCommand::Give { backend: "gateway".into(), session_key: None, approval_id: ApprovalId::new("a") };
    let stream = Grant::stream(&GrantId::new("a"), None);
    setup.database.store().await.execute(&CommandOrigin::new(Actor::user()), stream, give).await.unwrap();
    setup.database.tamper(&format!("UPDATE events SET event_version = '1', payload = '{old}'")).await;

    let studio = setup.start().await;
    let listed = studio.get("/api/grants").await["grants"][0].take();
    assert_eq!(json!([listed["patterns"], listed["reach"], listed["inForce"]]), json!([patterns, "kinds", false]));
    asks(&studio, &remove(&folder)).await;
    studio.request("DELETE", "/api/grants/a").await.ok();
}

#[tokio::test(flavor = "multi_thread")]
async fn a_masked_secret_stays_masked_but_hides_no_command_and_leaves_no_grant() {
    let (studio, folder) =
        (Setup::without_plugin().await.start().await, Rig::without_plugin().victim().display().to_string());
    let masked = asks(&studio, &command(&format!("API_KEY=abc rm -rf {folder}"))).await;
    assert_eq!(
        (&masked["action"], &masked["scopes"]),
        (&json!(format!("API_KEY=*** rm -rf {folder}")), &json!(["once"]))
    );
    let chained = format!("rm -rf {folder} API_KEY=abc;pwd");
    assert_eq!(asks(&studio, &command(&chained)).await["action"], chained);
}

#[tokio::test(flavor = "multi_thread")]
async fn without_the_plugin_a_grant_holds_only_where_the_shells_folder_can_be_told() {
    let (studio, rig) = (Setup::without_plugin().await.start().await, Rig::without_plugin());
    let (line, thesis) = (format!("rm -rf {}", unique()), rig.victim());
    let asked = studio.pending(&studio.send("new", &command(&line)).await).await;
    assert!(asked["folder"] == rig.get("WORKSPACE") && asked["expiresAt"].is_string(), "{asked}");
    studio.approve(&asked, "always").await.ok();
    let after = |earlier: String| steps(&[&command(&earlier), &command(&line)]);
    passes(&studio, &after("ls .".into())).await;
    assert_eq!(asks(&studio, &after(format!("cd {}", thesis.display()))).await["folder"], json!(thesis));
    let lost = asks(&studio, &after(format!("cd {}", thesis.file_name().unwrap().display()))).await;
    assert_eq!((&lost["folder"], &lost["scopes"]), (&Value::Null, &json!(["once"])));
}
