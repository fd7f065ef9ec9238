//! Going back in a chat, with its files, memory and skills.

use crate::support::*;

on_both_engines!(a_rewind_forks_the_chat_and_restores_files_memory_and_skills_together);

async fn a_rewind_forks_the_chat_and_restores_files_memory_and_skills_together(engine: Engine) {
    let rig = Rig::own(&[]).await;
    let (home, studio) = (rig.home(), Setup::new(engine, &rig).await.start().await);
    studio.post("/api/memory/write", json!({ "path": "memories/MEMORY.md", "content": "Likes coffee" })).await.ok();
    let project = studio.add_project(&[("a.txt", "0\n")]).await;
    let first = studio.work_in(&project, "echo 1 >> a.txt").await;
    let (at, session) = (studio.head().await, first.session.as_str());
    let skill = "---\nname: brewing\ndescription: How to brew tea.\n---\nWait three minutes.\n";
    let learning = steps(&[
        &tool("memory", json!({ "action": "add", "target": "memory", "content": "Likes tea" })),
        &tool("skill_manage", json!({ "action": "create", "name": "brewing", "content": skill })),
        &shell("echo 2 >> a.txt; echo b > b.txt; git push"),
    ]);
    studio.chat(session, &learning).await;
    studio.work(session, "echo 3 >> a.txt; echo c > c.txt").await;
    project.write("c.txt", "mine");
    assert!(home.read("memories/MEMORY.md").contains("tea") && home.has("skills/brewing/SKILL.md"));

    let path = format!("/api/sessions/{session}/rewind");
    let plan = studio.get(&format!("{path}?at={at}")).await;
    assert_eq!(
        [&plan["turns"], &plan["files"], &each(&plan["conflicts"], "path")],
        [&json!(2), &json!(["a.txt", "b.txt"]), &json!(["c.txt"])]
    );
    assert_eq!(items(&plan["learned"]).len(), 2, "{plan}");
    assert_eq!(each(&plan["irreversible"], "effect"), json!(["push"]));
    assert_eq!(project.read("a.txt"), "0\n1\n2\n3\n");

    let rewound = studio.post(&path, json!({ "at": at })).key("once").await;
    assert_eq!(rewound.status, 201, "{}", rewound.body);
    let restored = json!(["a.txt", "b.txt", "~/.hermes/memories/MEMORY.md", "~/.hermes/skills/brewing/SKILL.md"]);
    assert_eq!([&rewound.body["restored"], &rewound.body["conflicts"]], [&restored, &json!(["c.txt"])]);
    assert_eq!(
        [project.read("a.txt"), project.read("c.txt"), home.read("memories/MEMORY.md")],
        ["0\n1\n", "mine", "Likes coffee"]
    );
    assert!(!project.has("b.txt") && !home.has("skills/brewing/SKILL.md"));
    assert_eq!(studio.post(&path, json!({ "at": at })).key("once").await.body, rewound.body);
    let fork = text(&rewound.body["sessionKey"]);
    assert_eq!(items(&studio.get(&format!("/api/sessions/{fork}/turns")).await["turns"]).len(), 1);
    assert_eq!(studio.session(fork).await["projectId"], *project.id);

    studio.undo_again(&rewound.body).await;
    assert_eq!(project.read("a.txt"), "0\n1\n2\n3\n");
    assert!(home.read("memories/MEMORY.md").contains("tea") && home.has("skills/brewing/SKILL.md"));
}

#[tokio::test]
async fn a_fork_is_rewound_to_a_point_among_the_turns_that_it_has_inherited() {
    let studio = Studio::start(Engine::Sqlite).await;
    let project = studio.add_project(&[("a.txt", "0\n")]).await;
    let first = studio.work_in(&project, "echo 1 >> a.txt").await;
    let at = studio.head().await;
    studio.work(&first.session, "echo 2 >> a.txt").await;
    let fork = studio.fork(&first.session, json!({ "at": studio.head().await })).await;
    studio.work(&fork.session, "echo 3 >> a.txt").await;
    studio.work(&first.session, "touch parents").await;

    let rewound = studio.post(&format!("/api/sessions/{}/rewind", fork.session), json!({ "at": at })).await.body;
    assert_eq!((project.read("a.txt").as_str(), project.has("parents")), ("0\n1\n", true), "{rewound}");
    let turns = studio.get(&format!("/api/sessions/{}/turns", text(&rewound["sessionKey"]))).await;
    assert_eq!(each(&each(&turns["turns"], "run"), "id"), json!([first.run]));
}

#[tokio::test]
async fn a_turn_that_is_sent_again_after_a_rewind_finds_the_files_restored() {
    let studio = Studio::start(Engine::Sqlite).await;
    let project = studio.add_project(&[("a.txt", "0\n")]).await;
    let first = studio.work_in(&project, "echo 1 >> a.txt").await;
    let mut latest = studio.work(&first.session, "echo 2 >> a.txt").await;
    // The second time, it goes back over a turn of the fork and one that the fork has inherited.
    for (redone, content) in [(latest.run.clone(), "0\n1\n2\n"), (first.run.clone(), "0\n1\n")] {
        let path = format!("/api/sessions/{}/rewind", latest.session);
        let rewound = studio.post(&path, json!({ "redoRunId": redone })).await.body;
        assert_eq!(rewound["restored"], json!(["a.txt"]), "{rewound}");
        latest = Sent { session: text(&rewound["sessionKey"]).into(), run: text(&rewound["runId"]).into() };
        studio.ended(&latest, "completed").await;
        assert_eq!(project.read("a.txt"), content);
    }

    let going = studio.send(&latest.session, STALL).await;
    studio.speaking(&going).await;
    let path = format!("/api/sessions/{}/rewind", going.session);
    studio.post(&path, json!({ "redoRunId": latest.run })).await.refused(409, "still going on");
    studio.post(&path, json!({})).await.refused(400, "give at");
    studio.stop_turn(&going).await;
}
