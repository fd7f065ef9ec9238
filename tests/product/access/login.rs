//! Who gets in.

use futures::future::join_all;

use crate::support::*;

const PASSWORD: &str = "correct horse";

on_both_engines! {
    a_login_outlasts_a_restart_and_ends_with_logout_or_its_time,
}

fn log_in(studio: &Studio, password: &str) -> Request {
    studio.post("/api/auth", json!({ "password": password }))
}

async fn token(studio: &Studio, password: &str) -> String {
    format!("Bearer {}", text(&log_in(studio, password).await.ok()["token"]))
}

async fn status_with(studio: &Studio, header: &str, value: &str) -> u16 {
    studio.request("GET", "/api/sessions").header(header, value).await.status
}

#[tokio::test]
async fn with_a_password_every_route_is_closed_but_the_public_ones() {
    let studio = Setup::sqlite().await.with("HERMES_PASSWORD", PASSWORD).start().await;
    let document: Value = serde_json::from_str(&studio.setup.run(&["openapi"]).await.unwrap()).unwrap();
    for (path, methods) in document["paths"].as_object().unwrap() {
        for (method, operation) in methods.as_object().unwrap().iter().filter(|(_, it)| it["x-requires"] != "public") {
            assert_eq!(studio.request(&method.to_uppercase(), path).await.status, 401, "{operation}");
        }
    }
    for undocumented in ["/api/openapi.json", "/api/nothing"] {
        studio.request("GET", undocumented).await.refused(401, "Unauthorized");
    }
    assert_eq!(studio.get("/api/auth-check").await, json!({ "authenticated": false, "authRequired": true }));
}

async fn a_login_outlasts_a_restart_and_ends_with_logout_or_its_time(engine: Engine) {
    let mut studio = Setup::new(engine, &Rig::shared()).await.with("HERMES_PASSWORD", PASSWORD).start().await;
    log_in(&studio, "wrong").await.refused(401, "Invalid password");
    let login = log_in(&studio, PASSWORD).await;
    let secret = text(&login.body["token"]);
    let cookies: Vec<_> = login.headers.get_all("set-cookie").iter().map(|cookie| cookie.to_str().unwrap()).collect();
    assert_eq!(
        (secret.len(), cookies[0]),
        (64, &*format!("hermes-auth={secret}; HttpOnly; SameSite=Strict; Path=/; Max-Age=2592000"))
    );
    let (own_cookie, bearer, other) =
        (cookies[1].split(';').next().unwrap(), format!("Bearer {secret}"), token(&studio, PASSWORD).await);

    studio.crash_and_restart().await;
    assert_eq!(status_with(&studio, "authorization", &bearer).await, 200);
    assert_eq!(status_with(&studio, "cookie", &format!("hermes-auth={secret}")).await, 200);
    let beside_another_instance = format!("hermes-auth={}; {own_cookie}", "0".repeat(64));
    assert_eq!(status_with(&studio, "cookie", &beside_another_instance).await, 200);

    let stream = studio.request("GET", "/api/log/stream?after=0").header("authorization", &bearer).stream().await;
    let logout = studio.request("POST", "/api/auth/logout").header("authorization", &bearer).await;
    assert!(logout.header("set-cookie").contains("Max-Age=0"));
    assert_eq!(
        (status_with(&studio, "authorization", &bearer).await, status_with(&studio, "authorization", &other).await),
        (401, 200)
    );
    let log: Value = stream.rest().await.into_iter().map(|frame| frame.data).collect();
    assert_eq!(each(&log, "type"), json!(["login.failed", "login.succeeded", "login.succeeded"]));
    assert!(!log.to_string().contains(secret) && !log.to_string().contains(PASSWORD));

    studio.stop().await;
    studio
        .setup
        .database
        .tamper("UPDATE login_tokens SET expires_at = expires_at - 30 * 86400 * CAST(1000 AS BIGINT)")
        .await;
    assert_eq!(status_with(&studio.setup.start().await, "authorization", &other).await, 401);
}

#[tokio::test]
async fn an_open_instance_can_be_given_a_password_and_a_forgotten_one_can_be_removed() {
    let mut studio = Studio::start(Engine::Sqlite).await;
    log_in(&studio, PASSWORD).await.refused(400, "no password is set");
    studio.post("/api/auth/password", json!({ "password": "short" })).await.refused(400, "8 to 1000");
    let set = studio.post("/api/auth/password", json!({ "password": PASSWORD })).await;
    let cookie = set.header("set-cookie").split(';').next().unwrap();
    assert_eq!((status_with(&studio, "cookie", "").await, status_with(&studio, "cookie", cookie).await), (401, 200));

    let change = |body| studio.post("/api/auth/password", body).header("cookie", cookie);
    change(json!({ "password": null, "currentPassword": "guess" })).await.refused(400, "currentPassword is wrong");
    change(json!({ "password": "another horse", "currentPassword": PASSWORD })).await.ok();
    assert_eq!(status_with(&studio, "cookie", cookie).await, 401, "a new password ends the old logins");
    studio.stop().await;
    for file in std::fs::read_dir(studio.setup.database.folder.path()).unwrap() {
        assert!(!String::from_utf8_lossy(&std::fs::read(file.unwrap().path()).unwrap()).contains("horse"));
    }

    let mut rescue = studio.setup.clone().with("HERMES_PASSWORD", "for now").start().await;
    let remove = rescue.post("/api/auth/password", json!({ "password": null, "currentPassword": "for now" }));
    remove.header("authorization", &token(&rescue, "for now").await).await.ok();
    rescue.stop().await;
    assert_eq!(studio.setup.start().await.get("/api/auth-check").await["authRequired"], false);
}

