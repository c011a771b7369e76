//! Images that the tests assemble themselves, so that they need no tool.

use serde_json::json;

use super::create_sandbox;
use crate::support::{Sandbox, create_trials};

pub fn list_trials() -> Vec<libtest_mimic::Trial> {
    create_trials![
        raw_image_passes_with_exact_cycles,
        cycle_budget_fails_each_frame_over_it,
        profile_sums_to_total,
        fuzzer_saves_most_expensive_frame,
        faults_name_their_cause_and_pc,
        ports_select_pages,
        runs_start_from_same_memory,
        invalid_manifests_are_errors,
        options_need_z80_subject,
    ]
}

/// At 0x100. It sets the minutes at 0x8000 and the ticks at 0x8002.
const START: &[u8] = &[
    0x21, 60, 0x00, // ld hl,60
    0x22, 0x00, 0x80, // ld (0x8000),hl
    0x21, 0xCF, 0x02, // ld hl,719
    0x22, 0x02, 0x80, // ld (0x8002),hl
    0xC9, // ret
];
/// It takes 18 T-states at a restart, 120 at the end of a minute, and otherwise 69.
const STEP: &[u8] = &[
    0xE6, 0x20, // and 0x20
    0xC0, // ret nz
    0x2A, 0x02, 0x80, // ld hl,(0x8002)
    0x2B, // dec hl
    0x22, 0x02, 0x80, // ld (0x8002),hl
    0x7C, 0xB5, // ld a,h; or l
    0xC0, // ret nz
    0x21, 0xCF, 0x02, // ld hl,719
    0x22, 0x02, 0x80, // ld (0x8002),hl
    0x21, 0x00, 0x80, // ld hl,0x8000
    0x35, // dec (hl)
    0xC9, // ret
];
const SYMBOLS: &str = "start EQU 0100H\nstep EQU 010DH\nminutes EQU 8000H\nticks EQU 8002H\n";
const MANIFEST: &str = r#"images = [{ file = "clock.bin", address = 0x100 }]
lacks = "deaths story"

[game]
start = "start"
step = "step"

[fields]
rem_min = "minutes"
rem_tick = "ticks"
"#;
const SUBJECT: &str = "--subject z80:clock.toml";

/// Writes the clock, with `prologue` at the start of its `step` at 0x10D, and `settings` at the top of its manifest.
pub fn create_clock(prologue: &[u8], settings: &str) -> Sandbox {
    let sandbox = create_sandbox();
    sandbox.write("clock.bin", [START, prologue, STEP].concat());
    sandbox.write("clock.sym", SYMBOLS);
    sandbox.write("clock.toml", format!("{settings}\n{MANIFEST}"));
    sandbox
}

fn raw_image_passes_with_exact_cycles() {
    let sandbox = create_clock(&[], "");
    let report = sandbox.run(&format!("check minute {SUBJECT} --json")).assert_output(0, "").parse_json();
    let [cycles] = &report["cycles"].as_array().unwrap()[..] else { panic!("{report}") };
    assert_eq!(cycles["mean"], (809.0 * 69.0 + 18.0 + 120.0) / 811.0);
    let worst_frame = json!([cycles["subject"], cycles["max"], cycles["scenario"], cycles["tick"]]);
    assert_eq!(worst_frame, json!(["z80:clock.toml", 120, "minute.json", 720]));
    let output =
        sandbox.run(&format!("check {SUBJECT}")).assert_output(0, "Wait states and interrupts are not counted");
    output.assert_output(0, "z80:clock.toml lacks options");
    sandbox.run(&format!("trace minute {SUBJECT}")).assert_output(0, "\n720,59,719,");
}

fn cycle_budget_fails_each_frame_over_it() {
    let sandbox = create_clock(&[], "");
    sandbox.run(&format!("check minute {SUBJECT} --cycle-budget 120")).assert_output(0, "ok: ");
    let output = sandbox.run(&format!("check minute {SUBJECT} --cycle-budget 119"));
    output.assert_output(1, "120 T-states at tick 720, over the budget of 119").assert_output(1, "--cycle-budget 119");
    let report =
        sandbox.run(&format!("check minute {SUBJECT} --cycle-budget 68 --json")).assert_output(1, "").parse_json();
    assert_eq!(report["frame_outcomes"], json!({ "compared": 1, "over_budget": 810 }));
    assert_eq!(json!([report["cycles"][0]["max"], report["runs"][0]["end"]]), json!([120, "over_budget"]));

    sandbox.run(&format!("shrink minute {SUBJECT} --cycle-budget 68")).assert_output(1, "are reduced to 1 in");
    let output = sandbox.run(&format!("fuzz {SUBJECT} --cycle-budget 68 --frames 1000 --seed 1 --jobs 1"));
    output.assert_output(1, "FAILED with 1 finding");
}

