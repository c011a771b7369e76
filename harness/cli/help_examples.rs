//! The examples at the end of each command's help.

use clap::Command;

const TOP_LEVEL_EXAMPLES: &str =
    "  popdiff doctor                              report which SDLPoP and levels were found
  popdiff check                               compare on the built-in suite
  popdiff check --fault forget-at-side-exit   see what a failure looks like
  popdiff fuzz --seconds 60                   search for a divergence

Exit status: 0 if all agreed or was listed, 1 for a failure, 2 for invalid input or if nothing was compared.";

/// The examples of each command.
const EXAMPLES: &[(&str, &str)] = &[
    (
        "check",
        "  popdiff check                                       the built-in suite
  popdiff check replays/ --subject port               every scenario and replay in a directory
  popdiff check --subject 'exec:python3 my_port.py'   your own port
  popdiff check seam/run-from-8 --fault forget-at-side-exit --html report.html
  popdiff check --require-live --junit junit.xml      in CI",
    ),
    (
        "trace",
        "  popdiff trace gate-at-seam/run-from-left              read what happens
  popdiff trace gate-at-seam/run-from-left --at 24-26   render three ticks
  popdiff trace run.p1r --subject sdlpop --format csv > run.csv",
    ),
    (
        "verify",
        "  popdiff verify --level 1 --seam 8,6                   prove one seam for window
  popdiff verify --level 1 --radius 2 --seconds 60      every seam, each with a time limit
  popdiff verify my-level.txt --keep chompers --gates 0,188",
    ),
    (
        "search",
        "  popdiff search start.json --until 'Kid.room == 6' --static --out found.json
  popdiff search start.json --differs-with fix_two_coll_bug=true --out witness.json",
    ),
    (
        "record",
        "  popdiff record                      everything under scenarios/
  popdiff record scenarios/new.json   one scenario",
    ),
    (
        "fuzz",
        "  popdiff fuzz --seconds 60 --html findings.html
  popdiff fuzz --frames 1e7 --seed 1 --subject window   a campaign that can be repeated
  popdiff fuzz --frames 1e9 --shard 2/4                 one of four machines",
    ),
    ("bench", "  popdiff bench replays/"),
    ("export", "  popdiff export --out exported --lacks guards"),
    ("entry", "  popdiff entry findings/new.json --subject window >> docs/impl_diff.md"),
    ("shrink", "  popdiff shrink long.p1r --subject window"),
    (
        "convert",
        "  popdiff convert seam/run-from-8 run.p1r   a replay to watch in SDLPoP
  popdiff convert run.p1r run.json          a scenario to edit
  popdiff convert 1 level1.txt              a level in the text format",
    ),
    (
        "completions",
        "  popdiff completions bash > ~/.local/share/bash-completion/completions/popdiff
  popdiff completions fish > ~/.config/fish/completions/popdiff.fish",
    ),
];

/// Adds the examples to the help of `popdiff` and of its commands.
pub fn attach_examples(popdiff: Command) -> Command {
    let add_examples = |command: Command, examples| command.after_help(format!("Examples:\n{examples}"));
    EXAMPLES.iter().fold(add_examples(popdiff, TOP_LEVEL_EXAMPLES), |popdiff, &(name, examples)| {
        popdiff.mut_subcommand(name, |command| add_examples(command, examples))
    })
}
