//! Uploads that clash, and the files that were deleted or replaced.

use std::os::unix::fs::PermissionsExt;

use crate::support::*;

on_both_engines! {
    a_deleted_folder_comes_back_whole_and_the_trail_says_so,
}

/// Each file holds "new".
fn upload(studio: &Studio, fields: &[(&str, &str)], names: &[&str]) -> Request {
    let part =
        |about: String, value: &str| format!("--cut\r\nContent-Disposition: form-data; {about}\r\n\r\n{value}\r\n");
    let fields = fields.iter().map(|(name, value)| part(format!("name=\"{name}\""), value));
    let files = names.iter().map(|name| part(format!("name=\"file\"; filename=\"{name}\""), "new"));
    let body = fields.chain(files).collect::<String>() + "--cut--\r\n";
    studio.request("POST", "/api/files").header("content-type", "multipart/form-data; boundary=cut").body(body)
}

async fn trash(studio: &Studio) -> Value {
    studio.get("/api/trash").await["items"].take()
}

fn restore(studio: &Studio, id: &Value, replace: bool) -> Request {
    studio.post(&format!("/api/trash/{}/restore", text(id)), json!({ "replace": replace }))
}

async fn delete(studio: &Studio, path: &str) -> Value {
    studio.request("DELETE", &format!("/api/files?path={path}")).await.ok()["trashed"][0].take()
}

#[tokio::test]
async fn every_clash_of_an_upload_is_named_and_decided_alone_and_a_replacement_can_be_undone() {
    let (home, studio) = Home::with_studio().await;
    for name in ["a.txt", "b.txt", "b (2).txt", "图/inside"] {
        home.write(&format!("workspace/{name}"), "old");
    }
    let names = ["a.txt", "b.txt", "c.txt", "图"];
    let clashes = studio.post("/api/files/clashes", json!({ "names": names })).await.ok()["clashes"].take();
    assert_eq!(each(&clashes, "name"), json!(["a.txt", "b.txt", "图"]));
    upload(&studio, &[("replace", "false")], &names).await.refused(409, "a.txt, b.txt, 图");
    upload(&studio, &[("replace", "false"), ("overwrite", "a.txt"), ("overwrite", "图")], &names)
        .await
        .refused(409, ": b.txt, 图");
    upload(&studio, &[], &["c.txt", "c.txt"]).await.refused(400, "twice");
    assert_ne!(upload(&studio, &[], &["a.txt", "c.txt", "c.txt/beneath"]).await.status, 200);
    assert_eq!((home.read("workspace/a.txt").as_str(), home.has("workspace/c.txt")), ("old", false));

    let decided = [("replace", "false"), ("overwrite", "a.txt"), ("keepBoth", "b.txt"), ("keepBoth", "图")];
    let trashed = upload(&studio, &decided, &names).key("once").await.ok()["trashed"].take();
    assert_eq!(upload(&studio, &decided, &names).key("once").await.ok()["trashed"], trashed);
    let read = |name: &str| home.read(&format!("workspace/{name}"));
    assert_eq!(["a.txt", "b.txt", "b (2).txt", "b (3).txt", "图 (2)"].map(read), ["new", "old", "old", "new", "new"]);
    assert_eq!(each(&trash(&studio).await, "id"), trashed);

    restore(&studio, &trashed[0], false).await.refused(409, "a.txt exists already");
    restore(&studio, &trashed[0], true).await.ok();
    assert_eq!(read("a.txt"), "old");
    restore(&studio, &trash(&studio).await[0]["id"], true).await.ok();
    assert_eq!(read("a.txt"), "new");
}

async fn a_deleted_folder_comes_back_whole_and_the_trail_says_so(engine: Engine) {
    let (home, setup) = Home::empty(engine).await;
    let mut studio = setup.start().await;
    home.write("workspace/app/src/run.sh", "true");
    home.link("workspace/app/src/link", "workspace/elsewhere");
    let script = home.0.join("workspace/app/src/run.sh");
    std::fs::set_permissions(&script, std::fs::Permissions::from_mode(0o750)).unwrap();
    let id = delete(&studio, "app/src").await;
    let (then, listed) = (studio.head().await, trash(&studio).await);
    assert_eq!(
        json!(["path", "reason", "isFolder", "bytes"].map(|field| &listed[0][field])),
        json!(["app/src", "deleted", true, 4])
    );
    let parent = delete(&studio, "app").await;
    studio.crash_and_restart().await;

    for _ in 0..2 {
        restore(&studio, &id, false).key("once").await.ok();
    }
    restore(&studio, &id, false).await.refused(404, "no such item");
    assert_eq!(script.metadata().unwrap().permissions().mode() & 0o777, 0o750);
    assert!(home.0.join("workspace/app/src/link").is_symlink());
    studio.request("DELETE", &format!("/api/trash/{}", text(&parent))).await.ok();
    assert_eq!((trash(&studio).await, home.0.join("trash/files").read_dir().unwrap().count()), (json!([]), 0));
    assert_eq!(studio.get(&format!("/api/trash?at={then}")).await["items"], listed);
    assert_eq!(
        each(&studio.get("/api/audit/entries?limit=3").await["entries"], "sentence"),
        json!([
            "You deleted “app” from the trash for good",
            "You restored “app/src” from the trash",
            "You moved “app” to the trash"
        ])
    );
}

