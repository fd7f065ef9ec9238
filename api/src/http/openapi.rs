//! The OpenAPI document: each route describes itself, and this adds what they all share.

use utoipa::OpenApi as _;
use utoipa::openapi::path::{Operation, ParameterBuilder, ParameterIn};
use utoipa::openapi::security::{HttpAuthScheme, HttpBuilder, SecurityRequirement, SecurityScheme};
use utoipa::openapi::{Content, Object, OpenApi, Ref, ResponseBuilder, Type};

use super::error::ErrorReply;
use crate::v1::dto::chat_events::EventNaming;

/// The routes that take a body but append no event of their own, and so have no use for an idempotency key.
const WITHOUT_IDEMPOTENCY_KEY: [&str; 19] = [
    "/api/me/bot-code",
    "/api/me/passkeys/options",
    "/api/me/phone-link",
    "/api/me/push/test",
    "/api/analytics/sql",
    "/api/backends/test",
    "/api/files/clashes",
    "/api/log/removals",
    "/api/rules/preview",
    "/api/budgets/preview",
    "/api/suites/{id}/estimate",
    "/api/mcp/preview",
    "/api/mcp/snippet",
    "/api/mcp/test",
    "/api/oauth/device-code",
    "/api/skills/preview",
    "/api/terminal-close",
    "/api/terminal-input",
    "/api/terminal-resize",
];

#[derive(utoipa::OpenApi)]
#[openapi(
    info(
        title = "Hermes Studio",
        description = "Bodies are JSON. A successful command's reply has the header `X-Position`, the position in \
            the log of its last event. With a password set, send the token from `POST /api/auth` as a bearer token. \
            Each operation's `x-requires` is the scope that it needs."
    ),
    components(schemas(ErrorReply, EventNaming, studio_domain::Language))
)]
struct Shared;

pub fn describe(public: OpenApi, mut authenticated: OpenApi) -> OpenApi {
    for (path, item) in &mut authenticated.paths.paths {
        let reads = item.get.iter_mut().map(|operation| (operation, false));
        let commands = [&mut item.post, &mut item.put, &mut item.patch, &mut item.delete].into_iter().flatten();
        for (operation, is_command) in reads.chain(commands.map(|operation| (operation, true))) {
            operation.security = Some(vec![SecurityRequirement::new("token", [""; 0])]);
            if is_command && !path.starts_with("/api/auth") && !WITHOUT_IDEMPOTENCY_KEY.contains(&path.as_str()) {
                add_idempotency_key(operation);
            }
        }
    }
    let mut document = Shared::openapi().merge_from(public).merge_from(authenticated);
    let error = Content::new(Some(Ref::from_schema_name("ErrorReply")));
    let error = ResponseBuilder::new().description("What went wrong").content("application/json", error).build();
    for item in document.paths.paths.values_mut() {
        for operation in
            [&mut item.get, &mut item.post, &mut item.put, &mut item.patch, &mut item.delete].into_iter().flatten()
        {
            operation.responses.responses.insert("default".into(), error.clone().into());
        }
    }
    let bearer = SecurityScheme::Http(HttpBuilder::new().scheme(HttpAuthScheme::Bearer).build());
    document.components.get_or_insert_default().add_security_scheme("token", bearer);
    document
}

fn add_idempotency_key(operation: &mut Operation) {
    let key = ParameterBuilder::new()
        .name("Idempotency-Key")
        .parameter_in(ParameterIn::Header)
        .description(Some("A repeat with this key changes nothing, and gives the same result."))
        .schema(Some(Object::with_type(Type::String)));
    operation.parameters.get_or_insert_default().push(key.build());
}
