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
    pub credit: PriceListCredit,
    /// Providers that make models come before those that only resell them.
    providers: Vec<ListedProvider>,
}

/// The data set that the list was made from.
#[derive(Debug, Clone, Serialize, Deserialize, ToSchema)]
pub struct PriceListCredit {
    name: String,
    version: String,
    url: String,
    licence: String,
}

#[derive(Deserialize)]
struct ListedProvider {
    #[serde(rename = "provider")]
    id: String,
    address: NameMatcher,
    /// Matches the provider's other names.
    #[serde(rename = "called")]
    aliases: Option<NameMatcher>,
    /// Matches the names of the models that the provider makes itself.
    makes: Option<NameMatcher>,
    /// The providers whose models this one offers, at their prices.
    #[serde(default)]
    resells: Vec<String>,
    #[serde(skip)]
    models: Vec<ListedModel>,
}

#[derive(Deserialize)]
pub struct ListedModel {
    #[serde(rename = "model")]
    pub id: String,
    /// Matches the model's names, if it has others besides its id.
    names: Option<NameMatcher>,
    /// In tokens.
    pub window: Option<u64>,
    /// The last rate that applies is used.
    rates: Vec<Rate>,
}

#[derive(Deserialize)]
struct Rate {
    /// The first day on which the rate applies, in UTC, as `2026-01-31`.
    from: Option<String>,
    /// The part of each day in which the rate applies, as a range of minutes in UTC.
    minutes: Option<(u32, u32)>,
    /// The rate applies only to a call whose prompt has more tokens than this.
    above: Option<u64>,
    /// The prices of input, output, cache reads and cache writes. `None` if the model is not sold by the token.
    usd: Option<[f64; 4]>,
}

/// A condition on a text in lower case.
#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
enum NameMatcher {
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

impl NameMatcher {
    fn matches(&self, text: &str) -> bool {
        match self {
            Self::Is(whole) => text == whole,
            Self::Starts(part) => text.starts_with(part),
            Self::Ends(part) => text.ends_with(part),
            Self::Has(part) => text.contains(part),
            Self::Regex(regex) => regex.is_match(text),
            Self::Not(matcher) => !matcher.matches(text),
            Self::Any(matchers) => matchers.iter().any(|matcher| matcher.matches(text)),
            Self::All(matchers) => matchers.iter().all(|matcher| matcher.matches(text)),
        }
    }
}

impl ListedModel {
    fn has_name(&self, name: &str) -> bool {
        self.names.as_ref().map_or_else(|| self.id.eq_ignore_ascii_case(name), |names| names.matches(name))
    }

    /// The price of one call to the model, made at that time with a prompt of that size.
    pub fn price(&self, at: Millis, prompt_tokens: u64) -> Option<Price> {
        let time = DateTime::from_timestamp_millis(at.0)?;
        let day = time.date_naive().to_string();
        let minute = time.hour() * 60 + time.minute();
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
        let credit = serde_json::from_str(lines.next().unwrap_or_default())?;
        let mut providers = Vec::<ListedProvider>::new();
        for line in lines {
            match providers.last_mut() {
                Some(provider) if line.starts_with(r#"{"model""#) => provider.models.push(serde_json::from_str(line)?),
                _ => providers.push(serde_json::from_str(line)?),
            }
        }
        providers.sort_by_key(|provider| provider.makes.is_none());
        Ok(Self { credit, providers })
    }

    /// Every listed model, with its provider's id.
    pub fn models(&self) -> impl Iterator<Item = (&str, &ListedModel)> {
        self.providers.iter().flat_map(|provider| provider.models.iter().map(|model| (provider.id.as_str(), model)))
    }

    pub fn has_provider_at(&self, address: &str) -> bool {
        self.provider_at(address).is_some()
    }

    fn provider_at(&self, address: &str) -> Option<&ListedProvider> {
        let address = address.to_lowercase();
        self.providers.iter().find(|provider| provider.address.matches(&address))
    }

    fn provider(&self, id: &str) -> Option<&ListedProvider> {
        self.providers.iter().find(|provider| provider.id == id)
    }

    fn provider_named(&self, name: &str) -> Option<&ListedProvider> {
        let name = name.to_lowercase();
        let has_alias =
            |provider: &&ListedProvider| provider.aliases.as_ref().is_some_and(|aliases| aliases.matches(&name));
        self.provider(&name).or_else(|| self.providers.iter().find(has_alias))
    }

    /// Finds the model in the list of the provider at `address`, or else of the provider named `provider`. If neither
    /// is known, as behind a proxy, the list of the model's maker is used.
    pub fn find(&self, model: &str, provider_name: Option<&str>, address: Option<&str>) -> Option<&ListedModel> {
        let provider =
            address.and_then(|address| self.provider_at(address)).or_else(|| self.provider_named(provider_name?));
        spellings(model).iter().find_map(|name| {
            let is_maker =
                |provider: &&ListedProvider| provider.makes.as_ref().is_some_and(|makes| makes.matches(name));
            let provider = provider.or_else(|| self.providers.iter().find(is_maker))?;
            let offered = [provider].into_iter().chain(provider.resells.iter().filter_map(|id| self.provider(id)));
            offered.flat_map(|provider| &provider.models).find(|model| model.has_name(name))
        })
    }
}

/// The names to look a model up by: the name as given, and then without a maker's prefix such as `openai/`. Each is
/// also tried with a date such as `-20251211` written with dashes. An agent's setting, such as the `[high]` in
/// `gpt-5[high]`, is dropped.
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
