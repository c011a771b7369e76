//! The frame tables: the offsets, sprite sizes and flags that determine a char's column and collision box.

use super::frame_id::FrameId;
use crate::char_type::CharId;
use crate::geometry::{Facing, SCREEN_LEFT};
use crate::rules::{GuardType, SpriteSizes};

/// A row of a frame table, with the size of its sprite. SDLPoP: `frame_type`.
#[doc(alias = "frame_type")]
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct FrameInfo {
    /// The distance from the char's x forward to the sprite's front edge. SDLPoP: `frame_type.dx`.
    #[doc(alias = "frame_type.dx")]
    pub dx: i8,
    /// The distance from the front edge back to the foot that bears the weight. SDLPoP: `FRAME_WEIGHT_X`.
    #[doc(alias = "FRAME_WEIGHT_X")]
    pub weight_x: u8,
    /// The sprite's width in pixels. Two pixels are one unit of x.
    pub width: u8,
    /// The sprite's height, which determines whether the char fits under a gate.
    pub height: u8,
    flags: u8,
    /// The set index and the frame id in [`SpriteSizes`], if the frame can have a sprite.
    size_index: Option<(u8, u8)>,
    /// The sprite's extent when facing right, and when facing left.
    extents: [SpriteExtent; 2],
}

/// The horizontal extent of a sprite, relative to the char's x.
/// SDLPoP: part of `load_frame_to_obj` (seg008).
#[doc(alias = "load_frame_to_obj")]
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[repr(align(8))]
pub(crate) struct SpriteExtent {
    pub left: i8,
    pub right: i8,
    /// The distance from each edge of the sprite inwards to the collision edge.
    pub margin: u8,
    /// The offset of the foot that bears the weight.
    pub weight_offset: i8,
    /// Sprites are positioned in pixels, and the conversion to units rounds towards the screen. For an x below this
    /// threshold, both edges are one unit further right.
    pub rounding_threshold: u8,
}

impl SpriteExtent {
    const fn new(direction: Facing, dx: i8, weight_x: u8, pixels: u8, flags: u8) -> Self {
        let (front, width) = (direction.to_delta_x(dx as i32), pixels.div_ceil(2) as i32);
        let left = if direction.is_left() { front } else { front - width };
        Self {
            left: left as i8,
            right: (left + width) as i8,
            margin: if flags & THIN != 0 { 4 } else { 0 },
            weight_offset: direction.to_delta_x(dx as i32 - weight_x as i32) as i8,
            rounding_threshold: if (flags & ODD != 0) == direction.is_left() { (SCREEN_LEFT - front) as u8 } else { 0 },
        }
    }
}

const FLOOR: u8 = 1;
const THIN: u8 = 2;
const ODD: u8 = 4;

impl FrameInfo {
    /// A frame that has no sprite.
    pub const BLANK: Self = Self::new(0, 0, (0, 0), 0);

    const fn new(dx: i8, weight_x: u8, (width, height): SpriteSize, flags: u8) -> Self {
        let extents = [
            SpriteExtent::new(Facing::RIGHT, dx, weight_x, width, flags),
            SpriteExtent::new(Facing::LEFT, dx, weight_x, width, flags),
        ];
        Self { dx, weight_x, width, height, flags, size_index: None, extents }
    }

    /// Returns this row with the size that `sizes` has for its sprite.
    #[cold]
    pub fn with_sprite_sizes(&self, sizes: &SpriteSizes) -> Self {
        let size = self.size_index.and_then(|(set, frame)| sizes.0[usize::from(set)][usize::from(frame)]);
        size.map_or(*self, |[width, height]| Self::new(self.dx, self.weight_x, (width, height), self.flags))
    }

    #[inline]
    pub(crate) fn get_extent(&self, direction: Facing) -> &SpriteExtent {
        &self.extents[usize::from(direction.is_left())]
    }

