//! Many clients that come back in the same instant, as after a proxy's restart.

use futures::future::join_all;

use super::Studio;

/// Each resumes `path` after this position, and must be given a frame.
pub async fn reconnect_together(studio: &Studio, path: &str, after: u64, clients: usize) {
    let resume = |_| async {
        let request = studio.request("GET", path).header("last-event-id", &after.to_string());
        request.stream().await.next().await
    };
    join_all((0..clients).map(resume)).await;
}
