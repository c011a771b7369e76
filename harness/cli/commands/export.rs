//! `popdiff export`

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail, ensure};
use clap::Args;
use popdiff::check::Status;
use popdiff::engine::{Feature, find_first_use, truncate_before_use};
use popdiff::export::RawFiles;
use popdiff::scenario::{NoLevels, Scenario};
use popdiff::util::format_count;
use popdiff::{Case, Machine, MachineOptions};

use crate::options::list_cases;
use crate::output::{print_error, print_line};
use crate::signals::defer_signals;

#[derive(Args)]
pub struct Arguments {
    /// Scenarios, replays, directories of them, or names in the built-in suite [default: the built-in suite]
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// The output directory
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    /// End each scenario before it needs one of these features, separated by commas
    #[arg(long, value_name = "FEATURES", value_delimiter = ',')]
    lacks: Vec<Feature>,
    /// Replace existing files that differ, and remove those that a scenario no longer has
    #[arg(long)]
    force: bool,
}

pub fn run_command(Arguments { paths, out, lacks, force }: Arguments, options: MachineOptions) -> Result<Status> {
    let (machine, missing_features) = (Machine::from_options(options)?, lacks.into_iter().collect());
    let (mut files, mut status, mut scenario_count) = (RawFiles::default(), Status::Passed, 0_u64);
    for (stem, case) in assign_stems(&paths)? {
        match Scenario::read(&case.source, &machine) {
            Ok(scenario) => match find_first_use(missing_features, &scenario) {
                Some(first_use) if first_use.count_playable_frames() == 0 => {
                    print_line(format_args!("skipped  {}: needs {}", case.name, first_use.feature))?;
                }
                first_use => {
                    files.add_scenario(&truncate_before_use(&scenario, first_use), &out.join(stem));
                    scenario_count += 1;
                }
            },
            Err(error) if error.is::<NoLevels>() && case.is_built_in() => {
                print_line(format_args!("skipped  {}: needs the original levels", case.name))?;
            }
            Err(error) => {
                print_error(&error);
                status = Status::Error;
            }
        }
    }
    ensure!(scenario_count > 0, "nothing was exported");
    defer_signals(|_| files.write(force))?;
    print_line(format_args!("exported {} to {}", format_count(scenario_count, "scenario"), out.display()))?;
    Ok(status)
}

/// Lists the cases by the stem of their output files, which is their path below the directory in `paths`.
fn assign_stems(paths: &[PathBuf]) -> Result<BTreeMap<PathBuf, Case>> {
    let mut cases = BTreeMap::new();
    for case in list_cases(paths) {
        let path = case.source.get_path();
        let relative_path =
            paths.iter().filter(|it| it.is_dir()).find_map(|directory| path.strip_prefix(directory).ok());
        let stem = match relative_path.or(path.file_name().map(Path::new)) {
            Some(name) if !case.is_built_in() => name.with_extension(""),
            _ => case.name.clone().into(),
        };
        if let Some(other) = cases.insert(stem.clone(), case.clone()).filter(|other| *other != case) {
            bail!(
                "{} and {} would both be written as {}. Export them separately",
                other.name,
                case.name,
                stem.display()
            );
        }
    }
    Ok(cases)
}