#[tokio::test]
async fn a_write_keeps_what_its_sender_had_not_read_and_so_does_the_home_where_there_are_no_revisions() {
    let (home, studio) = Home::with_studio().await;
    home.write("workspace/a.txt", "one");
    home.write("knowledge/page.md", "page");
    let write = async |fields: Value| studio.post("/api/files", fields).await.ok();
    let blind = write(json!({ "path": "a.txt", "content": "two" })).await;
    let same = write(json!({ "path": "a.txt", "content": "two" })).await;
    let saved = write(json!({ "path": "a.txt", "content": "three", "version": same["version"] })).await;
    let stale = json!({ "path": "a.txt", "content": "four", "version": same["version"], "keepOld": true });
    studio.post("/api/files", stale).await.refused(409, "has changed");
    assert_eq!([&blind, &same, &saved].map(|reply| items(&reply["trashed"]).len()), [1, 0, 0]);
    assert_eq!(home.0.join("trash/files").read_dir().unwrap().count(), 1);

    studio.post("/api/memory/write", json!({ "path": "knowledge/page.md", "content": "other" })).await.ok();
    studio.request("DELETE", "/api/memory?path=knowledge/page.md").await.ok();
    let listed = trash(&studio).await;
    assert_eq!(each(&listed, "area"), json!(["home", "home", "workspace"]));
    restore(&studio, &listed[1]["id"], false).await.ok();
    assert_eq!(home.read("knowledge/page.md"), "page");
}

#[tokio::test]
async fn a_trash_follows_its_profile_and_a_redaction_names_what_is_in_it() {
    let ((home, studio), secret) = (Home::with_studio().await, unique());
    studio.post("/api/profiles/create", json!({ "name": "work" })).await.ok();
    home.write("profiles/work/workspace/keys/a.txt", &secret);
    let id = delete(&studio, "keys&profile=work").await;
    studio.post("/api/profiles/rename", json!({ "oldName": "work", "newName": "job" })).await.ok();
    restore(&studio, &id, false).await.refused(404, "no such item");
    assert_eq!(each(&studio.get("/api/trash?profile=job").await["items"], "id"), json!([id]));

    let unreached = async || studio.post("/api/log/redact", json!({ "text": secret })).await.ok()["unreached"].take();
    assert!(unreached().await.to_string().contains("keys in the trash of the profile job"));
    studio.request("DELETE", "/api/trash?profile=job").await.ok();
    assert_eq!(unreached().await, json!([]));
}

#[tokio::test]
async fn what_is_older_than_thirty_days_goes_by_itself() {
    let (home, setup) = Home::empty(Engine::Sqlite).await;
    let mut studio = setup.start().await;
    home.write("workspace/old.txt", "old");
    home.write("workspace/new.txt", "new");
    let (old, new) = (delete(&studio, "old.txt").await, delete(&studio, "new.txt").await);
    trash(&studio).await;
    studio.stop().await;
    let age = format!("UPDATE trash SET doc = json_set(doc, '$.added_at', 1) WHERE id = '{}'", text(&old));
    setup.database.tamper_with_views(&age).await;
    // As a crash between the move and its event leaves one.
    home.write("trash/files/0a/stray.txt", "stray");
    std::fs::File::open(home.0.join("trash/files/0a")).unwrap().set_modified(std::time::UNIX_EPOCH).unwrap();

    let studio = setup.start().await;
    until("the trash has been swept", async || !home.has("trash/files/0a")).await;
    assert_eq!(each(&trash(&studio).await, "id"), json!([new]));
    assert_eq!([old, new].map(|id| home.has(&format!("trash/files/{}", text(&id)))), [false, true]);
}
