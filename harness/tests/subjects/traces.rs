//! `trace:` subjects, `export`, and a user's ledger.

use std::io::{Read, Write};

use libtest_mimic::Trial;
use popdiff::frame::collision::WINDOW_INPUT_FIELDS;

use super::{GATE_SCENARIO, fill_template, join_rows, select_columns};
use crate::support::{CommandOutput, Sandbox, create_trials, get_shared_path, run_command};

pub fn list_trials() -> Vec<Trial> {
    create_trials![
        five_columns_of_external_recording_are_compared: Shared,
        junit_lists_uncompared_fields,
        all_trace_formats_give_same_result,
        truncated_trace_diverges,
        invalid_traces_are_errors,
        trace_directory_is_searched_by_scenario_name,
        trace_file_is_not_compared_with_other_scenarios,
        export_writes_level_start_and_keys,
        window_trace_requires_mapping_entry,
        entry_template_is_rejected_until_filled_in,
    ]
}

const FIVE_COLUMNS: [&str; 5] = ["Kid.x", "tick", "Kid.frame", "Kid.direction", "bumped"];

fn capture_gate_rows(sandbox: &Sandbox, names: &[&str]) -> Vec<Vec<String>> {
    select_columns(&sandbox.run(&format!("trace {GATE_SCENARIO} --subject window")).stdout, names)
}

fn check_trace(sandbox: &Sandbox, trace: impl AsRef<[u8]>, options: &str) -> CommandOutput {
    sandbox.write("subject.csv", trace);
    sandbox.run(&format!("check {GATE_SCENARIO} --subject trace:subject.csv {options}"))
}

fn five_columns_of_external_recording_are_compared() {
    let (sandbox, mut trace) = (Sandbox::new(), String::new());
    let recording = std::fs::File::open(get_shared_path("reference/seam/run-from-8.csv.gz")).unwrap();
    flate2::read::GzDecoder::new(recording).read_to_string(&mut trace).unwrap();
    let mut rows = select_columns(&trace, &FIVE_COLUMNS);
    let check_rows = |rows: &[Vec<String>]| {
        sandbox.write("five.csv", join_rows(rows, ","));
        let mut command = sandbox.create_command(["check", "--json", "--subject", "trace:five.csv", "--levels"]);
        run_command(command.args([get_shared_path("levels/original"), get_shared_path("reference/seam/run-from-8")]))
    };
    assert_eq!(check_rows(&rows).assert_output(0, "").parse_json()["frames"], 67);
    rows[1 + 39][0] = "200".to_owned();
    let divergence = &check_rows(&rows).assert_output(1, "").parse_json()["divergences"][0];
    assert_eq!((&divergence["tick"], &divergence["fields"]), (&39.into(), &serde_json::json!(["Kid.x"])));
}

fn junit_lists_uncompared_fields() {
    let sandbox = Sandbox::new();
    sandbox.write("five.csv", join_rows(&capture_gate_rows(&sandbox, &FIVE_COLUMNS), ","));
    let report = sandbox
        .run(&format!("check {GATE_SCENARIO} --subject trace:five.csv --json --junit r.xml"))
        .assert_output(0, "")
        .parse_json();
    let xml = sandbox.read("r.xml");
    let xml = roxmltree::Document::parse(&xml).unwrap();
    let note = xml.descendants().find(|node| node.attribute("name") == Some("note")).unwrap();
    assert_eq!(note.attribute("value").unwrap(), report["notes"][0].as_str().unwrap());
    assert!(note.attribute("value").unwrap().contains("not compared"));
}

