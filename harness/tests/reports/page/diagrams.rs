//! What the page shows of one tick: the diagrams, the field table and the marks of a failure.

use std::path::Path;

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::Value;

use super::browser::{Browser, Subtest};
use crate::reports::{GATE_FAULT_COMMAND, assert_contains_words, create_ledger};
use crate::support::Sandbox;

pub const SUBTESTS: &[Subtest] = &[
    assert_divergence_is_rendered,
    assert_cause_names_marked_slot,
    assert_differing_fields_are_shown,
    assert_passed_runs_have_neutral_marks,
    assert_each_divergence_is_shown,
    assert_layout_fits_viewports,
    assert_tiles_match_level,
    assert_only_provided_fields_are_rendered,
    assert_long_run_is_bounded,
];

/// Returns `COLUMN:FLAGS` for each valid slot in `row` of the collision history of `side`.
fn get_valid_flags(browser: &mut Browser, side: &str, row: &str) -> String {
    browser.query_property(
        &format!("#{side} .slot[data-row={row}]:not(.invalid)"),
        "dataset.col + ':' + element.lastChild.textContent",
    )
}

fn assert_divergence_is_rendered(browser: &mut Browser, sandbox: &Sandbox) {
    browser.open_page(&sandbox.get_path("page.html"), "tick=0");
    assert_eq!(browser.get_text("#runs .badge"), "1 failed,1 agreed");
    assert_eq!(browser.get_text("#state"), "the sides agree");
    browser.click_element("#divergence", 0.5);
    assert_eq!([browser.get_tick(), browser.get_text("#state")], ["18", "the sides differ"]);
    assert_eq!(browser.query_property(".kid", "dataset.x"), "53,58");
    assert_eq!(browser.query_property("#reference .other-kid", "dataset.x"), "58");
    assert_eq!(browser.query_property("figure .scan", "dataset.columns"), "-2 to 1,-2 to 1");
    assert_eq!(get_valid_flags(browser, "reference", "previous"), "-2:00,-1:f0,0:00,1:00");
    assert_eq!(get_valid_flags(browser, "subject", "previous"), "");
    assert_eq!(get_valid_flags(browser, "subject", "current"), "-2:00,-1:ff,0:00,1:00");
    assert_eq!(browser.query_property("#subject .mismatch", "dataset.col"), "-2,-1,0,1");
    // Only the reference has a new edge. It is the gate's left edge, and only the subject's kid is past it.
    assert_eq!(
        browser.query_property(".edge.new", "closest('figure').id + element.parentNode.dataset.tile"),
        "referencegate"
    );
    let get_right_x = |browser: &mut Browser, selector| {
        browser.query_property(selector, "getBBox().x + element.getBBox().width").parse::<f64>().unwrap()
    };
    let edge = get_right_x(browser, ".edge.new");
    assert!(get_right_x(browser, "#reference .kid .box") <= edge && edge < get_right_x(browser, "#subject .kid .box"));
    assert!(browser.get_text("#fields .differs").starts_with("Kid.frame50 settling4 starting to run,Kid.x53 58"));
    assert!(browser.query_property("#timeline-events .bump.of-reference", "getAttribute('d')").starts_with("M18 "));
    assert!(browser.query_property("#timeline-events .room.of-subject", "getAttribute('d')").starts_with("M17 "));
    assert!(browser.query_property("#timeline-events .divergence", "getAttribute('d')").starts_with("M18 "));
    assert_eq!(browser.list_resource_requests(), [""; 0]);
    // A slot that differs has full contrast even if it is invalid.
    let get_opacity = "ownerDocument.defaultView.getComputedStyle(element).opacity";
    assert_eq!(browser.query_property("#subject .mismatch.invalid text", get_opacity), "1,1,1,1");
}

/// The frame ends in a side exit for the reference only, so the two kids are in different rooms.
fn assert_cause_names_marked_slot(browser: &mut Browser, sandbox: &Sandbox) {
    sandbox
        .run("check gate-at-seam --subject window --fault edge-off-by-one --html edge.html")
        .assert_output(1, "FAILED");
    for (scenario, column, x) in [("bump-after-the-room-changes", "9", "201"), ("step-from-left", "-1", "61")] {
        browser.open_page(&sandbox.get_path("edge.html"), &format!("scenario=gate-at-seam/{scenario}"));
        let cause = browser.get_text("#cause");
        assert!(cause.contains(&format!("in column {column} (gate)")), "{cause}");
        assert!(cause.contains(&format!("the kid's right side at x {x},")), "{cause}");
        assert_eq!(browser.query_property(".slot.cause", "dataset.col"), format!("{column},{column}"));
        assert_eq!(browser.get_text(".slot.cause text"), "f0,ff");
        assert_eq!(browser.query_property("figure [data-tile=gate]", "dataset.col"), format!("{column},{column}"));
        let caption = browser.get_text("#reference figcaption");
        assert!(caption.ends_with(&format!(" to {x}")), "{caption}");
    }
}

