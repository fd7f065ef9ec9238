//! Each role calls every operation in the OpenAPI document with the ids of what it may not see. The operations, their
//! parameters and their bodies come from the document, so a new route is covered by itself.

use std::collections::BTreeSet;

use base64::Engine as _;
use base64::prelude::BASE64_STANDARD;
use futures::StreamExt;
use tokio::task::JoinHandle;

use crate::support::*;

on_both_engines!(no_role_gets_anything_of_anothers_from_any_operation);

/// Requests search for this. It begins each marker, so a reply that repeats the search is not taken for a leak.
const SEARCHED: &str = "marker";
/// In a private chat, which no role may see.
const PRIVATE: &str = "markerofachat";
/// In a project and its work, which admins may see.
const OF_PROJECT: &str = "markerofaproject";
/// It answers 500 when a registry is down, as they all are here.
const REGISTRY_SEARCH: &str = "/api/skills/hub-search";
const UNKNOWN_ID: &str = "01900000-0000-7000-8000-000000000000";

/// An id, with the names of the fields and of the path segments that take it.
struct Hidden {
    names: &'static str,
    id: String,
    marker: &'static str,
}

fn hidden(marker: &'static str, names: &'static str, id: impl Into<Value>) -> Hidden {
    let id = id.into();
    assert!(!id.is_null(), "no id for {names}");
    Hidden { names, id: id.as_str().map_or(id.to_string(), str::to_owned), marker }
}

/// Leaves one turn waiting for an approval, and one for an answer.
async fn have_private_chats(author: &Person) -> Vec<Hidden> {
    let chat = author.create(json!({ "label": PRIVATE })).await;
    author.change(&chat, json!({ "tags": [PRIVATE], "systemPrompt": PRIVATE })).await.ok();
    let file = json!({ "name": format!("{PRIVATE}.txt"), "content": BASE64_STANDARD.encode(PRIVATE) });
    let message = steps(&[&shell(&format!("echo {PRIVATE} > {PRIVATE}.txt")), &format!("[[say {PRIVATE}]]")]);
    let done = author.send_with(json!({ "sessionKey": chat, "message": message, "attachments": [file] })).await;
    author.ended(&done, "completed").await;
    let waiting = author.send_in("ask", &shell(&format!("echo {PRIVATE}"))).await;
    let asking = author.send("new", &tool("ask_user", json!({ "question": PRIVATE }))).await;
    let link = author.post(&format!("/api/sessions/{chat}/links"), json!({})).await.created();
    let snippet = author.post("/api/snippets", json!({ "name": PRIVATE, "text": PRIVATE })).await.created();
    let query = author.post("/api/analytics/queries", json!({ "name": PRIVATE, "sql": "SELECT 1" })).await.created();
    let token = author.post("/api/tokens", json!({ "name": "script", "scopes": ["read"] })).await.created();
    let replay = author.replay(&done, json!({})).await;
    author.ended(&replay, "completed").await;
    author
        .request("PUT", &format!("/api/runs/{}/rating", done.run))
        .json(&json!({ "thumb": "up", "note": PRIVATE }))
        .await
        .ok();
    let case = author.add_case(&author.add_suite(json!({})).await, &done, PRIVATE, json!([])).await;
    let event = author.events(&format!("type=run.requested&sessionKey={chat}")).await.remove(0);
    let private = |names, id: &Value| hidden(PRIVATE, names, id.clone());
    vec![
        private("approvals approvalId", &author.pending(&waiting).await["id"]),
        private("questions", &author.question(&asking).await["id"]),
        private("sessions sessionKey sessionKeys friendlyId sessionId memberSessionKey sourceId work id", &json!(chat)),
        private("sessions sessionKey", &json!(waiting.session)),
        private("runs runId redoRunId hermes-runs", &json!(done.run)),
        private("runs", &json!(waiting.run)),
        private("runs", &json!(replay.run)),
        private("cases caseIds", &case["id"]),
        private("inbox", &author.inbox_item("approval").await["id"]),
        private("links", &link["link"]["id"]),
        private("snippets", &snippet["snippet"]["id"]),
        private("queries", &query["query"]["id"]),
        private("tokens", &token["id"]),
        private("devices", &author.get("/api/me/devices").await["devices"][0]["id"]),
        private("log checkpoints", &event["position"]),
        private("correlationId", &event["correlationId"]),
    ]
}

