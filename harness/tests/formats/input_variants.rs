//! Equivalent spellings and encodings of the same input, and common errors in it.

use popdiff::Machine;

use super::{HALL_LEVEL, capture_frames, create_hall_sandbox, format_hall_scenario, read_scenario};
use crate::support::{Sandbox, create_trials};

pub fn list_trials() -> Vec<libtest_mimic::Trial> {
    create_trials![
        encoding_and_whitespace_do_not_change_the_run,
        key_scripts_ignore_case_order_and_whitespace,
        integers_may_be_floats_or_strings,
        scenario_errors_name_the_file_and_the_field
    ]
}

fn encoding_and_whitespace_do_not_change_the_run() {
    let files = [
        ("a.json", "{\n\"level\": \"hall.txt\",\n\"ini\": \"mod.ini\",\n\"input\": \"R*40\"\n}\n"),
        ("hall.txt", HALL_LEVEL),
        ("mod.ini", "[CustomGameplay]\n; a comment\nstart_hitp = 9\n"),
    ];
    let encoders: [fn(&str) -> Vec<u8>; 7] = [
        |text| text.into(),
        |text| format!("\u{feff}{text}").into(),
        |text| text.replace('\n', "\r\n").into(),
        |text| text.replace('\n', "\r").into(),
        |text| text.trim_end().into(),
        |text| format!("\n{}", text.replace('\n', " \t\n\n  ").replace(' ', "  ")).into(),
        |text| format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect(),
    ];
    let runs = encoders.map(|encode| {
        let sandbox = Sandbox::new();
        files.iter().for_each(|(name, text)| _ = sandbox.write(name, encode(text)));
        let scenario = read_scenario(&sandbox.get_path("a.json"), &Machine::bare()).unwrap();
        assert_eq!(scenario.rules.start_hitp, 9);
        capture_frames(&scenario).unwrap()
    });
    assert!(runs.iter().all(|run| *run == runs[0] && run.len() == 41));
}

fn key_scripts_ignore_case_order_and_whitespace() {
    let parse_keys = |input| popdiff::scenario::key_script::parse_keys(input).unwrap();
    for script in ["ru*3 . ~", "  UR * 3\t.\n~ ", "RU RU* 2 .*1 ~ L*0"] {
        assert_eq!(parse_keys(script), parse_keys("RU RU RU . ~"), "{script}");
    }
}

fn integers_may_be_floats_or_strings() {
    let sandbox = create_hall_sandbox();
    let runs = ["2", "2.0", r#"" 2""#].map(|number| {
        let start = format!(r#""start": {{"room": {number}, "row": 1, "col": {number}, "facing": " Left"}}"#);
        let text = format!(
            r#"{{"level": "hall.txt", {start}, "seed": {number}, "options": {{"start_hitp": {number}}}, "input": "."}}"#
        );
        let scenario = read_scenario(&sandbox.write("a.json", text), &Machine::bare()).unwrap();
        assert_eq!((scenario.seed, scenario.rules.start_hitp), (2, 2));
        capture_frames(&scenario).unwrap()
    });
    assert!(runs.iter().all(|run| *run == runs[0]));
}

fn scenario_errors_name_the_file_and_the_field() {
    let format_start = |fields| format_hall_scenario(&format!(r#""start": {{{fields}}},"#), ".");
    let sandbox = create_hall_sandbox();
    sandbox.write("bad.txt", HALL_LEVEL.replace("-> 2/1/2", "-> 3/1/2"));
    for (text, message) in [
        (format_hall_scenario(r#""sed": 1,"#, "."), "unknown field `sed`, expected one of `about`, `levels`, `level`"),
        (
            format_hall_scenario("", ". R*3 X*2"),
            "token 3 of `input`, `X*2`: unknown key `X`, expected one of L R U D S . ! ~",
        ),
        (format_hall_scenario("", ""), "`input` has 0 frames"),
        (format_hall_scenario("", " R*0 "), "`input` has 0 frames"),
        (format_hall_scenario("", "LR"), "token 1 of `input`, `LR`: a frame can have one of L and R"),
        (format_hall_scenario("", ".*345600 R"), "`input` exceeds the maximum of 345600 frames"),
        (format_hall_scenario("", ".*99999999999999999999999"), "`input` exceeds the maximum"),
        (
            format_start(r#""room": 25, "row": 0, "col": 0, "facing": "left""#),
            "in `start`: `room` is 25, expected 1 to 24",
        ),
        (
            format_start(r#""room": 1, "row": 0, "col": 0, "facing": "up""#),
            "in `start`: `facing` is `up`, expected `left` or",
        ),
        (r#"{"level": 16, "input": "."}"#.to_owned(), "`level` is 16, expected a number from 0 to 15"),
        (r#"{"level": "bad.txt", "input": "."}"#.to_owned(), "bad.txt: line 7: room 3 is not defined"),
        ("{\"level\": 1,\n\"input\": \".\",\n}".to_owned(), "trailing comma at line 3"),
        (r#"{"seed": -1, "input": "."}"#.to_owned(), "`seed` is -1, expected 0 to 4294967295"),
        (String::new(), "unknown file type: expected a scenario"),
        (" ".repeat(5 << 20), "file is larger than the limit of 4 MB"),
    ] {
        sandbox.write("a.json", text);
        sandbox.run("trace a.json").assert_output(2, &format!("a.json: {message}"));
    }
}
