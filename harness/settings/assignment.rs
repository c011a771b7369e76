//! One `name = value`, and the options that result from a list of them.

use std::fmt;
use std::sync::LazyLock;

use anyhow::{Result, anyhow, bail};
use popdiff_port::{Fix, FixSet, Rules};

use super::setting::{Section, Setting, parse_bool};
use crate::util::make_unknown_name_error;

/// A section heading of `SDLPoP.ini`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Heading {
    General,
    AdditionalFeatures,
    Enhancements,
    CustomGameplay,
    /// `[Level N]` or `[Skill N]`
    Numbered(Section),
}

impl Heading {
    const UNNUMBERED: [Self; 4] = [Self::General, Self::AdditionalFeatures, Self::Enhancements, Self::CustomGameplay];

    fn list_all() -> impl Iterator<Item = Self> {
        Self::UNNUMBERED.into_iter().chain(Section::list_all().skip(1).map(Self::Numbered))
    }

    pub fn from_name(name: &str) -> Result<Self> {
        let unnumbered =
            Self::UNNUMBERED.into_iter().find(|heading| heading.to_string().eq_ignore_ascii_case(name.trim()));
        unnumbered.or_else(|| Section::from_heading(name).map(Self::Numbered)).ok_or_else(|| {
            anyhow!(
                "unknown section `{name:.40}`, expected one of General, AdditionalFeatures, Enhancements, \
                 CustomGameplay, Level 0 to Level 15, Skill 0 to Skill 11"
            )
        })
    }

    /// Returns the heading under which `setting` is written.
    pub fn from_setting(setting: Setting) -> Self {
        match setting.section {
            Section::General if setting.get_name() == "enable_copyprot" || !setting.is_sdlpop_option() => Self::General,
            Section::General if setting.is_fix() => Self::Enhancements,
            Section::General => Self::CustomGameplay,
            section => Self::Numbered(section),
        }
    }

    /// Returns the options under this heading that affect only sound, rendering, input devices, menus or cutscenes.
    fn get_ignored_names(self) -> &'static str {
        match self {
            Self::General => {
                "enable_pause_menu enable_music enable_fade enable_flash enable_text enable_info_screen \
                 start_fullscreen pop_window_width pop_window_height use_hardware_acceleration \
                 use_correct_aspect_ratio use_integer_scaling scaling_type enable_controller_rumble \
                 joystick_only_horizontal joystick_threshold gamecontrollerdb_file always_use_original_music \
                 always_use_original_graphics mods_folder enable_mixer"
            }
            Self::AdditionalFeatures => {
                "enable_quicksave enable_quicksave_penalty enable_replay replays_folder enable_lighting"
            }
            Self::Enhancements => {
                "fix_gate_sounds fix_gate_drawing_bug fix_bigpillar_climb fix_loose_left_of_potion \
                 fix_feather_interrupted_by_leveldoor fix_register_quick_input fix_one_hp_stops_blinking"
            }
            Self::CustomGameplay => {
                "saving_allowed_first_level saving_allowed_last_level drawn_tile_top_level_edge \
                 drawn_tile_left_level_edge enable_wda_in_palace first_level skip_title shift_L_allowed_until_level \
                 shift_L_reduced_minutes shift_L_reduced_ticks show_mirror_image jaffar_victory_flash_time \
                 level_13_level_number no_mouse_in_ending vga_color_0 vga_color_1 vga_color_2 vga_color_3 vga_color_4 \
                 vga_color_5 vga_color_6 vga_color_7 vga_color_8 vga_color_9 vga_color_10 vga_color_11 vga_color_12 \
                 vga_color_13 vga_color_14 vga_color_15"
            }
            Self::Numbered(Section::Level(_)) => "level_color cutscene",
            Self::Numbered(_) => "",
        }
    }
}

impl fmt::Display for Heading {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::General => f.write_str("General"),
            Self::AdditionalFeatures => f.write_str("AdditionalFeatures"),
            Self::Enhancements => f.write_str("Enhancements"),
            Self::CustomGameplay => f.write_str("CustomGameplay"),
            Self::Numbered(section) => section.fmt(f),
        }
    }
}

/// An option that enables a whole group of settings.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MasterSwitch {
    Fixes,
    CustomOptions,
}

impl MasterSwitch {
    pub const fn get_name(self) -> &'static str {
        match self {
            Self::Fixes => "use_fixes_and_enhancements",
            Self::CustomOptions => "use_custom_options",
        }
    }
}

/// What an assignment to an option changes.
#[derive(Clone, Copy)]
enum Target {
    Setting(Setting),
    Switch(MasterSwitch),
    Ignored,
}

/// An option that an `.ini` file or a scenario may contain.
struct KnownOption {
    heading: Heading,
    name: &'static str,
    target: Target,
}

static KNOWN_OPTIONS: LazyLock<Vec<KnownOption>> = LazyLock::new(|| {
    let settings = Setting::list_all()
        .map(|setting| (Heading::from_setting(setting), setting.get_name(), Target::Setting(setting)));
    let switches =
        [(Heading::Enhancements, MasterSwitch::Fixes), (Heading::CustomGameplay, MasterSwitch::CustomOptions)]
            .map(|(heading, switch)| (heading, switch.get_name(), Target::Switch(switch)));
    let ignored = Heading::list_all().flat_map(|heading| {
        heading.get_ignored_names().split_whitespace().map(move |name| (heading, name, Target::Ignored))
    });
    let options = settings.chain(switches).chain(ignored);
    options.map(|(heading, name, target)| KnownOption { heading, name, target }).collect()
});

