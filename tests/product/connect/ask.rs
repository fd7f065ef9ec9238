//! The command `ask`.

use std::path::Path;
use std::process::Stdio;

use tokio::io::{AsyncReadExt, AsyncWriteExt};

use super::requested;
use crate::support::*;

struct Ended {
    code: i32,
    output: String,
    errors: String,
}

fn begin(setup: &Setup, folder: &Path, arguments: &[&str]) -> tokio::process::Child {
    let mut command = setup.command();
    command.arg("ask").args(arguments).current_dir(folder);
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap()
}

async fn end(process: tokio::process::Child) -> Ended {
    let ended = tokio::time::timeout(PATIENCE, process.wait_with_output()).await.unwrap().unwrap();
    let said = |bytes| String::from_utf8(bytes).unwrap();
    Ended { code: ended.status.code().unwrap(), output: said(ended.stdout), errors: said(ended.stderr) }
}

async fn ask(setup: &Setup, arguments: &[&str]) -> Ended {
    end(begin(setup, Path::new("/"), arguments)).await
}

/// As a first run has it, where the command line finds the address and the token by itself.
async fn closed(setup: Setup) -> Studio {
    let mut studio = setup.closed().start().await;
    studio.token = Some(studio.setup.run(&["token"]).await.unwrap().trim().into());
    studio
}

#[tokio::test(flavor = "multi_thread")]
async fn in_a_room_it_follows_each_agent_and_fails_if_one_has() {
    let studio = closed(Setup::sqlite().await).await;
    let room = studio.create(json!({ "roomAgentIds": ["builtin-kai", "builtin-nova"] })).await;
    let both = ask(&studio.setup, &["--session", &room, "@all [[say Here]]"]).await;
    assert_eq!((both.code, both.output.lines().next()), (0, Some("Here")), "{}", both.errors);
    assert!(both.output.lines().count() > 1 && both.errors.contains("The next agent"), "{}", both.output);
    let shown = studio.setup.run(&["sessions", "show", &room]).await.unwrap();
    assert!(shown.contains("Nova:\n") && !shown.contains("│ (The user"), "{shown}");
    assert!(
        ask(&studio.setup, &["--session", &room, "--agent", "Ada", "Hi"]).await.errors.contains("not in this room")
    );
    assert_eq!(ask(&studio.setup, &["--session", &room, "@all [[fail 400]]"]).await.code, 1);
}

#[tokio::test(flavor = "multi_thread")]
async fn it_works_in_the_folders_project_with_piped_input_and_files_and_can_be_continued() {
    let (studio, marker) = (closed(Setup::sqlite().await).await, unique());
    let project = studio.add_project(&[("src/notes.txt", "from a file")]).await;
    let inside = project.folder().join("src");
    let message = format!("{marker} [[say Looking.]] {}[[then]][[say Done.]]", shell("touch made"));
    let mut process = begin(&studio.setup, &inside, &[&message, "--file", "notes.txt"]);
    process.stdin.take().unwrap().write_all("from a pipe 记".as_bytes()).await.unwrap();
    let first = end(process).await;
    assert_eq!((first.code, &*first.output), (0, "Looking.\n\nDone.\n"), "{}", first.errors);
    assert!(first.errors.contains("→ terminal touch made\n"), "{}", first.errors);
    assert!(project.folder().join("made").exists());
    let prompt = Rig::shared().prompts_with(&marker)[0].to_string();
    assert!(prompt.contains("from a file") && prompt.contains("from a pipe 记"), "{prompt}");

    let chat = requested(&studio, 0).await.session;
    assert!(first.errors.contains(&format!("--session {chat}")), "{}", first.errors);
    let elsewhere = ask(&studio.setup, &["Another", "chat"]).await;
    assert!(elsewhere.output == "echo: Another chat\n" && elsewhere.errors.contains("No project has this folder"));
    let by_id = ask(&studio.setup, &["--session", &chat, "--json", "[[say Two]]"]).await;
    let latest = end(begin(&studio.setup, &inside, &["--continue", "--json", "[[say Three]]"])).await;
    for (ended, reply) in [(by_id, "Two"), (latest, "Three")] {
        let run: Value = serde_json::from_str(&ended.output).unwrap();
        assert_eq!(json!([run["sessionKey"], run["status"], run["output"]]), json!([chat, "completed", reply]));
    }
    assert_eq!(studio.session(&chat).await["projectId"], project.id);
}

