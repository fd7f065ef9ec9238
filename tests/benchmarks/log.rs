//! How fast commands commit and projections rebuild: `scripts/bench log`.

use std::time::Instant;

use anyhow::Result;
use futures::future::try_join_all;
use studio_domain::session::{Session, SessionCommand};
use studio_domain::{Actor, SessionKey};
use studio_projections::Projections;
use studio_store::{Location, Origin, Store, new_id};

/// Each session is created and then renamed this often. Every command loads its stream.
const RENAMES: usize = 4;

pub async fn measure(engine: &str, database: &str) -> Result<()> {
    let store = Store::open(&Location::parse(database)?).await?;
    for (writers, sessions) in [(1, 200), (64, 100)] {
        let began = Instant::now();
        for written in try_join_all((0..writers).map(|_| tokio::spawn(write(store.clone(), sessions)))).await? {
            written?;
        }
        let rate = (writers * sessions * (1 + RENAMES)) as f64 / began.elapsed().as_secs_f64();
        println!("{engine}, {writers} writing: {rate:.0} commands/s");
    }
    let (began, head) = (Instant::now(), store.head().await?);
    Projections::start(&store, &[]).await?.reach(head).await?;
    println!("{engine}, rebuilding from {head} events: {:.0} events/s", head.0 as f64 / began.elapsed().as_secs_f64());
    Ok(())
}

async fn write(store: Store, sessions: usize) -> Result<()> {
    for _ in 0..sessions {
        let key = SessionKey::new(new_id());
        let renames = (0..RENAMES).map(|number| SessionCommand::Rename { title: Some(format!("Title {number}")) });
        for command in
            [SessionCommand::Create { title: None, model: None, alias: None, backend: None }].into_iter().chain(renames)
        {
            store.execute(&Origin::new(Actor::user()), Session::stream(&key), command).await?;
        }
    }
    Ok(())
}
