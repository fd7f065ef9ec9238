//! The graph of 2,000 notes, a workspace of 100,000 files, and a terminal's echo.

use std::path::Path;

use anyhow::Result;
use rand::rngs::StdRng;
use rand::{Rng, SeedableRng};

use crate::server::Server;

const NOTES: usize = 2000;

pub async fn measure(engine: &str, database: &str) -> Result<()> {
    let home = tempfile::tempdir()?;
    generate(home.path())?;
    let server = Server::at_home(engine, database, home.path(), async |_| Ok(())).await?;
    server.time("the workspace's 100 folders", "files?maxDepth=1").await?;
    server.time("a folder of 1,000 files", "files?maxDepth=1&path=folder-50").await?;
    server.time("a file by its name", "files/find?q=f50file500").await?;
    server.time("the graph's data", "knowledge/graph?memory=true").await?;
    server.browse("home.bench.js").await?;
    server.print_memory("the home");
    Ok(())
}

/// Each note has 2 kB and three links.
fn generate(home: &Path) -> Result<()> {
    let mut random = StdRng::seed_from_u64(1);
    std::fs::create_dir(home.join("knowledge"))?;
    for note in 0..NOTES {
        let links: String = (0..3).map(|_| format!("[[note-{}]] ", random.random_range(0..NOTES))).collect();
        let text =
            format!("---\ntype: kind-{}\ntags: [a, b]\n---\n{links}\n\n{}", note % 5, "Some more words. ".repeat(120));
        std::fs::write(home.join(format!("knowledge/note-{note}.md")), text)?;
    }
    for folder in (0..100).map(|folder| home.join(format!("workspace/folder-{folder}"))) {
        std::fs::create_dir_all(&folder)?;
        (0..1000).try_for_each(|file| std::fs::write(folder.join(format!("file-{file}.txt")), ""))?;
    }
    Ok(())
}
