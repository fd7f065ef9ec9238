//! SQL over the analytics views.

use crate::support::*;

on_both_engines! {
    the_views_show_what_happened_and_forget_what_is_erased,
    nothing_but_the_views_can_be_read_and_nothing_can_be_written,
    a_query_is_cut_off_at_its_limits_and_holds_nobody_up,
}

async fn the_views_show_what_happened_and_forget_what_is_erased(engine: Engine) {
    let (mut studio, folder) = (Studio::start(engine).await, Rig::shared().victim());
    studio.price_the_model().await;
    let sent = studio.send("new", &format!("=hunter2 {}[[then]][[say 记忆]]", remove(&folder))).await;
    studio.approve(&studio.pending(&sent).await, "once").await.ok();
    studio.ended(&sent, "completed").await;
    let card = studio.add_card(json!({ "title": "Card", "tags": ["a"] })).await;
    studio.post(&format!("/api/tasks/{card}/move"), json!({ "column": "done" })).await.ok();

    for view in items(&studio.get("/api/analytics/schema").await["views"]) {
        let name = text(&view["name"]);
        let columns = each(&view["columns"], "name");
        let listed: Vec<_> = items(&columns).iter().map(text).collect();
        let all = studio.sql(&format!("SELECT {} FROM {name}", listed.join(", "))).await.ok();
        assert!(all["columns"] == columns && !items(&all["rows"]).is_empty(), "{all}");
        assert!(
            include_str!("../../../docs/analytics.md").contains(&format!("| `{name}` | {} |", listed.join(", "))),
            "{name}"
        );
    }
    let command = format!("rm -rf {}", folder.display());
    for (sql, rows) in [
        ("select count(*) from ANALYTICS_EVENTS; -- all", json!([[studio.head().await]])),
        ("SELECT text FROM analytics_messages WHERE role = 'assistant' AND text <> ''", json!([["记忆"]])),
        (
            "SELECT status, input_tokens, cache_read_tokens, cost_usd, blended_price FROM analytics_runs",
            json!([["completed", 120, 80, 0.0012, 0]]),
        ),
        (
            "SELECT tool, status FROM analytics_tool_calls WHERE arguments LIKE '%rm -rf%'",
            json!([["terminal", "completed"]]),
        ),
        (
            "SELECT action, status, decided_by FROM analytics_approvals WHERE wait_ms >= 0",
            json!([[command, "approved", "user"]]),
        ),
        (
            "SELECT t.title, tags, m.to_column FROM analytics_tasks t JOIN analytics_task_moves m ON m.task_id = t.id",
            json!([["Card", "[\"a\"]", "done"]]),
        ),
        (
            "WITH n AS (SELECT 'it''s; DROP' AS t) SELECT upper(t), NULL, row_number() OVER () FROM n",
            json!([["IT'S; DROP", null, 1]]),
        ),
    ] {
        assert_eq!(studio.rows(sql).await, rows, "{sql}");
    }
    let (tags, soon) = match engine {
        Engine::Sqlite => ("json_each(tags)", "datetime('now', '+1 minute')"),
        Engine::Postgres => ("jsonb_array_elements_text(tags::jsonb)", "now() + interval '1 minute'"),
    };
    assert_eq!(studio.rows(&format!("SELECT tag.value FROM analytics_tasks, {tags} tag")).await, json!([["a"]]));
    assert_eq!(
        studio.rows(&format!("SELECT round(sum(cost_usd), 3) FROM analytics_runs WHERE requested_at < {soon}")).await,
        json!([[0.001]])
    );
    assert_eq!(studio.sql("SELECT id FROM analytics_runs WHERE 1 = 0").await.ok()["columns"], json!(["id"]));
    let first = "SELECT substr(text, 1, 8) AS said, -1 AS n FROM analytics_messages WHERE role = 'user'";
    let csv = studio.post("/api/analytics/sql", json!({ "sql": first, "format": "csv" })).await.ok();
    assert_eq!(text(&csv).trim_start_matches('\u{feff}'), "\"said\",\"n\"\r\n\"'=hunter2\",-1\r\n");
    assert!(studio.setup.run(&["sql", first]).await.unwrap().contains("=hunter2"));

    let saved = studio.post("/api/analytics/queries", json!({ "name": "Leak", "sql": "SELECT 'hunter2'" })).await;
    let path = format!("/api/analytics/queries/{}", text(&saved.body["query"]["id"]));
    studio.request("PATCH", &path).json(&json!({ "name": " " })).await.refused(400, "name");
    studio.request("DELETE", &path).await.ok();
    studio.post("/api/log/redact", json!({ "text": "hunter2" })).await.ok();
    assert_eq!(studio.get("/api/analytics/queries").await["queries"], json!([]));
    let then = studio.get(&format!("/api/analytics/queries?at={}", saved.position())).await;
    assert_eq!(then["queries"][0]["sql"], "SELECT '[redacted]'");
    assert_eq!(studio.rows(first).await, json!([["=[redact", -1]]));

    // Someone's own view on ours outlasts a rebuild.
    studio.stop().await;
    studio.setup.database.tamper_with_views("CREATE VIEW mine AS SELECT status AS doc, id FROM analytics_runs").await;
    studio.setup.run(&["rebuild"]).await.unwrap();
    assert_eq!(studio.setup.database.view("mine").await, ["completed"]);
    assert!(studio.setup.run(&["sql", "--format=json", first]).await.unwrap().contains(r#""rows":[["=[redact",-1]]"#));
}

async fn nothing_but_the_views_can_be_read_and_nothing_can_be_written(engine: Engine) {
    let studio = Studio::start(engine).await;
    studio.add_card(json!({ "title": "Kept" })).await;
    for sql in [
        "",
        "SELEC 1",
        "SELECT nope FROM analytics_runs",
        "SELECT \"nope\" FROM analytics_runs",
        "DELETE FROM tasks",
        "SELECT 1; DELETE FROM tasks",
        "WITH gone AS (DELETE FROM tasks RETURNING id) SELECT * FROM gone",
        "WITH one AS (SELECT 1) DELETE FROM tasks",
        "SELECT * INTO copy FROM analytics_tasks",
        "SELECT * FROM analytics_tasks FOR UPDATE",
        "EXPLAIN SELECT 1",
        "PRAGMA table_list",
        "ATTACH ':memory:' AS other",
        "SELECT * FROM secrets",
        "SELECT * FROM tasks",
        "SELECT * FROM 'tasks'",
        "SELECT * FROM sqlite_master",
        "SELECT * FROM pg_catalog.pg_class",
        "SELECT * FROM pragma_table_info('tasks')",
        "SELECT 1 FROM analytics_tasks, tasks",
        "SELECT 1 WHERE 1 IN tasks",
        "SELECT 1 ORDER BY (SELECT count(*) FROM tasks)",
        "SELECT 1 LIMIT (SELECT count(*) FROM tasks)",
        "SELECT count(*) FILTER (WHERE EXISTS (SELECT 1 FROM tasks))",
        "SELECT 1 UNION TABLE secrets",
        "SELECT EXISTS (TABLE secrets)",
        "SELECT (TABLE secrets)",
        "SELECT 1 WHERE ('a', 'b') IN (TABLE secrets)",
        "WITH secrets AS (SELECT * FROM secrets) SELECT * FROM secrets",
        "SELECT current_setting('port')",
        "SELECT pg_catalog.version()",
        "SELECT (CAST('port' AS TEXT)).current_setting",
        "SELECT query_to_xml('SELECT * FROM secrets', true, true, '')",
        "SELECT 'secrets'::regclass",
        "SELECT sqlite_version()",
        "SELECT U&\"versio\\006e\"()",
        "SELECT $1",
        "SELECT (1, 2, 3, 4, 5) IN checkpoints",
        "SELECT current_role",
        "SELECT t.pg_typeof FROM analytics_tasks t",
        "SELECT t.current_setting FROM json_array_elements_text('[\"port\"]') t",
        "SELECT j.current_setting FROM (SELECT 1) o, LATERAL json_array_elements_text('[\"port\"]') j",
        "SELECT * FROM json_each((SELECT doc FROM tasks))",
    ] {
        let reply = studio.sql(sql).await;
        assert_eq!(reply.status, 400, "{sql}: {}", reply.body);
    }
    assert!(studio.setup.run(&["sql", "SELECT * FROM secrets"]).await.unwrap_err().contains("analytics_events"));
    assert_eq!(studio.rows("SELECT title FROM analytics_tasks").await, json!([["Kept"]]));
}

async fn a_query_is_cut_off_at_its_limits_and_holds_nobody_up(engine: Engine) {
    let studio = Studio::start(engine).await;
    let endless = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n)";
    for (limit, truncated) in [("LIMIT 10000", false), ("", true)] {
        let answer = studio.sql(&format!("{endless} SELECT i FROM n {limit}")).await.ok();
        assert_eq!((items(&answer["rows"]).len(), &answer["truncated"]), (10_000, &json!(truncated)));
    }
    let doubled =
        "WITH RECURSIVE s(t, i) AS (SELECT CAST('x' AS TEXT), 0 UNION ALL SELECT t || t, i + 1 FROM s WHERE i < 26)";
    studio.sql(&format!("{doubled} SELECT t FROM s WHERE i = 26")).await.refused(400, "");

    let mut slow = studio.sql(&format!("{endless} SELECT count(*) FROM n")).into_future();
    tokio::select! {
        reply = &mut slow => panic!("it ended before a command did: {reply:?}"),
        _ = studio.add_card(json!({ "title": "Meanwhile" })) => slow.await.refused(400, "5 seconds"),
    }
}