    /// Returns the row for `frame` of `char_id`, on a level with the sprites of `guard_type`.
    /// SDLPoP: `get_frame_internal` (seg006); part of `load_frame` (seg006).
    #[doc(alias = "get_frame_internal")]
    #[inline]
    pub fn from_frame(char_id: CharId, frame: FrameId, guard_type: Option<GuardType>) -> &'static Self {
        let get_guard_frame = |frame: u8| {
            &GUARD_FRAME_TABLES[guard_type.map_or(GuardType::ALL.len(), |guard_type| guard_type as usize)]
                [usize::from(frame)]
        };
        if matches!(char_id, CharId::Guard | CharId::Skeleton) {
            // Guards have no falling sprites, and use those of being hit.
            get_guard_frame(if frame.is_in_range(FrameId::FALLING) { frame.0 + 70 } else { frame.0 })
        } else if char_id == CharId::Shadow && frame.is_in_range(FrameId::GUARD_SPRITES) {
            get_guard_frame(frame.0)
        } else {
            &KID_FRAME_TABLE[usize::from(frame.0)]
        }
    }

    /// Whether the char falls if there is no floor under its weight. SDLPoP: `FRAME_NEEDS_FLOOR`.
    #[doc(alias = "FRAME_NEEDS_FLOOR")]
    pub const fn needs_floor(self) -> bool {
        self.flags & FLOOR != 0
    }

    /// Whether the collision edges are 4 units inside the sprite on both sides. SDLPoP: `FRAME_THIN`.
    #[doc(alias = "FRAME_THIN")]
    pub const fn is_thin(self) -> bool {
        self.flags & THIN != 0
    }

    /// Whether the sprite starts on an odd pixel when facing left, rather than when facing right.
    /// SDLPoP: `FRAME_EVEN_ODD_PIXEL`.
    #[doc(alias = "FRAME_EVEN_ODD_PIXEL")]
    pub const fn is_odd(self) -> bool {
        self.flags & ODD != 0
    }
}

/// A sprite's width and height.
type SpriteSize = (u8, u8);

/// The kid's frame table, indexed by frame id. SDLPoP: `frame_table_kid`.
#[doc(alias = "frame_table_kid")]
static KID_FRAME_TABLE: [FrameInfo; 256] = {
    let mut table = [FrameInfo::BLANK; 256];
    let mut row = 0;
    while row < KID_FRAMES.len() {
        let (frame, dx, weight_x, size, flags) = KID_FRAMES[row];
        table[frame] = FrameInfo::new(dx, weight_x, size, flags);
        table[frame].size_index = Some((SpriteSizes::KID_SET_INDEX as u8, frame as u8));
        row += 1;
    }
    table
};

/// One table for each guard type, and a last one for levels that load no guard sprites. SDLPoP: `frame_tbl_guard`.
#[doc(alias = "frame_tbl_guard")]
static GUARD_FRAME_TABLES: [[FrameInfo; 256]; 6] = {
    let mut table = [[FrameInfo::BLANK; 256]; 6];
    let mut index = 0;
    while index < GUARD_FRAMES.len() * 6 {
        let ((frame, dx, weight_x, sizes, flags), guard_type) = (GUARD_FRAMES[index / 6], index % 6);
        table[guard_type][frame] =
            FrameInfo::new(dx, weight_x, if guard_type < sizes.len() { sizes[guard_type] } else { (0, 0) }, flags);
        if guard_type < sizes.len() {
            table[guard_type][frame].size_index = Some((guard_type as u8, frame as u8));
        }
        index += 1;
    }
    table
};

