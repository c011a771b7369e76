//! Finds the SDLPoP executable, the level set and mods.

use std::env;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result, bail};
use sdlpop_sys::Mode;

use crate::level::{LevelFiles, sprites};
use crate::util::{Source, dos_path};

/// The user's choice of SDLPoP and levels.
#[derive(Clone, Debug, Default)]
pub struct MachineOptions {
    /// The executable. `None` means `prince` on `PATH`, if there is one.
    pub sdlpop: Option<PathBuf>,
    /// The level set or mod. SDLPoP's installed levels replace those that it lacks.
    pub levels: Option<PathBuf>,
    /// Whether a missing SDLPoP or missing original levels are an error.
    pub require_live: bool,
    /// Whether an SDLPoP that differs from the built-in recordings may be the reference.
    pub allow_modified_reference: bool,
    /// How much of SDLPoP's rendering runs.
    pub mode: Mode,
}

impl MachineOptions {
    /// Fills the unset options from `SDLPOP`, `POPDIFF_LEVELS` and `POPDIFF_REQUIRE_LIVE`.
    #[must_use]
    pub fn with_environment_defaults(self) -> Self {
        let get_variable = |name| env::var_os(name).filter(|value| !value.is_empty());
        let require_live = get_variable("POPDIFF_REQUIRE_LIVE")
            .is_some_and(|value| !["0", "false", "no", "off"].iter().any(|no| value.eq_ignore_ascii_case(no)));
        Self {
            sdlpop: self.sdlpop.or(get_variable("SDLPOP").map(PathBuf::from)),
            levels: self.levels.or(get_variable("POPDIFF_LEVELS").map(PathBuf::from)),
            require_live: self.require_live || require_live,
            ..self
        }
    }
}

/// The SDLPoP executable and the level set that were found.
#[derive(Clone, Debug)]
pub struct Machine {
    /// The executable, or the reason why none can be used.
    pub sdlpop: Result<PathBuf, String>,
    pub levels: Option<Arc<LevelFiles>>,
    /// Whether the user specified `levels`. Otherwise they are SDLPoP's installed levels.
    pub has_custom_levels: bool,
    /// See [`MachineOptions::require_live`].
    pub require_live: bool,
    /// See [`MachineOptions::allow_modified_reference`].
    pub allow_modified_reference: bool,
    pub mode: Mode,
}

impl Machine {
    /// Finds what the environment variables specify.
    pub fn from_environment() -> Result<Self> {
        Self::from_options(MachineOptions::default().with_environment_defaults())
    }

    /// A machine with no SDLPoP and no level set, on which the recordings are the reference.
    pub fn bare() -> Self {
        Self {
            sdlpop: Err("no `prince` is on PATH".to_owned()),
            levels: None,
            has_custom_levels: false,
            require_live: false,
            allow_modified_reference: false,
            mode: Mode::Fast,
        }
    }

    /// A path in `options` that cannot be used is an error. An unusable `prince` on `PATH` may be another
    /// program of that name, so it is ignored, and each report gives the reason.
    pub fn from_options(options: MachineOptions) -> Result<Self> {
        let MachineOptions { sdlpop, levels, require_live, allow_modified_reference, mode } = options;
        let sdlpop = match (sdlpop, which::which("prince")) {
            (Some(path), _) => Ok(resolve_executable(&path)?),
            (None, Ok(path)) => resolve_executable(&path).map_err(|error| error.to_string()),
            (None, Err(_)) => Self::bare().sdlpop,
        };
        if let (Err(reason), true) = (&sdlpop, require_live) {
            bail!("the live comparison is required, but {reason}. Name SDLPoP's executable with --sdlpop or SDLPOP");
        }
        let mut machine =
            Self { sdlpop, require_live, allow_modified_reference, mode, ..Self::bare() }.with_installed_levels()?;
        if let Some(path) = levels {
            machine.levels = Some(Arc::new(LevelFiles::from_path(&path)?.with_fallback(machine.levels.as_deref())));
            machine.has_custom_levels = true;
        }
        Ok(machine)
    }

    /// Returns this machine without its SDLPoP if that is the same file as the subject `sdlpop:PATH` for `subject_path`.
    pub(crate) fn exclude_subject(self, subject_path: &Path) -> Result<Self> {
        let is_subject =
            |path: &&PathBuf| same_file::is_same_file(path, get_executable_path(subject_path)).unwrap_or(false);
        let Some(path) = self.sdlpop.as_ref().ok().filter(is_subject) else { return Ok(self) };
        let reason = format!("{} is the subject, and cannot be its own reference", path.display());
        if self.require_live {
            bail!("the live comparison is required, but {reason}. Name another SDLPoP with --sdlpop or SDLPOP");
        }
        Ok(Self { sdlpop: Err(reason), ..self })
    }

    /// Returns this machine with the levels in SDLPoP's directory, or with none if there is no SDLPoP.
    pub(crate) fn with_installed_levels(&self) -> Result<Self> {
        let levels = match &self.sdlpop {
            Ok(executable) => LevelFiles::find_in_directory(&sdlpop_sys::get_installation_directory(executable)?)?,
            Err(_) => None,
        };
        Ok(Self { levels: levels.map(Arc::new), has_custom_levels: false, ..self.clone() })
    }

    /// Whether the user specified a level set that differs from the original game.
    pub(crate) fn has_custom_mod(&self) -> bool {
        self.has_custom_levels && self.levels.as_ref().is_some_and(|set| set.is_mod())
    }

    /// Returns the levels for a `replay` of the mod `name`: the mod that the user specified, or else the mod of that
    /// name near the replay or in SDLPoP's directory. An empty `name` means the original game.
    pub(crate) fn find_mod_levels(&self, name: &str, replay: &Source) -> Result<Option<Arc<LevelFiles>>> {
        if name.is_empty() || self.has_custom_mod() {
            return Ok(self.levels.clone());
        }
        // `name` is untrusted input, and must not lead to another directory.
        if Path::new(name).file_name() != Some(name.as_ref()) {
            return Ok(None);
        }
        let near_replay = ["mods", "../mods", "."].map(|directory| replay.get_path().with_file_name(directory));
        let installation = self.sdlpop.as_deref().ok().map(sdlpop_sys::get_installation_directory).transpose()?;
        let directories = near_replay.into_iter().chain(installation.map(|directory| directory.join("mods")));
        let Some(path) =
            directories.filter_map(|directory| dos_path::find_ignoring_case(&directory, name)).find(|it| it.is_dir())
        else {
            return Ok(None);
        };
        let set = LevelFiles::read_mod(&path).with_context(|| format!("mod {name:?}"))?;
        Ok(Some(Arc::new(set.with_fallback(self.levels.as_deref()))))
    }
}

/// Returns `path`, or the `prince` in it if it is a directory.
pub(crate) fn get_executable_path(path: &Path) -> PathBuf {
    if path.is_dir() { path.join("prince") } else { path.to_owned() }
}

/// Validates and returns the executable `path`, or the `prince` in the directory `path`.
fn resolve_executable(path: &Path) -> Result<PathBuf> {
    let executable = get_executable_path(path);
    sdlpop_sys::Sdlpop::validate_executable(&executable)?;
    sprites::validate_sprite_sizes(&sdlpop_sys::get_installation_directory(&executable)?)?;
    Ok(executable)
}
