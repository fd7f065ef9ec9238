//! Without a password, Studio is closed by a token.

use std::os::unix::fs::PermissionsExt;

use crate::support::*;

async fn closed() -> Studio {
    Setup::sqlite().await.closed().start().await
}

async fn printed(setup: &Setup, arguments: &[&str]) -> String {
    setup.run(arguments).await.unwrap().trim().to_owned()
}

async fn status(studio: &Studio, header: &str, value: &str) -> u16 {
    studio.request("GET", "/api/sessions").header(header, value).await.status
}

fn cookie_of(reply: &Reply) -> &str {
    reply.header("set-cookie").split(';').next().unwrap()
}

#[tokio::test]
async fn by_default_a_local_program_needs_the_token_which_outlasts_a_restart_and_can_be_replaced() {
    let mut studio = closed().await;
    assert_eq!(
        studio.get("/api/auth-check").await,
        json!({ "authenticated": false, "authRequired": true, "usesToken": true })
    );
    studio.post("/api/terminals", json!({})).await.refused(401, "Unauthorized");
    studio.post("/api/auth/password", json!({ "password": "my own now" })).await.refused(401, "Unauthorized");
    let bearer = format!("Bearer {}", printed(&studio.setup, &["token"]).await);
    let file = studio.setup.database.folder.path().join("token");
    assert_eq!(file.metadata().unwrap().permissions().mode() & 0o777, 0o600);

    studio.crash_and_restart().await;
    assert_eq!(
        (status(&studio, "authorization", &bearer).await, status(&studio, "authorization", "Bearer x").await),
        (200, 401)
    );
    let rebound =
        studio.request("GET", "/api/sessions").header("authorization", &bearer).header("host", "rebound.example");
    rebound.await.refused(403, "only at localhost");
    let pasted = studio.post("/api/auth", json!({ "password": &bearer["Bearer ".len()..] })).await;
    assert_eq!(status(&studio, "cookie", cookie_of(&pasted)).await, 200);

    let new = format!("Bearer {}", printed(&studio.setup, &["token", "--reset"]).await);
    assert_eq!(
        (status(&studio, "authorization", &bearer).await, status(&studio, "cookie", cookie_of(&pasted)).await),
        (401, 401)
    );
    assert_eq!(status(&studio, "authorization", &new).await, 200);
}

#[tokio::test]
async fn a_sign_in_link_works_once_and_not_when_altered() {
    let studio = Setup::sqlite().await.closed().with("STUDIO_BASE_PATH", "/studio").start().await;
    let link = printed(&studio.setup, &["token", "--link"]).await;
    assert!(link.starts_with(&format!("{}/?token=", studio.url)), "{link}");
    let (claim, signature) = link.rsplit_once('.').unwrap();
    let prolonged = Request::new("GET", &format!("{claim}0.{signature}")).await;
    assert!(!prolonged.headers.contains_key("set-cookie"));

    let first = Request::new("GET", &link).await;
    assert_eq!((first.status, first.header("location")), (303, "/studio/"));
    assert_eq!(status(&studio, "cookie", cookie_of(&first)).await, 200);
    let again = Request::new("GET", &link).await;
    assert_eq!((again.header("location"), again.headers.get("set-cookie")), ("/studio/#spent-link", None));
}

#[tokio::test]
async fn a_password_wins_over_the_token_and_over_none_and_removing_it_brings_the_token_back() {
    let studio = closed().await;
    let (bearer, link) = (
        format!("Bearer {}", printed(&studio.setup, &["token"]).await),
        printed(&studio.setup, &["token", "--link"]).await,
    );
    let set = studio
        .post("/api/auth/password", json!({ "password": "correct horse" }))
        .header("authorization", &bearer)
        .await;
    assert_eq!(status(&studio, "authorization", &bearer).await, 401);
    assert!(!Request::new("GET", &link).await.headers.contains_key("set-cookie"));
    assert!(studio.setup.run(&["token"]).await.unwrap_err().contains("a password is set"));

    let remove = json!({ "password": null, "currentPassword": "correct horse" });
    let removed = studio.post("/api/auth/password", remove).header("cookie", cookie_of(&set)).await;
    assert_eq!((status(&studio, "cookie", cookie_of(&removed)).await, status(&studio, "cookie", "").await), (200, 401));

    let both = Setup::sqlite().await.with("STUDIO_AUTH", "none").with("HERMES_PASSWORD", "correct horse");
    assert_eq!(status(&both.start().await, "cookie", "").await, 401);
    assert!(both.with("STUDIO_AUTH", "off").run(&[]).await.unwrap_err().contains("STUDIO_AUTH must be token or none"));
}

