//! What checkpoints cost, in time and in room, beside Git on the same tree.

use std::path::Path;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use reqwest::Method;
use serde_json::{Value, json};

use crate::gate::{export_size, median, time_steps};
use crate::server::Server;

const FILES: usize = 100_000;
const SAMPLES: usize = 15;
const EDITS: usize = 100;

pub async fn measure(engine: &str, database: &str) -> Result<()> {
    let server = Server::beside_gateway(engine, database).await?;
    measure_edits(&server, database).await?;
    measure_large_tree(&server).await
}

/// Returns the fields of a turn in it.
async fn add_project(server: &Server, folder: &Path) -> Result<Value> {
    let made = server.call(Method::POST, "projects", json!({ "name": "Benchmark", "path": folder })).await?;
    Ok(json!({ "projectId": made["project"]["id"] }))
}

fn command(line: &str) -> String {
    format!("terminal {}", json!({ "command": line }))
}

fn time_git(folder: &Path, arguments: &[&str]) -> Result<Duration> {
    let began = Instant::now();
    let mut git = std::process::Command::new("git");
    git.args(["-c", "user.name=Benchmark", "-c", "user.email=benchmark@example.com", "-c", "gc.auto=0"]);
    ensure!(git.args(arguments).current_dir(folder).output()?.status.success(), "git {arguments:?} failed");
    Ok(began.elapsed())
}

fn fill(folder: &Path, numbers: std::ops::Range<usize>) -> Result<()> {
    for number in numbers {
        let parent = folder.join(format!("{}/{}", number / 5000, number / 50));
        std::fs::create_dir_all(&parent)?;
        std::fs::write(parent.join(format!("{number}.txt")), format!("File {number}\n"))?;
    }
    Ok(())
}

async fn time_turn(server: &Server, turn: &Value, calls: usize) -> Result<Duration> {
    let began = Instant::now();
    time_steps(server, turn.clone(), calls, |_| command("true")).await.map(|_| began.elapsed())
}

async fn measure_large_tree(server: &Server) -> Result<()> {
    let (engine, large, empty) = (&server.engine, tempfile::tempdir()?, tempfile::tempdir()?);
    fill(large.path(), 0..FILES)?;
    time_git(large.path(), &["init"])?;
    let first_add = time_git(large.path(), &["add", "-A"])?;
    time_git(large.path(), &["commit", "-qm", "First"])?;
    let (in_large, in_empty) = (add_project(server, large.path()).await?, add_project(server, empty.path()).await?);

    let (mut large_turns, mut empty_turns) = (Vec::new(), Vec::new());
    for _ in 0..SAMPLES {
        large_turns.push(time_turn(server, &in_large, 0).await?);
        empty_turns.push(time_turn(server, &in_empty, 0).await?);
    }
    let [in_tree, in_nothing] = [large_turns, empty_turns].map(median);
    println!(
        "{engine}, a turn without tools: median {in_tree:.1?} in {FILES} files, {in_nothing:.1?} in an empty folder"
    );

    let first = time_turn(server, &in_large, 1).await?.saturating_sub(time_turn(server, &in_empty, 1).await?);
    println!("{engine}, the first command in {FILES} files: {first:.1?} more; the first `git add -A`: {first_add:.1?}");
    server.print_memory("with that tree's mirror open");

    let [mut large_steps, mut empty_steps, mut status, mut add] = [const { Vec::new() }; 4];
    let echo = |number| command(&format!("echo {number}"));
    for _ in 0..3 {
        large_steps.extend(time_steps(server, in_large.clone(), SAMPLES, echo).await?);
        empty_steps.extend(time_steps(server, in_empty.clone(), SAMPLES, echo).await?);
        for _ in 0..SAMPLES {
            status.push(time_git(large.path(), &["status", "--porcelain"])?);
            add.push(time_git(large.path(), &["add", "-A"])?);
        }
    }
    let [large_step, empty_step, status, add] = [large_steps, empty_steps, status, add].map(median);
    // A command has one checkpoint before it and one after it.
    let checkpoint = large_step.saturating_sub(empty_step) / 2;
    println!(
        "{engine}, {FILES} unchanged files: a checkpoint {checkpoint:.1?}, `git status` {status:.1?}, `git add -A` {add:.1?}"
    );

    fill(large.path(), FILES..FILES * 3)?;
    let began = Instant::now();
    ensure!(add_project(server, large.path()).await.is_err(), "a tree past the limit was accepted");
    println!("{engine}, refusing {} files: {:.1?}", FILES * 3, began.elapsed());
    Ok(())
}

async fn measure_edits(server: &Server, database: &str) -> Result<()> {
    let folder = tempfile::tempdir()?;
    let lines: String = (0..25_000).map(|_| format!("line {:034}\n", rand::random::<u64>())).collect();
    std::fs::write(folder.path().join("long.txt"), lines)?;
    let (turn, before) = (add_project(server, folder.path()).await?, export_size(database).await?);
    for number in 1..=EDITS {
        time_steps(server, turn.clone(), 1, |_| command(&format!("sed -i {}s/line/row/ long.txt", number * 249)))
            .await?;
    }
    let room = server.call(Method::GET, "checkpoints", json!({})).await?;
    let [changes, copy] = ["changeBytes", "copyBytes"].map(|field| room[field].as_u64().unwrap_or_default() / 1000);
    println!(
        "{}, {EDITS} turns that each change a line of 1 MB: {changes} kB of contents, {copy} kB of mirror; an export grows by {} kB",
        server.engine,
        (export_size(database).await? - before) / 1000
    );
    Ok(())
}
