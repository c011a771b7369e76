//! Images that SDCC and pasmo build.

use super::{create_sandbox, run_tool};
use crate::support::{Sandbox, create_trials, get_repository_root};

pub fn list_trials() -> Vec<libtest_mimic::Trial> {
    create_trials![
        whole_game_passes_in_both_conventions: Program("sdcc"),
        faults_name_their_source_line: Program("sdcc"),
        mismatched_files_are_errors: Program("sdcc"),
        banked_game_passes: Program("sdcc"),
        assembly_game_passes: Program("pasmo"),
        history_routines_bind_by_manifest: Program("sdcc"),
        cycles_equal_those_of_sz80: Program("sdcc") + Program("sz80"),
        int_overflow_is_found_only_on_z80: Program("sdcc") + Program("cc"),
    ]
}

fn read_repository_file(path: &str) -> String {
    std::fs::read_to_string(get_repository_root().join(path)).unwrap()
}

fn read_source(name: &str) -> String {
    read_repository_file(&format!("harness/tests/z80/sources/{name}"))
}

/// Compiles and links `source` as `NAME.ihx`.
fn build_image(sandbox: &Sandbox, name: &str, source: &str, flags: &[&str]) {
    let file_name = format!("{name}.c");
    sandbox.write(&file_name, source);
    sandbox.write("popdiff.h", sandbox.run("header").stdout);
    run_tool(sandbox, "sdcc", &[&["-mz80", &file_name], flags].concat());
}

