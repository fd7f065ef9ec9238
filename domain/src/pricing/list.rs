//! List prices and context windows, from the genai-prices data set. `scripts/refresh-prices` writes `list.jsonl`.

use std::sync::LazyLock;

use chrono::{DateTime, Timelike};
use regex_lite::Regex;
use serde::{Deserialize, Deserializer, Serialize};
use utoipa::ToSchema;

use crate::{Millis, Price};

#[allow(clippy::expect_used, reason = "the list is part of the program, and a test reads it")]
static LIST: LazyLock<PriceList> =
    LazyLock::new(|| PriceList::parse(include_str!("list.jsonl")).expect("the price list is malformed"));

pub struct PriceList {
    pub credit: Credit,
    /// Those that make models come before those that only sell them.
    sellers: Vec<Seller>,
}

/// The data set that the list was made from.
#[derive(Debug, Clone, Serialize, Deserialize, ToSchema)]
#[schema(as = PriceListCredit)]
pub struct Credit {
    name: String,
    version: String,
    url: String,
    licence: String,
}

#[derive(Deserialize)]
struct Seller {
    #[serde(rename = "provider")]
    id: String,
    address: Clause,
    /// Its other names.
    called: Option<Clause>,
    /// The names of the models that are its own.
    makes: Option<Clause>,
    /// The sellers whose models it offers at their prices.
    #[serde(default)]
    resells: Vec<String>,
    #[serde(skip)]
    models: Vec<ListedModel>,
}

#[derive(Deserialize)]
pub struct ListedModel {
    #[serde(rename = "model")]
    pub id: String,
    /// If it has others than its id.
    names: Option<Clause>,
    /// In tokens.
    pub window: Option<u64>,
    /// Of those that apply, the last holds.
    rates: Vec<Rate>,
}

#[derive(Deserialize)]
struct Rate {
    /// A day in UTC, as `2026-01-31`.
    from: Option<String>,
    /// From and until these minutes of a day in UTC.
    minutes: Option<(u32, u32)>,
    /// For a call whose prompt has more tokens than this.
    above: Option<u64>,
    /// Input, output, cache read and cache write. `None` if it is not sold by the token.
    usd: Option<[f64; 4]>,
}

/// A test of a text in lower case.
#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
enum Clause {
    Is(String),
    Starts(String),
    Ends(String),
    Has(String),
    #[serde(deserialize_with = "regex")]
    Regex(Regex),
    Not(Box<Self>),
    Any(Vec<Self>),
    All(Vec<Self>),
}

fn regex<'de, D: Deserializer<'de>>(source: D) -> Result<Regex, D::Error> {
    Regex::new(&String::deserialize(source)?).map_err(serde::de::Error::custom)
}

impl Clause {
    fn holds(&self, text: &str) -> bool {
        match self {
            Self::Is(whole) => text == whole,
            Self::Starts(part) => text.starts_with(part),
            Self::Ends(part) => text.ends_with(part),
            Self::Has(part) => text.contains(part),
            Self::Regex(regex) => regex.is_match(text),
            Self::Not(clause) => !clause.holds(text),
            Self::Any(clauses) => clauses.iter().any(|clause| clause.holds(text)),
            Self::All(clauses) => clauses.iter().all(|clause| clause.holds(text)),
        }
    }
}

impl ListedModel {
    fn is_called(&self, name: &str) -> bool {
        self.names.as_ref().map_or_else(|| self.id.eq_ignore_ascii_case(name), |names| names.holds(name))
    }

