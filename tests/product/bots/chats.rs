//! Telegram and Discord bots, against stand-ins for the platforms.

use crate::support::discord::{self, Discord};
use crate::support::telegram::{self, Telegram};
use crate::support::*;

on_both_engines!(a_restart_neither_loses_nor_repeats_a_message_and_one_node_holds_the_bot);

fn config(assistant: &Assistant, bot: Value, profile: Value) -> Value {
    json!({
        "agents": [assistant.fake("fake", "never")],
        "workspaces": [{ "id": "site", "path": assistant.home.0 }],
        "profiles": [profile],
        "bots": [bot],
    })
}

async fn on_telegram(engine: Engine, profile: Value) -> (Assistant, Telegram) {
    let (assistant, telegram) = (Assistant::new(engine).await, Telegram::start().await);
    let adapter = json!({ "token": telegram::TOKEN, "apiUrl": telegram.url });
    let bot = json!({ "channel": "telegram", "profileId": "p", "access": { "allowUsers": [7, "telegram:8"] }, "adapter": adapter });
    assistant.configure(config(&assistant, bot, profile));
    (assistant, telegram)
}

async fn session_of(studio: &Studio, chat: &str) -> String {
    let chats = studio.get("/api/assistant").await["bots"][0]["chats"].take();
    text(&items(&chats).iter().find(|known| known["chat"] == chat).unwrap()["sessionKey"]).to_owned()
}

#[tokio::test]
async fn a_bot_answers_and_refuses_in_its_language() {
    let (assistant, telegram) = (Assistant::new(Engine::Sqlite).await, Telegram::start().await);
    let adapter = json!({ "token": telegram::TOKEN, "apiUrl": telegram.url });
    let bot = json!({ "channel": "telegram", "profileId": "p", "language": "zh-CN", "access": { "allowUsers": [7] }, "adapter": adapter });
    assistant.configure(config(&assistant, bot, json!({ "id": "p" })));
    let _studio = assistant.setup.start().await;
    for (said, answer) in
        [("/cancel", "没有进行中的轮次"), ("/approve", "没有等待答复的请求"), ("/workspace moon", "不在可选范围内")]
    {
        telegram.say(7, said);
        telegram.shown(7, answer).await;
    }
}

#[tokio::test]
async fn a_chat_is_one_conversation_with_the_web_and_only_an_admitted_user_approves() {
    let ((assistant, telegram), rig) =
        (on_telegram(Engine::Sqlite, json!({ "id": "p", "defaultAgentId": "gateway" })).await, Rig::shared());
    let setup = assistant.setup.clone().with("HERMES_API_URL", &rig.get("HERMES_API_URL"));
    let (studio, victim) = (setup.with("HERMES_API_TOKEN", &rig.get("HERMES_API_TOKEN")).start().await, rig.victim());
    telegram.say(7, &remove(&victim));
    let question = telegram.shown(7, "rm -rf").await;
    let question =
        if question["reply_markup"].is_null() { telegram.shown(7, "asks for permission").await } else { question };
    telegram.press(9, &question, "Approve");
    telegram.shown(7, "add telegram:9 to access.allowUsers").await;
    assert!(victim.exists());
    telegram.press(7, &question, "Approve");
    assert!(telegram.shown(7, "Approved by telegram:7 (@user7)").await["reply_markup"].is_null());
    let session = session_of(&studio, "telegram:7").await;
    assert_eq!(studio.get("/api/approvals").await["approvals"][0]["decidedBy"], "telegram:7 (@user7)");
    until("the command has run", async || !victim.exists()).await;

    let sent = studio.send(&session, &format!("From the desk {}", remove(&rig.victim()))).await;
    telegram.shown(7, "Sent from Studio\n\nFrom the desk").await;
    telegram.shown(7, "Press a button").await;
    telegram.say(8, &format!("/approve {}", text(&studio.pending(&sent).await["id"])));
    telegram.shown(8, "no such approval").await;
    studio.deny(&studio.pending(&sent).await).await.ok();
    telegram.shown(7, "Denied in Studio").await;
    assert_eq!(studio.events("type=chat.refused").await[0]["actor"], "telegram:9 (@user9)");
    assert!(
        telegram.book.lock().breaches.is_empty()
            && !json!(studio.events("").await).to_string().contains("stand-in-secret")
    );
}

