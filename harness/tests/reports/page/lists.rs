//! The lists of runs and of events, and the statistics of a campaign.

use serde_json::Value;

use super::browser::{Browser, Subtest};
use crate::reports::{INJECTION_NAME, run_gate_fault_as};
use crate::support::Sandbox;

pub const SUBTESTS: &[Subtest] =
    &[assert_campaign_is_rendered, assert_events_lead_to_fight, assert_runs_are_filtered, assert_names_are_escaped];

fn assert_campaign_is_rendered(browser: &mut Browser, sandbox: &Sandbox) {
    let command = "fuzz run-at-gate.json --subject window --seed 7 --jobs 1 --frames 3000 --html campaign.html";
    for (options, status) in [("", 0), ("--fault scan-too-short --fail-fast", 1)] {
        let output = sandbox.run(&format!("{command} {options}")).assert_output(status, "seed 7");
        browser.open_page(&sandbox.get_path("campaign.html"), "");
        assert_eq!(browser.get_text("#seed, #campaign-subjects [scope=row]"), "7,window");
        assert_eq!(browser.query_property("#run", "checkVisibility()"), (status == 1).to_string());

        // The counts are those of the text report.
        let lines = || output.stdout.lines().map(|line| Vec::from_iter(line.split_whitespace()));
        let run_count = lines().next_back().unwrap().into_iter().skip_while(|&word| word != "in").nth(1).unwrap();
        let undefined_counts = lines().filter(|words| words.first() == Some(&"undefined:"));
        let undefined_count: u64 = undefined_counts.map(|words| words[1].parse::<u64>().unwrap()).sum();
        let totals = browser.get_text("#campaign-totals");
        assert!(totals.contains(&format!("Runs: {run_count}.")), "{totals}");
        assert!(totals.contains(&format!("Undefined: {undefined_count}. Findings: {status}.")), "{totals}");
        let bump_rows = lines().filter(|words| words.starts_with(&["then", "a", "bump:"]));
        let bump_counts: Vec<_> = bump_rows.map(|words| words[words.len() - 5..].join(",").replace('-', "0")).collect();
        assert_eq!(browser.get_text("#coverage tr:nth-child(n+3) td"), bump_counts.join(","));

        let colors = browser.evaluate_script(
            "[...document.querySelectorAll('#coverage .reached')].sort((a, b) => a.textContent - b.textContent)
                .map((cell) => getComputedStyle(cell).backgroundColor)",
        );
        assert_ne!(colors.as_array().unwrap().first(), colors.as_array().unwrap().last());
    }
}

