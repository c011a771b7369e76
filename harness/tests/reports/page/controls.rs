//! The player's buttons, keys and URL, and the command that reproduces a run.

use super::browser::{Browser, Subtest};
use crate::reports::GATE_FAULT_COMMAND;
use crate::support::Sandbox;

pub const SUBTESTS: &[Subtest] = &[
    assert_controls_select_ticks,
    assert_url_selects_tick,
    assert_playback_restarts_and_pauses,
    assert_command_is_copied,
    assert_keys_work_after_controls,
];

fn assert_controls_select_ticks(browser: &mut Browser, sandbox: &Sandbox) {
    browser.open_page(&sandbox.get_path("page.html"), "");
    browser.press_key("ArrowLeft");
    // The kid has just entered room 2. The diagrams show room 1, in which the scan was made.
    assert_eq!([browser.get_tick(), browser.query_property(".kid", "dataset.x")], ["17", "198,198"]);
    assert!(browser.get_text("#reference p").contains("After the side exit, x 198 is Kid.x 58."));
    assert_eq!(browser.get_text(".mismatch[data-col], #fields .differs"), "");
    let keys = [
        ("Shift+ArrowRight", "27"),
        ("End", "32"),
        ("ArrowRight", "32"),
        ("Home", "0"),
        ("n", "17"),
        ("d", "18"),
        ("p", "17"),
    ];
    for (key, expected) in keys {
        browser.press_key(key);
        assert_eq!(browser.get_tick(), expected, "after {key}");
    }
    browser.click_element("#scrubber", 0.25);
    browser.press_key("ArrowRight");
    assert_eq!([browser.get_tick(), browser.get_text("#keys")], ["9", "."]);
    browser.press_key("j");
    assert_eq!(
        [browser.get_text("#scenario"), browser.query_property("#divergence", "hidden")],
        ["step-to-wall.json", "true"]
    );
}

fn assert_url_selects_tick(browser: &mut Browser, sandbox: &Sandbox) {
    browser.open_page(&sandbox.get_path("page.html"), "scenario=step-to-wall.json&subject=window&tick=28");
    assert_eq!([browser.get_tick(), browser.query_property(".kid", "dataset.x")], ["28", "162,162"]);
    browser.press_key("ArrowRight");
    browser.wait_until("location.hash === '#scenario=step-to-wall.json&subject=window&tick=29'");
    browser.open_page(&sandbox.get_path("page.html"), "scenario=gone&tick=banana");
    assert!(browser.get_text("#notes").contains("a run that this report does not have"));
}

fn assert_playback_restarts_and_pauses(browser: &mut Browser, sandbox: &Sandbox) {
    // The run lasts for minutes, so only an input can pause it.
    sandbox.write("wait.json", sandbox.read("run-at-gate.json").replace(".*10 R*12 .*10", ".*2000"));
    sandbox.run("check wait.json --subject window --html wait.html").assert_output(0, "2000 frames");
    browser.open_page(&sandbox.get_path("wait.html"), "tick=2000");
    browser.click_element("#play", 0.5);
    browser.wait_until("/&tick=[1-9][0-9]{0,2}$/.test(location.hash)");
    assert_eq!(browser.get_text("#play"), "Pause");

    browser.type_text("#tick", "1234");
    assert_eq!([browser.get_text("#play"), browser.get_tick()], ["Play", "1234"]);
    browser.wait_until("location.hash.endsWith('&tick=1234')");

    browser.press_key(" ");
    assert_eq!(browser.get_text("#play"), "Pause");
    browser.click_element("#back", 0.5);
    assert_eq!(browser.get_text("#play"), "Play");
    let tick = browser.get_tick();
    browser.wait_until(&format!("location.hash.endsWith('&tick={tick}')"));
}

fn assert_command_is_copied(browser: &mut Browser, sandbox: &Sandbox) {
    browser.driver.set_viewport(375, 700);
    browser.open_page(&sandbox.get_path("page.html"), "");
    let expected = format!("popdiff {GATE_FAULT_COMMAND}");
    assert_eq!(browser.get_text("#command"), expected);
    let is_fully_visible = "checkVisibility() && element.scrollWidth <= element.clientWidth \
        && element.getBoundingClientRect().right <= innerWidth && element.getBoundingClientRect().bottom <= innerHeight";
    assert_eq!(browser.query_property("#command", is_fully_visible), "true");
    browser.click_element("#copy", 0.5);
    browser.wait_until("document.querySelector('#copy').textContent !== 'Copy'");
    assert_eq!(browser.get_text("#copy"), "Copied");
    browser.click_element("#filter", 0.2);
    browser.press_key("Control+v");
    assert_eq!(browser.query_property("#filter", "value"), expected);
}

fn assert_keys_work_after_controls(browser: &mut Browser, sandbox: &Sandbox) {
    browser.open_page(&sandbox.get_path("page.html"), "");
    let get_focused_id = |browser: &mut Browser| browser.evaluate_script("document.activeElement.id");
    browser.press_key("Tab");
    assert_eq!(get_focused_id(browser), "skip-link");
    ["Enter", "Tab"].into_iter().for_each(|key| browser.press_key(key));
    assert_eq!(get_focused_id(browser), "copy");
    assert_eq!(browser.query_property("#runs a", "tabIndex"), "0,-1");

    browser.type_text("#tick", "5");
    browser.press_key("ArrowRight");
    assert_eq!(browser.get_tick(), "6");
    browser.type_text("#tick", "3n");
    assert_eq!(browser.get_tick(), "17");

    // Space starts the playback. If it also pressed the button, that would pause it.
    browser.press_key("Home");
    browser.click_element("#back", 0.5);
    browser.evaluate_script("addEventListener('click', () => { document.title = 'clicked'; })");
    browser.press_key(" ");
    browser.wait_until("document.querySelector('#tick').value > 0");
    assert_eq!(browser.evaluate_script("document.title"), "popdiff: failed");

    browser.press_key("Home");
    browser.type_text("#filter", "d");
    assert_eq!([browser.query_property("#filter", "value"), browser.get_tick()], ["d", "0"]);
    ["Escape", "d"].into_iter().for_each(|key| browser.press_key(key));
    assert_eq!([browser.query_property("#filter", "value"), browser.get_tick()], ["d", "18"]);
}