#[tokio::test]
async fn a_long_command_reaches_a_chat_whole_and_its_buttons_come_with_its_length() {
    let ((assistant, telegram), rig) =
        (on_telegram(Engine::Sqlite, json!({ "id": "p", "defaultAgentId": "gateway" })).await, Rig::shared());
    let setup = assistant.setup.clone().with("HERMES_API_URL", &rig.get("HERMES_API_URL"));
    let (_studio, victim) = (setup.with("HERMES_API_TOKEN", &rig.get("HERMES_API_TOKEN")).start().await, rig.victim());
    let command = format!("echo {}\u{202e}; rm -rf {}", "tide ".repeat(1000), victim.display());
    telegram.say(7, &format!("[[tool terminal {}]]", json!({ "command": command })));
    let last = telegram.shown(7, &format!("It has {} characters", command.chars().count())).await;
    assert!(telegram.texts(7).concat().contains(&format!("⟨U+202E⟩; rm -rf {}", victim.display())));
    telegram.press(7, &last, "Approve");
    until("the command has run", async || !victim.exists()).await;
}

#[tokio::test]
async fn commands_choose_the_agent_the_workspace_the_mode_and_the_model_and_files_become_attachments() {
    let profile = json!({ "id": "p", "enabledAgentIds": ["fake", "gateway"], "outputMode": "last_text", "tools": { "approvalMode": "auto" } });
    let (assistant, telegram) = on_telegram(Engine::Sqlite, profile).await;
    let studio = assistant.setup.start().await;
    until("the menu has the agent's command", async || {
        telegram.book.lock().commands.to_string().contains("fake__log_out")
    })
    .await;
    telegram.update("message", json!({ "of": "a shape that is not known" }));
    telegram.say(7, "/workspace@tide_bot");
    telegram.press(7, &telegram.shown(7, "default  (current)").await, "site");
    for (typed, answer) in [
        ("/new", "begun with fake, in the workspace site"),
        ("/agents", "fake running (current)"),
        ("/agent other", "has no agent other"),
        ("/modes", "plan"),
        ("/mode plan", "mode is now plan"),
        ("/model huge", "not one that the agent offers"),
        ("/model large", "model is now large"),
        ("/status", "Mode: plan\nModel: large"),
        ("/cancel", "No turn is under way"),
        ("/fake__log_out", "Heard /log-out"),
        ("ask", "You chose allow_once."),
    ] {
        telegram.say(7, typed);
        telegram.shown(7, answer).await;
    }
    assert!(!telegram.texts(7).concat().contains("make clean"));
    studio.post("/api/rules", json!({ "effect": "deny", "tool": "terminal", "pattern": "make *" })).await;
    telegram.say(7, "ask");
    telegram.shown(7, "You chose reject_once.").await;
    telegram.say(7, "hang");
    until("the agent has it", async || assistant.prompts("fake").last().unwrap() == "hang").await;
    telegram.say(7, "/cancel");
    telegram.shown(7, "Stopped.").await;
    for typed in ["hang", "/new", "/new", "say Afresh"] {
        telegram.say(7, typed);
    }
    telegram.shown(7, "Afresh").await;

    let size = |id: &str, width: u32| json!({ "file_id": id, "file_unique_id": id, "width": width, "height": width });
    telegram.send(7, json!({ "caption": "say Seen", "photo": [size("small", 90), size("big", 900)] }));
    telegram.shown(7, "Seen").await;
    assert_eq!(assistant.asked("fake", "session/prompt").pop().unwrap()["prompt"][1]["data"], "Y29udGVudHMgb2YgYmln");
    telegram.say(7, "/agent gateway");
    telegram.send(7, json!({ "caption": "[[say Read.]]", "document": { "file_id": "doc", "file_unique_id": "d", "file_name": "a.txt" } }));
    telegram.shown(7, "Read.").await;
    assert!(studio.history(&session_of(&studio, "telegram:7").await).await.to_string().contains("a.txt"));
    assert_eq!(telegram.book.lock().breaches, [""; 0]);
}

#[tokio::test]
async fn long_replies_are_split_and_grow_by_edits_and_a_pause_holds_up_only_its_own_chat() {
    let (assistant, telegram) = on_telegram(Engine::Sqlite, json!({ "id": "p" })).await;
    let studio = assistant.setup.start().await;
    studio.in_state("agents", "fake", "running").await;
    telegram.book.lock().throttle = Some((7, 1));
    telegram.say(7, "repeat 5000 😀");
    until("the second part is refused", async || telegram.book.lock().throttle.is_none()).await;
    telegram.say(8, "say Hello @everyone");
    let other = telegram.shown(8, "Hello").await;
    assert_eq!(other["entities"], json!([{ "type": "code", "offset": 6, "length": 9 }]));
    until("all three parts are there", async || telegram.texts(7).concat() == "😀".repeat(5000)).await;
    assert_eq!(telegram.texts(7).len(), 3);

    for prompt in ["repeat 4096 !", "code 600", "slow"] {
        telegram.say(8, prompt);
    }
    telegram.shown(8, "w29 done").await;
    let texts = telegram.texts(8);
    assert!(texts[1] == "!".repeat(4096) && texts.concat().matches("x = 12345").count() == 600 && texts.len() == 5);
    let edits = telegram.book.lock().edits;
    telegram.say(7, "slow");
    telegram.shown(7, "w29 done").await;
    assert!(telegram.book.lock().edits > edits && telegram.texts(7).len() == 4);
    assert_eq!(telegram.book.lock().breaches, [""; 0]);
}

