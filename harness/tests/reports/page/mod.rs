//! The HTML report, in headless browsers.

mod browser;
mod chromium;
mod controls;
mod diagrams;
mod driver;
mod firefox;
mod lists;

use std::panic::{AssertUnwindSafe, catch_unwind};

use libtest_mimic::Trial;

use self::browser::{Browser, Subtest};
use self::chromium::Chromium;
use self::firefox::Firefox;
use super::{GATE_FAULT_COMMAND, create_sandbox};
use crate::support::create_trials;

pub fn list_trials() -> Vec<Trial> {
    create_trials![page_works_in_chromium: Program("chromium"), page_works_in_firefox: Program("firefox-esr")]
}

fn page_works_in_chromium() {
    run_subtests(Browser::new(Chromium::launch()));
}

fn page_works_in_firefox() {
    run_subtests(Browser::new(Firefox::launch()));
}

/// The subtests share one browser, because launching it takes most of the time. They also share `page.html`, which has
/// one run that diverges at tick 18 and one that agrees.
fn run_subtests(mut browser: Browser) {
    let sandbox = create_sandbox();
    sandbox
        .run(&format!("{GATE_FAULT_COMMAND} step-to-wall.json --html page.html"))
        .assert_output(1, "differs at tick 18");
    let has_failed = |subtest: &&Subtest| {
        browser.driver.set_viewport(1280, 860);
        catch_unwind(AssertUnwindSafe(|| subtest(&mut browser, &sandbox))).is_err()
    };
    let failure_count =
        [diagrams::SUBTESTS, controls::SUBTESTS, lists::SUBTESTS].concat().iter().filter(has_failed).count();
    assert_eq!(failure_count, 0, "the number of subtests that failed");
}
