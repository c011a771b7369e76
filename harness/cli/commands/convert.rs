//! `popdiff convert`

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use clap::Args;
use popdiff::check::Status;
use popdiff::export::{ReplayExport, convert_to_replay};
use popdiff::level::NumberedLevel;
use popdiff::port::{Keys, LevelNumber, LevelSet};
use popdiff::scenario::{Levels, Scenario, format_solution};
use popdiff::util::NewFiles;
use popdiff::{Case, Machine, MachineOptions, Source};

use crate::output::print_line;
use crate::signals::defer_signals;

#[derive(Args)]
pub struct Arguments {
    /// A scenario, a replay, a .test speedrun, a name in the built-in suite, a level file, or the number of a level in the set
    #[arg(value_name = "FROM")]
    from: PathBuf,
    /// The file to write: a .p1r replay, a .json scenario, the keys as .sol, or a level as .txt, .bin or .plv
    #[arg(value_name = "TO")]
    to: PathBuf,
    /// Replace existing files
    #[arg(long)]
    force: bool,
}

pub fn run_command(Arguments { from, to, force }: Arguments, options: MachineOptions) -> Result<Status> {
    let (machine, case) = (Machine::from_options(options)?, Case::from_path(&from));
    let read_scenario = || {
        ensure!(
            !NumberedLevel::has_level_extension(&from),
            "{}: a level has no keys, and can only become a .txt, .bin or .plv",
            from.display()
        );
        Scenario::read(&case.source, &machine)
    };
    let (files, note) = match get_extension(&to).as_str() {
        "p1r" => {
            let export = convert_to_replay(&read_scenario()?, &to, &machine).with_context(|| case.name.clone())?;
            let note = format_playback_instructions(&export, &to)?;
            (export.files, Some(note))
        }
        "json" => {
            let scenario = read_scenario()?;
            let note = "the level set was not found. If the game restarts or changes the level, it loads those given with --levels";
            let note = matches!(scenario.levels, Levels::Set(None, _)).then(|| note.to_owned());
            (scenario.prepare_json_files(&to, None)?, note)
        }
        "sol" => {
            let keys = read_scenario()?.keys;
            let note =
                "a .sol has no key for the end of the music (`~`). When it is read, a frame count ends the music";
            let note = keys.iter().any(|keys| keys.contains(Keys::MUSIC_ENDED)).then(|| note.to_owned());
            (NewFiles(vec![(to.clone(), format_solution(&keys).into_bytes())]), note)
        }
        _ if is_level_file(&to) => {
            let numbered = find_level(&from, &case, &machine)?;
            let (number, read_as) = (numbered.number.0, NumberedLevel::get_bin_level_number(&to).0);
            let note =
                format!("the file loads as level {read_as}. Name it res20{number:02}.bin to keep it level {number}");
            let note = (get_extension(&to) == "bin" && read_as != number).then_some(note);
            (NewFiles(vec![(to.clone(), numbered.encode_for_path(&to))]), note)
        }
        _ => bail!("{}: the extension must be .p1r, .json, .sol, .txt, .bin or .plv", to.display()),
    };
    defer_signals(|_| files.write(force))?;
    let lines = files.0.iter().map(|(path, _)| format!("wrote {}", path.display()));
    lines.chain(note.iter().flat_map(|note| note.lines()).map(str::to_owned)).try_for_each(print_line)?;
    Ok(Status::Passed)
}

fn get_extension(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_lowercase()
}

fn is_level_file(path: &Path) -> bool {
    NumberedLevel::EXTENSIONS.contains(&get_extension(path).as_str())
}

/// Finds the level that `from` names: a number in the level set, the first level of a scenario, or a level file.
fn find_level(from: &Path, case: &Case, machine: &Machine) -> Result<NumberedLevel> {
    let (level, number) = if let Some(number) = from.to_str().and_then(|text| text.parse().ok()).map(LevelNumber) {
        (machine.levels.as_ref().and_then(|set| set.level(number)).copied(), number)
    } else if Case::EXTENSIONS.contains(&get_extension(case.source.get_path()).as_str()) {
        let scenario = Scenario::read(&case.source, machine)?;
        let number = scenario.saved.as_ref().map_or(scenario.level, |saved| saved.get_level_number());
        (scenario.level(number).copied(), number)
    } else {
        return NumberedLevel::from_source(&Source::Disk(from.to_owned()));
    };
    let format_error = || format!("level {} was not found. Give a level set that has it with --levels", number.0);
    Ok(NumberedLevel { level: level.with_context(format_error)?, number })
}

fn format_playback_instructions(
    ReplayExport { mod_directory: mod_folder, frame_count: frames, is_truncated: is_cut, .. }: &ReplayExport,
    replay: &Path,
) -> Result<String> {
    let quote_path = |path: &Path| anyhow::Ok(shlex::try_quote(&path.to_string_lossy())?.into_owned());
    let (mut text, mut command) = (String::new(), format!("./prince {}", quote_path(&std::path::absolute(replay)?)?));
    if *is_cut {
        text += &format!("the game ends in frame {}, and the replay just before that\n", frames + 1);
    }
    text += &format!("to watch its {frames} frames, ");
    if let Some(directory) = mod_folder {
        text += &format!("copy {} into SDLPoP's `mods`, and ", directory.display());
        command += &format!(" mod {}", quote_path(directory.file_name().unwrap_or_default().as_ref())?);
    }
    Ok(format!("{text}run this in SDLPoP's directory:\n  {command}"))
}