fn assert_differing_fields_are_shown(browser: &mut Browser, sandbox: &Sandbox) {
    let command = "check gate-at-seam exits --subject window --fault forget-at-side-exit --json --html fields.html";
    let report: Value = serde_json::from_str(&sandbox.run(command).stdout).unwrap();
    browser.open_page(&sandbox.get_path("fields.html"), "");
    // Selects each failed item in turn, and returns its scenario, its tick and the names of its marked rows.
    let items = browser.evaluate_script(
        "(() => {
            const items = [], getText = (selector) => document.querySelector(selector).textContent;
            while (document.querySelector('#run').dataset.verdict === 'failed') {
                const rows = [...document.querySelectorAll('#fields .differs')];
                items.push([getText('#scenario'), +document.querySelector('#tick').value, rows.map((row) => row.firstChild.textContent)]);
                document.body.dispatchEvent(new KeyboardEvent('keydown', { key: 'j', bubbles: true }));
            }
            return items;
        })()",
    );
    let divergences = report["divergences"].as_array().unwrap();
    assert!(divergences.len() > 10);
    for divergence in divergences.iter().filter(|divergence| divergence["entry"].is_null()) {
        let is_same = |item: &&Value| item[0] == divergence["scenario"] && item[1] == divergence["tick"];
        let marked_rows = items.as_array().unwrap().iter().find(is_same).unwrap()[2].as_array().unwrap();
        let fields = divergence["fields"].as_array().unwrap();
        assert!(!fields.is_empty() && fields.iter().all(|field| marked_rows.contains(field)), "{divergence:#}");
    }
    browser.open_page(&sandbox.get_path("page.html"), "");
    assert!(browser.get_text("#fields .differs").contains(" in window_prev_flags"));
}

/// Returns the number of visible elements of the selected run that have the color of a failure.
fn count_red_elements(browser: &mut Browser) -> u64 {
    let script =
        "[...document.querySelectorAll('#run *')].filter((element) => element.checkVisibility()).filter((element) => {
        const { color, stroke, borderLeftColor } = getComputedStyle(element);
        return [color, stroke, borderLeftColor].some((it) => ['rgb(200, 30, 43)', 'rgb(255, 112, 120)'].includes(it));
    }).length";
    browser.evaluate_script(script).as_u64().unwrap()
}

fn assert_passed_runs_have_neutral_marks(browser: &mut Browser, sandbox: &Sandbox) {
    browser.open_page(&sandbox.get_path("page.html"), "");
    assert!(count_red_elements(browser) > 5);

    sandbox.write("restart.csv", sandbox.run("trace restart-by-wall.json --format csv").stdout);
    sandbox
        .run("check restart-by-wall.json --subject trace:restart.csv --lacks restarts --html lacks.html")
        .assert_output(0, "ok");
    browser.open_page(&sandbox.get_path("lacks.html"), "");
    assert!(browser.get_text("#headline").ends_with("and stops as it lacks restarts"));
    assert_eq!(browser.get_text("#state, #stop-legend"), "not compared,end of the comparison");
    assert_eq!(count_red_elements(browser), 0);

    // The run ends at its first divergence.
    sandbox.write("short.json", sandbox.read("run-at-gate.json").replace("R*12 .*10", "R*8"));
    let command = GATE_FAULT_COMMAND.replace("run-at-gate", "short");
    sandbox.write("ledger.md", create_ledger("bump_column == -1").replacen("Text.", "A <img src=x> tag.", 1));
    let output = sandbox.run(&format!("{command} --ledger ledger.md --html listed.html"));
    assert_contains_words(&output.stdout, "as X-9 says");
    browser.open_page(&sandbox.get_path("listed.html"), "");
    assert_eq!(browser.get_text("#state"), "the sides differ, as X-9 says");
    assert_eq!(browser.get_text("#entry[open] summary"), "Listed under X-9: No bump after a side exit");
    assert!(browser.get_text("#entry div > *").starts_with("Original,A <img src=x> tag.,Ours,Text."));
    assert_eq!(count_red_elements(browser), 0);
}

fn assert_each_divergence_is_shown(browser: &mut Browser, sandbox: &Sandbox) {
    let command = "check exits/there-and-back-between-scans --subject window --fault forget-at-side-exit";
    sandbox.run(&format!("{command} --html several.html")).assert_output(1, "tick 77");
    browser.open_page(&sandbox.get_path("several.html"), "failure=1");
    assert_eq!(browser.get_text("#siblings a, #run-count"), "1 of 1 run,failed tick 77,failed tick 78");
    browser.click_element("#siblings a:last-child", 0.5);
    assert_eq!([browser.get_tick(), browser.get_text("#state")], ["78", "the sides differ"]);
    assert!(browser.get_text("#cause").starts_with("Tick 78. "));
    browser.press_key("ArrowLeft");
    assert_eq!(browser.get_text("#state"), "since an earlier divergence");
    browser.wait_until("location.hash.endsWith('&failure=2&tick=77')");
}

