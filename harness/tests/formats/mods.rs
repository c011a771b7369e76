//! Level sets and mods.

use popdiff::level::{LevelFiles, NumberedLevel, is_original_level};
use popdiff::port::{Level, LevelNumber};
use popdiff::{Machine, Source};

use super::{
    create_hall_sandbox, create_live_machine_with_levels, create_machine_with_levels, format_hall_scenario, get_level,
    parse_hall_level, read_scenario,
};
use crate::support::{Sandbox, create_trials, get_machine, get_shared_path, run_command};

pub fn list_trials() -> Vec<libtest_mimic::Trial> {
    create_trials![
        every_directory_layout_is_found_in_any_letter_case,
        the_archive_takes_precedence_over_single_files,
        two_files_for_one_level_are_rejected,
        a_scenario_accepts_every_level_format,
        a_level_with_no_extension_is_read,
        archives_may_be_directories,
        half_of_a_campaign_is_on_the_changed_level: Sdlpop,
        a_replay_finds_its_mod,
        sprite_sizes_are_taken_from_the_mod,
        other_sprite_sizes_agree_with_sdlpop: Sdlpop,
        mod_options_do_not_apply_to_built_in_scenarios,
        the_shared_samples_contain_the_original_levels: Shared,
        a_replay_that_loads_no_level_needs_no_mod: Sdlpop,
        a_mod_falls_back_to_the_original_levels: Sdlpop,
        an_sdlpop_with_other_sprite_sizes_is_rejected: Sdlpop,
    ]
}

/// Writes the hall as level `number`, in the format that the extension of `name` selects.
fn write_hall_level(sandbox: &Sandbox, name: &str, number: u16) {
    let level = NumberedLevel { number: LevelNumber(number), ..parse_hall_level() };
    if name.to_lowercase().ends_with(".dat") {
        let plv = sandbox.write("scratch.plv", level.encode_for_path("a.plv".as_ref()));
        sandbox.write(name, LevelFiles::from_path(&plv).unwrap().encode_archive());
    } else {
        sandbox.write(name, level.encode_for_path(name.as_ref()));
    }
}

