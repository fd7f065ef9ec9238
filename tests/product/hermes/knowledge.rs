//! Knowledge pages as people keep them in a vault.

use crate::support::*;

#[tokio::test]
async fn front_matter_and_relative_links_make_edges_and_a_page_is_written_without_losing_anothers_edit() {
    let (home, studio) = Home::with_studio().await;
    let front =
        "---\nfamily: \"[[Roses]]\"\nsoil: [[Clay]]\npests:\n  - '[[Aphid|aphids]]'\ntags: [y, no, 3.10, 007]\n---\n";
    home.write("knowledge/plants/Apple.md", format!("{front}See [pruning](../how%20to/Pruning.md#winter)."));
    for page in ["Roses", "Clay", "Aphid", "how to/Pruning"] {
        home.write(&format!("knowledge/{page}.md"), "");
    }
    let read = studio.get("/api/knowledge/read?path=plants/Apple.md").await;
    assert_eq!(read["page"]["tags"], json!(["y", "no", "3.10", "007"]));
    assert_eq!(each(&read["links"], "path"), json!(["Roses.md", "Clay.md", "Aphid.md", "how to/Pruning.md"]));
    assert_eq!(items(&studio.get("/api/knowledge/graph").await["edges"]).len(), 4);

    let write = |body| studio.post("/api/knowledge/write", body);
    let version = write(json!({ "path": "new/Pear.md", "content": "[[Apple]]" })).await.ok()["version"].take();
    assert_eq!(studio.get("/api/knowledge/read?path=plants/Apple.md").await["backlinks"], json!(["new/Pear.md"]));
    write(json!({ "path": "new/Pear.md", "content": "" })).await.refused(409, "exists already");
    for (path, why) in [("../SOUL.md", "outside"), ("a.txt", ".md"), (".hidden/a.md", "would not be listed")] {
        write(json!({ "path": path, "content": "" })).await.refused(400, why);
    }
    home.write("knowledge/new/Pear.md", "theirs");
    write(json!({ "path": "new/Pear.md", "content": "mine", "version": version })).await.refused(409, "has changed");
    let version = studio.get("/api/knowledge/source?path=new/Pear.md").await["version"].take();
    write(json!({ "path": "new/Pear.md", "content": "mine", "version": version, "keepOld": true })).await.ok();
    assert_eq!(home.read("knowledge/new/Pear.md"), "mine");
    assert_eq!(each(&studio.get("/api/trash").await["items"], "path"), json!(["knowledge/new/Pear.md"]));
    assert_eq!(studio.events("type=file.written").await.len(), 2);
}
