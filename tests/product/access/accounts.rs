//! People's accounts, from the invitation to being disabled.

use futures::future::join;
use sha2::{Digest, Sha256};

use crate::support::{telegram, *};

on_both_engines! {
    an_invitation_works_once_and_a_new_one_replaces_it,
    the_last_owner_stays_even_if_two_remove_each_other_at_once,
    disabling_someone_ends_their_streams_terminals_tokens_and_turns,
}

fn code_in(link: &Value) -> &str {
    text(link).split_once('#').unwrap().1
}

fn accept(studio: &Studio, link: &Value, password: &str) -> Request {
    studio.with_token(None).post("/api/auth/invitation/accept", json!({ "code": code_in(link), "password": password }))
}

#[tokio::test]
async fn the_data_the_password_and_the_logins_of_format_1_become_the_owners() {
    let setup = Setup::sqlite().await.portable().with("HERMES_PASSWORD", OWNER_PASSWORD);
    let fixture = concat!(env!("CARGO_MANIFEST_DIR"), "/../tests/fixtures/format-1/studio.db");
    std::fs::copy(fixture, setup.database.folder.path().join("studio.db")).unwrap();
    // The row that the release of that format wrote for a login.
    let token = "7".repeat(64);
    let hash = Sha256::new().chain_update(Sha256::digest(&token)).chain_update(OWNER_PASSWORD).finalize();
    let login =
        format!("INSERT INTO login_tokens (hash, login_id, expires_at) VALUES ('{hash:x}', 'old', 9999999999999)");
    setup.database.tamper(&login).await;

    let server = setup.start().await;
    let owner = server.with_token(Some(&token));
    assert_eq!(owner.get("/api/auth-check").await, json!({ "authenticated": true, "authRequired": true }));
    let (chats, cards) = (owner.get("/api/sessions").await, owner.get("/api/tasks").await);
    assert!(!items(&chats["sessions"]).is_empty() && !items(&cards["tasks"]).is_empty());

    let (member, admin) = (owner.add_person("member", "member").await, owner.add_person("admin", "admin").await);
    assert_eq!((owner.get("/api/sessions").await, owner.get("/api/tasks").await), (chats.clone(), cards));
    assert_eq!(owner.get("/api/auth-check").await["user"], json!({ "id": "owner", "role": "owner" }));
    assert_eq!(member.get("/api/sessions").await["sessions"], json!([]));
    assert_eq!(member.get("/api/tasks").await["tasks"], json!([]));
    assert!(items(&admin.get("/api/sessions").await["sessions"]).len() < items(&chats["sessions"]).len());
    let entry = &owner.get("/api/audit/entries?types=task.created").await["entries"][0];
    assert_eq!((&entry["actor"], &entry["actorName"]), (&json!("user"), &json!("owner")), "{entry}");
    server.post("/api/auth", json!({ "password": OWNER_PASSWORD })).await.ok();
    assert_eq!(owner.get("/api/log/verify").await["valid"], true);
}

async fn an_invitation_works_once_and_a_new_one_replaces_it(engine: Engine) {
    let owner = Setup::new(engine, &Rig::shared()).await.start_as_owner().await;
    let added = owner.post("/api/users", json!({ "name": " 同事 One ", "role": "member" })).await.created();
    assert_eq!((&added["user"]["name"], &added["user"]["role"]), (&json!("同事 One"), &json!("member")));
    owner.post("/api/users", json!({ "name": "同事 ONE", "role": "viewer" })).await.refused(409, "is taken");
    owner.post("/api/users", json!({ "name": "two", "role": "chief" })).await.refused(400, "role");

    let path = format!("/api/users/{}/invitation", text(&added["user"]["id"]));
    let link = owner.post(&path, json!({})).await.ok()["invitationUrl"].take();
    accept(&owner, &added["invitationUrl"], "first password").await.refused(404, "has been replaced");
    let (one, other) = join(
        accept(&owner, &link, "first password").into_future(),
        accept(&owner, &link, "first password").into_future(),
    )
    .await;
    assert_eq!([one.status.min(other.status), one.status.max(other.status)], [200, 404]);
    let person = owner.with_token(owner.log_in("同事 one", "first password").await.ok()["token"].as_str());
    owner.log_in("同事 one", OWNER_PASSWORD).await.refused(401, "name or the password");

    let printed = owner.setup.run(&["reset-password", "同事 One"]).await.unwrap();
    let link = json!(printed.split_whitespace().find(|word| word.contains("/invitation#")).unwrap());
    accept(&owner, &link, "second password").await.ok();
    assert_eq!(person.status_of("/api/me").await, 401);
    assert!(!json!(owner.events("").await).to_string().contains(code_in(&link)));
    assert!(owner.setup.run(&["reset-password", "nobody"]).await.unwrap_err().contains("nobody"));
}

async fn the_last_owner_stays_even_if_two_remove_each_other_at_once(engine: Engine) {
    let first = Setup::new(engine, &Rig::shared()).await.start_as_owner().await;
    let admin = first.add_person("admin", "admin").await;
    first.request("DELETE", "/api/users/owner").await.refused(409, "last owner");
    first.patch("/api/users/owner", json!({ "role": "admin" })).await.refused(409, "last owner");
    admin.patch("/api/users/owner", json!({ "name": "taken over" })).await.refused(403, "Only an owner");
    admin.patch(&format!("/api/users/{}", admin.id), json!({ "role": "owner" })).await.refused(403, "Only an owner");
    admin.post("/api/users/owner/invitation", json!({})).await.refused(403, "Only an owner");

    let second = first.add_person("second", "owner").await;
    let demote =
        |by: &Studio, id: &str| by.patch(&format!("/api/users/{id}"), json!({ "role": "member" })).into_future();
    join(demote(&first, &second.id), demote(&second, "owner")).await;
    let roles = each(&admin.get("/api/users").await["users"], "role");
    assert_eq!(items(&roles).iter().filter(|role| *role == "owner").count(), 1, "{roles}");
}

