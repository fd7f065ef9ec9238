//! Commands on skills, and where they come from.

use std::collections::HashMap;
use std::time::{Duration, Instant};

use studio_domain::Refusal;
use studio_domain::host::HostEvent;
use studio_domain::settings::{Secret, Settings};
use studio_host::skills::{Bundle, Offer, Registry, Skills};
use studio_store::{Change, Commit, Origin};

use super::{Deed, Home, on_disk};
use crate::settings::{check_token, put_secret};
use crate::{Error, Result, Studio};

/// The registries allow few requests, so a search's results are kept this long.
const KEPT: Duration = Duration::from_secs(600);

pub(super) type Offers = HashMap<(Registry, String, usize), (Instant, Vec<Offer>)>;

#[derive(Clone)]
pub enum SkillSource {
    ClawHub(String),
    /// With the skill's name, where the address is of a whole repository.
    GitHub {
        address: String,
        skill: Option<String>,
    },
    Archive(Vec<u8>),
    /// The text of its `SKILL.md`.
    Editor(String),
}

impl SkillSource {
    fn name(&self) -> String {
        match self {
            Self::ClawHub(id) => format!("clawhub:{id}"),
            // Whatever stands before an `@` is a login.
            Self::GitHub { address, .. } => address.rsplit('@').next().unwrap_or_default().trim().to_owned(),
            Self::Archive(_) => "upload".into(),
            Self::Editor(_) => "editor".into(),
        }
    }
}

impl Studio {
    pub async fn skillsmp_key(&self) -> Result<Option<String>> {
        Ok(self.config.skillsmp_key.clone().or(self.store.secret(Secret::SkillsmpKey.id()).await?))
    }

    /// An empty one clears it.
    pub async fn set_skillsmp_key(&self, origin: &Origin, key: &str) -> Result<Commit> {
        let key = Some(check_token("skillsmpApiKey", key)?).filter(|key| !key.is_empty());
        let decide = |mut change: Change| async {
            let mut settings = change.load(Settings::stream()).await?;
            put_secret(&mut change, &mut settings, Secret::SkillsmpKey, key).await.map(|()| change)
        };
        self.store.commit(origin, decide).await
    }

    pub async fn search_skills(&self, registry: Registry, words: &str, limit: usize) -> Result<Vec<Offer>> {
        let search = (registry, words.trim().to_lowercase(), limit);
        self.machine.offers.lock().retain(|_, (at, _)| at.elapsed() < KEPT);
        if let Some((_, offers)) = self.machine.offers.lock().get(&search) {
            return Ok(offers.clone());
        }
        let offers =
            self.config.registries.search(registry, words, limit, self.skillsmp_key().await?.as_deref()).await?;
        self.machine.offers.lock().insert(search, (Instant::now(), offers.clone()));
        Ok(offers)
    }

    /// Nothing is written.
    pub async fn fetch_skill(&self, source: SkillSource) -> Result<Bundle> {
        let registries = &self.config.registries;
        match source {
            SkillSource::ClawHub(id) => Ok(registries.fetch_from_clawhub(&id).await?),
            SkillSource::GitHub { address, skill } => {
                Ok(registries.fetch_from_github(&address, skill.as_deref()).await?)
            }
            SkillSource::Archive(bytes) => on_disk(move || Bundle::unpack(&bytes)).await,
            SkillSource::Editor(text) => Ok(Bundle::unpack(text.as_bytes())?),
        }
    }

    /// With `shown`, only if its files still have that hash.
    pub async fn install_skill(
        &self,
        origin: &Origin,
        home: &Home,
        from: SkillSource,
        shown: Option<&str>,
        replace: bool,
    ) -> Result<Commit> {
        let (source, bundle) = (from.name(), self.fetch_skill(from).await?);
        let hash = bundle.hash();
        if shown.is_some_and(|shown| shown != hash) {
            return Err(Error::from(Refusal::Conflict(
                "its files have changed since they were shown; look at them again".into(),
            )));
        }
        let install = move |home: &Home| {
            let skill = Skills::in_home(&home.folder)?.install(&bundle, replace)?;
            Ok(Deed::new(
                (),
                [HostEvent::SkillInstalled {
                    profile: home.profile.clone(),
                    lineage: home.lineage.clone(),
                    skill,
                    source,
                    hash,
                }],
            ))
        };
        Ok(self.change_home(origin, home, install).await?.commit)
    }

    pub async fn switch_skill(&self, origin: &Origin, home: &Home, id: String, enabled: bool) -> Result<Commit> {
        let switch = move |home: &Home| {
            let skills = Skills::in_home(&home.folder)?;
            let skill = skills.find(&id)?;
            skills.set_enabled(&skill, enabled)?;
            let switched = HostEvent::SkillSwitched { profile: home.profile.clone(), skill: skill.id, enabled };
            Ok(Deed::new((), (skill.enabled != enabled).then_some(switched)))
        };
        Ok(self.change_home(origin, home, switch).await?.commit)
    }

    pub async fn uninstall_skill(&self, origin: &Origin, home: &Home, id: String) -> Result<Commit> {
        let remove = move |home: &Home| {
            let skills = Skills::in_home(&home.folder)?;
            let skill = skills.find(&id)?;
            skills.uninstall(&skill)?;
            Ok(Deed::new(
                (),
                [HostEvent::SkillRemoved {
                    profile: home.profile.clone(),
                    lineage: home.lineage.clone(),
                    skill: skill.id,
                }],
            ))
        };
        Ok(self.change_home(origin, home, remove).await?.commit)
    }

    /// By id, the source and the hash of each skill that Studio installed.
    pub async fn skill_origins(&self, home: &Home) -> Result<HashMap<String, (String, String)>> {
        let mut origins = HashMap::new();
        for event in self.host_events(&["skill.installed", "skill.removed"], usize::MAX).await?.into_iter().rev() {
            match event {
                HostEvent::SkillInstalled { lineage, skill, source, hash, .. } if lineage == home.lineage => {
                    origins.insert(skill, (source, hash))
                }
                HostEvent::SkillRemoved { lineage, skill, .. } if lineage == home.lineage => origins.remove(&skill),
                _ => None,
            };
        }
        Ok(origins)
    }
}
