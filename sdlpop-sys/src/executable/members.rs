//! The members of the structs in `layouts.rs`, and where a build stores them.

use std::mem::offset_of;

use bytemuck::Zeroable;

use crate::layouts::{Character, Fixes, Mob, Options, Trob};

/// A member of a struct. `offset` and `size` are in bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Member<Name = &'static str> {
    pub name: Name,
    pub offset: usize,
    pub size: usize,
}

/// The layout of a struct, or of an array of structs, in a build.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct NativeLayout {
    /// The size of one struct.
    pub element_size: usize,
    pub members: Vec<Member<String>>,
}

/// A variable that is a struct or an array of structs, as this crate lays it out.
#[derive(Clone, Copy)]
pub struct Record {
    pub symbol: &'static str,
    pub element_size: usize,
    pub element_count: usize,
    /// The members that affect the logic, under SDLPoP's names.
    pub members: &'static [Member],
}

macro_rules! record {
    ($symbol:ident: [$type:ident; $count:literal], $($member:ident $(= $name:literal)?)*) => {
        Record {
            symbol: stringify!($symbol),
            element_size: size_of::<$type>(),
            element_count: $count,
            members: &[$(Member {
                name: [$($name,)? stringify!($member)][0],
                offset: offset_of!($type, $member),
                size: get_member_size(|value: &$type| value.$member),
            }),*],
        }
    };
}

const fn get_member_size<S: Zeroable, T>(_getter: fn(&S) -> T) -> usize {
    size_of::<T>()
}

const KID: Record = record!(Kid: [Character; 1],
    frame x y direction curr_col curr_row action fall_x fall_y room repeat charid sword alive curr_seq);

/// The variables of a running game that are structs.
pub const STATE_RECORDS: [Record; 6] = [
    KID,
    Record { symbol: "Guard", ..KID },
    Record { symbol: "Char", ..KID },
    Record { symbol: "Opp", ..KID },
    record!(trobs: [Trob; 30], tilepos room phase = "type"),
    record!(mobs: [Mob; 14], xh y room speed kind = "type" row),
];

pub const FIXES: Record = record!(fixes_disabled_state: [Fixes; 1],
    enable_crouch_after_climbing enable_freeze_time_during_end_music enable_remember_guard_hp fix_two_coll_bug
    fix_infinite_down_bug fix_jump_distance_at_edge fix_edge_distance_check_when_climbing fix_painless_fall_on_guard
    fix_wall_bump_triggers_tile_below fix_stand_on_thin_air fix_press_through_closed_gates fix_grab_falling_speed
    fix_skeleton_chomper_blood fix_move_after_drink fix_guard_following_through_closed_gates
    fix_safe_landing_on_spikes fix_glide_through_wall fix_drop_through_tapestry fix_land_against_gate_or_tapestry
    fix_unintended_sword_strike fix_retreat_without_leaving_room fix_running_jump_through_tapestry
    fix_push_guard_into_wall fix_jump_through_wall_above_gate fix_chompers_not_starting
    fix_offscreen_guards_disappearing fix_move_after_sheathe fix_hidden_floors_during_flashing fix_hang_on_teleport
    fix_exit_door fix_quicksave_during_feather fix_caped_prince_sliding_through_gate fix_doortop_disabling_guard
    enable_super_high_jump fix_jumping_over_guard fix_drop_2_rooms_climbing_loose_tile
    fix_falling_through_floor_during_sword_strike enable_jump_grab fix_turn_running_near_wall
    fix_feather_fall_affects_guards fix_dead_floating_in_air);

pub const OPTIONS: Record = record!(custom_defaults: [Options; 1],
    start_minutes_left start_ticks_left start_hitp max_hitp_allowed start_upside_down start_in_blind_mode
    copyprot_level level_edge_hit_tile allow_triggering_any_tile demo_hitp demo_end_room intro_music_level
    have_sword_from_level checkpoint_level checkpoint_respawn_dir checkpoint_respawn_room checkpoint_respawn_tilepos
    checkpoint_clear_tile_room checkpoint_clear_tile_col checkpoint_clear_tile_row skeleton_level skeleton_room
    skeleton_trigger_column_1 skeleton_trigger_column_2 skeleton_column skeleton_row skeleton_require_open_level_door
    skeleton_skill skeleton_reappear_room skeleton_reappear_x skeleton_reappear_row skeleton_reappear_dir mirror_level
    mirror_room mirror_column mirror_row mirror_tile shadow_steal_level shadow_steal_room shadow_step_level
    shadow_step_room falling_exit_level falling_exit_room falling_entry_level falling_entry_room mouse_level
    mouse_room mouse_delay mouse_object mouse_start_x loose_tiles_level loose_tiles_room_1 loose_tiles_room_2
    loose_tiles_first_tile loose_tiles_last_tile jaffar_victory_level hide_level_number_from_level
    victory_stops_time_level win_level win_room loose_floor_delay tbl_level_type tbl_guard_type tbl_guard_hp
    tbl_entry_pose tbl_seamless_exit strikeprob restrikeprob blockprob impblockprob advprob refractimer extrastrength
    base_speed fight_speed chomper_speed);

impl Record {
    pub const fn get_size(self) -> usize {
        self.element_size * self.element_count
    }

