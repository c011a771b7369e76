//! Spikes. The modifier counts from 1 to 4 while they extend, down from `FULLY_EXTENDED` while they stay, and from 6
//! to 8 while they retract.

use crate::character::HitPoints;
use crate::geometry::{ROW_COUNT, get_column_at};
use crate::level::{RoomId, Tile};
use crate::logic::tile_access::TileRef;
use crate::rules::Fix;
use crate::sequence::{FrameId, Sequence};
use crate::state::{TrobUpdate, World};
use crate::undefined::Undefined;

const RETRACTED: u8 = 0;
const EXTENDED_FLAG: u8 = 0x80;
const FULLY_EXTENDED: u8 = EXTENDED_FLAG | 15;
/// The modifier of spikes that have killed a char, and are harmless.
const DISABLED: u8 = 0xFF;

/// Advances the modifier of `spikes` by one frame. SDLPoP: `animate_spike` (seg007).
pub(super) fn animate_spike(spikes: &mut TrobUpdate) {
    spikes.modifier = match spikes.modifier {
        DISABLED => DISABLED,
        4 => FULLY_EXTENDED,
        EXTENDED_FLAG => 0x7F,
        0x81 => 6,
        timer @ 0x82.. => timer - 1,
        8 => return spikes.stop_with_modifier(RETRACTED),
        frame => frame + 1,
    };
}

fn is_spike_extending(modifier: u8) -> bool {
    (1..5).contains(&modifier)
}

/// Whether spikes with `modifier` are extending or extended. SDLPoP: `is_spike_harmful` (seg007).
fn is_spike_harmful(modifier: u8) -> bool {
    is_spike_extending(modifier) || (EXTENDED_FLAG..DISABLED).contains(&modifier)
}

impl World {
    /// Triggers the spikes below the active char, at any distance within the room.
    /// SDLPoP: `check_spike_below` (seg006).
    #[inline(always)]
    pub(crate) fn check_spike_below(&mut self) {
        let right = get_column_at(self.collision_box.right);
        if right >= 0 {
            for col in get_column_at(self.collision_box.left)..right + 1 {
                let tile = self.get_tile_in_row(col).tile;
                if tile == Tile::Spikes || !tile.has_floor() {
                    self.trigger_spikes_in_column(col);
                }
            }
        }
    }

    /// Searches down `col` from the active char's row, and triggers the first spikes.
    /// SDLPoP: part of `check_spike_below` (seg006).
    #[doc(alias = "check_spike_below")]
    #[inline(never)]
    fn trigger_spikes_in_column(&mut self, col: i32) {
        let (room, mut row) = (self.active_char.room, i32::from(self.active_char.row));
        loop {
            let tile_ref = self.get_tile(room, col, row);
            if tile_ref.tile == Tile::Spikes {
                return self.trigger_spikes(tile_ref);
            }
            if tile_ref.tile.has_floor() || tile_ref.position.room == RoomId::NONE {
                return;
            }
            if !(if self.is_fix_enabled(Fix::InfiniteDownBug) {
                row < ROW_COUNT
            } else {
                tile_ref.position.room == room
            }) {
                return;
            }
            // A search that is still in the char's room after this many rows never leaves it.
            if row >= i32::from(self.active_char.row).max(0) + 3 * ROW_COUNT {
                return self.record_undefined(Undefined::InfiniteSpikeSearch);
            }
            row += 1;
        }
    }

    /// Starts extending retracted `spikes`, or restarts the timer of extended ones.
    /// SDLPoP: `start_anim_spike` (seg007).
    #[doc(alias = "start_anim_spike")]
    fn trigger_spikes(&mut self, spikes: TileRef) {
        match self.read_modifier(spikes.storage) {
            RETRACTED => self.add_trob(spikes.get_trob_position(), 1),
            DISABLED => {}
            EXTENDED_FLAG.. => self.write_modifier(spikes.storage, FULLY_EXTENDED),
            _ => {}
        }
    }

    /// Kills a char that runs into extending spikes, or lands from a jump on harmful ones.
    /// SDLPoP: `check_spiked` (seg006).
    #[inline(always)]
    pub(crate) fn check_spiked(&mut self) {
        let frame = self.active_char.frame;
        let is_running = frame.is_in_range(FrameId::RUN_CYCLE) || frame.is_in_range(FrameId::RUN_JUMP_START);
        let is_landing = matches!(frame, FrameId::RUN_JUMP_TOUCHDOWN | FrameId::JUMP_LANDING);
        if (is_running || is_landing)
            && let spikes @ TileRef { tile: Tile::Spikes, .. } = self.get_tile_at_char()
        {
            let is_fatal = if is_running { is_spike_extending } else { is_spike_harmful };
            if is_fatal(self.read_modifier(spikes.storage)) {
                self.apply_spike_death(spikes);
            }
        }
    }

    /// Whether `spikes` kill a char that lands on them from a fall. SDLPoP: part of `land` (seg005).
    #[doc(alias = "land")]
    pub(crate) fn is_landing_spiked(&mut self, spikes: TileRef) -> bool {
        let modifier = self.read_modifier(spikes.storage);
        is_spike_harmful(modifier) || modifier == RETRACTED && self.is_fix_enabled(Fix::SafeLandingOnSpikes)
    }

    /// Kills the active char on `spikes`, and disables them. SDLPoP: `spiked` (seg005).
    #[doc(alias = "spiked")]
    pub(crate) fn apply_spike_death(&mut self, spikes: TileRef) {
        self.write_modifier(spikes.storage, DISABLED);
        let col = self.get_death_column(spikes);
        self.set_x_in_column(col, 10);
        self.active_char.move_forward(8);
        self.align_to_floor();
        self.active_char.fall_y = 0;
        self.take_hp(HitPoints::FATAL_DAMAGE);
        self.start_and_play_sequence(Sequence::Impale);
    }
}
