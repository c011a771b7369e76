//! The conditions under which SDLPoP has no defined result.

/// Why a frame has no defined result in SDLPoP. The port continues, and substitutes zero for the value that would
/// have been read. Variants are ordered by severity.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Undefined {
    /// A link above 24 led to bytes that lie outside the level.
    ReadOutsideLevel,
    /// A column, row, direction or counter indexed past the end of one of the game's tables.
    ReadOutsideTable,
    /// An option made the game use the bytes of a tile in room 0, which has none. SDLPoP then uses
    /// those of the tile that it accessed last, and its drawing accesses tiles too.
    StaleTilePointer,
    /// A sequence was resumed at an address where no instruction starts.
    InvalidSequenceAddress,
    /// A write outside the level overwrote other variables.
    WriteOutsideLevel,
    /// The search for spikes entered a room that is linked below itself.
    InfiniteSpikeSearch,
    /// `loose_tiles_last_tile` is 255, which the 8-bit counter of SDLPoP's loop never exceeds.
    InfiniteTileRange,
    /// There are more than 30 trobs or more than 14 mobs, and a dialog waits for a key.
    TooManyTiles,
    /// A teleport has no paired teleport, and a dialog waits for a key.
    UnpairedTeleport,
    /// The level after the last was entered, and SDLPoP quits.
    NoSuchLevel,
}

impl Undefined {
    /// Whether all later frames are undefined too. An out-of-bounds read affects only its own frame, so a comparison
    /// can continue if both sides agree after it.
    pub const fn is_permanent(self) -> bool {
        !matches!(self, Self::ReadOutsideLevel | Self::ReadOutsideTable | Self::StaleTilePointer)
    }

    /// Returns what SDLPoP does, as the predicate of a sentence.
    pub const fn get_description(self) -> &'static str {
        match self {
            Self::ReadOutsideLevel => "reads outside the level",
            Self::ReadOutsideTable => "reads outside one of its tables",
            Self::StaleTilePointer => "accesses a tile of room 0 through a stale pointer",
            Self::InvalidSequenceAddress => "plays bytes that are not a sequence",
            Self::WriteOutsideLevel => "writes outside the level",
            Self::InfiniteSpikeSearch => "hangs in a room that is linked below itself",
            Self::InfiniteTileRange => "hangs in a loop, because `loose_tiles_last_tile` is 255",
            Self::TooManyTiles => "waits in a dialog about too many moving tiles",
            Self::UnpairedTeleport => "waits in a dialog about an unpaired teleport",
            Self::NoSuchLevel => "quits, as there is no such level",
        }
    }
}
