//! Finding, paging through and exporting conversations.

use crate::support::*;

on_both_engines! {
    search_is_literal_in_any_script_and_case_and_forgets_what_is_removed,
    history_and_turns_page_both_ways_without_a_gap_or_a_repeat,
}

async fn search_is_literal_in_any_script_and_case_and_forgets_what_is_removed(engine: Engine) {
    let studio = Setup::new(engine, &Rig::shared()).await.portable().start().await;
    let texts = ["write to a@b about #12", "she said \"100%\" or_so \\", "请保存这段记忆", "ΟΔΟΣ Größe hunter2"];
    let mut sessions = Vec::new();
    for said in texts {
        sessions.push(text(&studio.chat("new", &format!("{said}[[say Noted.]]")).await["sessionKey"]).to_owned());
    }
    let search = async |query: &str| studio.get(&format!("/api/search?{query}")).await;
    let found = async |words: &str| {
        let results = search(&serde_urlencoded::to_string([("q", words)]).unwrap()).await["results"].take();
        items(&results)
            .iter()
            .map(|result| sessions.iter().position(|key| result["sessionKey"] == **key).unwrap())
            .collect::<Vec<_>>()
    };
    for (words, place) in [
        ("@", 0),
        ("#12", 0),
        ("\"", 1),
        ("0%", 1),
        ("_", 1),
        ("\\", 1),
        ("记忆", 2),
        ("忆", 2),
        ("οδος", 3),
        ("GRÖ", 3),
        ("sh", 1),
    ] {
        assert_eq!(found(words).await, [place], "{words}");
    }
    for words in ["忆记", "a%b", "write OR said", "'; --", " ", "\0"] {
        assert_eq!(found(words).await, [0_usize; 0], "{words}");
    }
    let first = search("q=noted&limit=5").await;
    let rest = search(&format!("q=noted&before={}", first["nextBefore"])).await;
    assert_eq!((items(&first["results"]).len(), items(&rest["results"]).len()), (5, 3));
    let reply = search(&format!("q=noted.&sessionKey={}", sessions[0])).await["results"][0].take();
    assert_eq!(
        (&reply["messageId"], &reply["snippet"]),
        (&studio.history(&sessions[0]).await[1]["id"], &json!("Noted."))
    );

    studio.post("/api/log/redact", json!({ "text": "hunter2" })).await.ok();
    studio.request("DELETE", &format!("/api/sessions?sessionKey={}", sessions[0])).await.ok();
    assert_eq!((found("hunter").await, found("größe").await, found("@").await), (vec![], vec![3], vec![]));
    assert!(!studio.setup.database.view("search").await.concat().contains("hunter"));
}

async fn history_and_turns_page_both_ways_without_a_gap_or_a_repeat(engine: Engine) {
    let studio = Setup::new(engine, &Rig::shared()).await.portable().start().await;
    let session = studio.create(json!({})).await;
    for number in 0..6 {
        studio.send(&session, &number.to_string()).await;
    }
    studio.chat(&session, "6").await;
    let (mut ids, mut before) = (Vec::new(), String::new());
    loop {
        let page = studio.get(&format!("/api/history?sessionKey={session}&limit=3&before={before}")).await;
        ids.splice(0..0, items(&each(&page["messages"], "id")).to_vec());
        let Some(next) = page["nextBefore"].as_str() else { break };
        before = next.to_owned();
    }
    assert_eq!((ids.len(), json!(ids)), (14, each(&studio.history(&session).await, "id")));
    studio.request("GET", &format!("/api/history?sessionKey={session}&before=nope")).await.refused(400, "before");

    let turns = async |query: String| studio.get(&format!("/api/sessions/{session}/turns?limit=4&{query}")).await;
    let first = turns("after=0".into()).await;
    let rest = turns(format!("after={}", first["nextAfter"])).await;
    assert_eq!((each(&first["turns"], "text"), &first["nextBefore"]), (json!(["0", "1", "2", "3"]), &Value::Null));
    assert_eq!((each(&rest["turns"], "text"), &rest["nextAfter"]), (json!(["4", "5", "6"]), &Value::Null));
    assert_eq!(turns(format!("before={}", rest["nextBefore"])).await["turns"], first["turns"]);
}

#[tokio::test(flavor = "multi_thread")]
async fn sessions_are_pinned_archived_browsed_and_exported() {
    let studio = Studio::start(Engine::Sqlite).await;
    let (long, short) =
        (studio.create(json!({ "label": "Long/计划" })).await, studio.create(json!({ "label": "Short" })).await);
    studio.chat(&long, r#"[[think Hm.]][[tool terminal {"command": "echo '```'"}]][[then]][[say Done.]]"#).await;
    studio.chat(&short, "hi").await;
    studio.change(&long, json!({ "archived": true })).await.ok();
    studio.change(&short, json!({ "pinned": true })).await.ok();
    let titles = async |read: &str| each(&studio.get(&format!("/api/{read}")).await["sessions"], "title");
    assert_eq!((titles("sessions").await, titles("sessions?pinned=false").await), (json!(["Short"]), json!([])));
    assert_eq!(titles("session-history?sort=tokens").await, json!(["Long/计划", "Short"]));
    assert_eq!(titles("session-history?kind=archived&q=LONG").await, titles("sessions?archived=true").await);
    let all = studio.get("/api/session-history?limit=1").await;
    assert_eq!(json!([all["total"], all["messages"], all["tokens"]]), json!([2, 5, 360]));

    let markdown = studio.request("GET", &format!("/api/sessions/{long}/export")).await;
    assert!(markdown.header("content-disposition").ends_with("Long_%E8%AE%A1%E5%88%92.md"));
    assert!(
        ["# Long/计划\n", "> Hm.", "````json", "\n\nDone.\n"].iter().all(|part| text(&markdown.body).contains(part)),
        "{}",
        markdown.body
    );
    let whole = studio.get(&format!("/api/sessions/{long}/export?format=json")).await;
    assert_eq!(whole["turns"], studio.get(&format!("/api/sessions/{long}/turns")).await["turns"]);
    studio.chat(&long, "again").await;
    assert_eq!(titles("sessions").await, json!(["Long/计划", "Short"]), "a message brings it back");
}
