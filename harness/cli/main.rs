//! The `popdiff` command.

mod command_line;
mod commands;
mod help_examples;
mod limits;
mod options;
mod output;
mod signals;

use std::process::ExitCode;

use clap::{CommandFactory, FromArgMatches};
use popdiff::check::Status;
use popdiff::search::Conclusion;

use self::command_line::{Command, CommandLine};
use self::commands::{
    bench, check, completions, convert, doctor, entry, export, fields, fuzz, header, record, search, shrink, trace,
    verify,
};

fn main() -> ExitCode {
    let matches = help_examples::attach_examples(CommandLine::command()).get_matches();
    let CommandLine { command, reference } =
        CommandLine::from_arg_matches(&matches).unwrap_or_else(|error| error.exit());
    output::install_note_printer();
    let options = reference.into_machine_options();
    let result = match command {
        Command::Verify(arguments) => return get_exit_code(verify::run_command(arguments, options)),
        Command::Search(arguments) => return get_exit_code(search::run_command(arguments, options)),
        Command::Check(arguments) => check::run_command(arguments, options),
        Command::Trace(arguments) => trace::run_command(arguments, options),
        Command::Record(arguments) => record::run_command(arguments, options),
        Command::Fuzz(arguments) => fuzz::run_command(arguments, options),
        Command::Shrink(arguments) => shrink::run_command(arguments, options),
        Command::Bench(arguments) => bench::run_command(arguments, options),
        Command::Doctor => doctor::run_command(options),
        Command::Export(arguments) => export::run_command(arguments, options),
        Command::Entry(arguments) => entry::run_command(arguments, options),
        Command::Fields => fields::run_command(),
        Command::Header => header::run_command(),
        Command::Convert(arguments) => convert::run_command(arguments, options),
        Command::Completions(arguments) => completions::run_command(arguments, CommandLine::command()),
    };
    get_exit_code(result.map(Conclusion::Decided))
}

fn get_exit_code(result: anyhow::Result<Conclusion>) -> ExitCode {
    let conclusion = result.unwrap_or_else(|error| {
        output::print_error(&error);
        Conclusion::Decided(Status::Error)
    });
    ExitCode::from(signals::get_exit_code().unwrap_or(conclusion.get_exit_code()))
}