fn profile_sums_to_total() {
    // call 0x10C, the `ret` of `start`
    let sandbox = create_clock(&[0xCD, 0x0C, 0x01], "");
    let report = sandbox.run(&format!("check seed-13 {SUBJECT} --profile --json")).assert_output(0, "").parse_json();
    let expected_functions =
        json!([{ "function": "step", "total": 30 * (69 + 17) }, { "function": "start", "total": 30 * 10 }]);
    assert_eq!(report["cycles"][0]["functions"], expected_functions);
    assert_eq!(report["cycles"][0]["calls"], json!([{ "routine": "step", "count": 30, "mean": 96.0, "max": 96 }]));
    sandbox.run(&format!("check seed-13 {SUBJECT} --profile")).assert_output(0, "89.6 %");
}

fn fuzzer_saves_most_expensive_frame() {
    // The cost grows with the number of consecutive frames in which up is pressed, which is counted at 0x8010.
    let prologue = [
        0x21, 0x10, 0x80, // ld hl,0x8010
        0xCB, 0x5F, // bit 3,a
        0x20, 0x02, // jr nz,+2
        0x36, 0x00, // ld (hl),0
        0x34, // inc (hl)
        0x46, // ld b,(hl)
        0x10, 0xFE, // djnz $
    ];
    let sandbox = create_clock(&prologue, "");
    let command = format!("fuzz {SUBJECT} --frames 100000 --seed 1 --json");
    let [first, second] =
        [1, 2].map(|jobs| sandbox.run(&format!("{command} --jobs {jobs}")).assert_output(0, "").parse_json());
    assert_eq!(first["cycles"], second["cycles"]);
    let worst = &first["cycles"][0];
    assert!(worst["max"].as_f64().unwrap() > 3.0 * worst["mean"].as_f64().unwrap(), "{worst}");
    let repeated = sandbox.run(&format!("check {} {SUBJECT} --json", worst["scenario"].as_str().unwrap())).parse_json();
    assert_eq!([&repeated["cycles"][0]["max"], &repeated["frames"]], [&worst["max"], &worst["tick"]]);
}