    pub fn find_member(self, name: &str) -> Option<Member> {
        self.members.iter().copied().find(|member| member.name == name)
    }
}

/// Bytes that are at `offset` in this crate's layout of a variable, and at `native_offset` in the build's.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Span {
    pub offset: usize,
    pub native_offset: usize,
    pub size: usize,
}

/// The correspondence between a [`Record`] and the build's variable.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct RecordMap {
    /// Adjacent members are merged. Every span is inside both variables.
    pub spans: Vec<Span>,
    pub missing_members: Vec<&'static str>,
}

impl RecordMap {
    /// Matches the members of `record` by name. `native_size` is the size of the build's variable.
    pub fn new(record: Record, native: &NativeLayout, native_size: usize) -> Result<Self, String> {
        let Record { symbol, element_size, element_count, members } = record;
        if native.element_size.saturating_mul(element_count) > native_size {
            let expected = native.element_size.saturating_mul(element_count);
            return Err(format!("`{symbol}` has {native_size} bytes, expected {expected}"));
        }
        let mut map = Self { spans: Vec::new(), missing_members: Vec::new() };
        for index in 0..element_count {
            for &Member { name, offset, size } in members {
                let Some(found) = native.members.iter().find(|member| member.name == name) else {
                    map.missing_members.extend((index == 0).then_some(name));
                    continue;
                };
                if found.size != size {
                    return Err(format!("`{symbol}.{name}` has {} bytes, expected {size}", found.size));
                }
                if found.offset.saturating_add(size) > native.element_size {
                    return Err(format!("`{symbol}.{name}` is at offset {}, outside its struct", found.offset));
                }
                let native_offset = index * native.element_size + found.offset;
                map.append_span(Span { offset: index * element_size + offset, native_offset, size });
            }
        }
        Ok(map)
    }

    fn append_span(&mut self, span: Span) {
        match self.spans.last_mut() {
            Some(last)
                if [last.offset, last.native_offset].map(|it| it + last.size) == [span.offset, span.native_offset] =>
            {
                last.size += span.size;
            }
            _ => self.spans.push(span),
        }
    }

    /// Whether the build's variable starts with the bytes of `record`, so that it needs no conversion.
    pub fn is_identity(&self, record: Record) -> bool {
        self.spans == [Span { offset: 0, native_offset: 0, size: record.get_size() }]
    }

    /// Returns the build's offset of the byte at `offset`, or `None` if it lacks that member.
    pub fn find_native_offset(&self, offset: usize) -> Option<usize> {
        let span = self.spans.iter().find(|span| (span.offset..span.offset + span.size).contains(&offset))?;
        Some(span.native_offset + offset - span.offset)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const TROBS: Record = Record { element_count: 2, ..STATE_RECORDS[4] };

    fn make_layout(element_size: usize, members: &[(&str, usize, usize)]) -> NativeLayout {
        let members = members.iter().map(|&(name, offset, size)| Member { name: name.to_owned(), offset, size });
        NativeLayout { element_size, members: members.collect() }
    }

    #[test]
    fn every_member_without_an_underscore_is_listed() {
        for (record, debug_text) in [
            (FIXES, format!("{:#?}", Fixes::zeroed())),
            (OPTIONS, format!("{:#?}", Options::zeroed())),
            (KID, format!("{:#?}", Character::zeroed())),
        ] {
            let names = debug_text.lines().filter_map(|line| Some(line.split_once(':')?.0.trim()));
            let expected: Vec<_> = names.filter(|name| !name.starts_with('_')).collect();
            assert_eq!(record.members.iter().map(|member| member.name).collect::<Vec<_>>(), expected);
        }
    }

    #[test]
    fn an_equal_layout_needs_no_conversion() {
        let layout = make_layout(3, &[("tilepos", 0, 1), ("room", 1, 1), ("type", 2, 1)]);
        assert!(RecordMap::new(TROBS, &layout, 6).unwrap().is_identity(TROBS));
        assert!(RecordMap::new(TROBS, &layout, 60).unwrap().is_identity(TROBS));
    }

    #[test]
    fn members_are_matched_by_name() {
        let layout = make_layout(4, &[("extra", 0, 2), ("type", 2, 1), ("tilepos", 3, 1)]);
        let map = RecordMap::new(TROBS, &layout, 8).unwrap();
        assert_eq!(map.missing_members, ["room"]);
        let native_offsets: Vec<_> = (0..6).map(|offset| map.find_native_offset(offset)).collect();
        assert_eq!(native_offsets, [Some(3), None, Some(2), Some(7), None, Some(6)]);
    }

    #[test]
    fn a_member_of_another_size_or_outside_the_variable_is_an_error() {
        for (layout, native_size, expected) in [
            (make_layout(4, &[("room", 0, 2)]), 8, "`trobs.room` has 2 bytes, expected 1"),
            (make_layout(4, &[("room", 4, 1)]), 8, "`trobs.room` is at offset 4, outside its struct"),
            (make_layout(4, &[("room", 0, 1)]), 7, "`trobs` has 7 bytes, expected 8"),
        ] {
            assert_eq!(RecordMap::new(TROBS, &layout, native_size).unwrap_err(), expected);
        }
    }
}