fn all_trace_formats_give_same_result() {
    let sandbox = Sandbox::new();
    let mut rows = capture_gate_rows(&sandbox, &FIVE_COLUMNS);
    rows[1 + 45][2] = "1".to_owned();
    let plain_trace = join_rows(&rows, ",");
    let format_trace = |format_number: &dyn Fn(i32) -> String| {
        let format_cell = |cell: &String| cell.parse().map_or_else(|_| cell.clone(), format_number);
        join_rows(&Vec::from_iter(rows.iter().map(|row| row.iter().map(format_cell).collect())), ",")
    };
    let format_json_row = |row: &Vec<String>| {
        let [x, tick, frame, direction, bumped] = &row[..] else { panic!() };
        let kid = format!(r#""Kid": {{"x": "{x}", "frame": {frame}, "direction": {direction}}}"#);
        let rest = format!(r#""tick": {tick}, "bumped": {}"#, bumped == "1");
        if tick.len() == 1 { format!("{{{kid}, {rest}}}\n") } else { format!("{{{rest}, {kid}}}\r\n\n") }
    };
    let variants = [
        join_rows(&rows, ";").into_bytes(),
        join_rows(&rows, "\t").replace('\n', "\r\n").into_bytes(),
        join_rows(&rows, " , ").to_uppercase().into_bytes(),
        format!("\u{FEFF}My port, build 7\n\n# a comment\n{}\n,,,\n", plain_trace.replace('\n', ",\n")).into_bytes(),
        plain_trace.trim_end().into(),
        format_trace(&|number| format!("0x{:02X}", number as u8)).into_bytes(),
        format_trace(&|number| format!("\"{number}.0\"")).into_bytes(),
        format!("\u{FEFF}{plain_trace}").encode_utf16().flat_map(u16::to_le_bytes).collect(),
        format!("// build 7\n{}", rows[1..].iter().map(format_json_row).collect::<String>()).into_bytes(),
    ];
    let expected = check_trace(&sandbox, &plain_trace, "").assert_output(1, "differs at tick 45").stdout;
    for variant in variants {
        assert_eq!(check_trace(&sandbox, &variant, "").stdout, expected, "{}", variant.escape_ascii());
    }
}

fn truncated_trace_diverges() {
    let sandbox = Sandbox::new();
    let trace = join_rows(&capture_gate_rows(&sandbox, &FIVE_COLUMNS)[..1 + 20], ",");
    check_trace(&sandbox, &trace, "").assert_output(1, "differs at tick 20");
    check_trace(&sandbox, trace + "17", "").assert_output(1, "differs at tick 20");
    check_trace(&sandbox, "Kid.x\n", "").assert_output(1, "differs at tick 0");
}

fn invalid_traces_are_errors() {
    let sandbox = Sandbox::new();
    for (trace, expected_error) in [
        ("tick,Kid.fram\n0,1\n", "Did you mean `Kid.frame`?"),
        ("tick,fall_y\n0,1\n", "Did you mean `Kid.fall_y`?"),
        ("{\"hitp_cur\": 3}\n", "Did you mean `hitp_curr`?"),
        ("tick\n0\n1\n", "no field to compare"),
        ("", "the trace is empty"),
        ("1,2\n3,4\n", "no header"),
        ("Kid.x,kid.x\n1,1\n", "twice"),
        ("tick,Kid.x\n1,5\n", "after a row 0"),
        ("title\nKid.x\n3f\n", "line 3: `Kid.x` is `3f` at tick 0"),
        ("Kid.x\n256\n", "does not fit in 8 bits"),
        ("Kid.x,Kid.y\n1\n2,2\n", "expected 2 cells in the row of tick 0, got 1"),
        ("window_left,window_right\n0,0\n", "missing fields window_prev_left"),
        ("{\"hitp_curr\": 3}\n{\"Kid.x\": 3}\n", "line 2: missing key `hitp_curr`"),
        ("[{\"Kid.x\": 3}]", "one object per line"),
    ] {
        check_trace(&sandbox, trace, "").assert_output(2, expected_error);
    }
    sandbox.run("check --subject trace:missing.csv").assert_output(2, "trace:missing.csv: ");
    sandbox.run("check --subject tarce:subject.csv").assert_output(2, "Did you mean `trace`?");
}

fn trace_directory_is_searched_by_scenario_name() {
    let sandbox = Sandbox::new();
    for (name, input) in [("a/run", "R*20"), ("b/run", "L*20"), ("b/stand", ".*20")] {
        sandbox.write_scenario(&format!("own/{name}"), &format!(r#""input": "{input}""#));
    }
    let capture_trace =
        |name| join_rows(&select_columns(&sandbox.run(&format!("trace own/{name}")).stdout, &FIVE_COLUMNS), ",");
    sandbox.write("logs/a/run.csv", capture_trace("a/run"));
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), Default::default());
    encoder.write_all(capture_trace("b/run").as_bytes()).unwrap();
    sandbox.write("logs/b/run.txt.gz", encoder.finish().unwrap());

    let output =
        sandbox.run("check own/a own/b/run --subject trace:logs").assert_output(0, "40 frames compared in 2 scenarios");
    output.assert_output(0, "all but Kid.frame, Kid.x, Kid.direction, bumped");
    sandbox.run("check own --subject trace:logs").assert_output(2, "stand.json: trace:logs: no trace");
    sandbox.run(&format!("check {GATE_SCENARIO} --subject port --subject trace:logs")).assert_output(2, "no trace");
}

fn trace_file_is_not_compared_with_other_scenarios() {
    let sandbox = Sandbox::new();
    sandbox.write_scenario("own/run", r#""input": "R*20""#);
    sandbox.write_scenario("own/stand", r#""input": ".*20""#);
    let trace = sandbox.run("trace own/run").stdout;
    sandbox.write("run.csv", &trace);
    sandbox.write("other.csv", &trace);
    sandbox.run("check own --subject trace:run.csv").assert_output(2, "stand.json: trace:run.csv: no trace");
    sandbox.run("check own/run --subject trace:run.csv").assert_output(0, "20 frames compared in 1 scenario");
    sandbox.run("check own --subject trace:other.csv").assert_output(2, "is the trace of the scenario `other`");
}

fn export_writes_level_start_and_keys() {
    let sandbox = Sandbox::new();
    let start = r#""start": { "room": 1, "row": 1, "col": 3, "facing": "left" }, "seed": 7"#;
    sandbox.write_scenario("own/a/keys.v2", &format!(r#"{start}, "input": "R*2 LU DS ~ ! .""#));
    sandbox.write_scenario(
        "own/fixed",
        r#""options": { "fix_exit_door": true, "Level 2": { "guard_hp": 9 } }, "input": ".""#,
    );
    sandbox.run("export own --out out").assert_output(0, "exported 2 scenarios");
    let read_bytes = |name| std::fs::read(sandbox.get_path(name)).unwrap();
    assert_eq!(read_bytes("out/a/keys.v2.keys"), [0x01, 0x01, 0x0F, 0x14, 0x40, 0x20, 0x00]);
    assert_eq!(sandbox.read("out/a/keys.v2.start"), "start 2 7 1 1 3 left\n");
    let level = read_bytes("out/a/keys.v2.level");
    assert_eq!((level.len(), &level[2112..2115]), (2305, &[1, 13, 0xFF][..]));
    assert!(sandbox.read("out/fixed.start").starts_with("option fix_exit_door 1\noption level.2.guard_hp 9\nstart "));

    sandbox.run("export own --out restricted --lacks restarts,options").assert_output(0, "fixed.json: needs options");
    assert_eq!(read_bytes("restricted/a/keys.v2.keys").len(), 5);
    sandbox.write_scenario("more/fixed", r#""input": ".""#);
    sandbox.run("export own more --out out").assert_output(2, "would both be written as fixed");
}

fn window_trace_requires_mapping_entry() {
    let sandbox = Sandbox::new();
    let required_fields = WINDOW_INPUT_FIELDS.map(|field| field.get_name());
    let mut rows = capture_gate_rows(&sandbox, &required_fields);
    check_trace(&sandbox, join_rows(&rows, ","), "").assert_output(1, "differs at tick 0");
    let template = sandbox
        .run(&format!("entry {GATE_SCENARIO} --subject trace:subject.csv"))
        .assert_output(0, "representation")
        .stdout;
    sandbox.write("ledger.md", fill_template(&template, "subject.csv"));
    check_trace(&sandbox, join_rows(&rows, ","), "--ledger ledger.md").assert_output(0, "through D-1");
    rows[1 + 15][5] = "ff".repeat(14);
    check_trace(&sandbox, join_rows(&rows, ","), "--ledger ledger.md").assert_output(1, "differs at tick 15");
}

fn entry_template_is_rejected_until_filled_in() {
    let sandbox = Sandbox::new();
    let mut rows = capture_gate_rows(&sandbox, &FIVE_COLUMNS);
    let correct_trace = join_rows(&rows, ",");
    rows[1 + 30][0] = "7".to_owned();
    let wrong_trace = join_rows(&rows, ",");
    check_trace(&sandbox, &wrong_trace, "").assert_output(1, "differs at tick 30");
    let template = sandbox
        .run(&format!("entry {GATE_SCENARIO} --subject trace:subject.csv"))
        .assert_output(0, "tick 30: Kid.x=7")
        .stdout;

    let mut ledger = template.clone();
    while ledger.contains("FILL IN") {
        sandbox.write("ledger.md", &ledger);
        check_trace(&sandbox, &wrong_trace, "--ledger ledger.md").assert_output(2, "not filled in");
        ledger = ledger.replacen("FILL IN: ", "", 1);
    }
    sandbox.write("ledger.md", fill_template(&template, "subject.csv"));
    check_trace(&sandbox, &wrong_trace, "--ledger ledger.md").assert_output(0, "as D-1 says");
    sandbox
        .run(&format!("entry {GATE_SCENARIO} --subject trace:subject.csv --ledger ledger.md"))
        .assert_output(2, "no new divergence");
    check_trace(&sandbox, &wrong_trace, "--ledger ledger.md --strict").assert_output(1, "tick 30");
    check_trace(&sandbox, &correct_trace, "--ledger ledger.md").assert_output(1, "no longer reproduces");
    for (pattern, status, text) in
        [("kid.*", 0, "as D-1 says"), ("Guard.*", 1, "not list Kid.x"), ("Kit.*", 2, "`Kid.*`?")]
    {
        sandbox.write(
            "ledger.md",
            fill_template(&template, "subject.csv").replace("[\"*\"]", &format!("[\"{pattern}\"]")),
        );
        check_trace(&sandbox, &wrong_trace, "--ledger ledger.md").assert_output(status, text);
    }
}