async fn disabling_someone_ends_their_streams_terminals_tokens_and_turns(engine: Engine) {
    let owner = Setup::new(engine, &Rig::shared()).await.start_as_owner().await;
    let second_node = if engine == Engine::Postgres { Some(owner.setup.start().await) } else { None };
    let admin = owner.add_person("admin", "admin").await;
    let there = second_node.as_ref().unwrap_or(&owner).with_token(admin.token.as_deref());
    let token = admin.post("/api/tokens", json!({ "name": "script", "scopes": ["read"] })).await.created();
    let script = there.with_token(token["token"].as_str());
    let streams = [
        there.request("GET", "/api/log/stream").stream().await,
        script.request("GET", "/api/chat-events").stream().await,
    ];
    let folder = tempfile::tempdir().unwrap();
    let command = format!("echo $$ > {}/pid; exec sleep 600", folder.path().display());
    there.post("/api/terminals", json!({ "command": ["/bin/sh", "-c", command] })).await.created();
    let pid = eventually("the terminal runs", async || lines_in(&folder.path().join("pid")).pop()).await;
    let sent = admin.send("new", STALL).await;
    admin.speaking(&sent).await;

    let account = format!("/api/users/{}", admin.id);
    assert_eq!(owner.request("DELETE", &account).await.ok()["user"]["disabled"], true);
    assert_eq!([there.status_of("/api/me").await, script.status_of("/api/me").await], [401, 401]);
    for stream in streams {
        stream.rest().await;
    }
    until("the terminal has ended", async || !is_alive(&pid)).await;
    assert_ne!(owner.log_in("admin", &password_of("admin")).await.status, 200);

    owner.patch(&account, json!({ "disabled": false })).await.ok();
    assert_eq!([there.status_of("/api/me").await, script.status_of("/api/me").await], [401, 401]);
    owner.sign_in("admin").await.ended(&sent, "cancelled").await;
}

#[tokio::test]
async fn a_link_signs_a_phone_in_once_and_each_device_can_be_signed_out() {
    let owner = Setup::sqlite().await.start_as_owner().await;
    let member = owner.add_person("member", "member").await;
    let link = member.post("/api/me/phone-link", json!({})).await.ok();
    assert_eq!(link["isLocalOnly"], true);
    let scan = || owner.with_token(None).post("/api/auth/link", json!({ "code": code_in(&link["url"]) }));
    let phone = owner.with_token(scan().header("user-agent", "A phone").await.ok()["token"].as_str());
    scan().await.refused(404, "has been used");
    assert_eq!(phone.get("/api/me").await["user"]["name"], "member");

    let devices = member.get("/api/me/devices").await["devices"].take();
    assert_eq!(
        (each(&devices, "userAgent"), each(&devices, "current")),
        (json!(["A phone", null]), json!([false, true]))
    );
    let device = format!("/api/me/devices/{}", text(&devices[0]["id"]));
    assert_eq!(owner.request("DELETE", &device).await.status, 404);
    let stream = phone.request("GET", "/api/log/stream").stream().await;
    member.request("DELETE", &device).await.ok();
    stream.rest().await;
    assert_eq!([phone.status_of("/api/me").await, member.status_of("/api/me").await], [401, 200]);
}

#[tokio::test]
async fn an_open_studio_takes_no_second_person() {
    let studio = Studio::start(Engine::Sqlite).await;
    studio.post("/api/users", json!({ "name": "member", "role": "member" })).await.refused(409, "STUDIO_AUTH is none");
}

#[tokio::test]
async fn a_linked_telegram_account_acts_as_its_user() {
    let ((home, setup), telegram) = (Home::empty(Engine::Sqlite).await, telegram::Telegram::start().await);
    let adapter = json!({ "token": telegram::TOKEN, "apiUrl": telegram.url });
    let bot = json!({ "channel": "telegram", "profileId": "p", "access": { "allowUsers": [7] }, "adapter": adapter });
    home.write("config.yaml", json!({ "profiles": [{ "id": "p" }], "bots": [bot] }).to_string());
    home.write(".env", Rig::shared().home().read(".env"));
    let owner = setup.with("HERMES_API_URL", "").start_as_owner().await;
    let member = owner.add_person("the member", "member").await;
    let code = member.post("/api/me/bot-code", json!({})).await.ok()["code"].take();
    telegram.say(8, &format!("/link {}", text(&code)));
    telegram.shown(8, "the member").await;
    telegram.say(7, &format!("/link {}", text(&code)));
    telegram.shown(7, "wrong or has expired").await;

    telegram.say(8, "[[say Heard.]]");
    telegram.shown(8, "Heard").await;
    assert_eq!(each(&member.get("/api/sessions").await["sessions"], "ownerId"), json!([member.id]));
    assert_eq!(owner.get("/api/sessions").await["sessions"], json!([]));
    assert_eq!(member.events("type=run.requested").await[0]["actor"], format!("user:{}:telegram", member.id));
    assert_eq!(each(&member.get("/api/me/identities").await["identities"], "kind"), json!(["telegram"]));
}
