//! What holds for all routes. The list comes from the OpenAPI document, so a new route is covered by itself.

use serde_json::Value;

use crate::server::{Server, json_of};

struct Route {
    method: String,
    /// With a value in place of each parameter.
    path: String,
    operation: Value,
}

fn routes() -> Vec<Route> {
    let document = serde_json::to_value(hermes_studio::openapi_document()).unwrap();
    let mut routes = Vec::new();
    for (template, operations) in document["paths"].as_object().unwrap() {
        let template = template.replace("{service}", "speech").replace("{file}", "user").replace("{column}", "todo");
        let segments: Vec<_> = template.split('/').map(|part| if part.starts_with('{') { "1" } else { part }).collect();
        for (method, operation) in operations.as_object().unwrap() {
            routes.push(Route {
                method: method.to_uppercase(),
                path: segments.join("/"),
                operation: operation.clone(),
            });
        }
    }
    assert!(routes.len() > 200, "only {} routes are documented", routes.len());
    routes
}

#[tokio::test(flavor = "multi_thread")]
async fn only_signing_in_shared_links_and_health_need_no_login() {
    let server = Server::new("token").await;
    let mut answered = Vec::new();
    for Route { method, path, .. } in routes() {
        let response = server.send(&method, &path, "").await;
        if response.status() == 401 {
            assert_eq!(json_of(response).await["ok"], false, "{method} {path}");
        } else {
            answered.push(format!("{method} {path}"));
        }
    }
    answered.sort();
    assert_eq!(
        answered,
        [
            "GET /api/auth-check",
            "GET /healthz",
            "GET /readyz",
            "POST /api/auth",
            "POST /api/auth/invitation",
            "POST /api/auth/invitation/accept",
            "POST /api/auth/link",
            "POST /api/auth/oidc/finish",
            "POST /api/auth/oidc/start",
            "POST /api/auth/passkey",
            "POST /api/auth/passkey/options",
            "POST /api/shared"
        ]
    );
}

#[tokio::test(flavor = "multi_thread")]
async fn a_malformed_body_is_refused_with_a_code_and_appends_nothing() {
    let server = Server::new("none").await;
    for Route { method, path, operation } in routes() {
        if operation["requestBody"]["content"]["application/json"].is_null() {
            continue;
        }
        let response = server.send(&method, &path, "{\"cut short\": ").await;
        let status = response.status().as_u16();
        let reply = json_of(response).await;
        // A route that works on the Hermes home says first that there is none.
        let expected = [(400, "malformed_request"), (503, "capability_unavailable")];
        assert!(expected.contains(&(status, reply["code"].as_str().unwrap())), "{method} {path}: {status} {reply}");
        assert!(!reply["message"].as_str().unwrap().is_ascii(), "{method} {path} has no Chinese: {reply}");
    }
    assert_eq!(json_of(server.send("GET", "/api/log", "").await).await["head"], 0);
}
