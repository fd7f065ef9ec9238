//! A sliding-window limit for each client. A token bucket would let nearly twice the limit through
//! in the first minute.

use std::collections::{HashMap, VecDeque};
use std::net::{IpAddr, Ipv6Addr};
use std::time::{Duration, Instant};

use parking_lot::Mutex;

const WINDOW: Duration = Duration::from_secs(60);
const SWEEP_INTERVAL: Duration = Duration::from_secs(300);

/// How long a client must wait before its next attempt.
#[derive(Debug)]
pub struct RetryAfter(pub Duration);

pub struct RateLimiter {
    limit: usize,
    state: Mutex<State>,
}

struct State {
    admitted: HashMap<IpAddr, VecDeque<Instant>>,
    last_sweep: Instant,
}

impl RateLimiter {
    pub fn per_minute(limit: usize) -> Self {
        Self { limit, state: Mutex::new(State { admitted: HashMap::new(), last_sweep: Instant::now() }) }
    }

    pub fn admit(&self, client: IpAddr) -> Result<(), RetryAfter> {
        self.admit_at(client, Instant::now()).map_err(RetryAfter)
    }

    /// Takes back the client's last attempt. Many people may sign in from one office.
    pub fn forgive(&self, client: IpAddr) {
        self.state.lock().admitted.get_mut(&rate_limit_key(client)).and_then(VecDeque::pop_back);
    }

    fn admit_at(&self, client: IpAddr, now: Instant) -> Result<(), Duration> {
        let is_recent = |at: &Instant| now.duration_since(*at) < WINDOW;
        let mut state = self.state.lock();
        if now.duration_since(state.last_sweep) >= SWEEP_INTERVAL {
            state.admitted.retain(|_, times| times.iter().any(is_recent));
            state.last_sweep = now;
        }
        let times = state.admitted.entry(rate_limit_key(client)).or_default();
        times.retain(is_recent);
        match times.front() {
            Some(oldest) if times.len() >= self.limit => Err(WINDOW - now.duration_since(*oldest)),
            _ => {
                times.push_back(now);
                Ok(())
            }
        }
    }
}

/// One IPv6 customer has a whole /64 to pick addresses from.
fn rate_limit_key(client: IpAddr) -> IpAddr {
    match client {
        IpAddr::V6(address) => Ipv6Addr::from_bits(address.to_bits() >> 64 << 64).into(),
        v4 => v4,
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    #[test]
    fn clients_that_have_gone_quiet_are_forgotten() {
        let limiter = RateLimiter::per_minute(5);
        limiter.admit_at("192.0.2.1".parse().unwrap(), Instant::now()).unwrap();
        limiter.admit_at("192.0.2.2".parse().unwrap(), Instant::now() + SWEEP_INTERVAL).unwrap();
        assert_eq!(limiter.state.lock().admitted.len(), 1);
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn an_attempt_passes_exactly_when_the_last_minute_has_room(gaps in prop::collection::vec(0..25u64, 1..80)) {
            let limiter = RateLimiter::per_minute(5);
            let mut now = Instant::now();
            let mut admitted = Vec::new();
            for (number, gap) in gaps.into_iter().enumerate() {
                now += Duration::from_secs(gap);
                let has_room = admitted.iter().filter(|at| now - **at < WINDOW).count() < 5;
                let same_network = format!("2001:db8::{number}").parse().unwrap();
                prop_assert_eq!(limiter.admit_at(same_network, now).is_ok(), has_room);
                if has_room { admitted.push(now); }
            }
        }
    }
}
