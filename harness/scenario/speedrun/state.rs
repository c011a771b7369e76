//! The `.state` format: a header, the leading part of SDLPoP's saved state, and a tail of its own.

use anyhow::{Result, ensure};
use popdiff_port::{IntroMusic, SavedState};

/// The header is a version text or padding, and has no meaning.
const HEADER_SIZE: usize = 9;
/// The length of the part that has SDLPoP's layout.
const COMMON_SIZE: usize = 2695;
/// The file size of an early `QUICKSAVE.SAV`, which serves as a `.state` too.
const QUICKSAVE_FILE_SIZE: usize = 2708;
/// The file sizes with a tail. The longer tail appends fields that a frame assigns before it reads them.
const FILE_SIZES: [usize; 2] = [2714, 2740];

/// The offsets of `need_level1_music`, `last_loose_sound` and `random_seed` in the common part.
const INTRO_MUSIC_OFFSET: usize = 2666;
const LOOSE_SOUND_OFFSET: usize = 2672;
const SEED_OFFSET: usize = 2674;
/// The offset of `is_guard_notice` in the file, and in SDLPoP's saved state.
const GUARD_NOTICE_FILE_OFFSET: usize = 2710;
const GUARD_NOTICE_OFFSET: usize = 3454;

/// A `.state` file, converted to SDLPoP's layout.
pub struct SpeedrunState {
    bytes: [u8; GUARD_NOTICE_OFFSET + 2],
    /// The number of frames for which the kid must still crouch at the start of level 1.
    pub intro_frame_count: u16,
}

impl SpeedrunState {
    /// Whether `file` has a size that no saved state of SDLPoP has, or the header of padding.
    pub fn is_match(file: &[u8]) -> bool {
        FILE_SIZES.contains(&file.len()) || file.len() == QUICKSAVE_FILE_SIZE && file.starts_with(b"........")
    }

    pub fn from_bytes(file: &[u8]) -> Result<Self> {
        let length = file.len();
        ensure!(
            FILE_SIZES.contains(&length) || length == QUICKSAVE_FILE_SIZE,
            "the state has {length} bytes, expected {QUICKSAVE_FILE_SIZE} or one of {FILE_SIZES:?}"
        );
        let mut state = Self { bytes: [0; _], intro_frame_count: 0 };
        state.set_bytes(0, &file[HEADER_SIZE..][..COMMON_SIZE]);
        let guard_notice = file.get(GUARD_NOTICE_FILE_OFFSET..GUARD_NOTICE_FILE_OFFSET + 2);
        state.set_bytes(GUARD_NOTICE_OFFSET, guard_notice.unwrap_or_default());
        state.intro_frame_count = u16::from_le_bytes([0, 1].map(|index| state.bytes[INTRO_MUSIC_OFFSET + index]));
        let music = if state.intro_frame_count == 0 { IntroMusic::Finished } else { IntroMusic::Pending };
        state.set_bytes(INTRO_MUSIC_OFFSET, &(music as u16).to_le_bytes());
        Ok(state)
    }

    pub fn set_seed(&mut self, seed: u32) {
        self.set_bytes(SEED_OFFSET, &seed.to_le_bytes());
    }

    pub fn set_last_loose_sound(&mut self, sound_id: u16) {
        self.set_bytes(LOOSE_SOUND_OFFSET, &sound_id.to_le_bytes());
    }

    pub fn to_saved_state(&self) -> Result<SavedState> {
        Ok(SavedState::from_bytes(&self.bytes)?)
    }

    fn set_bytes(&mut self, offset: usize, bytes: &[u8]) {
        self.bytes[offset..][..bytes.len()].copy_from_slice(bytes);
    }
}
