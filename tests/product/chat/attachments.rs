//! Files that are sent with a message.

use base64::prelude::{BASE64_STANDARD, Engine as _};

use crate::support::*;

on_both_engines! {
    two_images_of_one_name_each_keep_their_own_bytes,
    text_in_any_encoding_is_read_out_and_another_file_is_where_the_agent_can_open_it_until_erased,
}

fn file(name: &str, bytes: &[u8]) -> Value {
    json!({ "name": name, "content": BASE64_STANDARD.encode(bytes) })
}

async fn two_images_of_one_name_each_keep_their_own_bytes(engine: Engine) {
    let (studio, mut session) = (Studio::start(engine).await, "new".to_owned());
    let mut sent = Vec::new();
    for marker in [unique(), unique()] {
        let body =
            json!({ "sessionKey": session, "message": marker, "attachments": [file("image.png", marker.as_bytes())] });
        let turn = studio.send_with(body).await;
        studio.ended(&turn, "completed").await;
        session = turn.session;
        sent.push((turn.run, marker));
    }
    let follow_up = unique();
    studio.chat(&session, &follow_up).await;
    assert!(
        Rig::shared().prompts_with(&follow_up)[0].to_string().contains(&BASE64_STANDARD.encode(&sent[1].1)),
        "the latest is shown again"
    );
    for (run, marker) in sent {
        let seen = Rig::shared().prompts_with(&marker)[0].to_string();
        assert!(seen.contains(&format!("data:image/png;base64,{}", BASE64_STANDARD.encode(&marker))));
        let download = studio.request("GET", &format!("/api/runs/{run}/attachments/0")).await;
        assert!(download.header("content-disposition").ends_with("''image.png") && download.body == marker);
    }
}

async fn text_in_any_encoding_is_read_out_and_another_file_is_where_the_agent_can_open_it_until_erased(engine: Engine) {
    let (studio, marker) = (Studio::start(engine).await, unique());
    let note = "这是一个用国标编码保存的文件，里面写着今天要做的事情。";
    let report = format!("%PDF-1.4 {marker}");
    let files = [file("笔记.TXT", &encoding_rs::GBK.encode(note).0), file("../my report.pdf", report.as_bytes())];
    let sent =
        studio.send_with(json!({ "message": format!("{marker} [[say Got them.]]"), "attachments": files })).await;
    studio.ended(&sent, "completed").await;

    let prompt = Rig::shared().prompts_with(&marker).remove(0);
    let told = text(&items(&prompt["messages"]).last().unwrap()["content"]);
    let path = told.split(' ').find(|word| word.ends_with("my_report.pdf")).unwrap();
    assert!(told.contains(note), "{told}");
    let read =
        studio.chat(&sent.session, &format!("[[tool terminal {}]]", json!({ "command": format!("cat {path}") }))).await;
    assert!(text(&read["output"]).contains(&report), "{read}");

    let erased = studio.post(&format!("/api/sessions/{}/erase", sent.session), json!({})).await.ok();
    assert_eq!((&erased["unreached"], std::path::Path::new(path).exists()), (&json!([]), false));
}

#[tokio::test(flavor = "multi_thread")]
async fn a_text_beyond_the_window_is_given_by_its_start_and_its_path_even_after_a_change_of_backend() {
    let (studio, rig, marker) = (Studio::start(Engine::Sqlite).await, Rig::shared(), unique());
    studio.post("/api/backends", json!({ "id": "plain", "url": rig.get("MODEL_URL") })).await;
    let table = format!("{}{marker}", "a,b\n".repeat(200_000));
    let sent = studio.send_with(json!({ "backendOverride": "plain", "message": "[[say Fine.]]", "attachments": [file("big.csv", table.as_bytes())] })).await;
    studio.ended(&sent, "completed").await;
    studio.change(&sent.session, json!({ "backendOverride": "gateway" })).await.ok();
    let run = studio.chat(&sent.session, "and now?").await;
    let told = studio.get(&format!("/api/runs/{}/sent", text(&run["id"]))).await["history"][0]["content"].take();
    let path = text(&told).split(' ').find(|word| word.ends_with("/big.csv")).unwrap();
    assert!(text(&told).len() < 50_000 && std::fs::read_to_string(path).unwrap() == table);
}

#[tokio::test(flavor = "multi_thread")]
async fn what_is_too_large_for_the_gateway_is_refused_before_the_turn() {
    let studio = Studio::start(Engine::Sqlite).await;
    for (name, megabytes) in [("photo.png", 8), ("log.txt", 11)] {
        let body = json!({ "attachments": [file(name, &vec![b'a'; megabytes * 1_000_000])] });
        let reply = studio.post("/api/sessions/send", body).await;
        reply.refused(400, name);
        reply.refused(400, "10 MB");
    }
    assert_eq!(studio.head().await, 0);
    let large = studio.send_with(json!({ "attachments": [file("data.bin", &vec![1; 11_000_000])] })).await;
    studio.ended(&large, "completed").await;
}

#[tokio::test]
async fn a_file_that_a_reply_names_is_served_from_the_agents_folder_alone() {
    let (home, studio) = Home::with_studio().await;
    home.write("workspace/潮 汐.svg", "<svg/>");
    home.write("workspace/page.html", "<script></script>");
    home.write(".env", "KEY=secret");
    home.link("workspace/link.png", ".env");
    let session = studio.create(json!({})).await;
    let fetch = |path: &str| {
        let path = percent_encoding::utf8_percent_encode(path, percent_encoding::NON_ALPHANUMERIC);
        studio.request("GET", &format!("/api/sessions/{session}/file?path={path}"))
    };
    for path in
        ["潮 汐.svg", "./潮 汐.svg", "~/home/workspace/潮 汐.svg", &format!("{}/workspace/潮 汐.svg", home.0.display())]
    {
        let picture = fetch(path).await;
        assert_eq!((picture.header("content-type"), &picture.body), ("image/svg+xml", &json!("<svg/>")), "{path}");
        assert!(picture.header("content-security-policy").starts_with("sandbox"));
    }
    assert_eq!(fetch("page.html").await.header("content-type"), "application/octet-stream");
    for path in ["../.env", "link.png", "~/home/.env", &format!("{}/.env", home.0.display()), "absent.png", "."] {
        assert!((400..500).contains(&fetch(path).await.status), "{path}");
    }
}
