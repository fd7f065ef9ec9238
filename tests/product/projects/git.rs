//! The user's own Git commands in a project.

use crate::support::*;

async fn add_repository(studio: &Studio) -> Project {
    let project = studio.add_repository(&[("a.txt", "one\n"), ("b.txt", "b\n")], json!({})).await;
    project.git("config user.name Tester");
    project.git("config user.email tester@example.com");
    project
}

#[tokio::test]
async fn files_are_staged_committed_and_pushed_after_a_confirmation() {
    let studio = Studio::start(Engine::Sqlite).await;
    let plain = studio.add_project(&[]).await;
    studio.request("GET", &plain.route("/git")).await.refused(409, "not the top folder of a Git repository");
    let project = add_repository(&studio).await;
    let command = |name: &str, fields: Value| studio.post(&project.route(&format!("/git/{name}")), fields);
    project.write("a.txt", "one\ntwo\n");
    project.write("-新 *.txt", "new\n");
    project.write("-新 other.txt", "other\n");
    let status = studio.get(&project.route("/git")).await;
    assert_eq!([&status["branch"], &each(&status["files"], "staged")], [&json!("main"), &json!([false, false, false])]);
    assert_eq!(
        outline(&studio.get(&project.route("/git/diff")).await),
        ["added -新 *.txt", "added -新 other.txt", "modified a.txt"]
    );
    assert_eq!(project.git("diff --cached --name-only"), "", "looking stages nothing");

    command("commit", json!({ "message": "Nothing" })).await.refused(409, "nothing is staged");
    command("stage", json!({ "paths": ["a.txt", "-新 *.txt"] })).await.ok();
    command("stage", json!({ "paths": ["a.txt"], "staged": false })).await.ok();
    assert_eq!(outline(&studio.get(&project.route("/git/diff?staged=true")).await), ["added -新 *.txt"]);
    for _ in 0..2 {
        command("commit", json!({ "message": "--amend $(touch ran)" })).key("once").await.ok();
    }
    assert_eq!(project.git("log --format=%s"), "--amend $(touch ran)\nFirst");

    studio.request("GET", &project.route("/git/push")).await.refused(409, "no remote");
    let remote = tempfile::tempdir().unwrap();
    std::os::unix::fs::symlink(remote.path(), project.folder().join("backup")).unwrap();
    project.git("remote add origin backup");
    studio.request("GET", &project.route("/git/push")).await.refused(409, "not the top folder");
    git(remote.path(), "init -q --bare");
    let seen = studio.get(&project.route("/git/push")).await;
    assert_eq!(seen["url"], json!(remote.path().canonicalize().unwrap()));

    project.commit_all("Unseen");
    command("push", seen).await.refused(409, "not the one that was confirmed");
    assert_eq!(git(remote.path(), "branch"), "");
    command("push", studio.get(&project.route("/git/push")).await).await.ok();
    assert_eq!(git(remote.path(), "rev-parse main"), project.git("rev-parse HEAD"));
    let status = studio.get(&project.route("/git")).await;
    assert_eq!([&status["upstream"], &status["ahead"]], [&json!("origin/main"), &json!(0)]);
}

#[tokio::test]
async fn hooks_and_settings_that_an_agent_wrote_never_run_outside_the_sandbox() {
    let studio = Studio::start(Engine::Sqlite).await;
    let project = add_repository(&studio).await;
    let (outside, remote) = (tempfile::tempdir().unwrap(), tempfile::tempdir().unwrap());
    git(remote.path(), "init -q --bare");
    project.git(&format!("remote add origin {}", remote.path().display()));
    let script = format!(
        "#!/bin/sh\ntouch {}/escaped '{}/.git/ran' 2>/dev/null\n[ \"$1\" != filter ] || cat\n",
        outside.path().display(),
        project.folder().display()
    );
    project.write(".git/planted", script);
    let hooks = "pre-commit post-commit pre-push post-checkout post-merge post-index-change reference-transaction";
    let settings = "core.fsmonitor core.sshCommand core.pager diff.external diff.x.textconv credential.helper remote.origin.receivepack";
    let planting = format!(
        "chmod +x .git/planted; p=\"'$PWD/.git/planted'\"; mkdir -p .git/hooks; for h in {hooks}; do cp .git/planted .git/hooks/$h; done; \
         for s in {settings}; do git config $s \"$p\"; done; git config filter.x.clean \"$p filter\"; git config filter.x.smudge \"$p filter\"; \
         echo '* filter=x diff=x' > .gitattributes; echo two >> a.txt"
    );
    studio.work_in(&project, &planting).await;

    for read in ["/git", "/git/diff", "/git/diff?staged=true"] {
        studio.get(&project.route(read)).await;
    }
    studio.post(&project.route("/git/stage"), json!({})).await.ok();
    studio.post(&project.route("/git/commit"), json!({ "message": "Two" })).await.ok();
    studio.post(&project.route("/git/push"), studio.get(&project.route("/git/push")).await).await.ok();
    let session = studio.create(json!({ "projectId": project.id, "worktree": true })).await;
    studio.work(&session, "echo three >> a.txt").await;
    let worktree = studio.session(&session).await["worktreeId"].take();
    studio.post(&format!("/api/worktrees/{}/merge", text(&worktree)), json!({})).await.ok();
    assert_eq!(project.read("a.txt"), "one\ntwo\nthree\n");
    assert!(project.has(".git/ran") && !outside.path().join("escaped").exists());
}
