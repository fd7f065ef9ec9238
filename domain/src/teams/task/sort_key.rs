//! A card's order in its column. A new key always fits between two others, so a move never changes another card.

use std::cmp::Ordering;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

const STEP: f64 = 1024.0;

/// A list of numbers, compared one by one. The first is 1.20's `position`. More follow when no number fits between two
/// positions.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct SortKey(pub Vec<f64>);

impl SortKey {
    pub fn position(&self) -> f64 {
        self.0.first().copied().unwrap_or_default()
    }

    pub fn compare(&self, other: &Self) -> Ordering {
        self.0.partial_cmp(&other.0).unwrap_or(Ordering::Equal)
    }

    pub fn between(above: Option<&Self>, below: Option<&Self>) -> Self {
        let (low, high) = match (above, below) {
            (Some(Self(low)), Some(Self(high))) => (low, high),
            (Some(last), None) => return Self(vec![last.position() + 1.0]),
            (None, first) => return Self(vec![first.map_or(0.0, Self::position) - STEP]),
        };
        let shared = low.iter().zip(high).take_while(|(low, high)| low == high).count();
        let rest = match (low.get(shared), high.get(shared)) {
            (Some(&a), Some(&b)) if a < a.midpoint(b) && a.midpoint(b) < b => vec![a.midpoint(b)],
            (Some(&a), _) => vec![a, low.get(shared + 1).map_or(0.0, |next| next + STEP)],
            (None, next) => vec![next.map_or(0.0, |next| next - STEP)],
        };
        Self([&low[..shared], &rest].concat())
    }
}
