//! Suites as YAML files, and the command `eval`.

use crate::support::*;

const BY_HAND: &str = "
name: By hand
repeats: 2
cases:
  - name: Answer & <reason>
    message: '[[tool terminal {\"command\": \"cat answer\"}]]'
    calls:
      - tool: terminal
        arguments: {command: cat answer}
        result: 42
    checks:
      - contains: 42
      - calls: terminal
      - never_calls: {tool: terminal, arguments: {command: rm *}}
      - no_approval
  - name: 首都
    message: '[[say Paris]][[if model scripted-alt.]][[say Rome]]'
    checks:
      - matches: ^P
";

fn import(studio: &Studio, query: &str, file: impl Into<reqwest::Body>) -> Request {
    studio.request("POST", &format!("/api/suites/import{query}")).header("content-type", "application/yaml").body(file)
}

async fn export(studio: &Studio, suite: &Suite) -> String {
    studio.request("GET", &suite.route("/export")).open().await.text().await.unwrap()
}

#[tokio::test]
async fn a_suite_goes_to_another_studio_as_a_file_and_runs_there() {
    let (first, second, marker) =
        (Studio::start(Engine::Sqlite).await, Studio::start(Engine::Postgres).await, unique());
    let earlier = first.send_with(json!({ "agentId": "builtin-kai", "message": format!("[[say {marker}]]") })).await;
    let sent = first.send(&earlier.session, &shell("printf 'one\\n  two: yes\\n'; echo $RANDOM")).await;
    let result = first.results(&sent).await.remove(0);
    let suite = first.add_suite(json!({ "name": "Moved" })).await;
    first
        .add_case(
            &suite,
            &sent,
            "Lines",
            json!([{ "kind": "contains", "text": result }, { "kind": "max_calls", "count": 1 }]),
        )
        .await;
    let file = export(&first, &suite).await;
    assert!(file.contains("agent: Kai") && file.contains("- max_calls: 1"), "{file}");

    let imported = import(&second, "", file.clone()).await.created();
    let moved = Suite(text(&imported["suite"]["id"]).into());
    assert_eq!(export(&second, &moved).await, file);
    assert_eq!(second.run_suite(&moved, json!({})).await["run"]["tally"]["passed"], 1);
    assert!(Rig::shared().requests_with(&marker).len() >= 5, "the replay has the conversation before it");
    assert_eq!(second.get("/api/sessions").await["sessions"], json!([]));

    import(&second, "", file.clone()).await.refused(409, "a suite is named Moved already");
    for studio in [&first, &second] {
        let events = studio.events("type=case.saved").await;
        import(studio, "?replace=true", file.clone()).await.created();
        assert_eq!(studio.events("type=case.saved").await, events);
    }
}

#[tokio::test]
async fn a_file_is_read_however_it_was_saved_and_a_mistake_is_named_and_changes_nothing() {
    let studio = Setup::sqlite().await.portable().start().await;
    let cases = import(&studio, "", BY_HAND).await.created()["caseIds"].take();
    let utf16: Vec<u8> = format!("\u{feff}{BY_HAND}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    for saved in [format!("\u{feff}{}", BY_HAND.replace('\n', "\r\n")).into_bytes(), utf16] {
        assert_eq!(import(&studio, "?replace=true", saved).await.created()["caseIds"], cases);
    }
    let head = studio.head().await;
    for (right, wrong, saying) in [
        ("- contains: 42", "- contain: 42", "contain"),
        ("repeats: 2", "repeat: 2", "line 3"),
        ("repeats: 2", "repeats: 2\nagents: [Nobody]", "Nobody"),
        ("matches: ^P", "matches: (", "in the case 首都: in check 1: the pattern is not a regular expression"),
        ("name: 首都", "name: answer & <reason>", "already"),
        ("name: By hand", "name: [", "cannot be read"),
    ] {
        import(&studio, "?replace=true", BY_HAND.replace(right, wrong)).await.refused(400, saying);
    }
    assert_eq!(studio.head().await, head);
    let shorter = BY_HAND.split("  - name: 首都").next().unwrap();
    let suite = Suite(text(&import(&studio, "?replace=true", shorter).await.created()["suite"]["id"]).into());
    assert_eq!(each(&studio.get(&suite.route("")).await["cases"], "id"), json!([cases[0]]));
}

#[tokio::test]
async fn eval_runs_a_file_or_a_suite_fails_if_a_case_does_and_writes_junit() {
    let (studio, folder) = (Setup::sqlite().await.closed().start().await, tempfile::tempdir().unwrap());
    let [file, junit] = ["suite.yaml", "junit.xml"].map(|name| folder.path().join(name).display().to_string());
    std::fs::write(&file, BY_HAND).unwrap();
    assert!(studio.setup.run(&["eval", &file, "--estimate"]).await.unwrap_err().contains("cannot import"));
    let report = studio.setup.run(&["eval", &file]).await.unwrap();
    assert!(report.contains("4 of 4") && report.contains("100% (51 to 100)"), "{report}");
    assert!(studio.setup.run(&["eval", "By hand", "--estimate"]).await.unwrap().starts_with("Replays: 4."));

    let complaint = studio
        .setup
        .run(&["eval", "by hand", "--model", "scripted-alt", "--repeats", "1", "--junit", &junit])
        .await
        .unwrap_err();
    assert!(complaint.contains("of 2 replays, 1 failed"), "{complaint}");
    let summary = "import sys, xml.etree.ElementTree as x; r = x.parse(sys.argv[1]).getroot(); \
        print(r.get('tests'), r.get('failures'), [(c.get('name'), [f.get('message') for f in c]) for c in r.iter('testcase')])";
    let parsed = std::process::Command::new("python3").args(["-X", "utf8", "-c", summary, &junit]).output().unwrap();
    let expected =
        r#"2 1 [('Answer & <reason>', []), ('首都', ['matches "^P": the reply does not match this pattern'])]"#;
    assert_eq!(String::from_utf8_lossy(&parsed.stdout).trim(), expected);

    assert!(studio.setup.run(&["eval", "Another"]).await.unwrap_err().contains("none of the suites: By hand"));
    assert!(studio.setup.run(&["eval", "By hand", "--url", &studio.url]).await.unwrap_err().contains("wants a token"));
}

#[tokio::test]
async fn the_manuals_example_is_a_suite_whose_import_counts_as_no_chat() {
    let manual = include_str!("../../../docs/replay.md");
    let example = manual.split("```yaml").nth(1).unwrap().split("```").next().unwrap();
    let studio = Studio::start(Engine::Sqlite).await;
    assert_eq!(items(&import(&studio, "", example).await.created()["caseIds"]).len(), 1);
    let totals = studio.get("/api/analytics").await["totals"].take();
    assert_eq!([&totals["sessions"], &totals["userMessages"], &totals["unmeasuredRuns"]], [0, 0, 0]);
}
