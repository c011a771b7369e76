//! The input of a run, and its limits.

use std::path::{Path, PathBuf};

use crate::layouts::{Fixes, Options};

/// The version of SDLPoP that the port matches.
pub const SUPPORTED_VERSION: &str = "SDLPoP v1.24 RC";
/// Whether SDLPoP can be loaded on the target platform.
pub const IS_PLATFORM_SUPPORTED: bool =
    cfg!(all(target_os = "linux", any(target_arch = "x86_64", target_arch = "aarch64")));
/// The size of a level in bytes.
pub const LEVEL_SIZE: usize = 2305;
/// The maximum frame count of a run: SDLPoP's own limit of eight hours.
pub const MAX_FRAMES: usize = 345_600;

/// How much of SDLPoP's rendering runs. Both modes produce the same frames.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Mode {
    /// Only the rendering code that the logic depends on.
    #[default]
    Fast,
    /// All rendering, as in `prince validate`.
    Full,
}

/// The settings of a run. The user's `SDLPoP.ini` is never read.
#[derive(Clone, Copy, Debug, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C, packed)]
pub struct Settings {
    /// The fixes and enhancements.
    pub fixes: Fixes,
    /// The custom options.
    pub options: Options,
    /// If not 0, the copy protection level is played.
    pub enable_copyprot: u8,
    /// The replay format's deprecation number.
    pub deprecation: u8,
    /// If not 0, the prompt after the kid's death stays at its last tick instead of ending the game.
    pub disable_death_timeout: u8,
    /// By [`get_sprite_index`]: 1, a width and a height that replace those of the image in collisions, or zeros.
    pub sprite_sizes: SpriteSizes,
}

pub(crate) type SpriteSizes = [[u8; 3]; get_sprite_index(KID_SET_INDEX, 256)];
pub(crate) const KID_SET_INDEX: usize = 5;
pub(crate) const GUARD_IMAGE_COUNT: usize = 34;

/// Returns the index into [`Settings::sprite_sizes`] of an image. `set_index` is a guard type, or 5 for the kid.
pub const fn get_sprite_index(set_index: usize, image_index: usize) -> usize {
    set_index * GUARD_IMAGE_COUNT + image_index
}

impl Options {
    /// Returns these options with the fields that do not affect the logic copied from `defaults`.
    #[must_use]
    pub fn with_ignored_fields_from(self, defaults: Self) -> Self {
        macro_rules! copy_fields {
            ($($field:ident)*) => { Self { $($field: defaults.$field,)* ..self } };
        }
        copy_fields!(_saving _drawn_edges _palette_and_title _mirror_image _flash _displayed_level_number _colors
            _cutscenes _shadow_and_demo_moves _ending)
    }
}

/// The input of one run.
#[derive(Clone, Copy, Debug, Default)]
pub struct Setup<'a> {
    /// The levels, indexed by level number.
    pub levels: [Option<&'a [u8; LEVEL_SIZE]>; 16],
    /// The number of the first level.
    pub level: u16,
    /// The initial `random_seed`. With `saved` it is set again in frame 1, as in a replay.
    pub seed: u32,
    /// A replay's saved state, which is restored after the first level is loaded.
    pub saved: Option<&'a [u8]>,
    /// `None` means SDLPoP's defaults.
    pub settings: Option<&'a Settings>,
    /// One replay move for each frame, at most [`MAX_FRAMES`].
    pub keys: &'a [u8],
}

/// Returns the directory that contains `executable` and its `data`, with symbolic links resolved.
pub fn get_installation_directory(executable: &Path) -> std::io::Result<PathBuf> {
    let mut path = executable.canonicalize()?;
    path.pop();
    Ok(path)
}