/// Frame id, `dx`, `weight_x`, sprite size and flags. The shadow and the mouse use these rows too.
#[rustfmt::skip]
const KID_FRAMES: &[(usize, i8, u8, SpriteSize, u8)] = &[
    (  1,  1,  4, (12, 42), FLOOR | ODD),
    (  2,  1,  4, (14, 42), FLOOR),
    (  3,  3,  7, (19, 41), FLOOR),
    (  4,  4,  8, (19, 40), FLOOR),
    (  5,  0,  6, (26, 39), FLOOR | THIN | ODD),
    (  6,  0,  9, (26, 39), FLOOR),
    (  7,  0, 10, (27, 40), FLOOR),
    (  8,  0,  5, (33, 40), FLOOR | ODD),
    (  9,  0,  4, (33, 40), FLOOR),
    ( 10,  0,  7, (25, 39), FLOOR),
    ( 11,  0, 11, (26, 38), FLOOR),
    ( 12,  0,  3, (34, 40), FLOOR),
    ( 13,  0,  3, (30, 40), FLOOR | ODD),
    ( 14,  0,  7, (21, 39), FLOOR),
    ( 15,  0,  3, (12, 41), FLOOR),
    ( 16,  0,  3, (13, 41), FLOOR | ODD),
    ( 17,  0,  4, (14, 40), FLOOR),
    ( 18,  0,  6, (20, 39), FLOOR),
    ( 19,  0,  8, (26, 33), FLOOR),
    ( 20,  0,  9, (28, 31), ODD),
    ( 21,  0, 11, (27, 31), 0),
    ( 22,  0, 11, (27, 33), ODD),
    ( 23,  0, 17, (38, 34), 0),
    ( 24,  0,  7, (53, 35), 0),
    ( 25,  0,  5, (56, 28), 0),
    ( 26,  0,  1, (41, 27), FLOOR | ODD),
    ( 27,  0,  6, (33, 26), FLOOR | ODD),
    ( 28,  0,  3, (21, 25), FLOOR),
    ( 29,  0,  8, (26, 29), FLOOR),
    ( 30,  0,  2, (20, 34), FLOOR),
    ( 31,  0,  2, (19, 36), FLOOR),
    ( 32,  0,  2, (17, 39), FLOOR | ODD),
    ( 33,  0,  2, (14, 40), FLOOR | ODD),
    ( 34,  0,  3, (34, 38), FLOOR),
    ( 35,  0,  8, (26, 37), FLOOR),
    ( 36,  0, 14, (33, 38), FLOOR | ODD),
    ( 37,  0,  1, (37, 39), FLOOR | ODD),
    ( 38,  0,  5, (19, 41), FLOOR),
    ( 39,  0, 14, (33, 43), ODD),
    ( 40,  0, 11, (45, 41), 0),
    ( 41,  0, 11, (50, 30), ODD),
    ( 42,  0, 10, (41, 27), ODD),
    ( 43,  0,  1, (40, 35), 0),
    ( 44,  0,  4, (31, 33), FLOOR | ODD),
    ( 45,  0,  3, (12, 39), FLOOR | ODD),
    ( 46,  0,  3, (13, 39), FLOOR | ODD),
    ( 47,  0,  5, (21, 40), THIN | ODD),
    ( 48,  0,  4, (19, 40), THIN | ODD),
    ( 49,  0,  6, (20, 39), FLOOR | THIN),
    ( 50,  4,  7, (19, 37), FLOOR | THIN),
    ( 51,  3,  6, (17, 38), FLOOR | THIN),
    ( 52,  1,  4, (14, 39), FLOOR),
    ( 53,  0,  2, (30, 41), FLOOR | ODD),
    ( 54,  0,  1, (20, 39), FLOOR),
    ( 55,  0,  2, (39, 39), FLOOR),
    ( 56,  0,  0, (28, 38), 0),
    ( 57,  0,  0, (28, 38), 0),
    ( 58,  0,  0, (30, 37), ODD),
    ( 59,  0,  0, (33, 36), 0),
    ( 60,  0,  0, (28, 33), ODD),
    ( 61,  0,  0, (35, 32), 0),
    ( 62,  0,  0, (33, 35), ODD),
    ( 63,  0,  0, (32, 36), 0),
    ( 64,  0,  0, (28, 38), 0),
    ( 65,  0,  0, (27, 37), ODD),
    ( 67, -2,  1, (11, 40), FLOOR),
    ( 68, -2,  1, (11, 40), FLOOR),
    ( 69, -1,  2, (13, 40), FLOOR | ODD),
    ( 70, -2,  2, (14, 40), FLOOR),
    ( 71, -2,  1, (18, 40), FLOOR),
    ( 72, -2,  1, (20, 40), FLOOR),
    ( 73, -2,  1, (21, 39), FLOOR),
    ( 74, -1,  7, (20, 38), 0),
    ( 75, -1,  5, (17, 36), 0),
    ( 76,  2,  7, (21, 35), 0),
    ( 77,  2,  7, (19, 38), 0),
    ( 78,  2,  0, (16, 47), 0),
    ( 79,  2,  0, (17, 50), 0),
    ( 80,  2,  0, (14, 54), ODD),
    ( 81,  3,  3, (14, 54), FLOOR),
    ( 82,  3,  3, (11, 48), FLOOR | ODD),
    ( 83,  3,  3, (13, 41), FLOOR | ODD),
    ( 84,  3,  3, (12, 38), FLOOR | THIN),
    ( 85,  4,  3, (13, 40), FLOOR | THIN | ODD),
    ( 86,  0,  0, (26, 29), 0),
    ( 87,  7,  0, (21, 51), ODD),
    ( 88,  7,  0, (21, 53), ODD),
    ( 89,  4,  0, (16, 53), 0),
    ( 90,  3,  0, (14, 55), ODD),
    ( 91,  2,  0, (12, 57), ODD),
    ( 92,  1,  0, (13, 55), ODD),
    ( 93,  0,  0, (17, 54), 0),
    ( 94, -1,  0, (21, 54), 0),
    ( 95, -1,  0, (24, 51), 0),
    ( 96, -1,  0, (26, 51), 0),
    ( 97, -1,  0, (26, 50), ODD),
    ( 98, -1,  0, (26, 50), ODD),
    ( 99,  0,  0, (28, 50), 0),
    (102,  0,  6, (28, 35), FLOOR | ODD),
    (103,  0,  6, (28, 36), FLOOR),
    (104,  0,  5, (22, 35), FLOOR | ODD),
    (105,  0,  5, (23, 38), FLOOR),
    (106,  0,  2, (18, 36), FLOOR | ODD),
    (107,  0,  4, (18, 29), FLOOR | ODD),
    (108,  0,  5, (19, 23), FLOOR | ODD),
    (109,  0,  6, (20, 19), FLOOR),
    (110,  0,  7, (21, 20), FLOOR),
    (111,  0,  7, (21, 22), FLOOR),
    (112,  0,  9, (24, 24), FLOOR),
    (113,  0,  8, (23, 26), FLOOR | ODD),
    (114,  0,  9, (26, 29), FLOOR | ODD),
    (115,  0,  9, (26, 30), FLOOR),
    (116,  0,  5, (26, 33), FLOOR),
    (117,  2,  5, (21, 35), FLOOR),
    (118,  2,  5, (16, 38), FLOOR | ODD),
    (119,  0,  3, (11, 39), FLOOR | ODD),
    (121,  0,  3, (13, 40), FLOOR),
    (122,  0,  4, (13, 39), FLOOR | ODD),
    (123,  0,  5, (12, 39), FLOOR | ODD),
    (124,  0,  8, (20, 39), FLOOR),
    (125,  0, 12, (27, 38), FLOOR | THIN),
    (126,  0, 15, (31, 38), FLOOR | THIN | ODD),
    (127,  0,  3, (27, 38), FLOOR | THIN),
    (128,  0,  3, (26, 37), FLOOR | ODD),
    (129,  0,  3, (24, 38), FLOOR),
    (130,  0,  3, (19, 39), FLOOR),
    (131,  0,  4, (14, 40), FLOOR),
    (132,  0,  4, (13, 41), FLOOR),
    (133,  0,  1, (19, 38), FLOOR | ODD),
    (134,  0,  7, (17, 38), FLOOR | ODD),
    (135,  0,  1, ( 9, 53), 0),
    (136,  0,  0, (12, 44), 0),
    (137,  1,  0, (13, 44), ODD),
    (138,  4,  0, (18, 45), ODD),
    (139,  6,  1, (24, 39), ODD),
    (140,  7,  2, (25, 33), ODD),
    (141,  2,  2, (23, 28), FLOOR),
    (142,  4,  4, (31, 22), FLOOR | ODD),
    (143,  4,  9, (31, 20), FLOOR | ODD),
    (144,  4,  8, (30, 24), FLOOR | ODD),
    (145,  5,  9, (28, 22), FLOOR | THIN),
    (146,  5,  9, (26, 24), FLOOR | THIN | ODD),
    (147,  5,  8, (28, 28), FLOOR | THIN | ODD),
    (148,  5,  9, (26, 31), FLOOR | THIN),
    (149,  5,  9, (24, 34), FLOOR | THIN),
    (150,  0,  0, (28, 38), ODD),
    (151,  0,  0, (27, 34), ODD),
    (152,  3,  0, (35, 38), 0),
    (153,  7,  4, (42, 35), FLOOR | ODD),
    (154, 10,  0, (49, 31), 0),
    (155,  7,  0, (42, 34), ODD),
    (156,  4,  0, (35, 37), ODD),
    (157,  0, 14, (27, 37), FLOOR | ODD),
    (158,  0, 13, (28, 36), FLOOR | ODD),
    (159,  3,  0, (35, 34), 0),
    (160,  3,  0, (30, 37), 0),
    (161,  0,  0, (28, 38), ODD),
    (162,  0,  0, (28, 39), ODD),
    (163,  0,  0, (33, 36), 0),
    (164,  0,  0, (39, 36), ODD),
    (165,  2,  3, (38, 36), FLOOR | ODD),
    (166,  0,  3, (12, 41), FLOOR),
    (167,  7,  0, (42, 34), ODD),
    (168,  1,  0, (28, 35), ODD),
    (169,  0,  0, (28, 37), ODD),
    (170,  0, 13, (28, 36), FLOOR | ODD),
    (171,  0, 13, (28, 36), FLOOR | ODD),
    (172,  0,  6, (28, 35), FLOOR | ODD),
    (173,  0,  6, (28, 36), FLOOR),
    (174,  0,  5, (22, 35), FLOOR | ODD),
    (175,  0,  5, (23, 38), FLOOR),
    (176,  0,  5, (22, 35), FLOOR | ODD),
    (177,  0, 10, (41, 27), ODD),
    (178,  4,  7, (45, 12), ODD),
    (179,  0,  4, (13, 38), FLOOR),
    (180,  0,  4, (14, 33), FLOOR),
    (181,  0,  4, (17, 30), FLOOR),
    (182,  0,  7, (21, 22), FLOOR),
    (183,  0, 11, (32, 17), FLOOR),
    (185,  4,  9, (34, 16), FLOOR),
    (186,  0,  4, (17,  4), FLOOR),
    (187,  0,  4, (19,  4), FLOOR),
    (188,  0,  4, (12, 10), FLOOR),
    (191,  0,  0, (28, 20), 0),
    (192,  0,  0, (27, 24), 0),
    (193,  0,  0, (25, 28), ODD),
    (194,  0,  0, (24, 32), 0),
    (195, -1,  0, (21, 36), 0),
    (196, -1,  0, (21, 40), 0),
    (197, -1,  0, (20, 42), 0),
    (198, -4,  0, (14, 44), 0),
    (199, -4,  0, (14, 44), ODD),
    (200, -4,  0, (15, 45), 0),
    (201, -4,  0, (17, 45), 0),
    (202, -4,  0, (18, 41), 0),
    (203, -4,  0, (20, 43), 0),
    (204, -5,  0, (21, 42), 0),
    (205, -5,  0, (21, 42), 0),
    (207,  0,  6, (16, 39), FLOOR),
    (208,  0,  6, (16, 38), FLOOR | ODD),
    (209,  0,  8, (26, 38), FLOOR | ODD),
    (210,  0, 10, (26, 43), FLOOR),
    (217,  0,  0, (12, 39), ODD),
    (218,  0,  0, (13, 39), 0),
    (219,  0,  0, (18, 38), 0),
    (220,  0,  0, (24, 37), 0),
    (221,  0,  0, (19, 34), ODD),
    (222,  0,  0, (18, 34), 0),
    (223,  0,  0, (19, 35), 0),
    (224,  0,  0, (14, 31), 0),
    (225,  0,  0, (16, 33), ODD),
    (226,  0,  0, (14, 30), 0),
    (227,  0,  0, (13, 24), ODD),
    (228,  0,  0, (11, 24), 0),
    (229,  1,  3, (20, 39), FLOOR | ODD),
    (230,  0,  9, (20, 39), FLOOR),
    (231,  0,  3, (19, 39), FLOOR | ODD),
    (232,  0,  9, (21, 39), FLOOR),
    (233,  0,  3, (18, 39), FLOOR | ODD),
    (234,  1,  9, (20, 39), FLOOR),
    (235,  1,  3, (20, 38), FLOOR),
    (236,  1,  9, (20, 38), FLOOR | ODD),
    (237,  4,  6, (27, 38), FLOOR | ODD),
    (238,  3, 10, (25, 38), FLOOR | ODD),
    (239,  1,  3, (22, 38), FLOOR),
    (240,  1,  8, (21, 37), FLOOR | ODD),
];