async fn a_restart_neither_loses_nor_repeats_a_message_and_one_node_holds_the_bot(engine: Engine) {
    let (assistant, telegram) = on_telegram(engine, json!({ "id": "p" })).await;
    let mut first = assistant.setup.start().await;
    first.in_state("bots", "telegram", "running").await;
    let second = if engine == Engine::Postgres { Some(assistant.setup.start().await) } else { None };
    telegram.book.lock().forgets_offsets = true;
    telegram.book.lock().throttle = Some((7, 1));
    telegram.say(7, "repeat 9000 a");
    until("the second part is refused", async || telegram.book.lock().throttle.is_none()).await;
    if let Some(second) = &second {
        second.in_state("bots", "telegram", "standby").await;
    }
    let session = session_of(&first, "telegram:7").await;
    first.kill().await;
    telegram.say(7, "say Meanwhile");
    let studio = if let Some(second) = second { second } else { assistant.setup.start().await };
    telegram.shown(7, "Meanwhile").await;
    assert_eq!(telegram.texts(7).concat(), "a".repeat(9000) + "Meanwhile");
    let prompts = assistant.prompts("fake");
    let last_lines: Vec<_> = prompts.iter().filter_map(|prompt| prompt.lines().last()).collect();
    assert_eq!(last_lines, ["repeat 9000 a", "say Meanwhile"]);
    assert_eq!(session_of(&studio, "telegram:7").await, session);
}

#[tokio::test]
async fn a_discord_bot_serves_allowed_channels_and_their_threads_through_a_lost_connection_and_a_restart() {
    let (assistant, discord) = (Assistant::new(Engine::Sqlite).await, Discord::start().await);
    let adapter = json!({ "token": discord::TOKEN, "applicationId": 55, "publicKey": "00", "apiUrl": discord.url });
    let bot = json!({ "channel": "discord", "profileId": "p", "access": { "allowChats": ["discord:10:20"] }, "adapter": adapter });
    assistant.configure(config(&assistant, bot, json!({ "id": "p" })));
    let mut studio = assistant.setup.start().await;
    studio.in_state("bots", "discord", "running").await;
    let say = |channel, words| discord.say(channel, words, json!([]));
    say("21", "say Hello");
    discord.shown("21", "`discord:10:21`").await;
    say("30", "ask");
    discord.press(&discord.shown("30", "Press a button").await, "Approve");
    discord.shown("30", "You chose allow_once.").await;
    discord.shown("30", "Approved by `discord:7 (@user7)`").await;
    say("20", "ask");
    discord.shown("20", "`!approve`").await;
    until("it is on record as shown", async || studio.events("type=chat.posted").await.len() == 5).await;
    say("20", "!deny");
    discord.shown("20", "Denied by").await;
    discord.shown("20", "You chose reject_once.").await;

    discord.book.lock().drops_connection = true;
    until("the connection is lost", async || !discord.book.lock().drops_connection).await;
    let count = discord.book.lock().messages.len();
    discord.book.lock().throttle = Some(count + 1);
    say("20", "code 600");
    say("20", "say @everyone");
    discord.shown("20", "@everyone").await;
    assert_eq!(json!(discord.book.lock().messages).to_string().matches("x = 12345").count(), 600);
    until("all is on record", async || studio.events("type=chat.delivered").await.len() == 4).await;

    studio.kill().await;
    discord.say("20", "Read this", json!([{ "filename": "notes.txt", "url": format!("{}/notes.txt", discord.url) }]));
    let _studio = assistant.setup.start().await;
    until("the missed message is read", async || assistant.prompts("fake").concat().contains("High water at six."))
        .await;
    let book = discord.book.lock();
    assert_eq!((book.resumed, book.acknowledged, book.typing, &book.breaches), (1, 1, 1, &Vec::new()));
    assert_eq!(assistant.prompts("fake").len(), 5);
}

