//! The real nginx, with a site of the test's own.

use tempfile::TempDir;
use tokio::process::{Child, Command};

/// `site` goes inside the `http` block, and listens on `port`.
pub async fn nginx(site: &str, port: u16) -> (Child, TempDir) {
    let folder = tempfile::tempdir().unwrap();
    let temporary =
        ["client_body", "proxy", "fastcgi", "uwsgi", "scgi"].map(|kind| format!("{kind}_temp_path .;")).concat();
    let config = format!(
        "daemon off; master_process off; pid nginx.pid; events {{}} http {{ access_log off; {temporary}\n{site}\n}}"
    );
    std::fs::write(folder.path().join("nginx.conf"), config).unwrap();
    let mut command = Command::new("nginx");
    let process =
        command.args(["-e", "stderr", "-c", "nginx.conf", "-p"]).arg(folder.path()).kill_on_drop(true).spawn().unwrap();
    crate::support::until("nginx is up", async || tokio::net::TcpStream::connect(("127.0.0.1", port)).await.is_ok())
        .await;
    (process, folder)
}