/// As [`KID_FRAMES`], with one size each for the guard, the fat guard, the skeleton, Jaffar and the shadow.
#[rustfmt::skip]
const GUARD_FRAMES: &[(usize, i8, u8, [SpriteSize; 5], u8)] = &[
    (150,  2,  0, [(35, 37), (35, 37), (35, 34), (35, 37), (34, 35)], 0),
    (151,  3,  0, [(35, 36), (35, 36), (35, 34), (35, 36), (35, 34)], 0),
    (152,  4,  0, [(38, 37), (38, 37), (38, 34), (38, 37), (38, 35)], 0),
    (153,  7,  4, [(42, 36), (42, 36), (42, 33), (42, 36), (42, 34)], FLOOR),
    (154, 10,  0, [(49, 33), (49, 33), (49, 30), (49, 33), (49, 31)], 0),
    (155,  7,  0, [(42, 37), (42, 37), (42, 34), (42, 37), (42, 35)], ODD),
    (156,  4,  0, [(35, 40), (35, 40), (35, 37), (35, 40), (35, 38)], ODD),
    (157,  0,  0, [(28, 40), (28, 40), (27, 37), (28, 40), (28, 38)], ODD),
    (158,  0, 13, [(28, 39), (28, 39), (28, 36), (28, 39), (28, 37)], FLOOR | ODD),
    (159,  7,  0, [(41, 35), (41, 35), (41, 32), (41, 35), (41, 33)], ODD),
    (160,  3,  0, [(35, 38), (35, 38), (35, 35), (35, 38), (35, 36)], 0),
    (161,  2,  0, [(35, 37), (35, 37), (35, 34), (35, 37), (34, 35)], 0),
    (162,  2,  0, [(35, 37), (35, 37), (35, 35), (35, 37), (35, 35)], 0),
    (163,  0,  0, [(35, 39), (35, 39), (35, 36), (35, 39), (35, 38)], 0),
    (164,  0,  0, [(42, 38), (42, 38), (42, 35), (42, 38), (42, 36)], ODD),
    (165,  2,  3, [(42, 39), (42, 39), (42, 36), (42, 39), (42, 37)], FLOOR | ODD),
    (166, -1,  8, [(27, 42), (27, 42), (28, 35), (20, 46), ( 1,  1)], FLOOR),
    (167,  7,  0, [(42, 36), (42, 36), (42, 33), (42, 36), (42, 35)], ODD),
    (168,  3,  0, [(34, 37), (34, 37), (34, 34), (34, 37), (34, 35)], ODD),
    (169,  0,  0, [(28, 39), (28, 39), (28, 36), (28, 39), (28, 37)], ODD),
    (170,  0, 13, [(27, 39), (27, 39), (28, 36), (27, 39), (28, 37)], FLOOR | ODD),
    (171,  0, 13, [(28, 39), (28, 39), (28, 36), (28, 39), (28, 37)], FLOOR | ODD),
    (172,  0,  6, [(32, 36), (32, 38), (31, 35), (32, 36), (31, 35)], FLOOR | ODD),
    (173,  0,  6, [(28, 37), (28, 39), (28, 36), (28, 37), (28, 36)], FLOOR),
    (174,  0,  5, [(22, 36), (22, 38), (23, 36), (22, 36), (22, 35)], FLOOR | ODD),
    (175,  0,  5, [(22, 36), (22, 38), (23, 36), (22, 36), (22, 35)], FLOOR | ODD),
    (176,  0,  5, [(22, 36), (22, 38), (23, 36), (22, 36), (22, 35)], FLOOR | ODD),
    (177,  0, 10, [(42, 27), ( 2,  1), (29, 24), ( 1,  1), ( 7,  1)], ODD),
    (178,  4,  7, [(53, 14), ( 1,  1), (28, 34), ( 1,  1), ( 7,  1)], ODD),
    (179, -2,  4, [(14, 40), (15, 40), ( 0,  0), (13, 40), ( 7,  1)], FLOOR),
    (180, -2,  4, [(19, 35), (18, 35), ( 0,  0), (18, 35), ( 7,  1)], FLOOR),
    (181, -2,  4, [(21, 32), (22, 32), ( 0,  0), (21, 32), ( 7,  1)], FLOOR),
    (182, -2,  7, [(21, 22), (21, 22), ( 0,  0), (21, 22), ( 7,  1)], FLOOR),
    (183, -2, 10, [(31, 19), (32, 17), ( 0,  0), (31, 19), ( 0,  0)], FLOOR),
    (185,  3,  9, [(41, 10), (33, 14), ( 0,  0), (43, 11), ( 0,  0)], FLOOR | ODD),
];
