//! Spans for an OpenTelemetry collector, over OTLP/HTTP. The exporter reads the `OTEL_` variables by itself.

use std::time::SystemTime;

use opentelemetry::InstrumentationScope;
pub use opentelemetry::KeyValue;
use opentelemetry::trace::{SpanContext, SpanId, SpanKind, Status, TraceFlags, TraceId, TraceState};
use opentelemetry_http::{Bytes, HttpClient, HttpError, Request, Response};
use opentelemetry_otlp::WithHttpConfig;
use opentelemetry_sdk::Resource;
use opentelemetry_sdk::trace::{SpanData, SpanExporter};
use sha2::{Digest, Sha256};

const SERVICE: &str = "hermes-studio";

/// A span's ids are hashes of the names given here, so a span that is sent again is the same span.
pub struct Span {
    pub trace: String,
    pub id: String,
    pub parent: Option<String>,
    pub name: String,
    pub start: SystemTime,
    pub end: SystemTime,
    pub attributes: Vec<KeyValue>,
    /// The kind of failure, as one word.
    pub error: Option<String>,
}

pub struct Collector(opentelemetry_otlp::SpanExporter);

#[derive(Debug)]
struct Client(reqwest::Client);

#[async_trait::async_trait]
impl HttpClient for Client {
    async fn send_bytes(&self, request: Request<Bytes>) -> Result<Response<Bytes>, HttpError> {
        let reply = self.0.execute(request.try_into()?).await.map_err(reqwest::Error::without_url)?;
        Ok(Response::builder().status(reply.status()).body(reply.bytes().await?)?)
    }
}

fn hashed<const N: usize>(name: &str) -> [u8; N] {
    let digest = Sha256::digest(name);
    std::array::from_fn(|index| digest[index])
}

impl Collector {
    /// `None` unless an endpoint is set.
    pub fn from_environment() -> Result<Option<Self>, String> {
        let is_set = |name| std::env::var(name).is_ok_and(|value| !value.trim().is_empty());
        if !is_set("OTEL_EXPORTER_OTLP_ENDPOINT") && !is_set("OTEL_EXPORTER_OTLP_TRACES_ENDPOINT") {
            return Ok(None);
        }
        let client = reqwest::Client::builder().timeout(std::time::Duration::from_secs(10)).build();
        let client = Client(client.map_err(|error| error.to_string())?);
        let exporter = opentelemetry_otlp::SpanExporter::builder().with_http().with_http_client(client).build();
        let mut exporter =
            exporter.map_err(|error| format!("the OTEL_EXPORTER_OTLP variables cannot be used: {error}"))?;
        let service = std::env::var("OTEL_SERVICE_NAME").unwrap_or_else(|_| SERVICE.into());
        exporter.set_resource(&Resource::builder().with_service_name(service).build());
        Ok(Some(Self(exporter)))
    }

    pub async fn send(&self, spans: Vec<Span>) -> Result<(), String> {
        let id = |name: &str| SpanId::from_bytes(hashed(name));
        let data = |Span { trace, id: span_name, parent, name, start, end, mut attributes, error }| {
            if let Some(kind) = &error {
                attributes.push(KeyValue::new("error.type", kind.clone()));
            }
            SpanData {
                span_context: SpanContext::new(
                    TraceId::from_bytes(hashed(&trace)),
                    id(&span_name),
                    TraceFlags::SAMPLED,
                    false,
                    TraceState::NONE,
                ),
                parent_span_id: parent.as_deref().map_or(SpanId::INVALID, id),
                parent_span_is_remote: false,
                span_kind: if parent.is_some() { SpanKind::Internal } else { SpanKind::Client },
                name: name.into(),
                start_time: start,
                end_time: end,
                attributes,
                dropped_attributes_count: 0,
                events: Default::default(),
                links: Default::default(),
                status: error.map_or(Status::Unset, Status::error),
                instrumentation_scope: InstrumentationScope::builder(SERVICE).build(),
            }
        };
        self.0.export(spans.into_iter().map(data).collect()).await.map_err(|error| error.to_string())
    }
}
