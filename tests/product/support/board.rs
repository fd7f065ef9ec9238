//! What a user does with cards and columns.

use serde_json::{Value, json};

use super::chat::Sent;
use super::http::Request;
use super::studio::Studio;
use super::teams::run_of;
use super::{eventually, items};

impl Studio {
    pub async fn card(&self, id: &str) -> Value {
        self.get(&format!("/api/tasks/{id}")).await["task"].take()
    }

    /// The card with this title, once it is as described.
    pub async fn card_when(&self, title: &str, what: &str, holds: impl Fn(&Value) -> bool) -> Value {
        let is_it = |card: &&Value| card["title"] == title && holds(card);
        eventually(what, async || items(&self.get("/api/tasks").await["tasks"]).iter().find(is_it).cloned()).await
    }

    pub async fn card_in(&self, title: &str, column: &str) -> Value {
        self.card_when(title, &format!("{title} is in {column}"), |card| card["column"] == column).await
    }

    /// The latest turn of the card's agent.
    pub async fn turn_of_card(&self, card: &Value) -> Sent {
        run_of(&self.attempts(super::text(&card["id"])).await[0])
    }

    pub fn move_card(&self, id: &str, column: &str) -> Request {
        self.post(&format!("/api/tasks/{id}/move"), json!({ "column": column }))
    }

    pub fn depend(&self, id: &str, on: &str) -> Request {
        self.post(&format!("/api/tasks/{id}/dependencies"), json!({ "dependsOn": on }))
    }

    pub fn comment(&self, id: &str, fields: Value) -> Request {
        self.post(&format!("/api/tasks/{id}/comments"), fields)
    }

    /// Newest first.
    pub async fn comments(&self, id: &str) -> Value {
        self.get(&format!("/api/tasks/{id}/comments")).await["comments"].take()
    }

    pub fn set_column(&self, column: &str, fields: Value) -> Request {
        self.patch(&format!("/api/task-columns/{column}"), fields)
    }
}