/// The kid bumps into a wall for 3,000 frames, and then runs to a guard.
fn assert_events_lead_to_fight(browser: &mut Browser, sandbox: &Sandbox) {
    let rooms = "########## ##########\n#_________ _________#\n########## ##########";
    sandbox.write("fight.txt", format!("rooms 1 2\n{rooms}\nstart 1/1/3 left\nguard 2/1/7 left"));
    let input = "L*30 .*10 R*10 .*10 ".repeat(50);
    sandbox.write("fight.json", format!(r#"{{ "level": "fight.txt", "input": "{input} R*50 .*300" }}"#));
    sandbox.run("check fight.json --subject window --html fight.html").assert_output(0, "agreed");
    let events = sandbox.run("trace fight.json --format events").stdout;
    let list_ticks = |kind: &str| -> Vec<_> {
        let lines = events.lines().map(|line| Vec::from_iter(line.split_whitespace()));
        lines.filter(|words| words[1] == kind).map(|words| words[0]).collect()
    };
    let (bump_ticks, guard_tick) = (list_ticks("bump"), list_ticks("guard")[0]);
    browser.open_page(&sandbox.get_path("fight.html"), "");

    // The click is 8 ticks, or about 2 pixels, to the right of the mark.
    let last_tick: f64 = browser.get_text("#last-tick").parse().unwrap();
    browser.click_element("#timeline-events", (bump_ticks[20].parse::<f64>().unwrap() + 8.0) / last_tick);
    assert_eq!(browser.get_tick(), bump_ticks[20]);
    browser.click_element("#previous-event", 0.5);
    assert_eq!(browser.get_tick(), bump_ticks[19]);

    browser.select_option("#kind-filter", "guard");
    assert_eq!(browser.query_property("#events button", "dataset.tick"), list_ticks("guard").join(","));
    browser.click_element("#next-event", 0.5);
    assert_eq!(browser.get_tick(), guard_tick);
    let csv = sandbox.run("trace fight.json --format csv").stdout;
    let [names, values] = [0, 1 + guard_tick.parse::<usize>().unwrap()].map(|index| csv.lines().nth(index).unwrap());
    let [frame_id, hit_points] = ["Guard.frame", "guardhp_curr"]
        .map(|field| names.split(',').zip(values.split(',')).find(|&(name, _)| name == field).unwrap().1);
    let description = browser.get_text("#subject p");
    assert!(description.contains(&format!("Guard: frame {frame_id} ")), "{description}");
    assert!(description.contains(&format!(", hit points {hit_points}. Kid")), "{description}");

    browser.select_option("#kind-filter", "");
    browser.type_text("#event-filter", "death");
    assert_eq!(browser.get_text("#event-count"), format!("1 of {} events", events.lines().count()));
    browser.click_element("#events button", 0.5);
    assert_eq!([browser.get_tick()], *list_ticks("death"));
}

fn assert_runs_are_filtered(browser: &mut Browser, sandbox: &Sandbox) {
    let command = "check gate-at-seam --subject port --subject window --fault edge-off-by-one";
    let output = sandbox.run(&format!("{command} --html runs.html"));
    browser.open_page(&sandbox.get_path("runs.html"), "");
    // The failed groups are those of the text report.
    let causes = output.stdout.lines().filter_map(|line| line.strip_prefix("FAILED  ")?.split_once(". Shortest"));
    let causes: Vec<_> =
        causes.map(|(it, _)| it.replace(" failures:", " failed").replace(" failure:", " failed")).collect();
    assert_eq!(browser.get_text("#runs h3:has(.failed)"), causes.join(","));

    let report: Value = serde_json::from_str(&sandbox.run(&format!("{command} --json")).stdout).unwrap();
    let runs = report["runs"].as_array().unwrap();
    let format_count = |key: &str, value: &str| {
        let count = runs.iter().filter(|run| run[key] == value).count();
        assert!(count > 0, "no run has {key} {value}");
        format!("{count} of {} runs", runs.len())
    };
    let filters = [
        ("failing", "#verdict-filter", "failed", format_count("end", "diverged"), "window differs"),
        ("port", "#subject-filter", "port", format_count("subject", "port"), "port agrees"),
        ("D-1", "#entry-filter", "D-1", format_count("mapping", "D-1"), "window "),
    ];
    for (_, selector, value, count, _) in &filters {
        browser.select_option(selector, value);
        assert_eq!(browser.get_text("#run-count"), *count, "{value}");
        browser.select_option(selector, "");
    }
    for (term, _, _, count, headline) in &filters {
        browser.type_text("#filter", term);
        assert_eq!(browser.get_text("#run-count"), *count, "{term}");
        assert_eq!(browser.query_property("#runs a", &format!("text.includes('{headline}')")).find("false"), None);
    }
    browser.type_text("#filter", "xyz");
    assert_eq!(browser.get_text("#run-count, #runs"), format!("0 of {} runs,No run matches the filters.", runs.len()));
}

fn assert_names_are_escaped(browser: &mut Browser, sandbox: &Sandbox) {
    // The directory name is `<`, so that the path contains `</script>`.
    let name = format!("</script>{INJECTION_NAME}");
    sandbox.write("</gate.txt", sandbox.read("gate.txt"));
    run_gate_fault_as(sandbox, &name, "--html names.html").assert_output(1, "differs at tick 18");
    browser.open_page(&sandbox.get_path("names.html"), "");
    let escaped_name = name.replace('\u{1b}', r"\u{1b}").replace('\n', r"\n");
    assert_eq!([browser.get_text("#scenario"), browser.query_property("#runs a", "title")], [escaped_name.as_str(); 2]);
    assert_eq!([browser.query_property("img", "src"), browser.get_tick()], ["", "18"]);
}