#[tokio::test(flavor = "multi_thread")]
async fn a_failure_has_its_cause_and_a_status_and_no_text_reaches_the_terminal_as_a_command() {
    let studio = Setup::sqlite().await.portable().start().await;
    let setup = &studio.setup;
    assert_eq!(setup.answering(&["ask"], "[[say From a pipe]]\n").await.unwrap(), "From a pipe\n");
    let hostile = "a\u{1b}]0;title\u{7}\u{9b}2J\u{202e}b";
    let said = ask(setup, &[&format!("[[say {hostile}]]")]).await;
    assert_eq!(said.output, "a\u{fffd}]0;title\u{fffd}\u{fffd}2J\u{fffd}b\n");
    let chat = requested(&studio, 1).await.session;
    let as_json = ask(setup, &["--json", &format!("[[say {hostile}]]")]).await.output;
    assert_eq!(serde_json::from_str::<Value>(&as_json).unwrap()["output"], hostile);
    for shown in
        [as_json, setup.run(&["sessions"]).await.unwrap(), setup.run(&["sessions", "show", &chat]).await.unwrap()]
    {
        assert!(shown.contains("title") && !shown.contains(['\u{1b}', '\u{7}', '\u{9b}', '\u{202e}']), "{shown:?}");
    }

    let nowhere = format!("http://127.0.0.1:{}", free_port());
    for (arguments, cause) in [
        (&["[[fail 400]]"][..], "400"),
        (&["--timeout", "1", STALL], "its time was up"),
        (&[], "give a message"),
        (&["Hi", "--file", "/no/such"], "/no/such cannot be attached"),
        (&["Hi", "--file", "/dev/zero"], "50 MB"),
        (&["Hi", "--session", "gone"], "no such session"),
        (&["Hi", "--session", ""], "not the id of a chat"),
        (&["Hi", "--agent", "Nobody"], "none of the agents"),
        (&["Hi", "--url", &nowhere], "no Studio answers"),
    ] {
        let failed = ask(setup, arguments).await;
        assert!(failed.code == 1 && failed.errors.contains(cause), "{arguments:?}: {}", failed.errors);
    }
    studio.post("/api/budgets", json!({ "scope": "global", "period": "total", "limitTokens": 1 })).await.created();
    let held = ask(setup, &["--unattended", "Hi"]).await;
    assert!(
        held.code == 1 && held.errors.contains("is used up") && held.errors.contains("a budget holds it"),
        "{}",
        held.errors
    );
}