fn faults_name_their_cause_and_pc() {
    let cases: [(&[u8], _, _); 8] = [
        (
            &[0x18, 0xFE],
            "cycle_limit = 1000",
            "timeout at PC 0x010D in step+0: no return within the `cycle_limit` of 1000",
        ),
        (&[0x00, 0x32, 0x00, 0x01], "", "write into code at PC 0x010E in step+1: 0x0100 is in the image"),
        (&[0xED, 0x53, 0x00, 0x01], "", "write into code at PC 0x010D in step+0"),
        (&[0xCD, 0x0D, 0x01], "", "stack overflow at PC 0x010D in step+0"),
        // ld hl,-0x200; add hl,sp; ld sp,hl
        (&[0x21, 0x00, 0xFE, 0x39, 0xF9], "stack = [0x8004, 0x8100]", "stack overflow at PC 0x0110 in step+3"),
        (&[0xC3, 0x00, 0x40], "", "jump outside the image at PC 0x010D in step+0: there is no code at 0x4000"),
        (&[0xC3, 0x00, 0x00], "", "there is no code at 0x0000"),
        (&[0x76], "", "`halt` at PC 0x010D"),
    ];
    for (prologue, settings, message) in cases {
        let output = create_clock(prologue, settings).run(&format!("check minute seed-13 {SUBJECT}"));
        output.assert_output(1, "failed at tick 1: ").assert_output(1, message).assert_output(1, "2 failed");
    }
    let sandbox = create_clock(&[0x32, 0x00, 0x01], r#"writable = [["start", "start+1"]]"#);
    sandbox.run(&format!("check minute {SUBJECT}")).assert_output(0, "ok: ");
}

fn ports_select_pages() {
    // Page 7 in window 3 has the real `step`. Port 0xFE reads as that page number.
    let trampoline = [
        0x47, // ld b,a
        0xDB, 0xFE, // in a,(0xFE)
        0xD3, 0xFE, // out (0xFE),a
        0xD3, 0xE2, // out (0xE2),a
        0x78, // ld a,b
        0xC3, 0x00, 0xC0, // jp 0xC000
    ];
    let sandbox = create_clock(&[], "");
    sandbox.write("clock.bin", [START, &trampoline].concat());
    sandbox.write("bank.bin", STEP);
    let manifest = MANIFEST.replace("0x100 }]", r#"0x100 }, { file = "bank.bin", address = 0xC000, bank = 7 }]"#);
    for (settings, exit_code, text) in [
        ("port_value = 7\npaging.preset = 'sprinter'", 0, "811 frames"),
        ("port_value = 0x47\npaging = { ports = { 3 = 0xE2 }, bank_offset = 0x40 }", 0, "811 frames"),
        ("port_value = 8\npaging.preset = 'sprinter'", 1, "there is no code at 0xC000 of bank 8"),
        ("port_value = 7", 2, "the image has bank 7, so it needs a manifest with `paging`"),
    ] {
        sandbox.write("clock.toml", format!("stack = [0x9000, 0xA000]\n{settings}\n{manifest}"));
        sandbox.run(&format!("check minute {SUBJECT}")).assert_output(exit_code, text);
    }
}

fn runs_start_from_same_memory() {
    // It halts when a counter that `start` does not reset reaches 40: ld hl,0x8010; inc (hl); ld a,(hl); sub 40; jr nz,+1
    let sandbox = create_clock(&[0x21, 0x10, 0x80, 0x34, 0x7E, 0xD6, 40, 0x20, 0x01, 0x76, 0xAF], "");
    sandbox.write("copy.json", sandbox.read("seed-13.json"));
    sandbox.run(&format!("check seed-13 copy {SUBJECT}")).assert_output(0, "60 frames");
}

fn invalid_manifests_are_errors() {
    let sandbox = create_clock(&[], "");
    sandbox.write("bad.hex", ":01010000C936\n:00000001FF\n");
    for (old, new, message) in [
        (r#"step = "step""#, r#"step = "stepp""#, "`game.step`: there is no symbol `stepp`. Did you mean `step`?"),
        (r#"step = "step""#, r#"step = "ticks""#, "`game.step` is at 0x8002, where the image has no code"),
        (r#"step = "step""#, "", "missing field `step`"),
        ("rem_min", "rem_mins", "Did you mean `rem_min`?"),
        (r#""minutes""#, r#"{ address = "minutes", size = 3 }"#, "`rem_min` cannot have 3 bytes"),
        (r#""minutes""#, r#"{ address = "minutes", sise = 1 }"#, "may have only `address`, `size` and `bank`"),
        ("lacks", "lack", "unknown field `lack`"),
        ("deaths", "death", "Did you mean `deaths`?"),
        ("clock.bin", "missing.bin", "missing.bin: "),
        (r#"{ file = "clock.bin", address = 0x100 }"#, r#""clock.bin""#, "not an Intel HEX file"),
        (r#"{ file = "clock.bin", address = 0x100 }"#, r#""bad.hex""#, "bad.hex: line 1: invalid Intel HEX"),
        ("0x100 }", r#"0x100 }, { file = "clock.bin", address = 0x110 }"#, "two bytes for 0x0110"),
        ("0x100 }", "0xFFF0 }", "extend past 0xFFFF"),
        ("[game]", "stack = [0x9000, 0x8000]\n[game]", "is reversed"),
        ("[game]", "reserved = [[0x200, 0x10000]]\n[game]", "no room for the stack"),
        ("[game]", "reserved = [[0x200, 0xF800]]\n[game]\npass_run = true", "no room for the level"),
        ("[game]", "[paging]\n[game]", "needs either `preset` or `ports`"),
        ("[game]", "[game]\nseed = 'a'", "does not fit in register a"),
    ] {
        sandbox.write("clock.toml", MANIFEST.replacen(old, new, 1));
        sandbox.run(&format!("check minute {SUBJECT}")).assert_output(2, message);
    }
    sandbox.write("alone.ihx", ":01010000C935\n:00000001FF\n");
    sandbox.run("check --subject z80:alone.ihx").assert_output(2, "there is no symbol file");
    sandbox.write("alone.noi", "DEF _step 0x100\n");
    sandbox.run("check --subject z80:alone.ihx").assert_output(2, "must define either `popdiff_game` or");
}

fn options_need_z80_subject() {
    let sandbox = create_sandbox();
    for option in ["--cycle-budget 100", "--profile"] {
        sandbox.run(&format!("check minute --subject window {option}")).assert_output(2, "apply to a `z80:` subject");
    }
    assert_eq!(sandbox.run("check minute --subject window --json").parse_json()["cycles"], json!([]));
}
