//! What a user does with crews and missions.

use serde_json::{Value, json};

use super::chat::Sent;
use super::http::Request;
use super::studio::Studio;
use super::{eventually, items, text};

/// Makes the scripted model answer with this plan, and leaves the directives inside it for the workers.
pub fn planning(tasks: Value) -> String {
    let plan = json!({ "tasks": tasks }).to_string().replace("[[", r"\u005b\u005b").replace("]]", r"\u005d\u005d");
    format!("[[say Here is my plan {{as asked}}: ```json {plan} ``` Shall we?]]")
}

pub fn step<'a>(dispatch: &'a Value, id: &str) -> &'a Value {
    items(&dispatch["steps"]).iter().find(|step| step["id"] == id).unwrap_or(&Value::Null)
}

pub fn run_of(step: &Value) -> Sent {
    Sent { session: text(&step["sessionKey"]).into(), run: text(&step["runId"]).into() }
}

pub fn path_of(crew: &Value, rest: &str) -> String {
    format!("/api/crews/{}{rest}", text(&crew["id"]))
}

impl Studio {
    pub async fn add_crew(&self, personas: &[&str]) -> Value {
        let members: Value = personas.iter().map(|persona| json!({ "persona": persona })).collect();
        self.add_crew_with(json!({ "name": "Builders", "members": members })).await
    }

    pub async fn add_crew_with(&self, fields: Value) -> Value {
        let mut reply = self.post("/api/crews", fields).await;
        assert_eq!(reply.status, 201, "{}", reply.body);
        reply.body["crew"].take()
    }

    /// Each node is its id, its member's number and its prompt. Each edge is written `from>to`.
    pub fn draw(&self, crew: &Value, nodes: &[(&str, usize, &str)], edges: &str) -> Request {
        let node = |(id, member, prompt): &(&str, usize, &str)| json!({ "id": id, "label": id.to_uppercase(), "prompt": prompt, "assigneeId": crew["members"][member]["id"], "x": 1, "y": 2 });
        let edge = |edge: &str| edge.split_once('>').map(|(from, to)| json!({ "from": from, "to": to })).unwrap();
        let graph = json!({ "tasks": nodes.iter().map(node).collect::<Value>(), "edges": edges.split_whitespace().map(edge).collect::<Value>() });
        self.request("PUT", &path_of(crew, "/workflow")).json(&graph)
    }

    pub async fn dispatch(&self, crew: &Value, fields: Value) -> String {
        text(&self.post(&path_of(crew, "/dispatch"), fields).await.ok()["dispatchId"]).to_owned()
    }

    pub async fn spawn(&self, fields: Value) -> String {
        text(&self.post("/api/conductor-spawn", fields).await.ok()["missionId"]).to_owned()
    }

    /// A mission is a dispatch too.
    pub async fn dispatch_when(&self, id: &str, what: &str, holds: impl Fn(&Value) -> bool) -> Value {
        let path = format!("/api/dispatches/{id}");
        eventually(what, async || Some(self.get(&path).await["dispatch"].take()).filter(&holds)).await
    }

    pub async fn step_when(&self, id: &str, step_id: &str, status: &str) -> Value {
        let what = format!("{step_id} is {status}");
        step(&self.dispatch_when(id, &what, |dispatch| step(dispatch, step_id)["status"] == status).await, step_id)
            .clone()
    }

    pub async fn finished(&self, id: &str, status: &str) -> Value {
        let dispatch =
            self.dispatch_when(id, "the dispatch has ended", |dispatch| dispatch["status"] != "running").await;
        assert_eq!(
            dispatch["status"],
            status,
            "{:.600}\n{dispatch}",
            super::each(&dispatch["steps"], "error").to_string()
        );
        dispatch
    }

    /// Such as `stop` or `retry`.
    pub fn tell(&self, id: &str, what: &str) -> Request {
        self.request("POST", &format!("/api/dispatches/{id}/{what}"))
    }
}
