//! The scenarios that one build of SDLPoP cannot play, because it lacks a fix, an option or saved states.

use std::sync::Arc;

use popdiff_port::Rules;
use sdlpop_sys::BuildInfo;

use crate::scenario::Scenario;
use crate::settings::Setting;

/// The first minor version that restores all of a saved state.
const MINOR_VERSION_WITH_COMPLETE_SAVES: u8 = 23;

/// What a build lacks of the supported version.
#[derive(Clone, Debug)]
pub struct BuildLimits {
    /// The build behaves as if each of these had its original value.
    missing_settings: Vec<Setting>,
    /// Whether it cannot use the random numbers of a replay of v1.21 or earlier.
    lacks_legacy_replays: bool,
    lacks_saved_states: bool,
    /// Whether it restores all of a saved state, so that a run can resume from one after a divergence.
    pub can_resume: bool,
    /// Whether it is a reference that is allowed to be modified, so that the port does not predict where its game ends.
    pub may_differ_from_port: bool,
}

impl BuildLimits {
    pub fn from_build(build: &BuildInfo) -> Self {
        // SDLPoP's member for a setting of each level has a prefix that the setting's name lacks.
        let is_missing =
            |setting: &Setting| build.missing_settings.iter().any(|it| it.trim_prefix("tbl_") == setting.get_name());
        Self {
            missing_settings: Setting::list_all().filter(is_missing).collect(),
            lacks_legacy_replays: !build.has_replay,
            lacks_saved_states: !build.has_saved_states,
            may_differ_from_port: false,
            can_resume: build.has_saved_states
                && build.minor_version.is_none_or(|version| version >= MINOR_VERSION_WITH_COMPLETE_SAVES),
        }
    }

    fn list_needed_settings(&self, rules: &Rules) -> impl Iterator<Item = Setting> {
        self.missing_settings.iter().copied().filter(|setting| setting.differs_between(rules, &Rules::ORIGINAL))
    }

    /// Names the first thing that `scenario` needs and the build lacks. `None` means that it can play `scenario`.
    pub fn find_unmet_requirement(&self, scenario: &Scenario) -> Option<String> {
        if self.lacks_saved_states && scenario.saved.is_some() {
            Some("saved states".to_owned())
        } else if self.lacks_legacy_replays && scenario.rules.has_legacy_loose_sound {
            Some("USE_REPLAY, which a replay of v1.21 or earlier needs".to_owned())
        } else {
            self.list_needed_settings(&scenario.rules).next().map(|setting| setting.to_string())
        }
    }

    /// Resets the settings of `scenario` that the build lacks. `None` means that it has a saved state, which is valid
    /// only with its own settings, and that the build cannot play it.
    pub fn restrict_scenario(&self, mut scenario: Scenario) -> Option<Scenario> {
        if self.find_unmet_requirement(&scenario).is_none() {
            return Some(scenario);
        }
        if scenario.saved.is_some() {
            return None;
        }
        let rules = Arc::make_mut(&mut scenario.rules);
        rules.has_legacy_loose_sound &= !self.lacks_legacy_replays;
        for setting in &self.missing_settings {
            setting.set_value(rules, setting.get_value(&Rules::ORIGINAL)).expect("an original value is valid");
        }
        Some(scenario)
    }
}
