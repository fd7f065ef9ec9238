//! Showing and downloading what an agent made.

use std::io::{Cursor, Read};

use crate::support::*;

#[tokio::test]
async fn a_preview_reaches_its_own_folder_and_nothing_else() {
    let studio = Setup::sqlite().await.start().await;
    let files = [("site/index.html", "<h1>Hi</h1>"), ("style.css", "h1 {}"), (".env", "KEY=1")];
    let project = studio.add_project(&files).await;
    std::os::unix::fs::symlink(Rig::shared().home().0.join("config.yaml"), project.folder().join("out")).unwrap();
    let address = studio.get(&format!("/api/files/preview?projectId={}&path=site/index.html", project.id)).await;
    let url = text(&address["url"]);
    let page = studio.request("GET", url).await;
    assert_eq!([&page.body, &json!(page.header("content-type"))], ["<h1>Hi</h1>", "text/html; charset=utf-8"]);
    let policy = page.header("content-security-policy");
    assert!(policy.starts_with("sandbox allow-scripts;") && !policy.contains("same-origin"), "{policy}");

    let beside = |path: &str| studio.request("GET", &url.replace("site/index.html", path));
    let part = beside("style.css").header("range", "bytes=0-1").await;
    assert_eq!((part.status, &part.body), (206, &json!("h1")));
    for path in [".env", "out", "..%2F..%2Fetc%2Fpasswd", "absent"] {
        assert!((400..500).contains(&beside(path).await.status), "{path}");
    }
    studio.request("GET", "/preview/00/style.css").await.refused(403, "expired");
}

#[tokio::test]
async fn a_folder_is_downloaded_as_an_archive() {
    let studio = Studio::start(Engine::Sqlite).await;
    let project = studio.add_project(&[("报告/a.txt", "a"), ("报告/deep/b.txt", "b"), ("other.txt", "no")]).await;
    let address = format!("{}/api/files?projectId={}&action=download&path=报告", studio.url, project.id);
    let bytes = reqwest::get(address).await.unwrap().error_for_status().unwrap().bytes().await.unwrap();
    let mut archive = zip::ZipArchive::new(Cursor::new(bytes)).unwrap();
    let mut names: Vec<_> =
        archive.file_names().map(|name| name.unwrap().into_owned()).filter(|name| !name.ends_with('/')).collect();
    names.sort();
    assert_eq!(names, ["a.txt", "deep/b.txt"]);
    let mut content = String::new();
    archive.by_name(&names[1]).unwrap().read_to_string(&mut content).unwrap();
    assert_eq!(content, "b");
}