    /// For one call to the model.
    pub fn price(&self, at: Millis, prompt_tokens: u64) -> Option<Price> {
        let time = DateTime::from_timestamp_millis(at.0)?;
        let (day, minute) = (time.date_naive().to_string(), time.hour() * 60 + time.minute());
        let is_within = |(start, end): (u32, u32)| {
            if start <= end { (start..end).contains(&minute) } else { !(end..start).contains(&minute) }
        };
        let applies = |rate: &&Rate| {
            rate.from.as_ref().is_none_or(|from| *from <= day)
                && rate.minutes.is_none_or(is_within)
                && rate.above.is_none_or(|tokens| prompt_tokens > tokens)
        };
        let [input, output, cache_read, cache_write] = self.rates.iter().rfind(applies).or(self.rates.first())?.usd?;
        Some(Price { input, output, cache_read, cache_write, blended: false })
    }
}

impl PriceList {
    pub fn built_in() -> &'static Self {
        &LIST
    }

    fn parse(text: &str) -> serde_json::Result<Self> {
        let mut lines = text.lines();
        let (credit, mut sellers) = (serde_json::from_str(lines.next().unwrap_or_default())?, Vec::<Seller>::new());
        for line in lines {
            match sellers.last_mut() {
                Some(seller) if line.starts_with(r#"{"model""#) => seller.models.push(serde_json::from_str(line)?),
                _ => sellers.push(serde_json::from_str(line)?),
            }
        }
        sellers.sort_by_key(|seller| seller.makes.is_none());
        Ok(Self { credit, sellers })
    }

    /// Each with its seller's id.
    pub fn models(&self) -> impl Iterator<Item = (&str, &ListedModel)> {
        self.sellers.iter().flat_map(|seller| seller.models.iter().map(|model| (seller.id.as_str(), model)))
    }

    pub fn has_seller_at(&self, address: &str) -> bool {
        self.seller_at(address).is_some()
    }

    fn seller_at(&self, address: &str) -> Option<&Seller> {
        let address = address.to_lowercase();
        self.sellers.iter().find(|seller| seller.address.holds(&address))
    }

    fn seller(&self, id: &str) -> Option<&Seller> {
        self.sellers.iter().find(|seller| seller.id == id)
    }

    fn seller_called(&self, name: &str) -> Option<&Seller> {
        let name = name.to_lowercase();
        let is_it = |seller: &&Seller| seller.called.as_ref().is_some_and(|called| called.holds(&name));
        self.seller(&name).or_else(|| self.sellers.iter().find(is_it))
    }

    /// The model as the seller at that address, or of that name, lists it. Where the seller is not known, as behind
    /// a proxy, it is as its maker lists it.
    pub fn find(&self, model: &str, provider: Option<&str>, address: Option<&str>) -> Option<&ListedModel> {
        let seller = address.and_then(|address| self.seller_at(address)).or_else(|| self.seller_called(provider?));
        spellings(model).iter().find_map(|name| {
            let is_maker = |seller: &&Seller| seller.makes.as_ref().is_some_and(|makes| makes.holds(name));
            let seller = seller.or_else(|| self.sellers.iter().find(is_maker))?;
            let offered = [seller].into_iter().chain(seller.resells.iter().filter_map(|id| self.seller(id)));
            offered.flat_map(|seller| &seller.models).find(|model| model.is_called(name))
        })
    }
}

/// A name as it was given, and then without its maker in front, as in `openai/gpt-4o`. Each is also tried with
/// a date such as `-20251211` written with dashes. An agent's setting, as in `gpt-5[high]`, is no part of it.
fn spellings(model: &str) -> Vec<String> {
    let name = model.split('[').next().unwrap_or_default().trim().to_lowercase();
    let with_dashes = |name: &str| {
        let (stem, date) = name.rsplit_once("-20")?;
        let is_date = date.len() == 6 && date.bytes().all(|byte| byte.is_ascii_digit());
        is_date.then(|| format!("{stem}-20{}-{}-{}", &date[..2], &date[2..4], &date[4..]))
    };
    let names = [name.as_str()].into_iter().chain(name.split_once('/').map(|(_, bare)| bare));
    names.flat_map(|name| [Some(name.to_owned()), with_dashes(name)]).flatten().collect()
}
