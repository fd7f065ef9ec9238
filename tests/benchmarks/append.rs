//! The appender alone, beside postgres-es as it comes. Each command begins a stream with one event.

use std::time::{Duration, Instant};

use anyhow::Result;
use cqrs_es::Aggregate;
use cqrs_es::persist::{PersistedEventRepository, SerializedEvent};
use futures::future::try_join_all;
use postgres_es::PostgresEventRepository;
use serde_json::json;
use sqlx::postgres::PgPoolOptions;
use studio_domain::chat::session::{Session, SessionCommand};
use studio_domain::{Actor, SessionKey};
use studio_store::{Change, CommandOrigin, Error, Location, Store, new_id};

use crate::schema;

const TIME: Duration = Duration::from_secs(5);
const STOCK_TABLE: &str = "CREATE TABLE events (aggregate_type text NOT NULL, aggregate_id text NOT NULL, \
    sequence bigint CHECK (sequence >= 0) NOT NULL, event_type text NOT NULL, event_version text NOT NULL, \
    payload json NOT NULL, metadata json NOT NULL, PRIMARY KEY (aggregate_type, aggregate_id, sequence))";

pub async fn measure(engine: &str, database: &str) -> Result<()> {
    let store = Store::open(&Location::parse(database)?, studio_store::SecretKey::Given(String::new()), None).await?;
    for writers in [1, 64] {
        let rate = rate(writers, || append(store.clone())).await?;
        println!("{engine}, the appender with {writers} writing: {rate:.0}/s");
    }
    if database.starts_with("postgres") {
        schema::with_schema(async |url| {
            schema::execute(url, STOCK_TABLE).await?;
            // Ten connections are its default.
            for connections in [10, 64] {
                let pool = PgPoolOptions::new().max_connections(connections).connect(url).await?;
                let rate = rate(64, || persist(PostgresEventRepository::new(pool.clone()))).await?;
                println!("{engine}, postgres-es with 64 writing over {connections} connections: {rate:.0}/s");
                pool.close().await;
            }
            Ok(())
        })
        .await?;
    }
    Ok(())
}

async fn rate<F: Future<Output = Result<()>> + Send + 'static>(writers: usize, write: impl Fn() -> F) -> Result<f64> {
    let began = Instant::now();
    let writer = async |_| {
        let mut count = 0.0;
        while began.elapsed() < TIME {
            tokio::spawn(write()).await??;
            count += 1.0;
        }
        anyhow::Ok(count)
    };
    Ok(try_join_all((0..writers).map(writer)).await?.iter().sum::<f64>() / began.elapsed().as_secs_f64())
}

async fn append(store: Store) -> Result<()> {
    let decide = |mut change: Change| async {
        let mut session = change.create(Session::stream(&SessionKey::new(new_id())));
        let create = SessionCommand::Create { title: Some("A title".into()), model: None, alias: None, backend: None };
        change.decide(&mut session, create).await?;
        Ok::<_, Error>(change)
    };
    store.commit(&CommandOrigin::new(Actor::user()), decide).await?;
    Ok(())
}

async fn persist(repository: PostgresEventRepository) -> Result<()> {
    let event = SerializedEvent {
        aggregate_id: new_id(),
        sequence: 1,
        aggregate_type: Session::TYPE.into(),
        event_type: "session.created".into(),
        event_version: "1".into(),
        payload: json!({ "title": "A title" }),
        metadata: json!({ "actor": "user", "correlationId": new_id(), "commandId": new_id() }),
    };
    Ok(repository.persist::<Session>(&[event], None).await?)
}
