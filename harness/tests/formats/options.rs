//! Options in scenarios and in `.ini` files.

use popdiff::Machine;
use popdiff::port::collision::Tagged;
use popdiff::port::{EntryPose, Facing, Fix, FixSet, GuardType, LevelNumber, RoomId, Rules, Tile};

use super::{create_hall_sandbox, create_machine_with_levels, format_hall_scenario, read_scenario};
use crate::support::{Sandbox, create_trials, get_sdlpop_path, get_shared_path, run_command};

pub fn list_trials() -> Vec<libtest_mimic::Trial> {
    create_trials![
        values_are_spelled_as_in_sdlpop_ini,
        master_switches_apply_in_a_scenario,
        text_after_a_number_is_ignored,
        lines_that_sdlpop_misreads_get_a_note,
        master_switches_apply_in_an_ini_file,
        mod_ini_overrides_sdlpop_ini_and_the_scenario_overrides_both,
        mod_ini_overrides_a_replay_that_names_the_mod,
        option_errors_name_the_line_or_the_key,
        a_repeated_key_is_an_error,
        blind_mode_is_read_from_every_source,
        blind_mode_delays_the_shadow,
        blind_mode_matches_sdlpop: Sdlpop,
        shared_option_inputs_match_sdlpop: Sdlpop + Shared,
        the_default_ini_gives_the_original_rules: Sdlpop,
        installed_configuration_files_are_ignored: Sdlpop,
    ]
}

fn read_rules(fields: &str, files: &[(&str, &str)]) -> Result<Rules, String> {
    let sandbox = create_hall_sandbox();
    files.iter().for_each(|(name, text)| _ = sandbox.write(name, text));
    read_scenario(&sandbox.write("a.json", format_hall_scenario(fields, ".")), &Machine::bare())
        .map(|scenario| *scenario.rules)
}

