//! What is known about one build of SDLPoP before it runs.

use std::fmt;

/// The origin of the layouts of a build's structs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LayoutSource {
    /// The executable's debug information.
    Dwarf,
    /// The table of SDLPoP's own layouts, selected by version and symbol sizes.
    Table,
}

impl fmt::Display for LayoutSource {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Dwarf => "the executable's DWARF debug information",
            Self::Table => "the table of SDLPoP's versions, by symbol sizes",
        })
    }
}

/// The version of a build, and what it lacks of the supported version.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct BuildInfo {
    /// The name and version, such as `SDLPoP v1.23`.
    pub version: String,
    /// The `N` of version `1.N`. `None` if `version` has no such number.
    pub minor_version: Option<u8>,
    pub layout_source: LayoutSource,
    /// The fields of [`State`](crate::State) that are always zero, such as `super_jump_timer` or `Kid.repeat`.
    pub missing_fields: Vec<String>,
    /// The fixes and options of [`Settings`](crate::Settings) that a run cannot set, by their member names.
    pub missing_settings: Vec<&'static str>,
    /// Whether it was built with `USE_REPLAY`. If not, `Settings::deprecation` has no effect.
    pub has_replay: bool,
    /// Whether it can restore `Setup::saved`.
    pub has_saved_states: bool,
}