/// With `POPDIFF_SCREENSHOTS=DIRECTORY`, saves a screenshot for each viewport and color scheme.
fn assert_layout_fits_viewports(browser: &mut Browser, sandbox: &Sandbox) {
    for (width, height) in [(1280, 860), (375, 1200)] {
        for (scheme, background_color) in [("light", "rgb(255, 255, 255)"), ("dark", "rgb(21, 24, 29)")] {
            browser.driver.set_viewport(width, height);
            browser.open_page(&sandbox.get_path("page.html"), "");
            browser.driver.set_color_scheme(scheme);
            assert_eq!(browser.evaluate_script("document.documentElement.scrollWidth <= innerWidth"), true);
            assert_eq!(browser.evaluate_script("getComputedStyle(document.body).backgroundColor"), background_color);
            if let Some(directory) = std::env::var_os("POPDIFF_SCREENSHOTS") {
                let image = BASE64_STANDARD.decode(browser.driver.capture_screenshot().as_str().unwrap()).unwrap();
                std::fs::write(Path::new(&directory).join(format!("{width}-{scheme}.png")), image).unwrap();
            }
        }
    }
    // The narrow layout is for touch screens. A check box is inside its label.
    let controls = "a, button, select, summary, label, input:not([type=checkbox])";
    let sizes = browser.evaluate_script(&format!(
        "[...document.querySelectorAll('{controls}')].filter((element) => element.checkVisibility())
            .map((element) => Math.min(element.offsetWidth, element.offsetHeight))"
    ));
    let sizes = sizes.as_array().unwrap();
    assert!(sizes.len() > 20 && sizes.iter().all(|size| size.as_u64() >= Some(44)), "{sizes:?}");
}

/// A recording stores only the hashes and the changes of its level, so the page must reconstruct the tiles.
fn assert_tiles_match_level(browser: &mut Browser, sandbox: &Sandbox) {
    sandbox.run("check gate-at-seam/run-from-left --subject port --html recorded.html").assert_output(0, "recordings");
    browser.open_page(&sandbox.get_path("recorded.html"), "tick=30");
    assert_eq!(browser.query_property(".tiles:not(.fallback) [data-tile=gate]", "dataset.row"), "1,1");

    sandbox
        .write("button.txt", "rooms 1\n##########\n#_+___|__#\n##########\nstart 1/1/2 right\nbutton 1/1/2 -> 1/1/6");
    sandbox.write("button.json", r#"{ "level": "button.txt", "input": ".*60" }"#);
    sandbox.run("check button.json --subject window --html button.html").assert_output(0, "agreed");
    browser.open_page(&sandbox.get_path("button.html"), "");
    let get_gate_height = |browser: &mut Browser| {
        browser.query_property("#subject .obstacle", "getBBox().height").parse::<f64>().unwrap()
    };
    let closed = get_gate_height(browser);
    browser.press_key("End");
    assert!(closed > 40.0 && get_gate_height(browser) < 3.0, "{closed}");
}

fn assert_only_provided_fields_are_rendered(browser: &mut Browser, sandbox: &Sandbox) {
    let full_trace = sandbox.run("trace gate-at-seam/run-from-left --format csv").stdout;
    let x_cells =
        full_trace.lines().enumerate().map(|(line, row)| if line == 6 { "99" } else { row.split(',').nth(4).unwrap() });
    sandbox.write(
        "x.csv",
        (-1..)
            .zip(x_cells)
            .map(|(tick, x)| if tick < 0 { format!("tick,{x}\n") } else { format!("{tick},{x}\n") })
            .collect::<String>(),
    );
    let output = sandbox.run("check gate-at-seam/run-from-left --subject trace:x.csv --timeout 2 --html x.html");
    output.assert_output(1, "again   popdiff check gate-at-seam/run-from-left --subject trace:x.csv --timeout 2\n");
    browser.open_page(&sandbox.get_path("x.html"), "");
    assert_eq!([browser.get_tick(), browser.query_property("#subject .kid", "dataset.x")], ["5", "99"]);
    assert_eq!(browser.query_property("#subject .slot, #subject .scan, #subject .tiles:not(.fallback)", "tagName"), "");
    assert_eq!(browser.get_text("#subject p"), "This side does not provide tiles or collision flags.");
    assert!(browser.get_text("#notes").starts_with("Not compared: "));
}

fn assert_long_run_is_bounded(browser: &mut Browser, sandbox: &Sandbox) {
    let long = sandbox.read("run-at-gate.json").replace(".*10 R*12 .*10", &"R*25 L*25 ".repeat(500));
    sandbox.write("long.json", long);
    sandbox.run("check long.json --subject window --html long.html").assert_output(0, "25000 frames");
    browser.open_page(&sandbox.get_path("long.html"), "tick=9876");
    let row = sandbox.run("trace long.json --format csv").stdout.lines().nth(1 + 9876).unwrap().to_owned();
    assert_eq!(browser.query_property("#subject .kid", "dataset.x"), row.split(',').nth(4).unwrap());
    assert!(browser.evaluate_script("document.querySelectorAll('*').length").as_u64().unwrap() < 2000);
    assert_eq!(browser.get_text("#notes"), "This page has only ticks 0 to 19999 of 25000.");
}
