//! The character sprites whose sizes differ from the original game. The sizes define the collision boxes.

use std::collections::{BTreeMap, HashSet};
use std::ops::RangeInclusive;
use std::sync::{LazyLock, Mutex};

use anyhow::{Context, Result, ensure};
use popdiff_port::sequence::{FrameId, FrameInfo};
use popdiff_port::{CharId, GuardType, Rules, SpriteSizes};

/// Frame ids whose sprites have consecutive resource ids, and the first of those resource ids.
type SpriteRange = (RangeInclusive<u8>, u16);

#[rustfmt::skip]
const KID_SPRITES: &[SpriteRange] = &[
    (1..=52, 401), (53..=65, 465), (67..=85, 481), (86..=86, 429), (87..=99, 500),
    (102..=119, 513), (121..=132, 534), (133..=134, 573), (135..=149, 546), (150..=150, 585),
    (151..=165, 575), (166..=166, 415), (167..=169, 590), (170..=170, 582), (171..=171, 582),
    (172..=175, 513), (176..=176, 515), (177..=177, 479), (178..=178, 478), (179..=183, 612),
    (185..=185, 480), (186..=188, 531), (191..=205, 593), (207..=210, 608), (217..=228, 453),
    (229..=240, 561),
];
#[rustfmt::skip]
const GUARD_SPRITES: &[SpriteRange] = &[
    (150..=150, 763), (151..=168, 753), (169..=169, 760), (170..=174, 771), (175..=175, 775),
    (176..=176, 775), (177..=183, 777), (185..=185, 784),
];
/// The archive name of each set of [`SpriteSizes`].
pub(super) const ARCHIVE_NAMES: [&str; 6] = ["GUARD", "FAT", "SKEL", "VIZIER", "SHADOW", "KID"];
/// The port stores the extent of a sprite in a signed byte.
const MAX_WIDTH: u32 = 128;
const MAX_HEIGHT: u32 = 200;

/// A sprite that at least one frame uses.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct SpriteId {
    /// The index into [`ARCHIVE_NAMES`] and [`SpriteSizes`].
    pub(super) set_index: usize,
    pub(super) resource_id: u16,
}

impl SpriteId {
    /// Lists each frame id with its sprite. Some frames share a sprite.
    pub(super) fn list_by_frame() -> impl Iterator<Item = (usize, Self)> {
        (0..ARCHIVE_NAMES.len()).flat_map(|set_index| {
            let ranges = if set_index == SpriteSizes::KID_SET_INDEX { KID_SPRITES } else { GUARD_SPRITES };
            let pairs = ranges.iter().flat_map(|(frame_ids, first_id)| frame_ids.clone().zip(*first_id..));
            pairs.map(move |(frame_id, resource_id)| (frame_id.into(), Self { set_index, resource_id }))
        })
    }

    /// Parses the result of [`Self::format_name`], in any letter case.
    pub fn from_name(name: &str) -> Result<Self> {
        let mut sprites = Self::list_by_frame().map(|(_, sprite)| sprite);
        sprites.find(|sprite| sprite.format_name().eq_ignore_ascii_case(name.trim())).with_context(|| {
            format!("`{name:.40}` is not the sprite of a frame, expected a name such as `kid.415` or `fat.784`")
        })
    }

    pub fn format_name(self) -> String {
        format!("{}.{}", ARCHIVE_NAMES[self.set_index].to_lowercase(), self.resource_id)
    }

    /// Returns the index of the set, and the index of the image in SDLPoP's table of that set.
    pub fn get_image_indices(self) -> (usize, usize) {
        let first_id = if self.set_index == SpriteSizes::KID_SET_INDEX { 401 } else { 751 };
        (self.set_index, usize::from(self.resource_id - first_id))
    }

    pub(super) fn get_original_size(self) -> [u8; 2] {
        let (frame_id, _) = Self::list_by_frame().find(|&(_, sprite)| sprite == self).expect("a frame uses the sprite");
        let guard_type = GuardType::ALL.get(self.set_index).copied();
        let char_id = if guard_type.is_some() { CharId::Guard } else { CharId::Kid };
        let info = FrameInfo::from_frame(char_id, FrameId(frame_id as u8), guard_type);
        [info.width, info.height]
    }
}

/// The width and height in pixels of each sprite whose size is not the original one.
#[derive(Clone, Debug, Default)]
pub struct ChangedSprites(pub BTreeMap<SpriteId, [u8; 2]>);

impl ChangedSprites {
    pub fn from_rules(rules: &Rules) -> Self {
        let Some(SpriteSizes(sizes)) = rules.sprite_sizes else { return Self::default() };
        let get_entry = |(frame_id, sprite): (usize, SpriteId)| Some((sprite, sizes[sprite.set_index][frame_id]?));
        Self(SpriteId::list_by_frame().filter_map(get_entry).collect())
    }

    /// Sets the size of `sprite`, which may be the original one.
    pub fn set_size(&mut self, sprite: SpriteId, [width, height]: [u32; 2]) -> Result<()> {
        ensure!(
            width <= MAX_WIDTH && height <= MAX_HEIGHT,
            "sprite {} is {width} by {height} pixels, expected at most {MAX_WIDTH} by {MAX_HEIGHT}",
            sprite.resource_id
        );
        match [width as u8, height as u8] {
            size if size == sprite.get_original_size() => self.0.remove(&sprite),
            size => self.0.insert(sprite, size),
        };
        Ok(())
    }

    /// Returns the value of [`Rules::sprite_sizes`]. Each distinct table is allocated once, and is never freed.
    pub fn intern_table(&self) -> Option<&'static SpriteSizes> {
        static TABLES: LazyLock<Mutex<HashSet<&'static SpriteSizes>>> = LazyLock::new(Mutex::default);
        if self.0.is_empty() {
            return None;
        }
        let mut table = SpriteSizes([[None; _]; _]);
        for (frame_id, sprite) in SpriteId::list_by_frame() {
            table.0[sprite.set_index][frame_id] = self.0.get(&sprite).copied();
        }
        let mut tables = TABLES.lock().expect("no thread panics while it holds the lock");
        let table = tables.get(&table).copied().unwrap_or_else(|| Box::leak(Box::new(table)));
        tables.insert(table);
        Some(table)
    }

    /// Lists each width and height as an option of a subject, such as `sprite.kid.415.width`.
    pub fn list_options(&self) -> impl Iterator<Item = (String, i32)> {
        self.0.iter().flat_map(|(sprite, &[width, height])| {
            [("width", width), ("height", height)]
                .map(|(name, value)| (format!("sprite.{}.{name}", sprite.format_name()), value.into()))
        })
    }

    /// Parses the result of [`Self::list_options`] from `options`, which may contain others.
    pub fn from_options(options: &[(String, i32)]) -> Result<Self> {
        let mut sprites = Self::default();
        for [(name, width), (_, height)] in options.array_windows() {
            if let Some(name) = name.strip_circumfix("sprite.", ".width") {
                sprites.set_size(SpriteId::from_name(name)?, [width, height].map(|value| value.cast_unsigned()))?;
            }
        }
        Ok(sprites)
    }
}
