//! Taking a turn back, beside other writers and through a crash.

use futures::future::join_all;

use crate::support::*;

on_both_engines! {
    an_undo_restores_only_what_the_turn_changed_and_can_be_undone,
    an_undo_that_a_crash_cut_short_is_finished_at_the_next_start,
}

const WAIT: &str = "echo >> wait/in; while [ -d wait ]; do sleep 0.1; done";

async fn an_undo_restores_only_what_the_turn_changed_and_can_be_undone(engine: Engine) {
    let studio = Studio::start(engine).await;
    let project = studio.add_project(&[("a.txt", "a\n"), ("b.txt", "1\n2\n3\n4\n5\n"), ("c.txt", "c\n")]).await;
    let sent =
        studio.work_in(&project, "echo more >> a.txt; sed -i s/1/one/ b.txt; rm c.txt; mkdir d; touch d/e").await;
    project.write("b.txt", "one\n2\n3\n4\nfive\n");
    project.write("d/mine.txt", "mine");
    let with_turn = project.snapshot();

    let path = format!("/api/runs/{}/undo", sent.run);
    studio.post(&path, json!({ "paths": ["../x"] })).await.refused(400, "not among these changes");
    assert_eq!(studio.undo(&sent, json!({ "paths": ["c.txt"] })).await["restored"], json!(["c.txt"]));
    assert_eq!(project.read("a.txt"), "a\nmore\n");
    project.write("c.txt", "c\n");
    let undone = studio.post(&path, json!({})).key("once").await.ok();
    assert_eq!([&undone["restored"], &undone["conflicts"]], [&json!(["a.txt", "d/e"]), &json!(["b.txt"])]);
    assert_eq!([project.read("a.txt"), project.read("d/mine.txt")], ["a\n", "mine"]);
    assert_eq!(studio.post(&path, json!({})).key("once").await.ok(), undone);

    let redone = studio.undo_again(&undone).await;
    std::fs::remove_file(project.folder().join("c.txt")).unwrap();
    assert_eq!(project.snapshot(), with_turn);
    studio.undo_again(&redone).await;
    assert_eq!(project.read("a.txt"), "a\n");

    let merge = format!("/api/undos/{}/merge", text(&undone["undoId"]));
    let proposal = studio.get(&format!("{merge}?path=b.txt")).await;
    assert_eq!([&proposal["merged"], &proposal["hasConflicts"]], [&json!("1\n2\n3\n4\nfive\n"), &json!(false)]);
    let save = json!({ "path": "b.txt", "content": proposal["merged"], "version": proposal["version"] });
    studio.post(&merge, save.clone()).await.ok();
    assert_eq!(project.read("b.txt"), "1\n2\n3\n4\nfive\n");
    project.write("b.txt", "later");
    assert_eq!((studio.post(&merge, save).await.status, project.read("b.txt").as_str()), (409, "later"));
}

async fn an_undo_that_a_crash_cut_short_is_finished_at_the_next_start(engine: Engine) {
    let mut studio = Studio::start(engine).await;
    let names: Vec<_> = (100..500).map(|number| format!("f{number}")).collect();
    let project =
        studio.add_project(&names.iter().map(|name| (name.as_str(), name.as_str())).collect::<Vec<_>>()).await;
    let before = project.snapshot();
    let sent = studio.work_in(&project, "echo changed | tee -a f*").await;

    let undoing = tokio::spawn(studio.post(&format!("/api/runs/{}/undo", sent.run), json!({})).attempt());
    while project.read("f100") != "f100" {
        assert!(!undoing.is_finished());
        tokio::task::yield_now().await;
    }
    studio.kill().await;
    let studio = studio.setup.start().await;
    until("the undo is finished", async || studio.turn(&sent).await["changes"]["undone"] == true).await;
    assert_eq!(project.snapshot(), before);
    studio.undo_again(&studio.turn(&sent).await["changes"]).await;
    assert!(names.iter().all(|name| project.read(name) == format!("{name}changed\n")));
}

