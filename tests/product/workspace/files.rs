//! The workspace.

use crate::support::*;

fn upload(studio: &Studio, fields: &[(&str, &str)], name: &str, bytes: &[u8]) -> Request {
    let part = |(name, value): &(&str, &str)| {
        format!("--cut\r\nContent-Disposition: form-data; name=\"{name}\"\r\n\r\n{value}\r\n")
    };
    let file = format!("--cut\r\nContent-Disposition: form-data; name=\"file\"; filename=\"{name}\"\r\n\r\n");
    let body =
        [fields.iter().map(part).collect::<String>().as_bytes(), file.as_bytes(), bytes, b"\r\n--cut--\r\n"].concat();
    studio.request("POST", "/api/files").header("content-type", "multipart/form-data; boundary=cut").body(body)
}

#[tokio::test]
async fn files_are_listed_found_written_moved_and_deleted_and_each_change_is_audited() {
    let (home, studio) = Home::with_studio().await;
    assert_eq!((&studio.get("/api/files").await["entries"], home.has("workspace")), (&json!([]), false));
    home.write("workspace/b.txt", "one\r\nNeedle\r\n");
    home.write("workspace/node_modules/hidden.js", "needle");
    studio.post("/api/files", json!({ "path": "src/deep/main.rs", "content": "fn main() {}" })).await.ok();
    assert_eq!(
        upload(&studio, &[("action", "upload"), ("path", "src")], "图.svg", b"<svg/>").await.ok()["path"],
        "src/图.svg"
    );
    upload(&studio, &[("path", "src"), ("replace", "false")], "图.svg", b"other").await.refused(409, "exists already");
    let listed = studio.get("/api/files?maxDepth=2").await["entries"].take();
    assert_eq!(
        (each(&listed, "name"), each(&listed[0]["children"], "path")),
        (json!(["src", "b.txt"]), json!(["src/deep", "src/图.svg"]))
    );
    assert_eq!(each(&studio.get("/api/files?path=*.txt").await["entries"], "name"), json!(["b.txt"]));
    assert_eq!(studio.get("/api/files/find?q=sdmain").await["paths"], json!(["src/deep/main.rs"]));
    assert_eq!(
        studio.get("/api/files/search?q=needle").await["results"],
        json!([{ "path": "b.txt", "line": 2, "text": "Needle" }])
    );
    assert_eq!(studio.get("/api/files?path=src/图.svg").await["content"], "data:image/svg+xml;base64,PHN2Zy8+");
    let download = studio.request("GET", "/api/files?action=download&path=src/图.svg").await;
    assert_eq!(
        [text(&download.body), download.header("content-security-policy"), download.header("x-content-type-options")],
        ["<svg/>", "sandbox", "nosniff"]
    );

    let version =
        studio.get(&format!("/api/files?action=read&path={}/workspace/b.txt", home.0.display())).await["version"]
            .take();
    let edit = json!({ "path": "b.txt", "content": "two\n", "version": version });
    studio.post("/api/files", edit.clone()).await.ok();
    studio.post("/api/files", edit).await.refused(409, "has changed");
    studio
        .post("/api/files", json!({ "action": "rename", "from": "b.txt", "to": "src/deep/main.rs" }))
        .await
        .refused(409, "exists already");
    studio.post("/api/files", json!({ "action": "rename", "from": "b.txt", "to": "new/c.txt" })).await.ok();
    studio.request("DELETE", "/api/files").json(&json!({ "path": "src" })).await.ok();
    assert_eq!((home.read("workspace/new/c.txt").as_str(), home.has("workspace/src")), ("two\r\n", false));
    assert_eq!(
        each(&json!(studio.events("").await), "type"),
        json!(["file.written", "file.written", "file.written", "file.renamed", "file.deleted", "trash.added"])
    );
}

