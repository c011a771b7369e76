//! The combinations of room exit, frame id, obstacle and bump that runs reach.

use std::collections::BTreeMap;

use popdiff_port::geometry::get_column_at;
use popdiff_port::{Game, Place, RoomId, Side, Tile};

/// What the kid can bump into.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum ObstacleKind {
    Wall,
    Gate,
    Tapestry,
    TapestryTop,
    Mirror,
    Chomper,
    /// Room 0.
    Outside,
}

impl ObstacleKind {
    pub const ALL: [Self; 7] =
        [Self::Wall, Self::Gate, Self::Tapestry, Self::TapestryTop, Self::Mirror, Self::Chomper, Self::Outside];
    const TILES: [Tile; 6] = [Tile::Wall, Tile::Gate, Tile::Tapestry, Tile::TapestryTop, Tile::Mirror, Tile::Chomper];

    pub fn get_name(self) -> &'static str {
        Self::TILES.get(self as usize).map_or("room 0", |tile| tile.get_name())
    }

    fn from_position(game: &Game, position: Place) -> Option<Self> {
        if position.room == RoomId::NONE {
            return Some(Self::Outside);
        }
        Self::TILES.iter().position(|&tile| tile == game.world.level.get_tile(position)).map(|index| Self::ALL[index])
    }
}

/// A frame in which the kid left a room or bumped.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct CoveragePoint {
    /// The [`Side`] of the exit in this frame or, for a bump, in one of the two frames before it.
    pub exit: Option<u8>,
    /// The kid's frame id before this frame.
    pub frame_id: u8,
    /// The obstacle of the bump or, for an exit, the one beside the kid.
    pub obstacle: Option<ObstacleKind>,
    pub is_bump: bool,
}

/// Finds the coverage points of one run.
#[derive(Clone, Copy, Debug, Default)]
pub struct CoverageTracker {
    last_exit: Option<(Side, u32)>,
    frame_id: u8,
}

impl CoverageTracker {
    #[inline]
    pub fn add_frame(&mut self, game: &Game, tick: u32, mut add_point: impl FnMut(CoveragePoint)) {
        let kid = &game.world.prince;
        let frame_id = std::mem::replace(&mut self.frame_id, kid.frame.0);
        if game.bumped {
            let exit = self.last_exit.filter(|&(_, exit_tick)| tick - exit_tick <= 2).map(|(side, _)| side as u8);
            let slot = game.contact.left_edge.or(game.contact.right_edge);
            let position = slot.map(|slot| Place::at(RoomId(slot.room as u8), kid.row.rem_euclid(3) as u8, slot.col));
            add_point(CoveragePoint {
                exit,
                frame_id,
                obstacle: position.and_then(|position| ObstacleKind::from_position(game, position)),
                is_bump: true,
            });
        }
        if let Some(side) = game.exit {
            self.last_exit = Some((side, tick));
            let column = get_column_at(kid.x.into());
            let nearby = [0, kid.direction.to_delta_x(1), kid.direction.to_delta_x(-1)].into_iter();
            let mut nearby =
                nearby.map(|step| game.world.level.resolve_position(kid.room, column + step, kid.row.into()));
            let obstacle = nearby.find_map(|position| ObstacleKind::from_position(game, position));
            add_point(CoveragePoint { exit: Some(side as u8), frame_id, obstacle, is_bump: false });
        }
    }
}

/// The number of compared frames at each coverage point.
#[derive(Clone, Debug, Default)]
pub struct Coverage(BTreeMap<CoveragePoint, u64>);

impl Coverage {
    pub(super) fn add_points(&mut self, points: impl Iterator<Item = CoveragePoint>) {
        points.for_each(|point| *self.0.entry(point).or_default() += 1);
    }

    pub(super) fn merge(&mut self, other: &Self) {
        other.0.iter().for_each(|(&point, count)| *self.0.entry(point).or_default() += count);
    }

    fn count_frames(&self, predicate: impl Fn(&CoveragePoint) -> bool) -> u64 {
        self.0.iter().filter(|(point, _)| predicate(point)).map(|(_, count)| count).sum()
    }

    pub fn count_points(&self) -> usize {
        self.0.len()
    }

    pub fn count_exits(&self, side: Side) -> u64 {
        self.count_frames(|point| !point.is_bump && point.exit == Some(side as u8))
    }

    pub fn count_room_changes(&self) -> u64 {
        self.count_frames(|point| !point.is_bump)
    }

    /// Counts the bumps into `obstacle` within two ticks of `exit`. `None` means that no exit was that recent.
    pub fn count_bumps(&self, obstacle: ObstacleKind, exit: Option<Side>) -> u64 {
        self.count_frames(|point| {
            point.is_bump && point.obstacle == Some(obstacle) && point.exit == exit.map(|side| side as u8)
        })
    }
}