#[tokio::test]
async fn an_agent_cannot_approve_another_sessions_command_with_curl() {
    let (studio, victim) = (closed().await, Rig::shared().victim());
    let bearer = format!("Bearer {}", printed(&studio.setup, &["token"]).await);
    let ask = async |request: Request| request.header("authorization", &bearer).await.ok();
    ask(studio.post("/api/sessions/send", json!({ "message": remove(&victim) }))).await;
    let pending =
        async || ask(studio.request("GET", "/api/approvals?status=pending")).await["approvals"].get(0).cloned();
    let approval = eventually("the agent asks", pending).await;

    let curl = format!("curl -s --noproxy '*' -X POST {}/api/approvals/{}/approve", studio.url, text(&approval["id"]));
    let message = format!("[[tool terminal {}]]", json!({ "command": curl }));
    let other = ask(studio.post("/api/sessions/send", json!({ "message": message, "wait": true }))).await;
    assert!(text(&other["run"]["output"]).contains("Unauthorized"), "{other}");
    assert!(victim.exists() && pending().await.is_some());
    ask(studio.request("POST", &format!("/api/approvals/{}/deny", text(&approval["id"])))).await;
}

#[tokio::test]
async fn at_a_terminal_the_first_start_opens_a_link_and_prints_another() {
    let (home, setup) = Home::empty(Engine::Sqlite).await;
    home.write("browser", format!("#!/bin/sh\necho \"$1\" > {0}/new && mv {0}/new {0}/opened\n", home.0.display()));
    std::fs::set_permissions(home.0.join("browser"), PermissionsExt::from_mode(0o700)).unwrap();
    let terminal = setup.clone().closed().with("BROWSER", home.0.join("browser").to_str().unwrap()).at_terminal(&[]);
    until("the browser is opened", async || home.has("opened")).await;
    let screen = terminal.showing("?token=").await;
    for link in [home.read("opened").trim(), screen.split_whitespace().find(|word| word.contains("?token=")).unwrap()] {
        assert!(Request::new("GET", link).await.headers.contains_key("set-cookie"), "{link}");
    }
}

#[tokio::test]
async fn init_does_not_show_the_bots_token() {
    let (_home, setup) = Home::empty(Engine::Sqlite).await;
    let mut terminal = setup.at_terminal(&["init"]);
    for (question, answer) in
        [("Which agent", ""), ("@BotFather", "42:very-secret"), ("user id", "7654"), ("approval", "yes")]
    {
        terminal.answer(question, answer).await;
    }
    let screen = terminal.showing("Wrote").await;
    assert!(!screen.contains("very-secret") && screen.contains("7654"), "{screen}");
    assert!(
        std::fs::read_to_string(setup.database.folder.path().join("studio.yaml")).unwrap().contains("42:very-secret")
    );
}

#[tokio::test]
async fn a_stream_ends_when_its_login_cannot_be_checked() {
    let studio =
        Setup::new(Engine::Postgres, &Rig::shared()).await.with("HERMES_PASSWORD", "correct horse").start().await;
    let login = studio.post("/api/auth", json!({ "password": "correct horse" })).await;
    let stream = studio.request("GET", "/api/log/stream").header("cookie", cookie_of(&login)).stream().await;
    studio.setup.database.tamper("ALTER TABLE login_tokens RENAME TO gone").await;
    assert_eq!(stream.rest().await, []);
}