async fn work_in_a_project(owner: &Studio, author: &Person) -> (Project, Vec<Hidden>) {
    let project =
        owner.add_repository(&[(&format!("{OF_PROJECT}.txt"), OF_PROJECT)], json!({ "name": OF_PROJECT })).await;
    owner.add_member(&project, author).await;
    let work = format!("{}[[then]][[say {OF_PROJECT}]]", shell(&format!("echo {OF_PROJECT} > made.txt")));
    let card = author
        .add_card(json!({ "title": OF_PROJECT, "description": work, "assignee": "kai", "projectId": project.id }))
        .await;
    let earlier = author.add_card(json!({ "title": OF_PROJECT, "projectId": project.id })).await;
    author.depend(&card, &earlier).await.ok();
    author.comment(&card, json!({ "text": OF_PROJECT })).await.created();
    author.post(&format!("/api/tasks/{card}/checklist"), json!({ "text": OF_PROJECT })).await.created();
    let file = json!({ "name": format!("{OF_PROJECT}.txt"), "content": BASE64_STANDARD.encode(OF_PROJECT) });
    author.post(&format!("/api/tasks/{card}/attachments"), file).await.created();
    author.set_column("todo", json!({ "projectId": project.id, "limit": 5 })).await.ok();
    let attempt = author.run_card(&card, "completed").await[0].take();
    let crew = author
        .add_crew_with(json!({ "name": OF_PROJECT, "members": [{ "persona": "kai" }], "projectId": project.id }))
        .await;
    let dispatch = author.dispatch(&crew, json!({ "task": format!("[[say {OF_PROJECT}]]") })).await;
    let step = author.finished(&dispatch, "completed").await["steps"][0].take();
    let job = author
        .add_job(json!({ "name": OF_PROJECT, "prompt": format!("[[say {OF_PROJECT}]]"), "projectId": project.id }))
        .await;
    let job_run = author.run_job(&job, "success").await;
    let turn = author.work_in(&project, &format!("echo {OF_PROJECT} > changed.txt")).await;
    let changed = author.events(&format!("sessionKey={}", turn.session)).await;
    let checkpoint = changed.iter().rfind(|event| text(&event["type"]).contains("checkpoint")).unwrap();
    let undo = author.undo(&turn, json!({})).await;
    for content in [OF_PROJECT, "replaced"] {
        author
            .post(
                &format!("/api/files?projectId={}", project.id),
                json!({ "path": format!("{OF_PROJECT}.md"), "content": content }),
            )
            .await
            .ok();
    }
    let suite = author.add_suite(json!({ "name": OF_PROJECT, "projectId": project.id })).await;
    author.add_case(&suite, &turn, "A case", json!([])).await;
    let suite_run = author.run_suite(&suite, json!({})).await;
    let trigger = author
        .add_trigger(json!({ "name": OF_PROJECT, "prompt": "{{note}}", "starts": "card", "projectId": project.id }))
        .await;
    author.started_by(&trigger, json!({ "note": OF_PROJECT })).await;
    let hook = json!({ "name": OF_PROJECT, "url": "https://hooks.invalid/", "eventTypes": ["crew.deleted"], "enabled": false });
    let webhook = author.post("/api/webhooks", hook).await.created();
    let trash = author.get(&format!("/api/trash?projectId={}", project.id)).await;
    let of_project = |names, id: &Value| hidden(OF_PROJECT, names, id.clone());
    let ids = vec![
        of_project("projects projectId work id", &json!(project.id)),
        of_project("tasks afterId dependsOn dependencies work id", &json!(card)),
        of_project("worktrees worktreeId", &author.get(&project.route("/worktrees")).await["worktrees"][0]["id"]),
        of_project("sessions sessionKey", &attempt["sessionKey"]),
        of_project("crews crewId work id", &crew["id"]),
        of_project("dispatches missions", &json!(dispatch)),
        of_project("sessions sessionKey sessionKeys", &step["sessionKey"]),
        of_project("runs runId", &step["runId"]),
        of_project("hermes-jobs jobId work id", &json!(job)),
        of_project("hermes-runs", &job_run["id"]),
        of_project("suites", &json!(suite.0)),
        of_project("suite-runs", &suite_run["run"]["id"]),
        of_project("triggers hooks", &json!(trigger.id)),
        of_project("trigger-deliveries", &author.deliveries(&trigger, 1).await[0]["id"]),
        of_project("webhooks", &webhook["webhook"]["id"]),
        of_project("undos", &undo["undoId"]),
        of_project("checkpoints log", &checkpoint["position"]),
        of_project("trash", &trash["items"][0]["id"]),
        of_project("workspace projectsDir path", &json!(project.folder())),
    ];
    (project, ids)
}

