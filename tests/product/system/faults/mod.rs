//! Three nodes at mixed work while things break. `FAULTS` says how many faults, and `FAULT_SEED` which.

mod breaking;
mod checks;
mod people;

use futures::future::join_all;
use studio_projections::Projections;

use self::breaking::{Fault, break_things, clock_of};
use self::people::Client;
use crate::support::postgres::Postgres;
use crate::support::*;

#[tokio::test(flavor = "multi_thread")]
async fn nothing_acknowledged_is_lost_or_done_twice_whatever_breaks() {
    let (seed, count) = (setting("FAULT_SEED", 1), setting("FAULTS", Fault::ALL.len() as u64));
    eprintln!("FAULT_SEED={seed} FAULTS={count}");
    let (postgres, rig, receiver) = tokio::join!(Postgres::start(), Rig::own(&[]), Receiver::start());
    let setup = Setup::on(Database::on(&postgres.url).await, &rig);
    let mut nodes = Vec::new();
    for number in 0..3 {
        std::fs::write(clock_of(&setup, number), "+0").unwrap();
        let node = setup.clone().with("PORT", &free_port().to_string()).with_clock_in(&clock_of(&setup, number));
        nodes.push(node.start_as_owner().await);
    }
    let ada = nodes[0].add_person("ada", "member").await;
    let (crew, project) = (nodes[0].add_crew(&["kai"]).await, nodes[0].add_project(&[]).await);
    let trigger = nodes[0].add_trigger(json!({ "prompt": "{{word}} [[say Seen.]]", "perMinute": 300 })).await;
    let (_, webhook_secret) = nodes[0].add_webhook(&receiver, &["task.created"]).await;
    let (owner, member) = (Client::new(&nodes, &nodes[0]), Client::new(&nodes, &ada));

    let trial = async {
        let faults = async {
            break_things(&mut nodes, &postgres, &rig, seed, count as usize).await;
            owner.is_over.set(true);
            member.is_over.set(true);
        };
        tokio::join!(
            faults,
            owner.start_work(seed + 1, &rig, &crew, &trigger),
            owner.write_and_undo(seed + 2, &project),
            member.chat_and_erase(seed + 3),
        );
        until("nothing is running", async || owner.is_quiet().await && member.is_quiet().await).await;
        let logs = [nodes[0].events("").await, ada.events("").await];
        let has_it_all = |(client, log): (&Client, &Vec<Value>)| client.streamed.borrow().len() >= log.len();
        until("the subscribers have it all", async || [&owner, &member].into_iter().zip(&logs).all(has_it_all)).await;
        logs
    };
    let onlookers = async { tokio::join!(owner.approve(), member.approve(), owner.subscribe(), member.subscribe()) };
    let [log, members_log] = tokio::select! { logs = trial => logs, _ = onlookers => unreachable!() };

    let export = setup.run(&["export"]).await.unwrap();
    checks::nothing_acknowledged_is_lost(&owner, &log);
    checks::nothing_acknowledged_is_lost(&member, &members_log);
    checks::nothing_private_is_seen(&owner, &member);
    checks::nothing_private_is_seen(&member, &owner);
    checks::nothing_erased_is_left(&member, &export);
    checks::no_tool_ran_twice_and_each_undo_holds(&owner);
    checks::no_model_call_is_paid_twice(&rig, &log, &export);
    checks::each_card_reaches_the_webhook_in_order(&receiver, &webhook_secret, &log).await;
    let count_of = |kind| checks::of_type(&log, kind).count();
    assert_eq!(count_of("job.fired"), count_of("job.created"));
    assert!(count_of("run.completed") > 0);
    let ends = ["run.completed", "run.failed", "run.interrupted", "run.taken_over", "undo.finished"];
    let (ends, erased) =
        (ends.map(|kind| format!("{} {kind}", count_of(kind))), member.acknowledged.take().erased.len());
    eprintln!("{count} faults, {} events; {}, {erased} erased", nodes[0].head().await, ends.join(", "));

    join_all(nodes.iter_mut().map(Studio::stop)).await;
    setup.run(&["verify"]).await.unwrap();
    let tables = || join_all(Projections::names().into_iter().map(|name| setup.database.view(name)));
    let live = tables().await;
    setup.run(&["rebuild"]).await.unwrap();
    assert!(tables().await == live, "the rebuilt projections differ");
}