#[tokio::test]
async fn a_group_that_becomes_a_supergroup_keeps_its_session_and_its_admission() {
    let (assistant, telegram) = (Assistant::new(Engine::Sqlite).await, Telegram::start().await);
    let adapter = json!({ "token": telegram::TOKEN, "apiUrl": telegram.url });
    let bot = json!({ "channel": "telegram", "profileId": "p", "access": { "allowChats": [-5] }, "adapter": adapter });
    assistant.configure(config(&assistant, bot, json!({ "id": "p" })));
    let mut studio = assistant.setup.start().await;
    telegram.send_in_group(-5, json!({ "text": "say Before." }));
    telegram.shown(-5, "Before.").await;
    assert!(assistant.prompts("fake")[0].contains("Your reply is read in Telegram"));

    telegram.migrate(-5, -1005);
    telegram.send_in_group(-1005, json!({ "text": "say After." }));
    telegram.shown(-1005, "After.").await;
    until("it is noted as delivered", async || studio.events("type=chat.delivered").await.len() == 2).await;
    studio.crash_and_restart().await;
    telegram.send_in_group(-1005, json!({ "text": "say Still." }));
    telegram.shown(-1005, "Still.").await;
    assert_eq!(
        [studio.events("type=session.created").await.len(), studio.events("type=chat.moved").await.len()],
        [1, 1]
    );
}

#[tokio::test]
async fn a_question_is_answered_by_a_button_or_the_next_message_and_an_older_bot_keeps_full_until_it_is_changed() {
    let rig = Rig::shared();
    let (assistant, telegram) = on_telegram(Engine::Sqlite, json!({ "id": "p", "defaultAgentId": "gateway" })).await;
    let setup = assistant
        .setup
        .clone()
        .with("HERMES_API_URL", &rig.get("HERMES_API_URL"))
        .with("HERMES_API_TOKEN", &rig.get("HERMES_API_TOKEN"));
    let mut studio = setup.start().await;
    let ask = |question: &str| tool("ask_user", json!({ "question": question, "choices": ["Red", "Blue"] }));
    telegram.say(7, &steps(&[&ask("Walls?"), &ask("Doors?")]));
    telegram.press(7, &telegram.shown(7, "Walls?\n\nYour next message").await, "Blue");
    telegram.shown(7, "Doors?\n\nYour next message").await;
    until("the question counts as shown", async || {
        json!(studio.events("type=chat.posted").await)
            .to_string()
            .contains(text(&studio.get("/api/questions").await["questions"][1]["id"]))
    })
    .await;
    telegram.say(7, "Green");
    telegram.shown(7, "tool results").await;
    assert_eq!(each(&studio.get("/api/questions").await["questions"], "answer"), json!(["Blue", "Green"]));

    // As the last release stored it.
    studio.stop().await;
    setup.database.tamper("UPDATE events SET event_version = '1' WHERE event_type = 'chat.bound'").await;
    setup.run(&["rebuild"]).await.unwrap();
    let studio = setup.start().await;
    let outside = tempfile::tempdir().unwrap();
    for (name, mode) in [("before", json!("full")), ("after", Value::Null)] {
        assert_eq!(studio.get("/api/assistant").await["bots"][0]["mode"], mode);
        telegram.say(7, &steps(&[&writing(&outside.path().join(name)), &format!("[[say Tried {name}]]")]));
        telegram.shown(7, &format!("Tried {name}")).await;
        assert_eq!(outside.path().join(name).exists(), mode == "full");
        studio.request("POST", "/api/assistant/bots/telegram/default-mode").await.ok();
    }
}

#[tokio::test]
async fn the_agent_searches_chats_for_a_direct_message_and_not_for_a_group() {
    let (assistant, telegram, rig) = (Assistant::new(Engine::Sqlite).await, Telegram::start().await, Rig::shared());
    let (adapter, access) = (
        json!({ "token": telegram::TOKEN, "apiUrl": telegram.url }),
        json!({ "allowUsers": [7, 99], "allowChats": [-5] }),
    );
    let bot = json!({ "channel": "telegram", "profileId": "p", "access": access, "adapter": adapter });
    assistant.configure(config(&assistant, bot, json!({ "id": "p", "defaultAgentId": "gateway" })));
    let setup = assistant.setup.clone().with("HERMES_API_URL", &rig.get("HERMES_API_URL"));
    let studio = setup.with("HERMES_API_TOKEN", &rig.get("HERMES_API_TOKEN")).start().await;
    studio.chat("new", "seagull confidential [[say Noted]]").await;
    let search = tool("chat_search", json!({ "query": "seagull" }));
    telegram.say(7, &search);
    telegram.shown(7, "confidential").await;
    telegram.send_in_group(-5, json!({ "text": search }));
    telegram.shown(-5, "Other people can read").await;
    telegram.send_in_group(-5, json!({ "text": tool("session_search", json!({ "query": "seagull" })) }));
    telegram.shown(-5, "past chats are not searched").await;
    let group = studio.events("type=chat.bound").await.pop().unwrap();
    let typed = studio.send(text(&group["payload"]["sessionKey"]), &search).await;
    assert!(!studio.results(&typed).await.concat().contains("confidential"));
    assert!(!telegram.texts(-5).concat().contains("confidential"));
}
