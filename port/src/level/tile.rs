//! Tile types and their collision geometry.

macro_rules! tiles {
    ($($(#[$doc:meta])* $tile:ident $name:literal,)*) => {
        /// The type of a tile. The discriminant is its number in a level file.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[allow(missing_docs)]
        pub enum Tile { $($(#[$doc])* $tile,)* }

        impl Tile {
            /// Every tile, by its number.
            pub const ALL: [Self; 32] = [$(Self::$tile,)*];

            #[inline]
            const fn from_number(number: u8) -> Self {
                $(if number == Self::$tile as u8 { return Self::$tile; })*
                Self::Unused
            }

            const NAMES: [&str; 32] = [$($name,)*];
        }
    };
}

tiles! {
    Empty "empty",
    Floor "floor",
    Spikes "spikes",
    Pillar "pillar",
    Gate "gate",
    /// A closing button that a dead char has pressed permanently. SDLPoP: `tiles_5_stuck`.
    #[doc(alias = "tiles_5_stuck")]
    StuckButton "stuck button",
    /// The button that closes gates. SDLPoP: `tiles_6_closer`.
    #[doc(alias = "tiles_6_closer")]
    Closer "closing button",
    /// A tapestry with a floor. SDLPoP: `tiles_7_doortop_with_floor`.
    #[doc(alias = "tiles_7_doortop_with_floor")]
    Tapestry "tapestry",
    BigPillarFoot "big pillar foot",
    BigPillarTop "big pillar top",
    Potion "potion",
    Loose "loose floor",
    /// A tapestry with no floor under it, as above a gate. SDLPoP: `tiles_12_doortop`.
    #[doc(alias = "tiles_12_doortop")]
    TapestryTop "tapestry top",
    Mirror "mirror",
    Debris "debris",
    /// The button that opens gates and the level door. SDLPoP: `tiles_15_opener`.
    #[doc(alias = "tiles_15_opener")]
    Opener "opening button",
    /// The left half of a level door, which has the door's state. SDLPoP: `tiles_16_level_door_left`.
    #[doc(alias = "tiles_16_level_door_left")]
    Door "door",
    DoorRight "door, right half",
    Chomper "chomper",
    Torch "torch",
    Wall "wall",
    Skeleton "skeleton",
    Sword "sword",
    /// The left half of a balcony. With a modifier it is a teleport. SDLPoP: `tiles_23_balcony_left`.
    #[doc(alias = "tiles_23_balcony_left")]
    Balcony "balcony",
    BalconyRight "balcony, right half",
    LatticePillar "lattice pillar",
    LatticeSupport "lattice support",
    LatticeSmall "small lattice",
    LatticeLeft "lattice, left half",
    LatticeRight "lattice, right half",
    TorchWithDebris "torch with debris",
    /// Has no sprite, and acts as a floor.
    Unused "tile 31",
}

impl Tile {
    /// The bits of a level byte that encode the tile type. The upper three are flags.
    pub(crate) const TYPE_MASK: u8 = 0x1F;

    /// Returns the tile type of a level byte.
    #[inline]
    pub const fn from_byte(byte: u8) -> Self {
        Self::from_number(byte & Self::TYPE_MASK)
    }

    /// Returns the tile's name in reports.
    pub const fn get_name(self) -> &'static str {
        Self::NAMES[self as usize]
    }

    /// Whether a char can stand on the tile. SDLPoP: `tile_is_floor` (seg006).
    #[doc(alias = "tile_is_floor")]
    #[inline]
    pub const fn has_floor(self) -> bool {
        use Tile::*;
        !matches!(
            self,
            Empty | BigPillarTop | TapestryTop | Wall | LatticeSupport | LatticeSmall | LatticeLeft | LatticeRight
        )
    }

    /// Whether the tile stops a jump from below.
    pub(crate) const fn is_ceiling(self) -> bool {
        self.has_floor() || matches!(self, Self::Wall)
    }

    pub(crate) const fn is_doortop(self) -> bool {
        matches!(self, Self::Tapestry | Self::TapestryTop)
    }

    pub(crate) const fn is_torch(self) -> bool {
        matches!(self, Self::Torch | Self::TorchWithDebris)
    }

    pub(crate) const fn is_button(self) -> bool {
        matches!(self, Self::Opener | Self::Closer)
    }

    /// Whether contact with a char reads or writes the tile's bytes in the level.
    pub(crate) const fn is_interactive(self) -> bool {
        use Tile::*;
        matches!(self, Spikes | Gate | Closer | Opener | Potion | Loose | Mirror | Door | Chomper | Skeleton | Sword)
    }

    /// The tiles that a char can bump into.
    pub(crate) const WALL_TYPES: [(Self, WallType); 6] = [
        (Self::Gate, WallType::GateOrDoortop),
        (Self::Tapestry, WallType::GateOrDoortop),
        (Self::TapestryTop, WallType::GateOrDoortop),
        (Self::Mirror, WallType::Mirror),
        (Self::Chomper, WallType::Chomper),
        (Self::Wall, WallType::Wall),
    ];

    /// Returns the tile's solid part, or `None` if it has none. SDLPoP: `wall_type` (seg006).
    #[doc(alias = "wall_type")]
    #[inline]
    pub fn get_wall_type(self) -> Option<WallType> {
        Self::WALL_TYPES.iter().find_map(|&(tile, wall_type)| (tile == self).then_some(wall_type))
    }
}

/// The solid part of a tile.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum WallType {
    /// The right end of the tile. A gate has it whether it is open or not.
    GateOrDoortop,
    /// The left end of the tile.
    Mirror,
    /// One unit just left of the tile.
    Chomper,
    /// The whole tile.
    Wall,
}

impl WallType {
    /// Every wall type.
    pub const ALL: [Self; 4] = [Self::GateOrDoortop, Self::Mirror, Self::Chomper, Self::Wall];

    /// Returns the offsets of the left and the right edge from the tile's left edge.
    /// SDLPoP: `wall_dist_from_left`, `wall_dist_from_right`.
    #[doc(alias("wall_dist_from_left", "wall_dist_from_right"))]
    #[inline]
    pub const fn get_edge_offsets(self) -> (i32, i32) {
        match self {
            Self::GateOrDoortop => (10, 13),
            Self::Mirror => (0, 3),
            Self::Chomper => (-1, 0),
            Self::Wall => (0, 13),
        }
    }
}