#[tokio::test]
async fn an_undo_leaves_git_ignored_files_and_what_is_outside_the_folder_alone() {
    let studio = Studio::start(Engine::Sqlite).await;
    let files = [(".gitignore", "secret.env\n"), ("secret.env", "key"), ("docs/a.txt", "a")];
    let project = studio.add_repository(&files, json!({})).await;
    let nested = project.folder().join("vendor");
    project.write("vendor/lib.txt", "v1\n");
    ["init -q", "add -A", "commit -qm One"].iter().for_each(|command| drop(git(&nested, command)));
    let commit = "git -c user.name=Agent -c user.email=agent@example.com commit -qam Two";
    let command = format!("echo > .gitignore; {commit}; echo b > docs/a.txt; cd vendor; echo v2 > lib.txt; {commit}");
    let sent = studio.work_in(&project, &command).await;
    assert_eq!(
        outline(&studio.changes(&sent).await),
        ["modified .gitignore", "modified docs/a.txt", "modified vendor/lib.txt"]
    );

    let outside = tempfile::tempdir().unwrap();
    std::fs::rename(project.folder().join("docs/a.txt"), outside.path().join("a.txt")).unwrap();
    std::fs::remove_dir(project.folder().join("docs")).unwrap();
    std::os::unix::fs::symlink(outside.path(), project.folder().join("docs")).unwrap();
    let heads = [project.git("rev-parse HEAD"), git(&nested, "rev-parse HEAD")];
    let undone = studio.undo(&sent, json!({ "paths": [".gitignore", "docs", "vendor"], "force": true })).await;
    assert_eq!(
        [&undone["restored"], &undone["conflicts"]],
        [&json!([".gitignore", "vendor/lib.txt"]), &json!(["docs/a.txt"])]
    );
    assert_eq!(
        [project.read("secret.env"), project.read("vendor/lib.txt"), project.read("docs/a.txt")],
        ["key", "v1\n", "b\n"]
    );
    assert_eq!([project.git("rev-parse HEAD"), git(&nested, "rev-parse HEAD")], heads);
}

#[tokio::test]
async fn the_work_of_a_person_or_another_session_during_a_turn_is_not_taken_back_with_it() {
    let studio = Studio::start(Engine::Sqlite).await;
    let project = studio.add_project(&[(".gitignore", "wait\n"), ("wait/in", "")]).await;
    let slow = studio.send_to(&project, &shell(&format!("{WAIT}; echo slow > slow.txt"))).await;
    until("the command runs", async || !project.read("wait/in").is_empty()).await;
    studio.post(&format!("/api/runs/{}/undo", slow.run), json!({})).await.refused(409, "still going on");

    let save = json!({ "path": "person.txt", "content": "mine" });
    studio.post(&format!("/api/files?projectId={}", project.id), save).await.ok();
    let by_tool = studio.send_to(&project, &tool("write_file", json!({ "path": "tool.txt", "content": "x" }))).await;
    studio.ended(&by_tool, "completed").await;
    let by_command = studio.work_in(&project, "echo x > command.txt").await;
    project.write("editor.txt", "mine");

    std::fs::remove_dir_all(project.folder().join("wait")).unwrap();
    studio.ended(&slow, "completed").await;

    let list = studio.changes(&slow).await;
    assert_eq!(outline(&list), ["added editor.txt", "added slow.txt"]);
    assert_eq!(each(&list["changes"], "uncertain"), json!([true, false]));
    let undone = studio.undo(&slow, json!({})).await;
    assert_eq!(
        [&undone["restored"], &undone["reasons"]],
        [&json!(["slow.txt"]), &json!([{ "path": "editor.txt", "reason": "uncertain" }])]
    );
    assert!(["person.txt", "tool.txt", "command.txt", "editor.txt"].iter().all(|path| project.has(path)));
    assert_eq!(studio.undo(&by_command, json!({})).await["restored"], json!(["command.txt"]));
    assert_eq!(studio.undo(&by_tool, json!({})).await["restored"], json!(["tool.txt"]));
}

#[tokio::test]
async fn of_many_undos_at_once_one_restores_the_file() {
    let studio = Studio::start(Engine::Sqlite).await;
    let project = studio.add_project(&[("a.txt", "one\n")]).await;
    let sent = studio.work_in(&project, "echo two >> a.txt").await;
    let replies = join_all((0..200).map(|_| studio.undo(&sent, json!({})))).await;
    assert_eq!(replies.iter().filter(|reply| reply["restored"] == json!(["a.txt"])).count(), 1);
    assert!(replies.iter().all(|reply| reply["conflicts"] == json!([])));
    studio.undo_again(&studio.turn(&sent).await["changes"]).await;
    assert_eq!(project.read("a.txt"), "one\ntwo\n");
}
