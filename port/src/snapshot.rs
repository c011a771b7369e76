//! A small copy of a game's state, for a search that stores many.

use tinyvec::ArrayVec;

use crate::character::{Character, HitPoints};
use crate::collision::{CollisionBox, Contact};
use crate::game::Game;
use crate::geometry::Side;
use crate::level::{Place, RoomId};
use crate::random::Random;
use crate::sequence::FrameInfo;
use crate::state::{
    Clock, Ending, GuardState, IntroMusic, Mob, Progress, ShadowState, SuperJumpState, TeleportState, Trob, World,
};
use crate::undefined::Undefined;

/// Defines [`Snapshot`] from the fields of [`Game`] and of [`World`]. The patterns have no `..`, so a new field of either
/// is a compile error until it is listed here.
macro_rules! define_snapshot {
    (game { $($game_field:ident: $game_type:ty,)* } world { $($field:ident: $type:ty,)* }) => {
        /// All of a [`Game`] except its rules, its level, its history and the states of its keys.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub struct Snapshot {
            $($game_field: $game_type,)*
            $($field: $type,)*
        }

        impl<H> Game<H> {
            /// Copies the state.
            #[inline]
            pub fn take_snapshot(&self) -> Snapshot {
                let Self { world, history: _, $($game_field,)* } = self;
                let World { rules: _, level: _, saved_controls: _, controls: _, $($field,)* } = world;
                Snapshot { $($game_field: *$game_field,)* $($field: *$field,)* }
            }

            /// Replaces the state with `snapshot`.
            #[inline]
            pub fn restore_snapshot(&mut self, snapshot: &Snapshot) {
                $(self.$game_field = snapshot.$game_field;)*
                $(self.world.$field = snapshot.$field;)*
            }

            /// Whether [`Game::take_snapshot`] would return `snapshot`.
            #[inline]
            pub fn equals_snapshot(&self, snapshot: &Snapshot) -> bool {
                $(self.world.$field == snapshot.$field &&)* $(self.$game_field == snapshot.$game_field)&&*
            }
        }
    };
}

define_snapshot! {
    game {
        contact: Contact,
        bumped: bool,
        exit: Option<Side>,
        pending_seed: Option<Random>,
    }
    world {
        active_char: Character,
        progress: Progress,
        drawn_room: RoomId,
        prince: Character,
        kid_hp: HitPoints,
        guard: Character,
        guard_hp: HitPoints,
        guard_state: GuardState,
        shadow: ShadowState,
        clock: Clock,
        random: Random,
        trobs: ArrayVec<[Trob; 30]>,
        mobs: ArrayVec<[Mob; 14]>,
        last_loose_sound: u16,
        exit_room_timer: u16,
        grab_timer: u16,
        feather_fall_timer: u16,
        upside_down: u16,
        pickup_type: i16,
        intro_music: IntroMusic,
        super_jump: SuperJumpState,
        undefined: Option<Undefined>,
        opponent: Character,
        frame_info: &'static FrameInfo,
        collision_box: CollisionBox,
        current_tile: Place,
        knock: Option<i8>,
        teleport: TeleportState,
        next_room: RoomId,
        has_room_changed: bool,
        needs_flip_redraw: bool,
        has_fallen_out_of_level: bool,
        has_out_of_range_links: bool,
        ending: Option<Ending>,
    }
}

impl Snapshot {
    /// Returns the kid.
    pub fn get_kid(&self) -> &Character {
        &self.prince
    }

    /// Returns a copy with another `clock`.
    #[must_use]
    pub fn with_clock(self, clock: Clock) -> Self {
        Self { clock, ..self }
    }
}
