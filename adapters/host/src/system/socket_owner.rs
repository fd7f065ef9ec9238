//! Which account on this machine a loopback connection belongs to.

use std::net::SocketAddr;

/// Whether the peer's socket belongs to another account. Only Linux lists its sockets, so elsewhere the answer is no.
/// Root counts as Studio's own account, because it can read the token anyway.
pub async fn is_another_account(peer: SocketAddr) -> bool {
    let own_uid = rustix::process::getuid().as_raw();
    for table in ["/proc/net/tcp", "/proc/net/tcp6"] {
        let sockets = tokio::fs::read_to_string(table).await.unwrap_or_default();
        if owners(&sockets, peer.port()).any(|owner| owner != own_uid && owner != 0) {
            return true;
        }
    }
    false
}

/// The owners of the sockets on this local port.
fn owners(sockets: &str, port: u16) -> impl Iterator<Item = u32> {
    let port = format!(":{port:04X}");
    sockets.lines().filter_map(move |line| {
        let columns: Vec<_> = line.split_whitespace().collect();
        columns.get(7).filter(|_| columns[1].ends_with(&port))?.parse().ok()
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_owner_is_that_of_the_clients_end() {
        let sockets = "  sl  local_address rem_address   st tx_queue rx_queue tr tm->when retrnsmt   \
            uid  timeout inode\n\
            0: 0100007F:0BB8 0100007F:D431 01 00000000:00000000 00:00000000 00000000  1000        0 4711\n\
            1: 0100007F:D431 0100007F:0BB8 01 00000000:00000000 00:00000000 00000000  1001        0 4712\n";
        assert_eq!(owners(sockets, 0xD431).collect::<Vec<_>>(), [1001]);
    }
}
