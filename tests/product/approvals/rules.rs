//! Rules that answer for the user.

use crate::support::*;

on_both_engines! {
    deny_beats_ask_which_beats_allow_and_grants_and_the_receipt_names_the_rule,
}

async fn add(studio: &Studio, effect: &str, tool: &str, pattern: &str) -> Value {
    let reply = studio.post("/api/rules", json!({ "effect": effect, "tool": tool, "pattern": pattern })).await;
    assert_eq!(reply.status, 201, "{}", reply.body);
    reply.body["rule"].clone()
}

async fn deny_beats_ask_which_beats_allow_and_grants_and_the_receipt_names_the_rule(engine: Engine) {
    let (studio, rig) = (Studio::start(engine).await, Rig::shared());
    let unasked = async |removes: bool, rule: &Value| {
        let folder = rig.victim();
        let sent = studio.send("new", &remove(&folder)).await;
        studio.ended(&sent, "completed").await;
        let receipt = studio.approvals(&sent).await[0].take();
        assert_eq!(
            (!folder.exists(), &receipt["decidedBy"], &receipt["ruleId"]),
            (removes, &json!("rule"), &rule["id"])
        );
    };
    let allow = add(&studio, "allow", "terminal", &format!("rm -rf {}/*", rig.get("WORKSPACE"))).await;
    unasked(true, &allow).await;

    add(&studio, "ask", "", "rm *").await;
    for _even_after_a_grant in 0..2 {
        let sent = studio.send("new", &remove(&rig.victim())).await;
        studio.approve(&studio.pending(&sent).await, "always").await.ok();
    }
    let deny = add(&studio, "deny", "Terminal", "RM -rf").await;
    unasked(false, &deny).await;

    let path = format!("/api/rules/{}", text(&deny["id"]));
    let removed = studio.request("DELETE", &path).await.position();
    assert_eq!(studio.get(&path).await["rule"]["removed"], true);
    assert_eq!(
        each(&studio.get(&format!("/api/rules?at={}", removed - 1)).await["rules"], "effect"),
        json!(["deny", "ask", "allow"])
    );
    studio.post("/api/rules", json!({ "effect": "deny", "pattern": " " })).await.refused(400, "pattern");
}

#[tokio::test(flavor = "multi_thread")]
async fn a_rule_that_hermes_would_never_consult_is_not_shown_as_in_force() {
    let (rig, home) = (Rig::without_plugin(), tempfile::tempdir().unwrap());
    std::fs::copy(format!("{}/.env", rig.get("HERMES_HOME")), home.path().join(".env")).unwrap();
    let studio = Setup::without_plugin().await.with("HERMES_HOME", home.path().to_str().unwrap()).start().await;
    for tool in ["write_file", "terminal", "execute_code"] {
        add(&studio, "deny", tool, "*").await;
    }
    for (mode, enforcement) in
        [("manual", ["full", "partial", "none"]), ("smart", ["partial", "partial", "none"]), ("off", ["none"; 3])]
    {
        std::fs::write(home.path().join("config.yaml"), format!("approvals: {{mode: {mode}}}")).unwrap();
        studio.get("/api/connection-status?refresh=true").await;
        assert_eq!(each(&studio.get("/api/rules").await["rules"], "enforcement"), json!(enforcement), "{mode}");
        assert_eq!(studio.get("/api/backends").await["backends"][0]["approvalPolicy"]["mode"], mode);
    }
}
