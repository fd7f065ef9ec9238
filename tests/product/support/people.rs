//! A Studio that several people share.

use std::ops::Deref;

use serde_json::{Value, json};

use super::{Project, Request, Setup, Studio, text};

pub const OWNER_PASSWORD: &str = "correct horse";

pub fn password_of(name: &str) -> String {
    format!("password of {name}")
}

/// Someone who is signed in.
pub struct Person {
    pub id: String,
    studio: Studio,
}

impl Deref for Person {
    type Target = Studio;

    fn deref(&self) -> &Studio {
        &self.studio
    }
}

impl Setup {
    /// Starts it with a password, and signs the first owner in.
    pub async fn start_as_owner(self) -> Studio {
        let mut studio = self.with("HERMES_PASSWORD", OWNER_PASSWORD).start().await;
        let login = studio.post("/api/auth", json!({ "password": OWNER_PASSWORD })).await.ok();
        studio.token = Some(text(&login["token"]).into());
        studio
    }
}

impl Studio {
    pub fn log_in(&self, name: &str, password: &str) -> Request {
        self.with_token(None).post("/api/auth", json!({ "name": name, "password": password }))
    }

    pub async fn sign_in(&self, name: &str) -> Self {
        self.with_token(self.log_in(name, &password_of(name)).await.ok()["token"].as_str())
    }

    pub async fn add_person(&self, name: &str, role: &str) -> Person {
        let added = self.post("/api/users", json!({ "name": name, "role": role, "password": password_of(name) })).await;
        Person { id: text(&added.created()["user"]["id"]).into(), studio: self.sign_in(name).await }
    }

    pub async fn add_member(&self, project: &Project, person: &Person) {
        self.request("PUT", &project.route(&format!("/members/{}", person.id))).await.ok();
    }

    /// `access` is `read`, `take_part` or null.
    pub fn share(&self, session: &str, person: &Person, access: impl Into<Value>) -> Request {
        self.post(&format!("/api/sessions/{session}/sharing"), json!({ "userId": person.id, "access": access.into() }))
    }

    pub async fn make_token(&self, scopes: &[&str]) -> String {
        text(&self.post("/api/tokens", json!({ "name": "script", "scopes": scopes })).await.created()["token"]).into()
    }

    pub async fn status_of(&self, path: &str) -> u16 {
        self.request("GET", path).await.status
    }
}