fn create_png_header(width: u32, height: u32) -> Vec<u8> {
    [&b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR"[..], &width.to_be_bytes(), &height.to_be_bytes()].concat()
}

fn every_directory_layout_is_found_in_any_letter_case() {
    let names = "LEVELS.DAT levels.dat Data/Levels.Dat data/LEVELS/res2005.bin DATA/levels/RES2005.BIN \
        levels/res2005.bin Res2005.Bin five.plv LEVELS/FIVE.PLV data/LEVELS.DAT/res2005.bin";
    for name in names.split_whitespace() {
        let sandbox = Sandbox::new();
        write_hall_level(&sandbox, &format!("mod/{name}"), 5);
        for path in [sandbox.get_path("mod"), sandbox.get_path("mod").join(name)] {
            let set = LevelFiles::from_path(&path).unwrap();
            assert_eq!(
                set.iter_levels().collect::<Vec<_>>(),
                [(LevelNumber(5), &parse_hall_level().level)],
                "{path:?}"
            );
        }
    }
    let sandbox = create_hall_sandbox();
    sandbox
        .run("check --levels .")
        .assert_output(2, "the directory contains no LEVELS.DAT, res20NN.bin, .plv, .xml or mod.ini file");
}

fn the_archive_takes_precedence_over_single_files() {
    let sandbox = Sandbox::new();
    write_hall_level(&sandbox, "mod/LEVELS.DAT", 5);
    for name in ["data/LEVELS/res2005.bin", "data/LEVELS/res2006.bin", "res2007.bin"] {
        sandbox.write(&format!("mod/{name}"), Level::empty().as_bytes());
    }
    let set = LevelFiles::from_path(&sandbox.get_path("mod")).unwrap();
    assert_eq!(
        [5, 6, 7].map(|number| get_level(&set, number)),
        [Some(parse_hall_level().level), Some(Level::empty()), None]
    );
}

fn two_files_for_one_level_are_rejected() {
    let sandbox = Sandbox::new();
    write_hall_level(&sandbox, "mod/five.plv", 5);
    sandbox.write("mod/res2005.bin", Level::empty().as_bytes());
    sandbox.run("check --levels mod").assert_output(2, "res2005.bin are both level 5");
}

fn a_scenario_accepts_every_level_format() {
    let sandbox = Sandbox::new();
    for (name, number) in [("a.txt", 5), ("A.PLV", 5), ("res2005.bin", 5), ("a.bin", 2)] {
        write_hall_level(&sandbox, name, 5);
        let path = sandbox.write("a.json", format!(r#"{{"level": "{name}", "input": "."}}"#));
        let scenario = read_scenario(&path, &Machine::bare()).unwrap();
        assert_eq!(
            (scenario.level.0, get_level(&scenario, number)),
            (number, Some(parse_hall_level().level)),
            "{name}"
        );
    }
    write_hall_level(&sandbox, "LEVELS.DAT", 5);
    sandbox.write("a.json", r#"{"level": "LEVELS.DAT", "input": "."}"#);
    sandbox.run("trace a.json").assert_output(2, "LEVELS.DAT: expected one level, got a level set");
}

fn a_level_with_no_extension_is_read() {
    let (sandbox, level) = (Sandbox::new(), parse_hall_level().level);
    for (name, number) in [("05", 5), ("LEVEL12", 12), ("res2007", 7), ("tower", 2)] {
        let file = sandbox.write(&format!("mod/{name}"), level.as_bytes());
        assert_eq!(get_level(&LevelFiles::from_path(&file).unwrap(), number), Some(level), "{name}");
        let path = sandbox.write("a.json", format!(r#"{{"level": "mod/{name}", "input": "."}}"#));
        let scenario = read_scenario(&path, &Machine::bare()).unwrap();
        assert_eq!((scenario.level.0, get_level(&scenario, number)), (number, Some(level)), "{name}");
    }
    let set = LevelFiles::from_path(&sandbox.get_path("mod")).unwrap();
    assert_eq!(set.iter_numbers().map(|number| number.0).collect::<Vec<_>>(), [5, 7, 12]);
    let text = sandbox.write("text", format!("{:1$}", super::HALL_LEVEL, Level::SIZE));
    assert_eq!(NumberedLevel::from_source(&Source::Disk(text)).unwrap(), parse_hall_level());
}

fn archives_may_be_directories() {
    let sandbox = Sandbox::new();
    write_hall_level(&sandbox, "old/data/LEVELS.DAT/res2005.bin", 5);
    sandbox.write("old/data/KID.DAT/res415.png", create_png_header(12, 41));
    for path in ["old", "old/data", "old/data/LEVELS.DAT"] {
        sandbox.run(&format!("doctor --levels {path}")).assert_output(0, "levels:   1 in");
    }
    sandbox.write("old/data/KID.DAT/res415.png", "not an image");
    sandbox.run("doctor --levels old").assert_output(2, "res415.png: invalid PNG");
}

fn half_of_a_campaign_is_on_the_changed_level() {
    let sandbox = Sandbox::new();
    write_hall_level(&sandbox, "mod/res2009.bin", 9);
    for seed in 1..=3 {
        let command = format!("fuzz --levels mod --subject port --frames 20000 --jobs 1 --seed {seed} --json");
        let campaign = &sandbox.run_live(&command).assert_output(0, "").parse_json()["campaign"];
        let (counts, run_count) = (campaign["runs_by_level"].as_object().unwrap(), campaign["runs"].as_u64().unwrap());
        assert_eq!(counts.values().map(|count| count.as_u64().unwrap()).sum::<u64>(), run_count);
        assert!(2 * counts["9"].as_u64().unwrap() >= run_count && counts.len() > 1, "{counts:?}");
    }
}

fn a_replay_finds_its_mod() {
    let sandbox = create_hall_sandbox();
    sandbox.write("a.json", format_hall_scenario("", ".*3 ! .*3"));
    sandbox.run("convert a.json out/tower.p1r").assert_output(0, "mod tower");
    let replay = std::fs::read(sandbox.get_path("out/tower.p1r")).unwrap();
    for (replay_directory, mod_directory) in [("1", "1/mods/tower"), ("2/replays", "2/mods/TOWER"), ("3", "3/Tower")] {
        let path = sandbox.write(&format!("{replay_directory}/a.p1r"), &replay);
        assert!(
            read_scenario(&path, &Machine::bare())
                .unwrap_err()
                .contains(r#"level 2 of the mod "tower", which was not"#)
        );
        write_hall_level(&sandbox, &format!("{mod_directory}/LEVELS.DAT"), 2);
        assert_eq!(get_level(&read_scenario(&path, &Machine::bare()).unwrap(), 2), Some(parse_hall_level().level));
    }
    let machine = create_machine_with_levels(&sandbox.write("res2002.bin", Level::empty().as_bytes()));
    assert_eq!(get_level(&read_scenario(&sandbox.get_path("1/a.p1r"), &machine).unwrap(), 2), Some(Level::empty()));

    // A mod name is not interpreted as a path.
    let offset = replay.windows(5).position(|name| name == b"tower").unwrap();
    let path = sandbox.write("4/a.p1r", [&replay[..offset], b"../up", &replay[offset + 5..]].concat());
    write_hall_level(&sandbox, "up/LEVELS.DAT", 2);
    assert!(read_scenario(&path, &Machine::bare()).unwrap_err().contains(r#"the mod "../up", which was not found"#));
}

fn a_replay_that_loads_no_level_needs_no_mod() {
    let sandbox = create_hall_sandbox();
    sandbox.write("a.json", format_hall_scenario(r#""options": {"base_speed": 4},"#, "R*80"));
    sandbox.run("convert a.json tower.p1r").assert_output(0, "mod tower");
    std::fs::remove_dir_all(sandbox.get_path("mods")).unwrap();
    assert_eq!(sandbox.run_live("check tower.p1r --json").assert_output(0, "live").parse_json()["frames"], 80);
}

fn sprite_sizes_are_taken_from_the_mod() {
    let sandbox = create_hall_sandbox();
    write_hall_level(&sandbox, "mod/res2002.bin", 2);
    sandbox.write("a.json", r#"{"levels": "mod", "level": 2, "input": ".*10 L*30"}"#);
    let run_trace = |name| sandbox.run(&format!("trace {name}")).assert_output(0, "tick").stdout;
    let original_trace = run_trace("a.json");
    // The standing kid at the original size, and a hit point, whose size does not affect collisions.
    sandbox.write("mod/data/kid/RES415.PNG", create_png_header(12, 41));
    sandbox.write("mod/data/kid/res617.png", create_png_header(999, 99));
    assert_eq!(run_trace("a.json"), original_trace);

    sandbox.write("mod/data/kid/RES415.PNG", create_png_header(60, 41));
    // An archive with only sprite 784, which is 44 pixels wide and 9 high.
    let archive = [&[13, 0, 0, 0, 10, 0][..], &[0, 9, 0, 44, 0, 0, 0], &[1, 0, 16, 3, 6, 0, 0, 0, 6, 0]].concat();
    sandbox.write("mod/Fat.dat", archive);
    assert_ne!(run_trace("a.json"), original_trace);
    sandbox.run("convert a.json b.json").assert_output(0, "wrote");
    let file: serde_json::Value = serde_json::from_str(&sandbox.read("b.json")).unwrap();
    assert_eq!(file["sprite_sizes"], serde_json::json!({ "fat.784": [44, 9], "kid.415": [60, 41] }));
    assert_eq!(run_trace("b.json"), run_trace("a.json"));
    sandbox.run("convert a.json a.p1r").assert_output(2, "can store sprite sizes");

    sandbox.write("mod/data/kid/RES415.PNG", create_png_header(300, 41));
    sandbox.run("trace a.json").assert_output(2, "RES415.PNG: sprite 415 is 300 by 41 pixels, expected at most 128");
}

fn other_sprite_sizes_agree_with_sdlpop() {
    let sandbox = Sandbox::new();
    write_hall_level(&sandbox, "mod/res2002.bin", 2);
    for (name, resource_ids) in [("KID", 401..620), ("GUARD", 751..785)] {
        for id in resource_ids {
            sandbox.write(&format!("mod/data/{name}/res{id}.png"), create_png_header(5 + id * 7 % 60, 10 + id % 50));
        }
    }
    let command = "fuzz --levels mod --subject port --frames 50000 --jobs 1 --seed 1 --json";
    let report = sandbox.run_live(command).assert_output(0, "live").parse_json();
    assert!(report["frames"].as_u64().unwrap() >= 50_000);
}

fn mod_options_do_not_apply_to_built_in_scenarios() {
    let sandbox = Sandbox::new();
    sandbox.write("mod/mod.ini", "[CustomGameplay]\nstart_hitp = 9");
    if let Some(level) = get_machine().levels.and_then(|set| get_level(&*set, 1)) {
        sandbox.write("mod/res2001.bin", level.as_bytes());
    }
    sandbox.run("check --subject port --levels mod seam gate-at-seam").assert_output(0, "");
}

fn the_shared_samples_contain_the_original_levels() {
    let read_set = |path| LevelFiles::from_path(&get_shared_path(path)).unwrap();
    let (original, dat, plv) = (read_set("levels/original"), read_set("levels/dat"), read_set("levels/plv"));
    assert_eq!(original.iter_levels().filter(|&(number, level)| is_original_level(number, level)).count(), 16);
    // The level number comes from the content, not from the file name: `00.plv` is level 15.
    assert_eq!(plv.iter_numbers().map(|number| number.0).collect::<Vec<_>>(), [1, 12, 15]);
    for (number, level) in plv.iter_levels() {
        assert!(Some(*level) == get_level(&dat, number.0) && is_original_level(number, level), "level {}", number.0);
    }
    let citadel = read_set("levels/citadel");
    assert!(citadel.is_mod() && citadel.iter_numbers().count() == 16);

    // The header and checksum equal those that the level editor wrote, except for the metadata count.
    let expected = std::fs::read(get_shared_path("levels/plv/12.plv")).unwrap();
    let actual = NumberedLevel::from_source(&Source::Disk(get_shared_path("levels/plv/12.plv")))
        .unwrap()
        .encode_for_path("a.plv".as_ref());
    assert!(actual[..10] == expected[..10] && actual[14..2324] == expected[14..2324]);
}

fn a_mod_falls_back_to_the_original_levels() {
    let sandbox = Sandbox::new();
    write_hall_level(&sandbox, "mod/LEVELS.DAT", 5);
    let set = create_live_machine_with_levels(&sandbox.get_path("mod")).levels.unwrap();
    let custom_levels: Vec<_> =
        set.iter_levels().filter(|&(number, level)| !is_original_level(number, level)).collect();
    assert_eq!((set.iter_numbers().count(), custom_levels), (16, vec![(LevelNumber(5), &parse_hall_level().level)]));
}

fn an_sdlpop_with_other_sprite_sizes_is_rejected() {
    let sandbox = Sandbox::new();
    let prince = sandbox.install_sdlpop();
    let archive = [&[13, 0, 0, 0, 10, 0][..], &[0, 41, 0, 20, 0, 0, 0], &[1, 0, 159, 1, 6, 0, 0, 0, 6, 0]].concat();
    sandbox.write("game/KID.DAT", archive);
    run_command(sandbox.create_command(["check"]).env("SDLPOP", prince))
        .assert_output(2, "KID.DAT: sprite 415 is 20 by 41 pixels");
}
