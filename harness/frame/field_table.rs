//! The single declaration of every compared field: its name, its column order, and how to capture it from the port.
//! Traces, reports and the field names of the ledger all derive from this table.

use std::mem::offset_of;

use bytemuck::Zeroable;
use popdiff_port::collision::{ScanRow, Slot, Tagged, Window, WindowRow};
use popdiff_port::{Game, Key};
use sdlpop_sys::layouts::{Mob, Trob};

use super::values::Values;

/// The category of a field.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FieldGroup {
    /// State that a player can observe: every column up to and including `bumped`.
    Visible,
    /// The wall edges that the kid newly overlaps.
    Contact,
    /// SDLPoP's collision history.
    Tagged,
    /// Internal state, such as timers and control states.
    Hidden,
    /// The fourteen-slot collision history.
    Window,
}

/// The representation of a field in a trace cell.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Encoding {
    Unsigned,
    Signed,
    Hex,
    /// Hex entries of this size in bytes. Trailing entries that are all zero are omitted.
    List(usize),
}

/// One row of the field table. `offset` and `size` locate the field in [`Values`], in bytes.
#[derive(Debug)]
pub(super) struct FieldInfo {
    pub name: &'static str,
    pub group: FieldGroup,
    pub encoding: Encoding,
    pub offset: usize,
    pub size: usize,
}

/// A Rust type that a field can have.
trait FieldType {
    const ENCODING: Encoding;
}

macro_rules! impl_field_type {
    ($($encoding:expr => $($type:ty),*;)*) => { $($(impl FieldType for $type { const ENCODING: Encoding = $encoding; })*)* };
}

impl_field_type! {
    Encoding::Unsigned => u8, u16, u32;
    Encoding::Signed => i8, i16;
    Encoding::Hex => [u8; 10], [i8; 10], [u8; 14];
    Encoding::List(size_of::<Trob>()) => [Trob; 30];
    Encoding::List(size_of::<Mob>()) => [Mob; 14];
}

impl FieldInfo {
    /// `_getter` is never called. It determines `T`, and with it the encoding and the size.
    const fn new<T: FieldType>(
        name: &'static str,
        group: FieldGroup,
        offset: usize,
        _getter: fn(&Values) -> T,
    ) -> Self {
        Self { name, group, encoding: T::ENCODING, offset, size: size_of::<T>() }
    }
}

/// Defines `FIELDS` and the three capture functions from blocks of the form `SOURCE GROUP in MEMBER { … }`.
///
/// - `SOURCE` selects the function that captures the block: `world`, `tagged` or `window`. No function captures
///   a `hashed` block.
/// - `MEMBER` is the member of [`Values`] that contains the fields.
/// - `name = expression` assigns a field, and `name => closure` fills a list in place.
macro_rules! define_fields {
    (|$game:ident, $world:ident, $history:ident| $($source:ident $group:ident in $member:ident {
        $($first:ident $(. $second:ident)? $(= $value:expr)? $(=> $fill:expr)?,)*
    })*) => {
        pub(super) const FIELDS: &[FieldInfo] = &[$($(FieldInfo::new(
            concat!(stringify!($first) $(, ".", stringify!($second))?),
            FieldGroup::$group,
            offset_of!(Values, $member.$first $(.$second)?),
            |values| values.$member.$first $(.$second)?,
        ),)*)*];

        /// Captures every field that is independent of the collision history, except the level hashes.
        #[inline]
        pub(crate) fn capture_world<H>($game: &Game<H>, values: &mut Values) {
            let $world = &$game.world;
            $(define_fields!(@only world $source { $(define_fields!(@set values.$member.$first $(.$second)? $(, $value)? $(=> $fill)?);)* });)*
        }

        /// Captures the fields of SDLPoP's collision history.
        #[inline]
        pub(crate) fn capture_tagged($history: &Tagged, values: &mut Values) {
            $(define_fields!(@only tagged $source { $(define_fields!(@set values.$member.$first $(.$second)? $(, $value)? $(=> $fill)?);)* });)*
        }

        /// Captures the fields of the fourteen-slot collision history.
        #[inline]
        pub(crate) fn capture_window($history: &Window, values: &mut Values) {
            values.game.prev_collision_row = $history.row;
            $(define_fields!(@only window $source { $(define_fields!(@set values.$member.$first $(.$second)? $(, $value)? $(=> $fill)?);)* });)*
        }
    };
    (@set $target:expr, $value:expr) => { $target = $value as _ };
    (@set $target:expr => $fill:expr) => { $fill(&mut $target) };
    (@set $target:expr) => {};
    (@only world world $body:block) => { $body };
    (@only tagged tagged $body:block) => { $body };
    (@only window window $body:block) => { $body };
    (@only $selected_source:ident $block_source:ident $body:block) => {};
}