#[derive(Clone, Debug)]
struct Call {
    method: String,
    path: String,
    query: Vec<(String, String)>,
    body: Option<Value>,
    /// The hidden id that its path has.
    names: Option<String>,
}

impl Call {
    fn request(&self, person: &Studio) -> Request {
        let query = url::form_urlencoded::Serializer::new(String::new()).extend_pairs(&self.query).finish();
        let request = person.request(&self.method, &format!("{}?{query}", self.path));
        match &self.body {
            Some(body) => request.json(body),
            None => request,
        }
    }
}

struct Document {
    document: Value,
    head: u64,
}

impl Document {
    fn resolve<'a>(&'a self, schema: &'a Value) -> &'a Value {
        match (schema["$ref"].as_str(), schema["oneOf"].as_array()) {
            (Some(pointer), _) => self.resolve(self.document.pointer(&pointer[1..]).unwrap()),
            (_, Some(choices)) => self.resolve(choices.iter().find(|choice| choice["type"] != "null").unwrap()),
            _ => schema,
        }
    }

    /// Each with its schema, and whether it is required.
    fn fields(&self, schema: &Value) -> Vec<(String, Value, bool)> {
        let schema = self.resolve(schema);
        let is_required = |name: &str| schema["required"].as_array().is_some_and(|names| names.contains(&json!(name)));
        let own = schema["properties"]
            .as_object()
            .into_iter()
            .flatten()
            .map(|(name, field)| (name.clone(), field.clone(), is_required(name)));
        own.chain(schema["allOf"].as_array().into_iter().flatten().flat_map(|part| self.fields(part))).collect()
    }

    fn sample(&self, name: &str, schema: &Value) -> Value {
        let schema = self.resolve(schema);
        let kind = schema["type"].as_str().or(schema["type"][0].as_str()).unwrap_or("object");
        match (name, kind) {
            _ if schema["enum"].is_array() => schema["enum"][0].clone(),
            ("until", _) => json!(chrono::Utc::now().timestamp_millis() + 86_400_000),
            ("since" | "after", _) | (_, "integer" | "number") => json!(0),
            ("sql", _) => json!("SELECT * FROM analytics_messages"),
            (_, "string") => json!(SEARCHED),
            (_, "boolean") => json!(true),
            (_, "array") => json!([self.sample(name, &schema["items"])]),
            _ => {
                let fields =
                    self.fields(schema).into_iter().filter(|(name, _, is_required)| *is_required || name == "message");
                Value::Object(fields.map(|(name, field, _)| (name.clone(), self.sample(&name, &field))).collect())
            }
        }
    }

