//! The same reads of one log by someone who is alone, and then among 1,000 people.

use anyhow::Result;
use reqwest::Method;
use serde_json::json;
use studio_domain::access::role::Role;
use studio_domain::access::user::{FIRST_OWNER_NAME, User, UserCommand};
use studio_domain::chat::session::{Session, SessionCommand};
use studio_domain::{Actor, SessionKey, UserId};
use studio_store::{CommandOrigin, Store, new_id};

use crate::generate::{LONG_SESSION, generate};
use crate::reads;
use crate::server::{PASSWORD, Server};

/// With fewer, two passes differ by more than the 20% that is looked for.
const SAMPLES: i64 = 200;
const PEOPLE: usize = 1000;
const CHATS_EACH: usize = 5;

/// Each member has chats of their own, which are the newest in the log.
async fn add_people(store: &Store) -> Result<()> {
    let by_owner = CommandOrigin::new(Actor::user());
    let owner = UserCommand::Add { name: FIRST_OWNER_NAME.into(), role: Role::Owner };
    store.execute(&by_owner, User::stream(&UserId::first_owner()), owner).await?;
    for number in 1..PEOPLE {
        let name = format!("member-{number}");
        let id = UserId::new(&name);
        store.execute(&by_owner, User::stream(&id), UserCommand::Add { name, role: Role::Member }).await?;
        for _ in 0..CHATS_EACH {
            let create = SessionCommand::Create { title: None, model: None, alias: None, backend: None };
            store
                .execute(&CommandOrigin::new(Actor::person(&id)), Session::stream(&SessionKey::new(new_id())), create)
                .await?;
        }
    }
    Ok(())
}

pub async fn measure(engine: &str, database: &str) -> Result<()> {
    let mut server = Server::with_password(engine, database, async |store| generate(store, 100_000).await).await?;

    server.sign_in(FIRST_OWNER_NAME, "alone").await?;
    reads::time_requests(&server, SAMPLES).await?;
    let head = server.head;
    server.stop().await?;

    let mut server = Server::with_password(engine, database, add_people).await?;

    server.head = head;
    server.sign_in(FIRST_OWNER_NAME, "the owner among 1,000").await?;
    reads::time_requests(&server, SAMPLES).await?;

    server.call(Method::PATCH, "users/member-1", json!({ "password": PASSWORD })).await?;
    let share = json!({ "userId": "member-1", "access": "read" });
    server.call(Method::POST, &format!("sessions/{LONG_SESSION}/sharing"), share).await?;
    server.sign_in("member-1", "a member among 1,000").await?;
    reads::time_requests(&server, SAMPLES).await
}
