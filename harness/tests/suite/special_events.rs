//! SDLPoP's recording of each story scenario contains the special event that the scenario tests.

use libtest_mimic::Trial;
use popdiff::backend::Recording;
use popdiff::engine::{Engine, SubjectKind};
use popdiff::frame::{Field, Frame};
use popdiff::port::{Level, Place, RoomId, Rules};

use super::{capture_frames, find_case, list_scenario_names, read_scenario};
use crate::support::{create_trials, open_engine};

pub fn list_trials() -> Vec<Trial> {
    create_trials![recordings_contain_expected_events, recordings_contain_fight_for_each_guard_skill]
}

/// The expected events of each scenario, in order. An event is a list of conditions that are true in one frame:
/// `FIELD=VALUE`, `ROOM/ROW/COL=TILE`, or `over` if the game ends in that frame with keys left.
const EXPECTED_EVENTS: &[(&str, &[&str])] = &[
    ("story/00-demo", &["current_level=0, guardhp_curr=4", "guardhp_curr=0, checkpoint=1", "over, hitp_curr=4"]),
    ("story/00-demo-death", &["hitp_curr=0, text_time_total=36", "over"]),
    ("story/01-finds-the-sword", &["have_sword=0", "1/1/6=floor", "Kid.sword=2"]),
    ("story/01-first-crouch", &["need_level1_music=2, Kid.frame=109", "need_level1_music=0, Kid.frame=15"]),
    ("story/01-unarmed", &["have_sword=0, Guard.sword=2, Kid.action=5", "hitp_curr=0"]),
    ("story/03-checkpoint", &["checkpoint=1", "7/0/4=empty, Kid.room=2, Kid.curr_col=6"]),
    ("story/03-no-bones", &["leveldoor_open=1, Kid.room=1, Kid.curr_col=3, Guard.direction=86"]),
    ("story/03-skeleton-falls", &["Guard.charid=4, Guard.action=4", "Guard.charid=4, Guard.room=3, drawn_room=3"]),
    ("story/03-skeleton-rises", &["Guard.charid=4, 1/1/5=floor", "Guard.frame=172", "Guard.frame=174, guardhp_curr=3"]),
    ("story/04-mirror", &["4/0/4=mirror", "Guard.charid=1, hitp_curr=1, guardhp_curr=3", "Guard.direction=86"]),
    ("story/04-shadow-falls", &["Guard.charid=1, Guard.action=4", "Guard.direction=86"]),
    ("story/05-stolen-potion", &["Guard.charid=1", "24/0/3=floor, Guard.frame=200", "Guard.direction=86, hitp_max=3"]),
    ("story/06-betrayal", &["Guard.charid=1, Guard.frame=122", "Kid.action=2", "current_level=7"]),
    ("story/06-fat-guard", &["current_level=6, guardhp_curr=5", "guardhp_curr=0, Guard.frame=183"]),
    ("story/07-falling-entry", &["current_level=7, Kid.room=1, Kid.action=3", "Kid.action=2", "Kid.frame=15"]),
    ("story/08-mouse", &["Guard.charid=24, Guard.frame=188", "Guard.direction=86"]),
    ("story/12-merge", &["Guard.charid=1", "united_with_shadow=42, hitp_max=4", "13/0/7=floor", "current_level=13"]),
    ("story/12-shadow-dies", &["Guard.charid=1, guardhp_curr=1", "guardhp_curr=0, hitp_curr=0, Kid.curr_row=0"]),
    ("story/12-shadow-shares-wounds", &["Guard.charid=1, guardhp_curr=4, hitp_curr=3", "guardhp_curr=3, hitp_curr=2"]),
    ("story/12-sword-still-there", &["15/0/1=sword, Guard.direction=86", "Kid.room=2, Kid.action=4"]),
    ("story/13-dead-after-the-hour", &["rem_min=0, hitp_curr=3", "hitp_curr=0, over"]),
    ("story/13-falling-ceiling", &["current_level=13", "hitp_curr=2", "17/2/2=empty, 17/2/7=empty"]),
    ("story/13-jaffar", &["guard_notice_timer=28", "leveldoor_open=2", "leveldoor_open=1", "current_level=14"]),
    ("story/14-the-end", &["current_level=14, over"]),
    ("story/15-in-place-of-level-2", &["current_level=15"]),
    ("story/15-passed-once", &["current_level=15", "current_level=2, Kid.frame=15", "current_level=2, Kid.frame=45"]),
    ("story/15-potions", &["current_level=15, hitp_curr=1", "pickup_obj_type=6", "current_level=2"]),
    ("story/five-minutes-left", &["rem_min=6", "rem_min=5, text_time_remaining=23"]),
    ("story/no-time-limit", &["rem_min=-1", "rem_min=-2"]),
    ("story/not-restarted", &["text_time_total=288", "over"]),
    ("story/time-runs-out", &["rem_min=1, rem_tick=1, over"]),
    (
        "items/feather",
        &["is_feather_fall=1", "Kid.fall_y=4", "Kid.room=8, Kid.frame=15, hitp_curr=3, is_feather_fall=0"],
    ),
    ("items/upside-down", &["upside_down=65535"]),
    ("doors/teleport", &["Kid.room=1, Kid.frame=0", "Kid.room=2, Kid.frame=0", "Kid.room=1"]),
    ("doors/to-the-next-level", &["leveldoor_open=1", "Kid.frame=228", "current_level=3"]),
];