impl KnownOption {
    /// Returns the options called `name`, in any letter case and under any heading.
    fn find_all(name: &str) -> impl Iterator<Item = &'static Self> {
        KNOWN_OPTIONS.iter().filter(move |option| option.name.eq_ignore_ascii_case(name))
    }

    /// Finds `name` under `heading`. `None` means any heading without a number.
    fn find_under_heading(heading: Option<Heading>, name: &str) -> Result<&'static Self> {
        let is_in_scope = |option: &&Self| match heading {
            Some(heading) => option.heading == heading,
            None => Heading::UNNUMBERED.contains(&option.heading),
        };
        if let Some(option) = Self::find_all(name).find(is_in_scope) {
            return Ok(option);
        }
        match Self::find_all(name).next().map(|option| (option.heading, option.name)) {
            Some((Heading::Numbered(Section::Level(_)), name)) => bail!("`{name}` belongs under [Level N]"),
            Some((Heading::Numbered(_), name)) => bail!("`{name}` belongs under [Skill N]"),
            Some((heading, name)) => bail!("`{name}` belongs under [{heading}]"),
            None => Err(make_unknown_name_error(
                "option",
                name,
                KNOWN_OPTIONS.iter().filter(is_in_scope).map(|option| option.name),
            )),
        }
    }
}

/// A validated `name = value`.
#[derive(Clone, Copy, Debug)]
pub enum Assignment {
    Value(Setting, i32),
    Switch(MasterSwitch, bool),
}

impl Assignment {
    /// Parses `name = value` under `heading`, where `None` means any heading without a number. Returns `None`
    /// for the value `default`, and for an option that does not affect the logic.
    pub fn from_text(heading: Option<Heading>, name: &str, value: &str) -> Result<Option<Self>> {
        let KnownOption { name, target, .. } = *KnownOption::find_under_heading(heading, name)?;
        Ok(match target {
            Target::Ignored => None,
            _ if value.eq_ignore_ascii_case("default") => None,
            Target::Setting(setting) => Some(Self::Value(setting, setting.parse_value(value)?)),
            // Earlier versions of SDLPoP prompted at startup. The supported version reads `prompt` as true.
            Target::Switch(MasterSwitch::Fixes) if value.eq_ignore_ascii_case("prompt") => {
                Some(Self::Switch(MasterSwitch::Fixes, true))
            }
            Target::Switch(switch) => match parse_bool(value) {
                Some(is_enabled) => Some(Self::Switch(switch, is_enabled)),
                None => bail!("`{name}` is `{value:.40}`, expected true or false"),
            },
        })
    }

    /// Whether the option `name` accepts `true` and `false`.
    pub fn accepts_boolean(name: &str) -> bool {
        KnownOption::find_all(name).any(|option| match option.target {
            Target::Setting(setting) => setting.is_boolean(),
            Target::Switch(_) | Target::Ignored => true,
        })
    }
}

/// The assigned values, and the master switches that decide which of them take effect.
#[derive(Clone, Copy, Debug)]
pub struct Options {
    pub(super) values: Rules,
    pub(super) use_fixes: bool,
    use_custom_options: bool,
}

impl Default for Options {
    /// SDLPoP's initial options: every fix is true, and both master switches are false.
    fn default() -> Self {
        let mut values = Rules::ORIGINAL;
        Fix::ALL.iter().for_each(|&fix| values.fixes.set_enabled(fix, true));
        Self { values, use_fixes: false, use_custom_options: false }
    }
}

/// Returns `rules` with SDLPoP's option `name` set to `value`.
pub fn assign_option(rules: Rules, name: &str, value: &str) -> Result<Rules> {
    let options = Options { values: rules, use_fixes: true, use_custom_options: true };
    Ok(options.with_assignments(&Assignment::from_text(None, name, value)?).get_rules())
}

impl Options {
    /// Applies `assignments` in order.
    #[must_use]
    pub fn with_assignments<'a>(mut self, assignments: impl IntoIterator<Item = &'a Assignment>) -> Self {
        for &assignment in assignments {
            match assignment {
                Assignment::Value(setting, value) => {
                    setting.set_value(&mut self.values, value).expect("the value was validated when it was parsed");
                }
                Assignment::Switch(MasterSwitch::Fixes, is_enabled) => self.use_fixes = is_enabled,
                Assignment::Switch(MasterSwitch::CustomOptions, is_enabled) => self.use_custom_options = is_enabled,
            }
        }
        self
    }

    /// Resets the values that a master switch disables, and enables both switches. The rules are unchanged,
    /// and any later assignment takes effect.
    #[must_use]
    pub fn apply_master_switches(self) -> Self {
        Self { values: self.get_rules(), use_fixes: true, use_custom_options: true }
    }

    /// Returns the values that take effect.
    pub fn get_rules(&self) -> Rules {
        let Rules { fixes, has_legacy_loose_sound: short_rattle, enable_copyprot, disable_death_timeout, .. } =
            self.values;
        Rules {
            fixes: if self.use_fixes { fixes } else { FixSet::default() },
            has_legacy_loose_sound: short_rattle,
            enable_copyprot,
            disable_death_timeout,
            ..if self.use_custom_options { self.values } else { Rules::ORIGINAL }
        }
    }
}
