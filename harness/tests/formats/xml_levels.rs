//! Levels in the XML format of apoplexy and PR.

use std::time::Instant;

use popdiff::Machine;
use popdiff::level::LevelFiles;
use popdiff::port::{DoorLink, Facing, Level, Place, RoomId, Side, Start, Tile};

use super::{get_level, read_scenario};
use crate::support::{Sandbox, create_trials, get_shared_path};

pub fn list_trials() -> Vec<libtest_mimic::Trial> {
    create_trials![
        xml_is_read_as_a_level_and_as_a_level_set,
        invalid_xml_is_rejected_quickly,
        the_exported_level_1_equals_the_original: Shared,
    ]
}

fn format_level_xml() -> String {
    let tiles = r#"<tile element="1" modifier="0" />"#.repeat(29);
    format!(
        r#"<?xml version="1.0" encoding="UTF-8" ?>
<level number="5">
<rooms><room number="2">{tiles}<tile element="43" modifier="7" />
<guard location="18" direction="1" skill="3" colors="2" /><links left="1" right="3" up="4" down="5" /></room></rooms>
<events><event number="256" room="2" location="10" next="1" /></events>
<prince room="2" location="12" direction="2" />
<userdata fields="1"><field key="Author" value="A &amp; B" /></userdata>
</level>"#
    )
}

fn xml_is_read_as_a_level_and_as_a_level_set() {
    let (sandbox, room) = (Sandbox::new(), RoomId(2));
    sandbox.write("mod/Tower.XML", format_level_xml());
    sandbox.write("mod/resources.xml", "<resources><levels /></resources>");
    let path = sandbox.write("a.json", r#"{"level": "mod/Tower.XML", "input": "."}"#);
    let scenario = read_scenario(&path, &Machine::bare()).unwrap();
    let (level, corner) = (get_level(&scenario, 5).unwrap(), Place::at(room, 2, 9));
    assert_eq!(scenario.level.0, 5);
    assert_eq!((level.get_tile(corner), level.get_modifier(corner)), (Tile::from_byte(11), 7));
    assert!(level.is_permanent_loose_floor(corner));
    let sides = [Side::Left, Side::Right, Side::Up, Side::Down];
    assert_eq!(sides.map(|side| level.get_neighbor(room, side).0), [1, 3, 4, 5]);
    let guard = level.get_guard_spawn(room);
    assert_eq!((guard.index, guard.direction, guard.skill, guard.color), (17, Facing::RIGHT, 3, 2));
    assert_eq!(level.get_door_link(255), Some(DoorLink { target: Place::at(room, 0, 9), is_last: false }));
    assert_eq!(level.get_start(), Start { place: Place::at(room, 1, 1), facing: Facing::LEFT });

    let read_level = |name| get_level(&LevelFiles::from_path(&sandbox.get_path(name)).unwrap(), 5);
    assert_eq!([read_level("mod"), read_level("mod/Tower.XML")], [Some(level); 2]);
    sandbox.run("convert mod/Tower.XML a.plv").assert_output(0, "wrote");
    assert_eq!(read_level("a.plv"), Some(level));
    sandbox.write("mod/res2005.bin", Level::empty().as_bytes());
    assert_eq!(read_level("mod"), Some(Level::empty()));
}

fn invalid_xml_is_rejected_quickly() {
    let (sandbox, xml) = (Sandbox::new(), format_level_xml());
    let format_nested = |depth| format!("<level>{}{}</level>", "<a>".repeat(depth), "</a>".repeat(depth));
    let attributes: String = (0..300_000).map(|index| format!(" a{index}=''")).collect();
    for (text, message) in [
        (r#"<!DOCTYPE level [<!ENTITY a "&a;&a;">]><level>&a;</level>"#.to_owned(), "the XML declares an entity"),
        (format_nested(20), "the XML exceeds the maximum nesting depth"),
        (format_nested(500_000), "the XML exceeds the maximum"),
        (format!("<level{attributes} />"), "the XML exceeds the maximum of 10000 attributes"),
        (xml[..400].to_owned(), "invalid XML"),
        (xml.replace(r#"<tile element="43" modifier="7" />"#, ""), "line 3: <room> has 29 tiles, expected 30"),
        (xml.replace(r#""43""#, r#""256""#), "line 3: <tile> has `element` = `256`, expected 0 to 255"),
        (xml.replace("<prince", "<kid"), "line 2: <level> has 0 <prince> elements, expected 1"),
    ] {
        sandbox.write("a.xml", text);
        let start_time = Instant::now();
        sandbox.run("convert a.xml a.txt").assert_output(2, &format!("a.xml: {message}"));
        assert!(start_time.elapsed().as_secs() < 10, "{message}");
    }
}

fn the_exported_level_1_equals_the_original() {
    let [exported, original] = ["inputs/level1.xml", "levels/original"].map(|path| {
        let mut level = get_level(&LevelFiles::from_path(&get_shared_path(path)).unwrap(), 1).unwrap();
        level.clear_unused_bytes();
        level
    });
    assert_eq!(exported, original);
}