/// Returns the first of `events` that the recording of the scenario `name` does not contain.
fn find_missing_event<'a>(name: &str, events: &[&'a str]) -> Option<&'a str> {
    let (scenario, mut recording) =
        (read_scenario(name), Recording::open(find_case(name).get_recording_source()).unwrap().unwrap());
    let mut port = open_engine(SubjectKind::Port, None);
    let frame_count = capture_frames(&scenario, &mut recording).len();
    let mut events = events.iter().peekable();
    recording.start(&scenario).and(port.start(&scenario)).unwrap();
    for tick in 0..frame_count {
        assert!(recording.advance().unwrap() && port.advance().unwrap());
        // A recording stores the level as a hash, which `scenarios.rs` compares with the port's.
        let frame = Frame { level: port.get_frame().level, ..recording.get_frame() };
        let is_game_over = tick + 1 == frame_count && tick < scenario.keys.len();
        events.next_if(|event| {
            event
                .split(", ")
                .all(|condition| if condition == "over" { is_game_over } else { evaluate_condition(condition, frame) })
        });
    }
    events.next().copied()
}

fn evaluate_condition(condition: &str, frame: Frame) -> bool {
    let (term, value) = condition.split_once('=').unwrap();
    match term.split('/').flat_map(str::parse::<u8>).collect::<Vec<_>>()[..] {
        [room, row, col] => {
            Level::from_bytes(frame.level.unwrap()).unwrap().get_tile(Place::at(RoomId(room), row, col)).get_name()
                == value
        }
        _ => Field::from_name(term).unwrap().format_value(frame.values) == value,
    }
}

fn recordings_contain_expected_events() {
    for name in list_scenario_names("story/") {
        assert!(
            EXPECTED_EVENTS.iter().any(|(listed_name, _)| *listed_name == name),
            "{name} is not in EXPECTED_EVENTS"
        );
    }
    let describe_missing_event =
        |(name, events): &(&str, &[&str])| find_missing_event(name, events).map(|event| format!("{name}: {event}"));
    let missing: Vec<_> = EXPECTED_EVENTS.iter().filter_map(describe_missing_event).collect();
    assert!(missing.is_empty(), "missing events: {missing:#?}");
}

fn recordings_contain_fight_for_each_guard_skill() {
    for skill in 0..Rules::ORIGINAL.skills.len() {
        let guard_hit_event = format!("guard_skill={skill}, Kid.sword=2, Guard.frame=172");
        assert_eq!(find_missing_event(&format!("guards/skill-{skill}"), &[&guard_hit_event]), None);
    }
}
