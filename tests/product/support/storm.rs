//! Many clients that come back in the same instant, as after a proxy's restart.

use futures::future::join_all;

use super::http::Request;

/// Each resumes `path` after this position, and must be given a frame.
pub async fn reconnect_together(url: &str, path: &str, after: u64, clients: usize) {
    let resume = |_| async {
        let request = Request::new("GET", &format!("{url}{path}")).header("last-event-id", &after.to_string());
        request.stream().await.next().await
    };
    join_all((0..clients).map(resume)).await;
}