#[tokio::test(flavor = "multi_thread")]
async fn at_a_terminal_it_asks_for_approvals_and_answers_and_ctrl_c_stops_the_turn() {
    let (rig, studio) = (Rig::shared(), closed(Setup::sqlite().await).await);
    let folder = rig.victim();
    let touch = |name: &str| shell(&format!("touch {}/{name}", folder.display()));
    let question = tool("ask_user", json!({ "question": "Which?", "choices": ["Red", "Blue"] }));
    let message = steps(&[&touch("one"), &touch("two"), &touch("three"), &question]);
    let mut terminal = studio.setup.at_terminal(&["ask", "--mode", "ask", &message]);
    // Keys that were pressed before a request is shown do not answer it.
    terminal.press("n\n");
    let asked = async |terminal: &Terminal, name: &str, times: usize| {
        terminal.showing(&format!("│ touch {}/{name}", folder.display())).await;
        until("it asks", async || terminal.showing("").await.matches("Allow it?").count() == times).await;
    };
    asked(&terminal, "one", 1).await;
    terminal.press("maybe\n");
    asked(&terminal, "one", 2).await;
    terminal.press("y\n");
    asked(&terminal, "two", 3).await;
    terminal.press("n\n");
    asked(&terminal, "three", 4).await;
    let sent = requested(&studio, 0).await;
    studio.approve(&studio.pending(&sent).await, "once").await.ok();
    terminal.showing("no longer waits").await;
    terminal.answer("Your answer:", "2").await;
    assert_eq!(terminal.exit_code().await, 0);
    assert_eq!(["one", "two", "three"].map(|name| folder.join(name).exists()), [true, false, true]);
    assert!(studio.results(&sent).await[3].contains("Blue"));

    for (number, message, shown) in [(1, STALL.to_owned(), "t1"), (2, touch("four"), "Allow it?")] {
        let mut terminal = studio.setup.at_terminal(&["ask", "--mode", "ask", &message]);
        terminal.showing(shown).await;
        terminal.press("\u{3}");
        assert_eq!(terminal.exit_code().await, 130);
        assert_eq!(studio.run(&requested(&studio, number).await).await["status"], "cancelled");
    }

    let unattended = ask(&studio.setup, &["--mode", "ask", "--unattended", &touch("five")]).await;
    assert!(unattended.code == 0 && unattended.output.contains("Nobody is there"), "{}", unattended.errors);
    let mut waiting = begin(&studio.setup, Path::new("/"), &["--mode", "ask", &touch("six")]);
    drop(waiting.stdin.take());
    let approval = studio.pending(&requested(&studio, 4).await).await;
    let id = text(&approval["id"]);
    assert!(studio.setup.run(&["approvals"]).await.unwrap().starts_with(&format!("{id}\t")));
    assert!(studio.setup.run(&["approvals", "show", id]).await.unwrap().contains("/six\n"));
    studio.setup.run(&["approvals", "approve", id]).await.unwrap();
    assert_eq!(end(waiting).await.code, 0);
    assert!(studio.setup.run(&["approvals", "deny", id]).await.is_err());
    assert_eq!(["four", "five", "six"].map(|name| folder.join(name).exists()), [false, false, true]);
}

#[tokio::test(flavor = "multi_thread")]
async fn a_reply_is_whole_and_not_repeated_when_studio_is_killed_in_its_middle() {
    let (rig, port) = (Rig::shared(), free_port().to_string());
    let (mut studio, folder) = (Setup::sqlite().await.with("PORT", &port).start().await, rig.victim());
    let message = format!("[[say Before]] {}[[then]][[say After]]", wait_while(&folder));
    let mut process = begin(&studio.setup, Path::new("/"), &["--no-stdin", &message]);
    let mut start = [0; 6];
    process.stdout.as_mut().unwrap().read_exact(&mut start).await.unwrap();
    until("the command runs", async || folder.join("in").exists()).await;
    studio.crash_and_restart().await;
    std::fs::remove_dir_all(&folder).unwrap();
    let ended = end(process).await;
    assert_eq!((&start, &*ended.output, ended.code), (b"Before", "\n\nAfter\n", 0), "{}", ended.errors);
}

#[tokio::test(flavor = "multi_thread")]
async fn a_remote_studio_takes_an_address_and_a_token_and_holds_it_to_its_scopes() {
    let owner = Setup::sqlite().await.portable().with("STUDIO_BASE_PATH", "/studio").start_as_owner().await;
    let member = owner.add_person("member", "member").await;
    let laptop = Setup::sqlite().await.closed().with("STUDIO_URL", &owner.url);
    let with = |token: &str| laptop.clone().with("STUDIO_TOKEN", token);
    for (setup, cause) in [
        (laptop.clone(), "wants a token"),
        (with("hst_wrong"), "does not accept this token"),
        (with(&member.make_token(&["read"]).await), "lacks the scope chat"),
        (with(&member.make_token(&["chat"]).await), "lacks the scope read"),
    ] {
        let refusal = setup.run(&["ask", "Hi"]).await.unwrap_err();
        assert!(refusal.contains(cause), "{refusal}");
    }
    assert_eq!(with(&member.make_token(&["read", "chat"]).await).run(&["ask", "Hi"]).await.unwrap(), "echo: Hi\n");
    let requests = member.events("type=run.requested").await;
    assert!(requests.len() == 1 && text(&requests[0]["actor"]).starts_with(&format!("token:{}", member.id)));
    assert_eq!(with(&owner.make_token(&["read"]).await).run(&["sessions"]).await.unwrap(), "");
}
