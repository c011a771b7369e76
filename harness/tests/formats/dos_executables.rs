//! The options in a mod's DOS executable.

use popdiff::level::LevelFiles;
use popdiff::port::{Facing, GuardType, RoomId, Rules};

use super::parse_hall_level;
use crate::support::{Sandbox, create_trials};

pub fn list_trials() -> Vec<libtest_mimic::Trial> {
    create_trials![
        options_are_read_from_each_version,
        arrays_and_instructions_are_decoded,
        a_mod_with_an_executable_agrees_with_sdlpop: Sdlpop,
    ]
}

/// The size of the unpacked version 1.0.
const UNPACKED_SIZE: usize = 129_504;

/// Writes the mod `mod/` with an executable of `size` zeros and `patches`, and returns its rules.
fn write_mod(sandbox: &Sandbox, size: usize, patches: &[(usize, &[u8])]) -> Result<Rules, String> {
    let mut bytes = vec![0; size];
    patches.iter().for_each(|&(offset, patch)| bytes[offset..][..patch.len()].copy_from_slice(patch));
    sandbox.write("mod/Tower.exe", bytes);
    sandbox.write("mod/res2002.bin", parse_hall_level().level.as_bytes());
    LevelFiles::from_path(&sandbox.get_path("mod")).map(|set| set.get_rules()).map_err(|error| format!("{error:#}"))
}

fn options_are_read_from_each_version() {
    let sandbox = Sandbox::new();
    assert_eq!(write_mod(&sandbox, 5000, &[]), Ok(Rules::ORIGINAL));
    let sizes = [123_335, UNPACKED_SIZE, 125_115, 129_472, 110_855, 115_008];
    for (size, offset) in sizes.into_iter().zip([0x4A23, 0x60D3, 0x4EA3, 0x55E3, 0x495F, 0x5A8F]) {
        let rules = write_mod(&sandbox, size, &[(offset, &[44, 1]), (offset + 12, &[7])]).unwrap();
        assert_eq!((rules.start_minutes_left, rules.start_hitp), (300, 7), "{size}");
        let is_packed = [123_335, 125_115, 110_855].contains(&size);
        assert_eq!(rules.skills == Rules::ORIGINAL.skills, is_packed, "{size}");
    }
    sandbox.write("mod/mod.ini", "[CustomGameplay]\nstart_hitp = 4");
    let rules = write_mod(&sandbox, UNPACKED_SIZE, &[(0x60D3, &[9]), (0x60DF, &[7])]).unwrap();
    assert_eq!((rules.start_minutes_left, rules.start_hitp), (9, 4));
}

fn arrays_and_instructions_are_decoded() {
    let sandbox = Sandbox::new();
    let patches: [(usize, &[u8]); _] = [
        (0x1C964, &[255, 255, 1, 0]),
        (0x1D3F2 + 22, &[200]),
        (0xA47B, &[9, 0, 0x6A, 6, 0xB0, 2]),
        (0x61D9, &[0xEB]),
        (0x625C, &[255]),
        (0x2234, &[3]),
        (0x223B, &[8]),
    ];
    let rules = write_mod(&sandbox, UNPACKED_SIZE, &patches).unwrap();
    assert_eq!([0, 1].map(|level| rules.levels[level].guard_type), [None, Some(GuardType::ALL[1])]);
    assert_eq!([3, 12].map(|level| rules.levels[level].seamless_exit), [Some(RoomId(8)), None]);
    assert_eq!((rules.skills[11].blockprob, rules.have_sword_from_level.0), (200, 16));
    assert_eq!((rules.mirror_room, rules.mirror_column, rules.mirror_row), (RoomId(9), 6, 2));
    assert_eq!(rules.checkpoint_respawn_dir, Facing::LEFT);
    let notes = sandbox.run("doctor --levels mod").assert_output(0, "").stderr;
    assert!(notes.contains("Tower.exe: the shadow's start on level 5 is modified"), "{notes}");

    let error = write_mod(&sandbox, UNPACKED_SIZE, &[(0x1C964 + 4, &[9])]).unwrap_err();
    assert!(error.contains("Tower.exe: in [Level 2]: `guard_type` is `9`"), "{error}");
}

fn a_mod_with_an_executable_agrees_with_sdlpop() {
    let sandbox = Sandbox::new();
    let patches: [(usize, &[u8]); _] =
        [(0x60D3, &[9]), (0x60D9, &[200]), (0x60DF, &[7]), (0x65B1, &[5]), (0x65A9, &[6]), (0x1C62E, &[16])];
    write_mod(&sandbox, UNPACKED_SIZE, &patches).unwrap();
    sandbox.write("a.json", r#"{"levels": "mod", "level": 2, "input": ".*10 R*40"}"#);
    let report = sandbox.run_live("check a.json --subject port --json").assert_output(0, "live").parse_json();
    assert_eq!(report["frames"], 50);
}
