//! What a user does in the inbox.

use serde_json::Value;

use super::http::Request;
use super::studio::Studio;
use super::{eventually, items, text};

impl Studio {
    pub async fn inbox(&self) -> Value {
        self.get("/api/inbox").await["items"].take()
    }

    /// The first item of this kind, once there is one.
    pub async fn inbox_item(&self, kind: &str) -> Value {
        let first = async || items(&self.inbox().await).iter().find(|item| item["kind"] == kind).cloned();
        eventually(&format!("the inbox has a {kind}"), first).await
    }

    /// `dismiss` or `restore`.
    pub fn tell_inbox(&self, action: &str, item: &Value) -> Request {
        self.request("POST", &format!("/api/inbox/{}/{action}", text(&item["id"])))
    }
}