    /// One call for each hidden id that the operation can take anywhere, and one with none.
    fn calls(&self, method: &str, template: &str, operation: &Value, hidden: &[&Hidden]) -> Vec<Call> {
        let taking = |name: &str| -> Vec<String> {
            hidden.iter().filter(|it| it.names.split(' ').any(|known| known == name)).map(|it| it.id.clone()).collect()
        };
        let plain = |value: Value| value.as_str().map_or(value.to_string(), str::to_owned);
        let parameters = operation["parameters"].as_array().cloned().unwrap_or_default();
        let in_query: Vec<_> =
            parameters.iter().filter(|it| it["in"] == "query").map(|it| (text(&it["name"]), it)).collect();
        let always = in_query.iter().filter(|(name, it)| it["required"] == true || ["q", "after"].contains(name));
        let query = always.map(|(name, it)| ((*name).to_owned(), plain(self.sample(name, &it["schema"])))).collect();
        let schema = operation.pointer("/requestBody/content/application~1json/schema");
        let bare = Call {
            method: method.to_uppercase(),
            path: template.into(),
            query,
            body: schema.map(|schema| self.sample("", schema)),
            names: None,
        };

        let (mut calls, segments) = (vec![bare], template.split('/').collect::<Vec<_>>());
        for pair in segments.windows(2).filter(|pair| pair[1].starts_with('{')) {
            let schema =
                &parameters.iter().find(|it| it["name"] == pair[1].trim_matches(['{', '}'])).unwrap()["schema"];
            let (mut ids, sample) = (taking(pair[0]), self.sample("", schema));
            let is_first = calls.iter().all(|call| call.path == template);
            if ids.is_empty() && is_first && sample == SEARCHED {
                ids = hidden
                    .iter()
                    .map(|it| it.id.clone())
                    .filter(|id| !id.contains('/'))
                    .collect::<BTreeSet<_>>()
                    .into_iter()
                    .collect();
            }
            let filled = |call: &Call, id: Option<&String>| Call {
                path: call.path.replace(pair[1], id.unwrap_or(&plain(sample.clone()))),
                names: call.names.clone().or(id.cloned()),
                ..call.clone()
            };
            calls = calls
                .iter()
                .flat_map(|call| {
                    if ids.is_empty() {
                        vec![filled(call, None)]
                    } else {
                        ids.iter().map(|id| filled(call, Some(id))).collect()
                    }
                })
                .collect();
        }
        for call in calls.clone() {
            let with = |name: &str, value: String| {
                let others = call.query.iter().filter(|(other, _)| other != name).cloned();
                Call { query: others.chain([(name.to_owned(), value)]).collect(), ..call.clone() }
            };
            for (name, parameter) in &in_query {
                let mut values = taking(name);
                match self.resolve(&parameter["schema"]) {
                    _ if *name == "at" => values.push(self.head.to_string()),
                    schema if schema["type"] == "boolean" => values.push("true".into()),
                    schema => values.extend(schema["enum"].as_array().into_iter().flatten().cloned().map(plain)),
                }
                calls.extend(values.into_iter().map(|value| with(name, value)));
            }
            for (name, field, _) in schema.map(|schema| self.fields(schema)).unwrap_or_default() {
                for id in taking(&name) {
                    let mut call = call.clone();
                    call.body.as_mut().unwrap()[&name] =
                        if self.sample("", &field).is_array() { json!([id]) } else { json!(id) };
                    calls.push(call);
                }
            }
        }
        calls
    }

    fn operations(&self) -> Vec<(&str, &str, &Value)> {
        let paths = self.document["paths"].as_object().unwrap().iter();
        let all = paths.flat_map(|(path, methods)| {
            methods.as_object().unwrap().iter().map(move |(method, it)| (method.as_str(), path.as_str(), it))
        });
        let mut all: Vec<_> = all.collect();
        all.sort_by_key(|(_, path, _)| path.ends_with("/logout"));
        all
    }
}

/// The status, and the task that reads the headers and the body. A stream's ends when the server stops.
async fn make(call: &Call, person: &Studio) -> (u16, JoinHandle<String>) {
    let response = call.request(person).open().await;
    let status = response.status().as_u16();
    let read = async move {
        let (mut all, mut chunks) = (format!("{:?}", response.headers()).into_bytes(), response.bytes_stream());
        while let Some(Ok(chunk)) = chunks.next().await {
            all.extend(chunk);
        }
        String::from_utf8_lossy(&all).into_owned()
    };
    (status, tokio::spawn(read))
}

#[derive(Default)]
struct Walk {
    faults: Vec<String>,
    replies: Vec<(Call, JoinHandle<String>)>,
}

/// `for_account` is a second login of the same person, which the walk ends.
async fn walk(document: &Document, role: &str, person: &Studio, for_account: &Studio, hidden: &[&Hidden]) -> Walk {
    let mut walk = Walk::default();
    let is_admin = ["admin", "owner"].contains(&role);
    for (method, template, operation) in document.operations() {
        let requires = text(&operation["x-requires"]);
        // An admin may change the machine and look into a chat, so those commands are left to their own tests.
        if is_admin && requires == "admin" && method != "get" {
            continue;
        }
        let is_barred =
            !is_admin && requires == "admin" || role == "viewer" && !["public", "account", "read"].contains(&requires);
        let person = if requires == "account" { for_account } else { person };
        for call in
            document.calls(method, template, operation, hidden).into_iter().take(if is_barred { 1 } else { usize::MAX })
        {
            let (status, reply) = make(&call, person).await;
            let mut is_right = if is_barred {
                status == 403
            } else {
                (status != 500 || template == REGISTRY_SEARCH) && (status != 401 || requires == "public")
            };
            if let Some(id) = call.names.as_ref().filter(|_| status != 404) {
                let unknown = if id.len() < 10 { "999999999" } else { UNKNOWN_ID };
                let (of_unknown, _) =
                    make(&Call { path: call.path.replace(id, unknown), ..call.clone() }, person).await;
                is_right &= status == of_unknown;
            }
            if !is_right {
                walk.faults.push(format!("{role}: {status} for {call:?}"));
            }
            walk.replies.push((call, reply));
        }
    }
    for view in items(&person.get("/api/analytics/schema").await["views"]) {
        let body = Some(json!({ "sql": format!("SELECT * FROM {}", text(&view["name"])) }));
        let call =
            Call { method: "POST".into(), path: "/api/analytics/sql".into(), query: Vec::new(), body, names: None };
        let (status, reply) = make(&call, person).await;
        assert_eq!(status, 200);
        walk.replies.push((call, reply));
    }
    walk
}