fn whole_game_passes_in_both_conventions() {
    // The first version of the header did not tell the convention.
    let unmarked_source = read_source("clock.c").replace("{POPDIFF_ABI,", "{1,");
    for (source, flags) in [
        (read_source("clock.c"), &[][..]),
        (read_source("clock.c"), &["--sdcccall", "0"]),
        (unmarked_source, &["--sdcccall", "0", "--debug"]),
    ] {
        let sandbox = create_sandbox();
        build_image(&sandbox, "clock", &source, flags);
        let options = r#""options": { "start_minutes_left": 1, "start_ticks_left": 11 }"#;
        sandbox.write("time-up.json", format!(r#"{{ "level": "floor.txt", {options}, "input": ".*30" }}"#));
        sandbox.run("check minute time-up --subject z80:clock.ihx").assert_output(0, "821 frames compared");
        std::fs::remove_file(sandbox.get_path("clock.noi")).unwrap();
        sandbox.run("check minute --subject z80:clock.ihx").assert_output(0, "811 frames compared");
    }
}

fn faults_name_their_source_line() {
    let source = read_source("clock.c");
    let find_line = |text: &str| 1 + source.lines().position(|line| line.trim_start().starts_with(text)).unwrap();
    let in_step = format!("in step_frame (clock.c:{})", find_line("FAILURE_MODE;"));
    for (statement, cause, location) in [
        ("for (;;) ticks++", "timeout", in_step.clone()),
        ("*(char *)&popdiff_game = 0", "write into code", in_step.clone()),
        ("recurse(60000)", "stack overflow", format!("in recurse (clock.c:{})", find_line("unsigned recurse"))),
        ("fill_large_frame()", "stack overflow", format!("in fill_large_frame (clock.c:{})", find_line("void fill"))),
        ("((void (*)(void))0x9000)()", "jump outside the image", in_step.clone()),
    ] {
        let sandbox = create_sandbox();
        build_image(
            &sandbox,
            "clock",
            &source,
            &["--debug", "-DPADDING_SIZE=28000", &format!("-DFAILURE_MODE={statement}")],
        );
        let output = sandbox.run("check minute seed-13 --subject z80:clock.ihx").assert_output(1, "1 agreed, 1 failed");
        output.assert_output(1, &format!("failed at tick 7: {cause} at PC 0x")).assert_output(1, &location);
    }
}

fn mismatched_files_are_errors() {
    let (sandbox, source) = (create_sandbox(), read_source("clock.c"));
    build_image(&sandbox, "short", &source, &["--debug"]);
    build_image(&sandbox, "long", &source, &["--debug", "-DFAILURE_MODE=ticks++"]);
    for (builds, message) in [
        (["short", "long", "long", "long"], "do not match the image"),
        (["long", "short", "short", "short"], "do not match the image"),
        (["long", "long", "short", "long"], "mixed.map and mixed.noi are from different builds"),
        (["long", "long", "long", "short"], "mixed.cdb and mixed.noi are from different builds"),
    ] {
        for (build, extension) in builds.into_iter().zip(["ihx", "noi", "map", "cdb"]) {
            sandbox.write(&format!("mixed.{extension}"), sandbox.read(&format!("{build}.{extension}")));
        }
        sandbox.run("check minute --subject z80:mixed.ihx").assert_output(2, message);
    }
    build_image(&sandbox, "full", &source, &["--data-loc", "0x800", "-DPADDING_SIZE=62000"]);
    sandbox.run("check minute --subject z80:full.ihx").assert_output(2, "no room for the level");
}

fn banked_game_passes() {
    let sandbox = create_sandbox();
    for name in ["banked_main.c", "banked_ticks.c", "banked_minutes.c"] {
        sandbox.write(name, read_source(name));
        run_tool(&sandbox, "sdcc", &["-mz80", "--debug", "-c", name]);
    }
    let link =
        "-mz80 --debug -Wl-b_CODE_1=0x14000 -Wl-b_CODE_2=0x24000 banked_main.rel banked_ticks.rel banked_minutes.rel";
    run_tool(&sandbox, "sdcc", &link.split(' ').collect::<Vec<_>>());
    for step in ["play_frame", "count_tick"] {
        let game = format!("[game]\nstart = 'new_game'\nstep = '{step}'\nrunning = 'a'\nlevel = 'level'");
        // The game never changes the level, so only the start room in it is compared.
        let fields = "[fields]\nKid.repeat = false\nlevel = false\ndrawn_room = { address = 'level+2112', size = 1 }";
        let manifest = format!("images = ['banked_main.ihx']\npaging.preset = 'sprinter'\n{game}\n{fields}");
        sandbox.write("banked.toml", manifest);
        let output =
            sandbox.run("check minute --subject z80:banked.toml --profile").assert_output(0, "811 frames compared");
        let output = output.assert_output(0, "all but drawn_room, Kid.charid, rem_min, rem_tick");
        output.assert_output(0, "count_tick").assert_output(0, "count_minute");
    }
}

fn assembly_game_passes() {
    let sandbox = create_sandbox();
    for name in ["clock.asm", "clock.toml"] {
        sandbox.write(name, read_repository_file(&format!("examples/z80/clock/{name}")));
    }
    run_tool(&sandbox, "pasmo", &["--hex", "clock.asm", "clock.hex", "clock.sym"]);
    sandbox.run("check minute --subject z80:clock.toml").assert_output(0, "811 frames compared");
    sandbox.run("check --subject z80:clock.toml").assert_output(0, "all but current_level, rem_min, rem_tick");

    sandbox.write("clock.asm", sandbox.read("clock.asm").replace("equ 5", "equ 6"));
    run_tool(&sandbox, "pasmo", &["--hex", "clock.asm", "clock.hex", "clock.sym"]);
    sandbox.run("entry minute --subject z80:clock.toml").assert_output(0, "subject = \"z80\"");
}

fn read_tagged_history() -> String {
    read_repository_file("examples/z80/tagged.c") + &read_repository_file("examples/z80/main.c")
}

fn history_routines_bind_by_manifest() {
    let sandbox = create_sandbox();
    build_image(&sandbox, "tagged", &read_tagged_history(), &["--debug"]);
    let manifest = "images = ['tagged.ihx']
        [history]
        reset = 'reset_history'
        invalidate = 'invalidate_history'
        record = 'record_scan'
        is_wedged = 'is_inside_gate'
        is_straddled = 'overlaps_both_edges'
        [fields]
        prev_coll_room = 'previous.rooms'";
    sandbox.write("tagged.toml", manifest);
    let command = "check gate-at-seam/run-from-left --subject z80:tagged.toml";
    sandbox.run(command).assert_output(0, "needs saves");
    sandbox.write("tagged.toml", manifest.replace("[history]", "[history]\nat_side_exit = ['invalidate']"));
    sandbox.run(command).assert_output(1, "after a side exit");
}

fn cycles_equal_those_of_sz80() {
    // sz80 0.6.4 counts 20 T-states for each repetition of `ldir`, where the Z80 takes 21, so the routine has none.
    let source = "unsigned char table[40]; unsigned long random_seed; int rem_min;
        void start(void) { rem_min = 60; }
        void step(void) {
            unsigned char index;
            for (index = 0; index < 40; index++) {
                random_seed = random_seed * 214013 + 2531011;
                table[index] ^= (unsigned)(random_seed >> 16) % (index + 1);
            }
        }
        void stop(void) {}
        int main(void) { step(); stop(); return 0; }";
    let sandbox = create_sandbox();
    build_image(&sandbox, "fixed", source, &[]);
    sandbox.write(
        "fixed.toml",
        "images = ['fixed.ihx']\ngame = { start = 'start', step = 'step' }\nfields.rem_min = 'rem_min'",
    );
    sandbox.write("one.json", r#"{ "level": "floor.txt", "input": "." }"#);
    let report = sandbox.run("check one --subject z80:fixed.toml --json").assert_output(0, "").parse_json();

    let symbols = sandbox.read("fixed.noi");
    let [step, stop] =
        ["DEF _step ", "DEF _stop "].map(|prefix| symbols.lines().find_map(|it| it.strip_prefix(prefix)).unwrap());
    sandbox.write("commands", format!("break {step}\nbreak {stop}\nrun\nrun\nquit\n"));
    let output = run_tool(&sandbox, "sh", &["-c", "sz80 -b fixed.ihx < commands"]).stdout;
    let tick_count = output.lines().filter_map(|line| line.strip_prefix("Simulated ")?.split(' ').next()).next_back();
    let call_cycles = 17;
    assert_eq!(report["cycles"][0]["max"], tick_count.unwrap().parse::<u64>().unwrap() - call_cycles, "{output}");
}

fn int_overflow_is_found_only_on_z80() {
    // The product overflows a 16-bit `int` from x = 196, at the right edge of the room.
    let guard = "    if (scan->body_right * 168 / 140 < -64) clear_tags();\n    copy_previous_row(scan->row);";
    let (sandbox, source) =
        (create_sandbox(), read_tagged_history().replace("    copy_previous_row(scan->row);", guard));
    build_image(&sandbox, "overflow", &source, &[]);
    let command = "fuzz --seed 1 --frames 100000 --jobs 1 --fail-fast --json --subject";
    let report = sandbox.run(&format!("{command} z80:overflow.ihx")).assert_output(1, "").parse_json();
    let finding = &report["divergences"][0];
    assert!(finding["tick"].as_u64().unwrap() <= 40, "{finding}");
    if cfg!(target_os = "linux") {
        run_tool(&sandbox, "cc", &["-shared", "-fPIC", "overflow.c", "-o", "overflow.so"]);
        sandbox.run(&format!("{command} lib:overflow.so")).assert_output(0, "");
        sandbox
            .run(&format!("check {} --subject lib:overflow.so", finding["scenario"].as_str().unwrap()))
            .assert_output(0, "ok");
    }
}