#[tokio::test]
async fn logins_are_limited_for_each_client_and_only_a_trusted_proxy_can_name_one() {
    let setup = Setup::sqlite().await.with("HERMES_PASSWORD", PASSWORD);
    for (proxies, neighbour) in [("", 429), ("10.0.0.0/8, 127.0.0.1", 200)] {
        let mut studio = setup.clone().with("STUDIO_TRUSTED_PROXIES", proxies).start().await;
        let from = |hops: &str, password| log_in(&studio, password).header("x-forwarded-for", hops).into_future();
        let guesses =
            join_all((0..7).map(|forged| from(&format!("198.51.100.{forged}, 192.0.2.1, 10.0.0.1"), "guess"))).await;
        assert_eq!(guesses.iter().filter(|guess| guess.status == 401).count(), 5);

        let limited = from("192.0.2.1", PASSWORD).await;
        limited.refused(429, "Too many");
        assert!((1..=61).contains(&limited.header("retry-after").parse::<u32>().unwrap()));
        assert_eq!(from("192.0.2.2", PASSWORD).await.status, neighbour);
        studio.stop().await;
    }
}

#[tokio::test]
async fn other_sites_and_other_host_names_are_refused() {
    let studio = Setup::sqlite().await.with("STUDIO_ALLOWED_HOSTS", "https://Studio.example/").start().await;
    for (header, value, status) in [
        ("host", "localhost:1", 200),
        ("host", "[::1]:1", 200),
        ("host", "studio.example", 200),
        ("host", "rebound.example", 403),
        ("host", "127.0.0.1.rebound.example", 403),
        ("origin", &studio.url, 200),
        ("origin", "https://studio.example", 200),
        ("origin", "https://studio.example:8443", 403),
        ("origin", "http://127.0.0.1:1", 403),
        ("origin", "null", 403),
        ("sec-fetch-site", "same-origin", 200),
        ("sec-fetch-site", "same-site", 403),
        ("sec-fetch-site", "cross-site", 403),
    ] {
        assert_eq!(status_with(&studio, header, value).await, status, "{header}: {value}");
    }
    assert_eq!(
        studio.request("GET", "/chat/new").header("sec-fetch-site", "cross-site").await.status,
        200,
        "links work"
    );
    for (client, status) in [
        ("192.168.1.5", 200),
        ("100.64.0.1, 127.0.0.1", 200),
        ("203.0.113.9", 401),
        ("172.31.0.1", 200),
        ("172.32.0.1", 401),
        ("100.63.0.1", 401),
        ("100.128.0.1", 401),
        ("fd7a:115c:a1e0::1", 200),
        ("2001:db8::1", 401),
    ] {
        assert_eq!(studio.request("GET", "/api/ping").header("x-forwarded-for", client).await.status, status);
    }

    let locked = Setup::sqlite().await.with("HERMES_PASSWORD", PASSWORD).start().await;
    log_in(&locked, PASSWORD).header("host", "any.example").await.ok();
    log_in(&locked, PASSWORD).header("origin", "https://evil.example").await.refused(403, "another site");
}

#[tokio::test]
async fn a_form_cannot_post_but_a_script_needs_no_empty_body() {
    let studio = Studio::start(Engine::Sqlite).await;
    let post = || studio.request("POST", "/api/sessions");
    for kind in [
        "text/plain",
        "application/x-www-form-urlencoded",
        "multipart/form-data; boundary=x",
        "text/plain; application/json",
    ] {
        post().header("content-type", kind).body("{}").await.refused(415, "Content-Type must be application/json");
    }
    post().body("{}").await.refused(415, "Content-Type");
    assert_eq!(studio.head().await, 0);

    let key =
        post().header("content-type", "Application/JSON; charset=utf-8").body("{}").await.ok()["sessionKey"].take();
    studio.request("DELETE", &format!("/api/sessions?sessionKey={}", text(&key))).await.ok();
}

#[tokio::test]
async fn the_page_may_run_no_inline_script_and_load_nothing_from_elsewhere() {
    let page = Studio::start(Engine::Sqlite).await.request("GET", "/settings").await;
    let policy = page.header("content-security-policy");
    assert!(policy.contains("script-src 'self';") && policy.contains("frame-ancestors 'none'"));
    let policy = policy.replace("style-src 'self' 'unsafe-inline'", "");
    assert!(!policy.contains("unsafe") && !policy.contains("http") && !policy.contains('*'));
    assert!(text(&page.body).contains("<div id=\"root\">") && !text(&page.body).contains("<script>"));
}