async fn no_role_gets_anything_of_anothers_from_any_operation(engine: Engine) {
    let rig = Rig::own(&[]).await;
    let nowhere = format!("http://127.0.0.1:{}", free_port());
    let registries = ["CLAWHUB", "SKILLSMP", "SKILLS_SH", "GITHUB_API", "GITHUB_FILES", "NOUS_PORTAL"];
    let setup = registries
        .iter()
        .fold(Setup::new(engine, &rig).await, |setup, name| setup.with(&format!("STUDIO_{name}_URL"), &nowhere));
    let mut owner = setup.with("STUDIO_MAX_STREAMS", "1000").start_as_owner().await;
    let author = owner.add_person("author", "member").await;
    let (_project, mut hidden) = work_in_a_project(&owner, &author).await;
    hidden.extend(have_private_chats(&author).await);
    let document = Document { document: owner.get("/api/openapi.json").await, head: owner.head().await };

    // The same reads by the author show that the walk reaches what it looks for.
    let mut own = Vec::new();
    for (method, template, operation) in document.operations().into_iter().filter(|(method, ..)| *method == "get") {
        for call in document.calls(method, template, operation, &hidden.iter().collect::<Vec<_>>()).into_iter().take(8)
        {
            own.push((template, make(&call, &author).await.1));
        }
    }
    let mut walks = Vec::new();
    for role in ["viewer", "member", "admin", "owner"] {
        let name = format!("a {role}");
        let person = owner.add_person(&name, role).await;
        let unseen: Vec<_> =
            hidden.iter().filter(|it| it.marker == PRIVATE || ["viewer", "member"].contains(&role)).collect();
        let before = author.head().await;

        let mut walk = walk(&document, role, &person, &owner.sign_in(&name).await, &unseen).await;
        for event in author.events("").await.iter().filter(|event| event["position"].as_u64() > Some(before)) {
            if text(&event["actor"]).contains(&person.id)
                && unseen.iter().any(|it| it.id.len() > 10 && event.to_string().contains(&it.id))
            {
                walk.faults.push(format!("{role} has appended {event}"));
            }
        }
        // The streams that the walk has opened are still open, and must pass over this too.
        let mut live = person.request("GET", "/api/log/stream").stream().await;
        author.chat("new", &format!("[[say {PRIVATE}]]")).await;
        person.patch("/api/me", json!({ "name": format!("the {role}") })).await.ok();
        while live.next().await.data["type"] != "user.renamed" {}
        walks.push((role, unseen, walk));
    }
    owner.kill().await;

    let mut revealing = BTreeSet::new();
    for (template, reply) in own {
        revealing.extend(reply.await.unwrap().contains(PRIVATE).then_some(template));
    }
    assert!(revealing.len() >= 25, "the author finds their own marker only in {revealing:?}");
    let mut faults = Vec::new();
    for (role, unseen, walk) in walks {
        faults.extend(walk.faults);
        for (call, reply) in walk.replies {
            let reply = reply.await.unwrap();
            if let Some(at) = unseen.iter().find_map(|it| reply.find(it.marker)) {
                let around = String::from_utf8_lossy(&reply.as_bytes()[at.saturating_sub(120)..at + PRIVATE.len()]);
                faults.push(format!("{role}: {call:?} shows {around}"));
            }
        }
    }
    assert!(faults.is_empty(), "{} faults:\n{}", faults.len(), faults.join("\n"));
}