fn parse_options(options: &str) -> Result<Rules, String> {
    read_rules(&format!(r#""options": {{{options}}},"#), &[])
}

fn parse_ini(name: &str, text: &str) -> Result<Rules, String> {
    read_rules(&format!(r#""ini": "{name}","#), &[(name, text)])
}

fn list_enabled_fixes(rules: &Rules) -> Vec<Fix> {
    Fix::ALL.iter().copied().filter(|&fix| rules.fixes.contains(fix)).collect()
}

fn values_are_spelled_as_in_sdlpop_ini() {
    let mut expected = Rules {
        level_edge_hit_tile: Tile::TorchWithDebris,
        mirror_tile: Tile::Opener,
        checkpoint_respawn_dir: Facing::RIGHT,
        skeleton_reappear_dir: Facing::LEFT,
        mirror_row: 2,
        mouse_level: LevelNumber(16),
        start_minutes_left: -1,
        mouse_delay: 32,
        start_hitp: 8,
        start_upside_down: true,
        ..Rules::ORIGINAL
    };
    let level_3 = &mut expected.levels[3];
    (level_3.guard_type, level_3.level_type, level_3.entry_pose) = (Some(GuardType::Fat), 1, EntryPose::Running);
    (level_3.seamless_exit, expected.levels[4].guard_type, expected.skills[11].advprob) = (Some(RoomId(9)), None, 5);

    let ini = "[customgameplay] ; any case\nuse_custom_options=TRUE;\nlevel_edge_hit_tile = torch_with_debris
        mirror_tile = Opener\ncheckpoint_respawn_dir = right\nskeleton_reappear_dir = 255\nmirror_row = bottom
        MOUSE_LEVEL = Never\nstart_minutes_left = 65535\nmouse_delay = 0x20\nstart_hitp = 010\nstart_hitp = default
        start_upside_down = true\nvga_color_3 = 0, 170, 170\n# a comment
        [Level 3]\nguard_type = fat\nlevel_type = palace\nentry_pose = running\nseamless_exit = 9\nlevel_color = 2
        [Level 04]\nguard_type = none\n[Skill 11]\nadvprob = 5";
    assert_eq!(parse_ini("SDLPoP.ini", ini), Ok(expected));
    let options = r#""level_edge_hit_tile": "torch_with_debris", "mirror_tile": 15, "checkpoint_respawn_dir": "Right",
        "CustomGameplay": {"skeleton_reappear_dir": "left", "mirror_row": "bottom"}, "mouse_level": "never",
        "start_minutes_left": -1, "mouse_delay": "32", "start_hitp": 8, "start_upside_down": 1, "win_room": "default",
        "level 3": {"guard_type": "fat", "level_type": "palace", "entry_pose": "running", "seamless_exit": 9},
        "Level 4": {"guard_type": -1}, "Skill 11": {"advprob": 5}, "fix_gate_sounds": true, "enable_music": false"#;
    assert_eq!(parse_options(options), Ok(expected));
}

fn master_switches_apply_in_a_scenario() {
    let list_fixes = |options| list_enabled_fixes(&parse_options(options).unwrap());
    assert_eq!(list_fixes(r#""fix_exit_door": true"#), [Fix::ExitDoor]);
    assert_eq!(list_fixes(r#""use_fixes_and_enhancements": false, "fix_exit_door": true"#), []);
    assert_eq!(list_fixes(r#""use_fixes_and_enhancements": true"#), Fix::ALL);
    let all_but_one = list_fixes(r#""fix_exit_door": false, "use_fixes_and_enhancements": true"#);
    assert!(all_but_one.len() == Fix::ALL.len() - 1 && !all_but_one.contains(&Fix::ExitDoor));
    let disabled = parse_options(r#""use_custom_options": false, "start_hitp": 9, "enable_copyprot": true"#);
    assert_eq!(disabled, Ok(Rules { enable_copyprot: true, ..Rules::ORIGINAL }));
}

fn text_after_a_number_is_ignored() {
    for (value, expected) in [("5 min", 5), ("5min", 5), ("-1 # no limit", -1), ("0x1f minutes", 31), ("2.5", 2)] {
        let rules = parse_ini("mod.ini", &format!("[CustomGameplay]\nstart_minutes_left = {value}"));
        assert_eq!(rules.map(|rules| rules.start_minutes_left), Ok(expected), "{value}");
    }
    assert!(parse_ini("mod.ini", "[CustomGameplay]\nstart_minutes_left = min 5").unwrap_err().contains("`min 5`"));
}

fn lines_that_sdlpop_misreads_get_a_note() {
    let sandbox = create_hall_sandbox();
    sandbox.write("a.json", format_hall_scenario(r#""ini": "mod.ini","#, "."));
    for (start, expected) in [
        ("\u{feff}[CustomGameplay]", "line 1: SDLPoP would ignore this section, because a byte-order mark"),
        ("\n[ CustomGameplay ]", "line 2: SDLPoP would ignore the section `[ CustomGameplay ]`"),
        ("[General]\nlevelset =\n\n[CustomGameplay]", "line 2: SDLPoP would read line 4 as the value of `levelset`"),
        ("[CustomGameplay]\n# start_hitp = 4", "line 2: SDLPoP has no `#` comments"),
        ("[CustomGameplay]\n# hit points =", "line 2: SDLPoP would read line 3 as the value of `# hit points`"),
        ("\u{feff}; a = b\n[General]\nlevelset =\n; text\n[Level 2 ]\n# text\n[CustomGameplay]", ""),
    ] {
        let text = format!("{start}\nstart_hitp = 9\n");
        assert_eq!(parse_ini("mod.ini", &text).map(|rules| rules.start_hitp), Ok(9), "{start}");
        sandbox.write("mod.ini", text);
        let notes = sandbox.run("trace a.json").assert_output(0, "tick").stderr;
        assert_eq!(notes.lines().count(), usize::from(!expected.is_empty()), "{notes}");
        assert!(notes.trim_prefix("note: mod.ini: ").starts_with(expected), "{notes}");
    }
}

fn master_switches_apply_in_an_ini_file() {
    let without_switches =
        "[Enhancements]\nfix_exit_door = true\n[CustomGameplay]\nstart_hitp = 9\n[Skill 1]\nadvprob = 1";
    assert_eq!(parse_ini("SDLPoP.ini", without_switches), Ok(Rules::ORIGINAL));
    assert_eq!(parse_ini("MOD.INI", without_switches), Ok(Rules { start_hitp: 9, ..Rules::ORIGINAL }));
    assert_eq!(parse_ini("mod.ini", "[CustomGameplay]\nstart_hitp=9\nuse_custom_options=false"), Ok(Rules::ORIGINAL));
    let with_switch = parse_ini("custom.ini", "[Enhancements]\nuse_fixes_and_enhancements = true").unwrap();
    assert_eq!(list_enabled_fixes(&with_switch), Fix::ALL);
}

fn mod_ini_overrides_sdlpop_ini_and_the_scenario_overrides_both() {
    let sandbox = create_hall_sandbox();
    let game_ini = "[General]\nlevelset = Tower\n[CustomGameplay]\nstart_hitp = 4\ndemo_hitp = 4\nwin_room = 4
        [Skill 0]\nadvprob = 4";
    sandbox.write("game/sdlpop.ini", game_ini);
    sandbox.write("game/MODS/TOWER/mod.ini", "[CustomGameplay]\nstart_hitp = 5\ndemo_hitp = 5");
    sandbox.write("game/MODS/TOWER/res2002.bin", super::parse_hall_level().level.as_bytes());
    let mut expected = Rules { start_hitp: 6, demo_hitp: 5, win_room: RoomId(4), ..Rules::ORIGINAL };
    expected.skills[0].advprob = 4;
    for (field, machine) in [
        ("", create_machine_with_levels(&sandbox.get_path("game"))),
        (r#""levels": "game","#, Machine::bare()),
        (r#""ini": "game/sdlpop.ini","#, Machine::bare()),
    ] {
        let text = format!(r#"{{{field} "level": 2, "options": {{"start_hitp": 6}}, "input": "."}}"#);
        assert_eq!(*read_scenario(&sandbox.write("a.json", text), &machine).unwrap().rules, expected, "{field}");
    }
    // The mod's options do not apply to a level that is given as a path.
    let single_level = read_scenario(
        &sandbox.write("b.json", format_hall_scenario("", ".")),
        &create_machine_with_levels(&sandbox.get_path("game")),
    );
    assert_eq!(*single_level.unwrap().rules, Rules::ORIGINAL);
}

fn mod_ini_overrides_a_replay_that_names_the_mod() {
    let sandbox = create_hall_sandbox();
    sandbox.write(
        "a.json",
        format_hall_scenario(r#""options": {"win_room": 3, "mouse_room": 3, "fix_exit_door": true},"#, ". ! ."),
    );
    sandbox.run("convert a.json tower.p1r").assert_output(0, "mod tower");
    sandbox.write("mods/tower/mod.ini", "[CustomGameplay]\nwin_room = 9\n[Enhancements]\nenable_jump_grab = true");
    let rules = read_scenario(&sandbox.get_path("tower.p1r"), &Machine::bare()).unwrap().rules;
    assert_eq!(list_enabled_fixes(&rules), [Fix::JumpGrab, Fix::ExitDoor]);
    let expected = Rules { win_room: RoomId(9), mouse_room: RoomId(3), ..Rules::ORIGINAL };
    assert_eq!(Rules { fixes: FixSet::default(), ..*rules }, expected);
}

fn option_errors_name_the_line_or_the_key() {
    for (text, message) in [
        (
            "[Enhancements]\n\nfix_exit_dor = true",
            "line 3: there is no option `fix_exit_dor`. Did you mean `fix_exit_door`?",
        ),
        ("[General]\nfix_exit_door = true", "line 2: `fix_exit_door` belongs under [Enhancements]"),
        ("[Enhancements]\nfix_exit_door = 1", "line 2: `fix_exit_door` is `1`, expected true or false"),
        ("[Level 16]", "line 1: unknown section `Level 16`"),
        ("start_hitp = 3", "line 1: `start_hitp` precedes the first heading"),
        ("[General]\nenable_music", "line 2: `enable_music` is neither"),
        ("[Level 1]\nlevel_type = cave", "line 2: `level_type` is `cave`, expected dungeon, palace, 0 to 1"),
        ("[Level 1]\nguard_hp = 256", "line 2: `guard_hp` is `256`, expected 0 to 255"),
        ("[Level 1]\nguard_hp = 09", "line 2: `guard_hp` is `09`, expected 0 to 255; SDLPoP reads"),
        ("[General]\ndisable_death_timeout = true", "line 2: `disable_death_timeout` is not an option of SDLPoP"),
        ("[General]\nlevelset = Gone", "`levelset` directory not found: mods"),
    ] {
        let sandbox = create_hall_sandbox();
        sandbox.write("my.ini", text);
        sandbox.write("a.json", r#"{"ini": "my.ini", "level": 1, "input": "."}"#);
        sandbox.run("trace a.json").assert_output(2, &format!("a.json: my.ini: {message}"));
    }
    for (options, message) in [
        (r#""start_hp": 3"#, "in `options`: there is no option `start_hp`. Did you mean `start_hitp`?"),
        (r#""guard_hp": 3"#, "`guard_hp` belongs under [Level N]"),
        (r#""Skill 2": {"advprob": 1.5}"#, "in `Skill 2`: `advprob` is `1.5`, expected 0 to 65535"),
        (r#""deprecation_number": 3"#, "`deprecation_number` is 3, expected 0 to 2"),
    ] {
        let error = parse_options(options).unwrap_err();
        assert!(error.contains(message), "{error}");
    }
}

fn a_repeated_key_is_an_error() {
    for (options, key) in [
        (r#""start_hitp": 4, "start_hitp": 5"#, "start_hitp"),
        (r#""start_hitp": 4, "win_room": 1, " START_hitp ": 4"#, "START_hitp"),
        (r#""enable_music": true, "enable_music": false"#, "enable_music"),
        (r#""deprecation_number": 1, "Deprecation_Number ": 2"#, "Deprecation_Number"),
        (r#""start_hitp": 4, "CustomGameplay": {"start_hitp": 5}"#, "start_hitp"),
        (r#""Level 3": {"guard_hp": 1, "guard_hp": 2}"#, "guard_hp"),
        (r#""Level 3": {"guard_hp": 1, "Guard_HP ": 2}"#, "Guard_HP"),
        (r#""Level 3": {"guard_hp": 1}, "Level 3": {"level_type": 1}"#, "Level 3"),
        (r#""Level 3": {"guard_hp": 1}, " level 03": {"guard_hp": 2}"#, "Level 3"),
    ] {
        let error = parse_options(options).unwrap_err();
        assert!(error.contains(&format!("the key `{key}` is repeated")), "{error}");
    }
    let rules = parse_options(r#""Level 3": {"guard_hp": 1}, "Level 4": {"guard_hp": 2}"#).unwrap();
    assert_eq!((rules.levels[3].guard_hp, rules.levels[4].guard_hp), (1, 2));
}

fn blind_mode_is_read_from_every_source() {
    let expected = Rules { start_in_blind_mode: true, ..Rules::ORIGINAL };
    assert_eq!(parse_options(r#""start_in_blind_mode": true"#), Ok(expected));
    assert_eq!(parse_ini("mod.ini", "[CustomGameplay]\nstart_in_blind_mode = true"), Ok(expected));

    let sandbox = create_hall_sandbox();
    sandbox.write("a.json", format_hall_scenario(r#""options": {"start_in_blind_mode": true},"#, "R*9"));
    sandbox.run("convert a.json a.p1r").assert_output(0, "mod a");
    std::fs::remove_dir_all(sandbox.get_path("mods")).unwrap();
    assert_eq!(*read_scenario(&sandbox.get_path("a.p1r"), &Machine::bare()).unwrap().rules, expected);
}

/// Writes `a.json`, in which the kid jumps through a mirror in the frame that changes the room.
fn write_mirror_jump(sandbox: &Sandbox, is_blind: bool) -> std::path::PathBuf {
    sandbox.write(
        "a.txt",
        "rooms 1 2\n.......... ..........\n_________M _____.....\n########## ##########\nstart 2/1/3 left",
    );
    let options = format!(r#"{{"start_in_blind_mode": {is_blind}}}"#);
    sandbox.write("a.json", format!(r#"{{"level": "a.txt", "options": {options}, "input": ".*3 L*7 LU*20"}}"#))
}

fn blind_mode_delays_the_shadow() {
    let sandbox = Sandbox::new();
    let [normal_tick, blind_tick] = [false, true].map(|is_blind| {
        let scenario = read_scenario(&write_mirror_jump(&sandbox, is_blind), &Machine::bare()).unwrap();
        let mut game = scenario.create_game(Tagged::default()).unwrap();
        let has_shadow = |&keys| game.step(keys, &scenario).is_ok() && game.world.guard.is_present();
        scenario.keys.iter().position(has_shadow).unwrap()
    });
    assert_eq!(blind_tick, normal_tick + 1);
}

fn blind_mode_matches_sdlpop() {
    let sandbox = Sandbox::new();
    for is_blind in [true, false] {
        write_mirror_jump(&sandbox, is_blind);
        for mode in ["fast", "full"] {
            let output = sandbox.run_live(&format!("check a.json --subject port --json --mode {mode}"));
            assert_eq!(output.assert_output(0, "").parse_json()["frames"], 30);
        }
    }
}

fn shared_option_inputs_match_sdlpop() {
    for name in ["blind-mirror-jump", "loose-tiles-from-40"] {
        let path = get_shared_path(&format!("inputs/{name}.json"));
        Sandbox::new().run_live(&format!("check {} --subject port", path.display())).assert_output(0, "");
    }
}

fn the_default_ini_gives_the_original_rules() {
    let default_ini = std::fs::read_to_string(get_sdlpop_path().with_file_name("SDLPoP.ini")).unwrap();
    assert_eq!(parse_ini("SDLPoP.ini", &default_ini), Ok(Rules::ORIGINAL));
    let with_switch = default_ini.replace("use_fixes_and_enhancements = false", "use_fixes_and_enhancements = true");
    assert_eq!(list_enabled_fixes(&parse_ini("SDLPoP.ini", &with_switch).unwrap()), Fix::ALL);
}

fn installed_configuration_files_are_ignored() {
    let sandbox = create_hall_sandbox();
    let prince = sandbox.install_sdlpop();
    sandbox.write("a.json", r#"{"level": 2, "seed": 3, "input": ".*9 L*60 ! .*9"}"#);
    let run_trace = |arguments: &str| {
        let mut command =
            sandbox.create_command(format!("trace a.json --subject sdlpop {arguments}").split_whitespace());
        run_command(command.env("SDLPOP", &prince).env("HOME", sandbox.get_path("home")))
            .assert_output(0, "tick")
            .stdout
    };
    let baseline = run_trace("");

    let ini = "[General]\nlevelset = user\n[Enhancements]\nuse_fixes_and_enhancements = true
        [CustomGameplay]\nuse_custom_options = true\nstart_hitp = 9";
    for directory in ["game", "home/.SDLPoP", "."] {
        sandbox.write(&format!("{directory}/SDLPoP.ini"), ini);
        sandbox.write(&format!("{directory}/mods/user/mod.ini"), "");
        sandbox.write(&format!("{directory}/PRINCE.EXE"), vec![7; 123_335]);
        // SDLPoP ignores a configuration file that does not start with the executable's CRC.
        let mut crc = flate2::Crc::new();
        crc.update(&std::fs::read(&prince).unwrap());
        sandbox.write(
            &format!("{directory}/SDLPoP.cfg"),
            [&crc.sum().to_le_bytes()[..], b"\x04user", &[1; 2000]].concat(),
        );
    }
    assert!(run_trace("") == baseline, "the settings in SDLPoP's directory were read");
    std::fs::remove_file(sandbox.get_path("game/PRINCE.EXE")).unwrap();
    assert!(run_trace("--levels game") == baseline, "--levels with SDLPoP's directory read its settings");
    sandbox.write("a.json", r#"{"ini": "game/SDLPoP.ini", "level": 2, "seed": 3, "input": ".*9 L*60 ! .*9"}"#);
    assert!(run_trace("") != baseline, "the file in `ini` was not read");
}
