//! Animated tiles ("transitional objects"): gates, level doors, buttons, traps and decorations.

mod buttons;
mod chompers;
mod decorations;
mod gates;
mod loose;
mod spikes;

use crate::level::{Place, Tile};
use crate::state::{Trob, TrobUpdate, World};
use crate::undefined::Undefined;

impl World {
    /// Starts animating the tile at `position`, or sets its `phase` if it is already animated.
    /// SDLPoP: `add_trob`, `find_trob` (seg007).
    #[doc(alias = "find_trob")]
    pub(crate) fn add_trob(&mut self, position: Place, phase: u8) {
        if self.trobs.is_full() {
            return self.record_undefined(Undefined::TooManyTiles);
        }
        match self.trobs.iter_mut().find(|trob| trob.position == position) {
            Some(trob) => trob.phase = phase,
            None => self.trobs.push(Trob { position, phase }),
        }
    }

    /// Updates the trobs in insertion order, which determines the order of their random numbers.
    /// SDLPoP: `process_trobs`, `animate_tile` (seg007).
    #[doc(alias = "animate_tile")]
    #[inline(always)]
    pub(crate) fn process_trobs(&mut self) {
        const STOPPED: u8 = u8::MAX;
        let mut has_stopped_trob = false;
        for index in 0..self.trobs.len() {
            // `as_inner` skips a length check in the most frequent loop of a frame.
            let Trob { position, phase } = self.trobs.as_inner()[index];
            let mut storage = Place { room: self.select_room(position.room), ..position };
            let mut update = TrobUpdate { position, modifier: self.read_modifier(storage), phase: Some(phase) };
            match self.read_tile(storage) {
                tile if tile.is_torch() => self.animate_torch(&mut update),
                Tile::Gate => gates::animate_gate(&mut update, phase),
                tile => {
                    update = self.animate_other_tile(tile, position, update.modifier, phase);
                    // The level door that creates the mirror has selected the mirror's room, so its last modifier is
                    // written to that room.
                    storage.room = self.current_tile.room;
                }
            }
            self.write_modifier(storage, update.modifier);
            if update.phase != Some(phase) {
                self.trobs[index].phase = update.phase.unwrap_or(STOPPED);
                has_stopped_trob |= update.phase.is_none();
            }
        }
        if has_stopped_trob {
            self.trobs.retain(|trob| trob.phase != STOPPED);
        }
    }

    /// Updates a trob other than a torch or a gate, which are the most frequent. A tile with no animation stops.
    /// SDLPoP: `animate_empty` (seg007); part of `animate_tile` (seg007).
    #[doc(alias = "animate_empty")]
    #[inline(never)]
    fn animate_other_tile(&mut self, tile: Tile, position: Place, modifier: u8, phase: u8) -> TrobUpdate {
        let mut update = TrobUpdate { position, modifier, phase: Some(phase) };
        match tile {
            Tile::Potion => self.animate_potion(&mut update),
            Tile::Sword => self.animate_sword(&mut update),
            Tile::Opener | Tile::Closer => self.animate_button(&mut update),
            Tile::Door => self.animate_level_door(&mut update, phase),
            Tile::Spikes => spikes::animate_spike(&mut update),
            Tile::Chomper => self.animate_chomper(&mut update),
            Tile::Loose => self.animate_loose(&mut update, Place { room: self.current_tile.room, ..position }),
            _ => update.stop_animation(),
        }
        update
    }
}
