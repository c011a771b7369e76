//! An open subject.

use std::collections::VecDeque;

use anyhow::{Context, Result, bail, ensure};
use popdiff_port::collision::{Tagged, Window};

use super::spec::SubjectSpec;
use crate::backend::library::make_library_launcher;
use crate::backend::process::{ProcessEngine, make_command_launcher};
use crate::backend::{SdlpopEngine, TraceEngine, Z80Subject};
use crate::engine::{
    Engine, FaultSet, FaultyWindow, FeatureSet, FeatureUse, Playable, PlayableEngine, Port, SubjectId, SubjectKind,
    find_first_use, truncate_before_use,
};
use crate::frame::FieldSet;
use crate::machine::Machine;
use crate::scenario::Scenario;

/// What a subject can be compared on.
#[derive(Clone, Copy, Debug, Default)]
pub struct Capabilities {
    /// The fields that the subject declared. `None` if they are known only when a run starts.
    pub fields: Option<FieldSet>,
    pub missing_features: FeatureSet,
    /// Whether the subject has only the runs that were logged, and cannot play generated ones.
    pub is_prerecorded: bool,
    /// Whether the subject is a collision history whose engine is resynchronized after a wrong frame.
    pub is_history: bool,
}

pub struct Subject {
    pub spec: SubjectSpec,
    pub engine: Box<dyn Engine>,
    pub capabilities: Capabilities,
    /// The prefetched scenarios, each with its first use of a missing feature.
    prefetched: VecDeque<(Scenario, Option<FeatureUse>)>,
}

impl Subject {
    pub fn open(spec: &SubjectSpec, machine: &Machine) -> Result<Self> {
        let SubjectId { kind, argument } = &spec.id;
        let open_process = |launcher| {
            let engine = ProcessEngine::open(launcher, spec.timeout)?;
            let ProcessEngine { fields, missing_features, .. } = engine;
            let capabilities = Capabilities { fields: Some(fields), missing_features, ..Capabilities::default() };
            anyhow::Ok((Box::new(engine) as Box<dyn Engine>, capabilities))
        };
        let open_engine = || {
            let engine: Box<dyn Engine> = match (kind, spec.faults.is_empty()) {
                (SubjectKind::Port, _) => Box::new(Port::new(Tagged::default())),
                (SubjectKind::Window, true) => Box::new(Port::new(Window::default())),
                (SubjectKind::Window, false) => Box::new(Port::new(FaultyWindow::new(spec.faults))),
                (SubjectKind::Sdlpop, _) => Box::new(SdlpopEngine::open(machine)?),
                (SubjectKind::Fork, _) => {
                    let engine = SdlpopEngine::open_path(argument.as_ref(), machine.mode, spec.timeout)?;
                    let capabilities = Capabilities { fields: Some(engine.fields), ..Capabilities::default() };
                    return Ok((Box::new(engine) as _, capabilities));
                }
                (SubjectKind::Library, _) => return open_process(make_library_launcher(argument.as_ref())?),
                (SubjectKind::Z80, _) => {
                    let Z80Subject { engine, fields, missing_features } =
                        Z80Subject::open(argument.as_ref(), spec.is_profiling)?;
                    return Ok((
                        engine,
                        Capabilities { fields: Some(fields), missing_features, ..Capabilities::default() },
                    ));
                }
                (SubjectKind::Command, _) => return open_process(make_command_launcher(argument)?),
                (SubjectKind::Trace, _) => Box::new(TraceEngine::open(argument.as_ref())?),
                (SubjectKind::Rust, _) => bail!("a Rust subject exists only in its own program"),
            };
            Ok((engine, Capabilities { is_prerecorded: *kind == SubjectKind::Trace, ..Capabilities::default() }))
        };
        let (engine, mut capabilities) = open_engine().with_context(|| spec.id.to_string())?;
        capabilities.missing_features |= spec.missing_features;
        Ok(Self { spec: spec.clone(), engine, capabilities, prefetched: VecDeque::new() })
    }

    /// Opens each distinct subject of `specs`, or the default subjects if it is empty. `faults` are injected into `window`.
    pub fn open_all(specs: &[SubjectSpec], machine: &Machine, faults: FaultSet) -> Result<Vec<Self>> {
        let defaults = SubjectSpec::DEFAULT_KINDS.map(SubjectSpec::new);
        let specs = if specs.is_empty() { &defaults } else { specs };
        let is_window = |spec: &SubjectSpec| spec.id.kind == SubjectKind::Window;
        ensure!(
            faults.is_empty() || specs.iter().any(is_window),
            "--fault applies to `window`, which is not a subject"
        );
        let distinct = specs.iter().enumerate().filter(|(index, spec)| !specs[..*index].contains(spec));
        let open = |spec: &SubjectSpec| {
            Self::open(
                &SubjectSpec { faults: if is_window(spec) { faults } else { FaultSet::empty() }, ..spec.clone() },
                machine,
            )
        };
        distinct.map(|(_, spec)| open(spec)).collect()
    }

    /// The subject `rust:NAME`.
    pub fn from_engine(name: &str, engine: Box<dyn Engine>) -> Self {
        let spec = SubjectSpec::new(SubjectId { kind: SubjectKind::Rust, argument: name.to_owned() });
        Self { spec, engine, capabilities: Capabilities::default(), prefetched: VecDeque::new() }
    }

    /// The subject `rust:G`.
    pub fn from_game<G: Playable>() -> Result<Self> {
        let engine = PlayableEngine::new::<G>()?;
        let missing_features = G::LACKS.iter().copied().collect();
        let capabilities = Capabilities { fields: Some(engine.fields), missing_features, ..Capabilities::default() };
        Ok(Self { capabilities, ..Self::from_engine(std::any::type_name::<G>(), Box::new(engine)) })
    }

    /// Prefetches the frames of `scenario` that need no missing feature.
    pub fn prefetch(&mut self, scenario: &Scenario) {
        if self.capabilities.missing_features.is_empty() {
            return self.engine.prefetch(scenario);
        }
        let first_use = find_first_use(self.capabilities.missing_features, scenario);
        self.engine.prefetch(&truncate_before_use(scenario, first_use));
        self.prefetched.push_back((scenario.clone(), first_use));
    }

    /// Finds the first use of a missing feature in `scenario`, which is the next one to run.
    pub fn find_first_use(&mut self, scenario: &Scenario) -> Option<FeatureUse> {
        let prefetched = std::iter::from_fn(|| self.prefetched.pop_front()).find(|(next, _)| next.is_copy_of(scenario));
        prefetched.map_or_else(|| find_first_use(self.capabilities.missing_features, scenario), |(_, found)| found)
    }
}