#[tokio::test]
async fn no_path_leaves_the_workspace_by_dots_by_being_absolute_or_by_a_link() {
    let (home, studio) = Home::with_studio().await;
    home.write(".env", "KEY=secret");
    home.write("workspace/kept.txt", "kept");
    std::os::unix::fs::symlink("..", home.0.join("workspace/up")).unwrap();
    std::os::unix::fs::symlink(home.0.join(".env"), home.0.join("workspace/link")).unwrap();
    for path in ["../.env", "a/../../.env", home.0.join(".env").to_str().unwrap(), "up/.env", "link"] {
        for action in ["read", "download", "list"] {
            studio.request("GET", &format!("/api/files?action={action}&path={path}")).await.refused(400, "outside");
        }
        studio.post("/api/files", json!({ "path": path, "content": "x" })).await.refused(400, "outside");
        studio
            .post("/api/files", json!({ "action": "rename", "from": "kept.txt", "to": format!("{path}/x") }))
            .await
            .refused(400, "outside");
    }
    upload(&studio, &[], "../.env", b"x").await.refused(400, "outside");
    for path in ["", ".", "/", "up/.env"] {
        assert_eq!(studio.post("/api/files", json!({ "action": "delete", "path": path })).await.status, 400, "{path}");
    }
    studio.request("GET", "/api/files?action=read&path=absent").await.refused(404, "does not exist");
    studio
        .request("DELETE", "/api/files?path=kept.txt")
        .header("x-forwarded-for", "203.0.113.9")
        .await
        .refused(401, "Unauthorized");
    assert_eq!(studio.get("/api/files/search?q=secret").await["results"], json!([]));
    assert_eq!(
        (home.read(".env").as_str(), home.has("workspace/kept.txt"), studio.head().await),
        ("KEY=secret", true, 0)
    );

    let statuses =
        futures::future::join_all((0..31).map(async |_| studio.post("/api/files", json!({})).await.status)).await;
    assert!(statuses.contains(&429));
}

#[tokio::test]
async fn the_root_is_the_agents_folder_all_of_it_can_be_listed_and_saving_is_not_held_up() {
    let (home, studio) = Home::with_studio().await;
    home.write("config.yaml", "terminal: {cwd: ~/site}");
    ["dist/app.js", ".git/HEAD"].iter().for_each(|path| home.write(&format!("../site/{path}"), ""));
    home.link("../site/outside", "config.yaml");
    let listed = studio.get("/api/files?all=true").await;
    assert_eq!(json!([each(&listed["entries"], "name"), listed["unreachableLinks"]]), json!([[".git", "dist"], 1]));

    let mut version = json!("");
    for number in 0..40 {
        let save = json!({ "path": "a.png", "content": number.to_string(), "version": version });
        version = studio.post("/api/files", save).await.ok()["version"].take();
    }
    let moved = studio.post("/api/files", json!({ "action": "rename", "from": "a.png", "to": "images/" })).await.ok();
    assert_eq!((text(&moved["path"]), home.read("../site/images/a.png").as_str()), ("images/a.png", "39"));
    studio.post("/api/files", json!({ "path": "notes/", "content": "" })).await.refused(400, "add the file's name");
}

#[tokio::test]
async fn an_agent_that_works_in_the_users_home_folder_does_not_put_hermess_keys_in_files() {
    let (home, studio) = Home::with_studio().await;
    home.write("config.yaml", "terminal: {cwd: '~'}");
    home.write(".env", "KEY=never-shown");
    home.write("../notes.txt", "never-shown is only a word here");
    home.link("../keys", ".env");
    let name = home.0.file_name().unwrap().to_str().unwrap();
    for path in [format!("{name}/.env"), format!("{name}/new"), "keys".into()] {
        studio.request("GET", &format!("/api/files?action=read&path={path}")).await.refused(403, "own files");
        studio.post("/api/files", json!({ "path": path, "content": "x" })).await.refused(403, "own files");
    }
    studio.post("/api/files", json!({ "action": "delete", "path": name })).await.refused(403, "own files");
    studio.post("/api/files", json!({ "action": "rename", "from": name, "to": "out" })).await.refused(403, "own files");
    let listed = each(&studio.get("/api/files?all=true").await["entries"], "name");
    assert!(items(&listed).contains(&json!("notes.txt")) && !items(&listed).contains(&json!(name)), "{listed}");
    assert_eq!(each(&studio.get("/api/files/search?q=never-shown").await["results"], "path"), json!(["notes.txt"]));
    assert_eq!(home.read(".env"), "KEY=never-shown");
}
