//! A char's collision box, and the wall edges that it overlaps.

use super::simd::{Lanes, splat_byte};
use crate::character::Character;
use crate::level::{Tile, WallType};
use crate::sequence::FrameInfo;

/// The horizontal bounds and the height of a char.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct CollisionBox {
    /// The x of the sprite's left edge. SDLPoP: `char_x_left`.
    #[doc(alias = "char_x_left")]
    pub left: i32,
    /// The x of the sprite's right edge. SDLPoP: `char_x_right`.
    #[doc(alias = "char_x_right")]
    pub right: i32,
    /// The x that is tested against walls on the left. SDLPoP: `char_x_left_coll`.
    #[doc(alias = "char_x_left_coll")]
    pub collision_left: i32,
    /// The x that is tested against walls on the right. SDLPoP: `char_x_right_coll`.
    #[doc(alias = "char_x_right_coll")]
    pub collision_right: i32,
    /// The sprite's height. SDLPoP: `char_height`.
    #[doc(alias = "char_height")]
    pub height: u8,
}

impl CollisionBox {
    /// Returns the box of `character` in the frame `frame_info`. SDLPoP: part of `set_char_collision` (seg006).
    #[doc(alias = "set_char_collision")]
    #[inline]
    pub fn new(character: &Character, frame_info: &FrameInfo) -> Self {
        let extent = frame_info.get_extent(character.direction);
        let x = i32::from(character.x) + i32::from(character.x < extent.rounding_threshold);
        let (left, right, margin) = (x + i32::from(extent.left), x + i32::from(extent.right), i32::from(extent.margin));
        Self { left, right, collision_left: left + margin, collision_right: right - margin, height: frame_info.height }
    }

    /// Returns the flags for a `tile` whose left edge is at `tile_x`.
    pub(crate) fn get_flags(&self, tile: Tile, tile_x: i32) -> CollisionFlags {
        CollisionFlags::from_edges(get_wall_edges(tile, tile_x), self.collision_left, self.collision_right)
    }

    /// Computes the flags of every wall type, for tiles at `distances` right of `first_x`.
    #[inline(always)]
    pub(super) fn compute_flag_table(&self, first_x: i32, distances: Lanes) -> FlagTable {
        // The distance from one side of the box to each tile. Beyond the range of `i8`, only the sign matters.
        const MIDDLE: i8 = 64;
        let get_distances_from = |side: i32| {
            let side = (side - first_x - i32::from(MIDDLE)).clamp(i8::MIN.into(), i8::MAX.into());
            (distances - Lanes::splat(MIDDLE)).saturating_sub(splat_byte(side as u8))
        };
        let (from_left, from_right) =
            (get_distances_from(self.collision_left), get_distances_from(self.collision_right));
        let get_flags = |wall_type: WallType| {
            let (left_edge, right_edge) = wall_type.get_edge_offsets();
            from_right.simd_lt(Lanes::splat(-left_edge as i8)) & CollisionFlags::LEFT_EDGE.to_lanes()
                | from_left.simd_gt(Lanes::splat(-right_edge as i8)) & CollisionFlags::RIGHT_EDGE.to_lanes()
        };
        FlagTable {
            by_wall_type: WallType::ALL.map(get_flags),
            non_wall_flags: CollisionFlags::from_edges(NO_EDGES, self.collision_left, self.collision_right),
        }
    }
}

/// The flags that each wall type would have in each slot. The three rows of a scan share the table.
pub(super) struct FlagTable {
    by_wall_type: [Lanes; WallType::ALL.len()],
    /// The flags of a tile that has no wall type.
    non_wall_flags: CollisionFlags,
}

impl FlagTable {
    /// Returns the flags for a row of level `bytes`. A char past either end of the x range is also past every scanned
    /// wall, so a wall's flags are a superset of `non_wall_flags`.
    #[inline(always)]
    pub fn get_row_flags(&self, bytes: Lanes) -> Lanes {
        let tiles = bytes & Lanes::splat(Tile::TYPE_MASK as i8);
        Tile::WALL_TYPES.iter().fold(splat_byte(self.non_wall_flags.0), |flags, &(tile, wall_type)| {
            flags | tiles.simd_eq(Lanes::splat(tile as i8)) & self.by_wall_type[wall_type as usize]
        })
    }
}

/// The edges of a tile with no wall type: the ends of the x range, which a char far off screen still overlaps.
const NO_EDGES: (i32, i32) = (0xFF, 0);

/// Returns the x of the left and the right wall edge of a `tile` whose left edge is at `tile_x`.
/// SDLPoP: `get_left_wall_xpos`, `get_right_wall_xpos` (seg004).
#[doc(alias("get_left_wall_xpos", "get_right_wall_xpos"))]
#[inline]
pub(crate) fn get_wall_edges(tile: Tile, tile_x: i32) -> (i32, i32) {
    tile.get_wall_type()
        .map(WallType::get_edge_offsets)
        .map_or(NO_EDGES, |(left, right)| (tile_x + left, tile_x + right))
}

/// The wall edges of one tile that the kid is on the inner side of. A wall far to the kid's left has its left edge
/// flagged, and a wall that the kid is inside has both.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct CollisionFlags(pub u8);

impl CollisionFlags {
    /// Neither edge.
    pub const NONE: Self = Self(0);
    /// The kid's right side is right of the left edge.
    pub const LEFT_EDGE: Self = Self(0x0F);
    /// The kid's left side is left of the right edge.
    pub const RIGHT_EDGE: Self = Self(0xF0);
    /// Both edges. In the previous row, it means that no edge can be new.
    pub const BOTH: Self = Self(0xFF);

    /// Returns the flags of a box from `left` to `right` against the given wall edges.
    #[inline]
    const fn from_edges((left_edge, right_edge): (i32, i32), left: i32, right: i32) -> Self {
        Self(((left_edge < right) as u8 * Self::LEFT_EDGE.0) | ((right_edge > left) as u8 * Self::RIGHT_EDGE.0))
    }

    /// Returns the flags in every lane.
    #[inline(always)]
    pub const fn to_lanes(self) -> Lanes {
        Lanes::splat(self.0 as i8)
    }

    /// Whether any bit of `edge` is set.
    #[inline]
    pub const fn intersects(self, edge: Self) -> bool {
        self.0 & edge.0 != 0
    }
}
