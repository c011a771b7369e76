//! The distance from a char to the next wall or floor edge.

use crate::collision::get_wall_edges;
use crate::geometry::{TILE_MID_X, TILE_WIDTH};
use crate::level::Tile;
use crate::logic::tile_access::TileRef;
use crate::state::World;

/// The type of an [`Edge`]. SDLPoP: `edge_type`.
#[doc(alias = "edge_type")]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum EdgeType {
    /// A gap, a loose floor, a closing button or an item. SDLPoP: `EDGE_TYPE_CLOSER`.
    #[doc(alias = "EDGE_TYPE_CLOSER")]
    FloorEdge,
    /// A tile with a wall type. SDLPoP: `EDGE_TYPE_WALL`.
    #[doc(alias = "EDGE_TYPE_WALL")]
    Wall,
    /// No edge within one step. SDLPoP: `EDGE_TYPE_FLOOR`.
    #[doc(alias = "EDGE_TYPE_FLOOR")]
    Floor,
}

/// The end of the floor in front of a char.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Edge {
    pub edge_type: EdgeType,
    pub distance: i32,
    pub tile: Tile,
}

/// The distance of a safe step that reaches no edge.
const FULL_STEP_DISTANCE: i32 = 11;

impl World {
    /// Returns the first edge in the active char's tile or the tile in front. SDLPoP: `get_edge_distance` (seg004).
    pub(crate) fn get_edge_distance(&mut self) -> Edge {
        self.determine_column();
        self.set_char_collision();
        let char_tile = self.get_tile_at_char();
        if let Some(edge) = self.find_wall_edge(char_tile, self.active_char.col.into()) {
            return edge;
        }
        let col = self.get_column_in_front(1);
        let front = self.get_tile_in_row(col);
        // From the left, a `TapestryTop` counts as a gap and not as a wall.
        if (front.tile != Tile::TapestryTop || self.active_char.direction.is_left())
            && let Some(edge) = self.find_wall_edge(front, col)
        {
            return edge;
        }

        let (tile, distance) = (front.tile, self.get_distance_to_edge());
        let is_floor_edge = match tile {
            Tile::Loose => true,
            Tile::Closer | Tile::Sword | Tile::Potion => distance != 0,
            _ => !tile.has_floor(),
        };
        if is_floor_edge { Edge { edge_type: EdgeType::FloorEdge, distance, tile } } else { Edge::from_floor(tile) }
    }

    /// Returns the wall of `tile_ref` in screen column `col`, or `None` if the char is past it or fits under it.
    /// SDLPoP: `dist_from_wall_forward` (seg004).
    #[doc(alias = "dist_from_wall_forward")]
    fn find_wall_edge(&mut self, tile_ref: TileRef, col: i32) -> Option<Edge> {
        let tile = tile_ref.tile;
        if tile.get_wall_type().is_none() || tile == Tile::Gate && !self.can_bump_into_gate(tile_ref) {
            return None;
        }
        let tile_x = self.get_column_x(col) + TILE_MID_X;
        match self.get_distance_to_wall(tile, tile_x, self.active_char.direction.is_left()) {
            ..0 => None,
            distance @ ..TILE_WIDTH => Some(Edge { edge_type: EdgeType::Wall, distance, tile }),
            _ => Some(Edge::from_floor(tile)),
        }
    }

    /// Returns the distance from the collision box to the wall of `tile` at `tile_x`, which is negative in an
    /// overlap. SDLPoP: `dist_from_wall_behind` (seg004); part of `dist_from_wall_forward` (seg004).
    #[doc(alias = "dist_from_wall_behind")]
    pub(super) fn get_distance_to_wall(&self, tile: Tile, tile_x: i32, is_wall_on_left: bool) -> i32 {
        let (left, right) = get_wall_edges(tile, tile_x);
        if is_wall_on_left {
            self.collision_box.collision_left - right
        } else {
            left - self.collision_box.collision_right
        }
    }

    /// Whether the active char is taller than the opening under `gate`. SDLPoP: `can_bump_into_gate` (seg004).
    pub(crate) fn can_bump_into_gate(&mut self, gate: TileRef) -> bool {
        self.read_modifier(gate.storage) / 4 + 6 < self.collision_box.height
    }

    /// Whether `tile_ref` is a tapestry with a floor or a low gate, which block at their right end.
    pub(crate) fn is_blocked_at_right(&mut self, tile_ref: TileRef) -> bool {
        tile_ref.tile == Tile::Tapestry || tile_ref.tile == Tile::Gate && self.can_bump_into_gate(tile_ref)
    }
}

impl Edge {
    fn from_floor(tile: Tile) -> Self {
        Self { edge_type: EdgeType::Floor, distance: FULL_STEP_DISTANCE, tile }
    }
}
