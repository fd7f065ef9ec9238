//! A sliding-window limit for each client. A token bucket would let nearly twice the limit through
//! in the first minute.

use std::collections::{HashMap, VecDeque};
use std::net::{IpAddr, Ipv6Addr};
use std::time::{Duration, Instant};

use parking_lot::Mutex;

use crate::error::{ApiError, Result};

const WINDOW: Duration = Duration::from_secs(60);
const SWEEP: Duration = Duration::from_secs(300);

pub struct Limiter {
    limit: usize,
    state: Mutex<State>,
}

struct State {
    admitted: HashMap<IpAddr, VecDeque<Instant>>,
    swept: Instant,
}

impl Limiter {
    pub fn per_minute(limit: usize) -> Self {
        Self { limit, state: Mutex::new(State { admitted: HashMap::new(), swept: Instant::now() }) }
    }

    pub fn admit(&self, client: IpAddr) -> Result<()> {
        self.admit_at(client, Instant::now()).map_err(ApiError::TooMany)
    }

    fn admit_at(&self, client: IpAddr, now: Instant) -> Result<(), Duration> {
        let is_recent = |at: &Instant| now.duration_since(*at) < WINDOW;
        let mut state = self.state.lock();
        if now.duration_since(state.swept) >= SWEEP {
            state.admitted.retain(|_, times| times.iter().any(is_recent));
            state.swept = now;
        }
        let times = state.admitted.entry(household(client)).or_default();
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
fn household(client: IpAddr) -> IpAddr {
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
        let limiter = Limiter::per_minute(5);
        limiter.admit_at("192.0.2.1".parse().unwrap(), Instant::now()).unwrap();
        limiter.admit_at("192.0.2.2".parse().unwrap(), Instant::now() + SWEEP).unwrap();
        assert_eq!(limiter.state.lock().admitted.len(), 1);
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn an_attempt_passes_exactly_when_the_last_minute_has_room(gaps in prop::collection::vec(0..25u64, 1..80)) {
            let (limiter, mut now, mut admitted) = (Limiter::per_minute(5), Instant::now(), Vec::new());
            for (number, gap) in gaps.into_iter().enumerate() {
                now += Duration::from_secs(gap);
                let has_room = admitted.iter().filter(|at| now - **at < WINDOW).count() < 5;
                let same_household = format!("2001:db8::{number}").parse().unwrap();
                prop_assert_eq!(limiter.admit_at(same_household, now).is_ok(), has_room);
                admitted.extend(has_room.then_some(now));
            }
        }
    }
}