define_fields! { |game, world, history|
    world Visible in game {
        current_level = world.progress.level.0,
        drawn_room = world.drawn_room.0,
        Kid.frame = world.prince.frame.0,
        Kid.x = world.prince.x,
        Kid.y = world.prince.y,
        Kid.direction = world.prince.direction.0,
        Kid.curr_col = world.prince.col,
        Kid.curr_row = world.prince.row,
        Kid.action = world.prince.action,
        Kid.fall_x = world.prince.fall_x,
        Kid.fall_y = world.prince.fall_y,
        Kid.room = world.prince.room.0,
        Kid.repeat = world.prince.repeat,
        Kid.charid = world.prince.char_id,
        Kid.sword = 2 * u8::from(world.prince.is_sword_drawn),
        Kid.alive = world.prince.death_timer.0,
        Kid.curr_seq = world.prince.sequence_address.0,
        Guard.frame = world.guard.frame.0,
        Guard.x = world.guard.x,
        Guard.y = world.guard.y,
        Guard.direction = world.guard.direction.0,
        Guard.curr_col = world.guard.col,
        Guard.curr_row = world.guard.row,
        Guard.action = world.guard.action,
        Guard.fall_x = world.guard.fall_x,
        Guard.fall_y = world.guard.fall_y,
        Guard.room = world.guard.room.0,
        Guard.repeat = world.guard.repeat,
        Guard.charid = world.guard.char_id,
        Guard.sword = 2 * u8::from(world.guard.is_sword_drawn),
        Guard.alive = world.guard.death_timer.0,
        Guard.curr_seq = world.guard.sequence_address.0,
        hitp_curr = world.kid_hp.current,
        guardhp_curr = world.guard_hp.current,
        random_seed = world.random.0,
    }
    hashed Visible in level {
        tiles_hash,
    }
    world Visible in game {
        bumped = game.bumped,
    }
    world Contact in game {
        bump_col_left_of_wall = encode_slot(game.contact.left_edge),
        bump_col_right_of_wall = encode_slot(game.contact.right_edge),
    }
    tagged Tagged in game {
        left_checked_col = history.columns.left,
        right_checked_col = history.columns.right,
        prev_coll_room = history.previous.get_rooms(),
        prev_coll_flags = history.previous.get_flags().map(|flags| flags.0),
        curr_row_coll_room = history.rows[ScanRow::Current as usize].get_rooms(),
        curr_row_coll_flags = history.rows[ScanRow::Current as usize].get_flags().map(|flags| flags.0),
        above_row_coll_room = history.rows[ScanRow::Above as usize].get_rooms(),
        above_row_coll_flags = history.rows[ScanRow::Above as usize].get_flags().map(|flags| flags.0),
        below_row_coll_room = history.rows[ScanRow::Below as usize].get_rooms(),
        below_row_coll_flags = history.rows[ScanRow::Below as usize].get_flags().map(|flags| flags.0),
    }
    tagged Hidden in game {
        prev_collision_row = history.row,
    }
    world Hidden in game {
        ctrl1_forward = world.saved_controls.get_state(Key::Forward),
        ctrl1_backward = world.saved_controls.get_state(Key::Back),
        ctrl1_up = world.saved_controls.get_state(Key::Up),
        ctrl1_down = world.saved_controls.get_state(Key::Down),
        ctrl1_shift2 = world.saved_controls.get_state(Key::Shift),
        exit_room_timer = world.exit_room_timer,
        grab_timer = world.grab_timer,
        is_feather_fall = world.feather_fall_timer,
        upside_down = world.upside_down,
        rem_min = world.clock.minutes,
        rem_tick = world.clock.ticks,
        text_time_remaining = world.clock.text_timer.remaining_ticks,
        text_time_total = world.clock.text_timer.total_ticks,
        is_show_time = world.clock.should_show_time,
        hitp_max = world.kid_hp.max,
        hitp_beg_lev = world.progress.start_hp,
        guardhp_max = world.guard_hp.max,
        have_sword = world.progress.sword,
        pickup_obj_type = world.pickup_type,
        checkpoint = world.progress.has_checkpoint,
        leveldoor_open = world.progress.level_door.0,
        need_level1_music = world.intro_music,
        last_loose_sound = world.last_loose_sound,
        can_guard_see_kid = world.guard_state.visibility,
        guard_skill = world.guard_state.skill,
        is_guard_notice = world.guard_state.is_alerted,
        guard_notice_timer = world.guard_state.notice_timer,
        guard_refrac = world.guard_state.refractory_timer,
        justblocked = world.guard_state.blocked_timer,
        kid_sword_strike = world.guard_state.kid_strike_timer,
        offguard = world.guard_state.is_kid_off_guard,
        droppedout = world.guard_state.has_kid_dropped,
        united_with_shadow = world.shadow.united_timer,
        shadow_initialized = world.shadow.is_initialized,
        demo_index = world.shadow.move_index,
        demo_time = world.shadow.move_time,
        super_jump_timer = world.super_jump.timer,
        super_jump_fall = world.super_jump.is_falling,
        trobs_count = world.trobs.len(),
        trobs => fill_list(&world.trobs, |trob| Trob {
            tilepos: trob.position.index,
            room: trob.position.room.0,
            phase: trob.phase as i8,
        }),
        mobs_count = world.mobs.len(),
        mobs => fill_list(&world.mobs, |mob| Mob {
            xh: mob.col * 4,
            y: mob.y,
            room: mob.room.0,
            speed: mob.speed,
            kind: 0,
            row: mob.row,
        }),
    }
    hashed Hidden in level {
        posts_hash,
    }
    window Window in window {
        window_left = history.bounds.left,
        window_right = history.bounds.right,
        window_prev_left = history.previous_bounds.left,
        window_prev_right = history.previous_bounds.right,
        window_prev_flags = encode_window_row(&history.previous),
        window_curr_flags = encode_window_row(&history.rows[ScanRow::Current as usize]),
        window_above_flags = encode_window_row(&history.rows[ScanRow::Above as usize]),
        window_below_flags = encode_window_row(&history.rows[ScanRow::Below as usize]),
    }
}

/// Returns the column of `slot`, or −1 for `None`.
#[inline]
fn encode_slot(slot: Option<Slot>) -> i8 {
    slot.map_or(-1, |slot| slot.col as i8)
}

#[inline]
fn encode_window_row(flags: &WindowRow) -> [u8; Window::SLOT_COUNT] {
    std::array::from_fn(|slot| flags[slot].0)
}

/// Returns a closure that fills an array with the converted `items`, followed by zeros.
#[inline]
fn fill_list<T, U: Zeroable + Copy, const N: usize>(items: &[T], convert: impl Fn(&T) -> U) -> impl Fn(&mut [U; N]) {
    move |array| {
        array.fill(U::zeroed());
        array.iter_mut().zip(items).for_each(|(slot, item)| *slot = convert(item));
    }
}
