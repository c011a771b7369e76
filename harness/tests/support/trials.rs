//! Registers tests with `libtest_mimic`. A test with an unmet requirement is reported as ignored, with the reason.

use libtest_mimic::{Arguments, Completion, Failed, Trial};

use super::environment::{get_machine, get_shared_path};

pub type TestResult = Result<Completion, Failed>;

pub fn run_trials(trials: Vec<Trial>) -> ! {
    libtest_mimic::run(&Arguments::from_args(), trials).exit()
}

pub fn create_trial(name: impl Into<String>, test: impl FnOnce() -> TestResult + Send + 'static) -> Trial {
    Trial::ignorable_test(name, test)
}

pub fn pass_test() -> TestResult {
    Ok(Completion::Completed)
}

pub fn skip_test(reason: &str) -> TestResult {
    Ok(Completion::ignored_with(reason))
}

/// A resource without which a test is ignored.
#[derive(Clone, Copy)]
pub enum Requirement {
    Sdlpop,
    /// The directory `shared` beside the repository, with the original levels and external recordings.
    Shared,
    /// A program on `PATH`.
    Program(&'static str),
}

impl Requirement {
    fn get_skip_reason(self) -> Option<String> {
        match self {
            Self::Sdlpop => get_machine().sdlpop.err().map(|reason| format!("needs SDLPoP: {reason}")),
            Self::Shared => (!get_shared_path("reference").is_dir()).then(|| "needs ../shared".to_owned()),
            Self::Program(name) => which::which(name).is_err().then(|| format!("needs `{name}`")),
        }
    }
}

pub fn create_trial_with_requirements(name: &str, requirements: &'static [Requirement], test: fn()) -> Trial {
    create_trial(name, move || match requirements.iter().find_map(|requirement| requirement.get_skip_reason()) {
        Some(reason) => skip_test(&reason),
        None => {
            test();
            pass_test()
        }
    })
}

/// Creates a trial for each test function, with its requirements: `create_trials![plain, both: Sdlpop + Shared]`.
macro_rules! create_trials {
    ($($test:ident $(: $first:ident $(($program:literal))? $(+ $next:ident $(($next_program:literal))?)*)?),* $(,)?) => {
        vec![$($crate::support::create_trial_with_requirements(
            concat!(module_path!(), "::", stringify!($test)).split_once("::").unwrap().1,
            &[$($crate::support::Requirement::$first $(($program))?, $($crate::support::Requirement::$next $(($next_program))?),*)?],
            $test,
        )),*]
    };
}
pub(crate) use create_trials;
