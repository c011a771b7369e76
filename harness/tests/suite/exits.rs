//! The seam scenarios produce the expected collisions, and the injected faults change them.

use libtest_mimic::Trial;
use popdiff::engine::{Fault, SubjectKind};
use popdiff::frame::Values;
use popdiff::frame::collision::has_exited_room;
use popdiff::port::collision::CollisionBox;
use popdiff::port::geometry::{ROOM_WIDTH, TILE_MID_X, get_column_x};
use popdiff::port::sequence::{FrameId, FrameInfo};
use popdiff::port::{CharId, Character, Facing, Tile};
use popdiff::subject::SubjectSpec;

use super::{list_scenario_names, read_scenario, run_subject};
use crate::support::create_trials;

pub fn list_trials() -> Vec<Trial> {
    create_trials![
        closed_gate_at_seam_blocks_kid,
        gate_of_level_1_blocks_kid: Shared,
        side_exit_fault_lets_kid_through_gate,
        seam_ping_pong_fault_changes_room_twice,
        history_reset_at_exit_suppresses_next_bump,
    ]
}

/// A run at the gate in the last column of the room `left_room`.
struct GateRun {
    frames: Vec<Values>,
    left_room: u8,
}

impl GateRun {
    /// Whether the kid's collision box ever crosses the edge of the gate on the starting side.
    fn passes_gate(&self) -> bool {
        let tile_x = get_column_x(9).unwrap() + TILE_MID_X;
        let (left_edge, right_edge) = Tile::Gate
            .get_wall_type()
            .map(|gate| gate.get_edge_offsets())
            .map(|(left, right)| (tile_x + left, tile_x + right))
            .unwrap();
        let get_collision_bounds = |values: &Values| {
            let kid = values.game.Kid;
            let character = Character { x: kid.x, direction: Facing(kid.direction), ..Character::default() };
            let collision_box =
                CollisionBox::new(&character, FrameInfo::from_frame(CharId::Kid, FrameId(kid.frame), None));
            [collision_box.collision_left, collision_box.collision_right]
                .map(|x| x + if kid.room == self.left_room { 0 } else { ROOM_WIDTH })
        };
        let starts_on_left = get_collision_bounds(&self.frames[0])[0] < left_edge;
        self.frames
            .iter()
            .map(get_collision_bounds)
            .any(|[left, right]| if starts_on_left { right > left_edge } else { left < right_edge })
    }

    fn count_room_changes(&self) -> usize {
        self.frames.windows(2).filter(|pair| pair[0].game.drawn_room != pair[1].game.drawn_room).count()
    }
}

fn assert_gate_blocks_kid(directory: &str, left_room: u8) {
    for name in list_scenario_names(directory) {
        for subject in SubjectSpec::DEFAULT_KINDS {
            let run = GateRun { frames: run_subject(&read_scenario(&name), subject, None), left_room };
            let is_open = name.contains("open-gate");
            assert_eq!(run.passes_gate(), is_open, "{name}, {subject:?}: whether the kid passes the gate");
            assert_eq!(
                run.frames.iter().any(|values| values.game.bumped != 0),
                !is_open,
                "{name}, {subject:?}: a bump"
            );
            assert!(
                run.count_room_changes() <= 1,
                "{name}, {subject:?}: the room changes {} times",
                run.count_room_changes()
            );
        }
    }
}

fn closed_gate_at_seam_blocks_kid() {
    assert_gate_blocks_kid("gate-at-seam/", 1);
}

fn gate_of_level_1_blocks_kid() {
    assert_gate_blocks_kid("seam/", 8);
}

fn run_with_fault(fault: Fault) -> GateRun {
    GateRun {
        frames: run_subject(
            &read_scenario("gate-at-seam/bump-after-the-room-changes"),
            SubjectKind::Window,
            Some(fault),
        ),
        left_room: 1,
    }
}

fn side_exit_fault_lets_kid_through_gate() {
    assert!(run_with_fault(Fault::ForgetAtSideExit).passes_gate());
}

fn seam_ping_pong_fault_changes_room_twice() {
    assert!(run_with_fault(Fault::SeamPingPong).count_room_changes() > 1);
}

fn history_reset_at_exit_suppresses_next_bump() {
    for (prefix, fault) in [
        ("exits/left-into-", Fault::ForgetAtSideExit),
        ("exits/right-into-", Fault::ForgetAtSideExit),
        ("exits/down-into-", Fault::ForgetAtVerticalExit),
    ] {
        for name in list_scenario_names(prefix) {
            let [correct, faulty] =
                [None, Some(fault)].map(|fault| run_subject(&read_scenario(&name), SubjectKind::Window, fault));
            let is_bump_after_exit = |&tick: &usize| {
                has_exited_room(&correct[tick - 2].game, &correct[tick - 1].game) && correct[tick].game.bumped != 0
            };
            let tick = (2..correct.len())
                .find(is_bump_after_exit)
                .unwrap_or_else(|| panic!("{name} has no bump after a room exit"));
            assert!(faulty[tick].game.bumped == 0, "{name} bumps at tick {tick} despite the fault {fault}");
        }
    }
}
