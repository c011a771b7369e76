//! The user's SDLPoP as an engine.

use std::collections::VecDeque;
use std::path::Path;
use std::time::Duration;

use anyhow::{Result, anyhow, bail};
use bytemuck::Zeroable;
use popdiff_port::{DirtyChunks, Level, LevelNumber, LevelSet, Rules};
use sdlpop_sys::{Failure, Mode, Sdlpop, Setup};

use crate::engine::{BuildLimits, Engine, EngineError};
use crate::frame::{Field, FieldSet, Frame, Values};
use crate::machine::{Machine, get_executable_path};
use crate::scenario::{MissingLevel, Scenario};

// A chunk that the worker reports as changed must be one dirty chunk of a frame.
const _: () = assert!(sdlpop_sys::delta::CHUNK_SIZE == DirtyChunks::CHUNK_SIZE);

/// SDLPoP in a worker process.
pub struct SdlpopEngine {
    sdlpop: Sdlpop,
    /// The fields that the build has.
    pub fields: FieldSet,
    limits: BuildLimits,
    /// The scenarios in the queue of `sdlpop`.
    prefetched: VecDeque<Scenario>,
    values: Values,
}

impl SdlpopEngine {
    /// Starts the SDLPoP of `machine`.
    pub fn open(machine: &Machine) -> Result<Self> {
        let sdlpop = match &machine.sdlpop {
            Ok(executable) => Sdlpop::open(executable, machine.mode)?,
            Err(reason) => bail!("this needs SDLPoP itself, but {reason}. Name its executable with --sdlpop or SDLPOP"),
        };
        let mut engine = Self::from_client(sdlpop)?;
        engine.limits.may_differ_from_port = machine.allow_modified_reference;
        Ok(engine)
    }

    /// Starts the executable `path`, or the `prince` in the directory `path`. A frame may take `timeout`.
    pub fn open_path(path: &Path, mode: Mode, timeout: Duration) -> Result<Self> {
        Self::from_client(Sdlpop::open_with_timeout(&get_executable_path(path), mode, timeout)?)
    }

    fn from_client(sdlpop: Sdlpop) -> Result<Self> {
        let build = sdlpop.get_build();
        let missing_fields = build.missing_fields.iter().map(|name| Field::from_name(name)).collect::<Result<_>>()?;
        let (fields, limits) = (FieldSet::SDLPOP.difference(missing_fields), BuildLimits::from_build(build));
        Ok(Self { sdlpop, fields, limits, prefetched: VecDeque::new(), values: Values::zeroed() })
    }

    fn check_requirements(&self, scenario: &Scenario) -> Result<()> {
        let requirement = self.limits.find_unmet_requirement(scenario);
        requirement.map_or(Ok(()), |requirement| Err(anyhow!("this {} lacks {requirement}", self.sdlpop.get_version())))
    }

    pub fn get_client(&self) -> &Sdlpop {
        &self.sdlpop
    }

    /// Returns the frame count of `scenarios`, and the time that SDLPoP's logic takes for them.
    pub fn measure_time(&mut self, scenarios: &[Scenario]) -> Result<(u64, Duration)> {
        scenarios.iter().try_fold((0, Duration::ZERO), |(total_frame_count, total_time), scenario| {
            self.check_requirements(scenario)?;
            let (frame_count, time) = call_with_setup(scenario, |setup| self.sdlpop.time_run(setup))?;
            Ok((total_frame_count + frame_count, total_time + time))
        })
    }
}

fn call_with_setup<T>(scenario: &Scenario, callback: impl FnOnce(&Setup) -> T) -> T {
    let mut settings =
        (*scenario.rules != Rules::ORIGINAL).then(|| crate::settings::to_sdlpop_settings(&scenario.rules));
    if let Some(settings) = &mut settings {
        for (sprite, [width, height]) in crate::level::ChangedSprites::from_rules(&scenario.rules).0 {
            let (set_index, image_index) = sprite.get_image_indices();
            settings.sprite_sizes[sdlpop_sys::get_sprite_index(set_index, image_index)] = [1, width, height];
        }
    }
    let keys: Vec<_> = scenario.keys.iter().map(|keys| keys.to_byte()).collect();
    callback(&Setup {
        levels: std::array::from_fn(|number| scenario.level(LevelNumber(number as u16)).map(Level::as_bytes)),
        level: scenario.level.0,
        seed: scenario.seed,
        saved: scenario.saved.as_ref().map(|saved| saved.as_bytes()),
        settings: settings.as_ref(),
        keys: &keys,
    })
}

impl Engine for SdlpopEngine {
    fn get_build_limits(&self) -> Option<&BuildLimits> {
        Some(&self.limits)
    }

    fn prefetch(&mut self, scenario: &Scenario) {
        if self.check_requirements(scenario).is_ok() {
            call_with_setup(scenario, |setup| self.sdlpop.queue(setup));
            self.prefetched.push_back(scenario.clone());
        }
    }

    fn start(&mut self, scenario: &Scenario) -> Result<FieldSet, EngineError> {
        self.check_requirements(scenario).map_err(EngineError::InvalidInput)?;
        loop {
            match self.prefetched.pop_front() {
                None => self.prefetch(scenario),
                Some(next) if self.sdlpop.next_run() && next.is_copy_of(scenario) => return Ok(self.fields),
                Some(_) => {}
            }
        }
    }

    fn advance(&mut self) -> Result<bool, EngineError> {
        let has_frame = self.sdlpop.next_frame().map_err(|failure| match failure {
            Failure::MissingLevel(number) => MissingLevel(LevelNumber(number)).into(),
            Failure::Worker(_) => EngineError::InvalidInput(failure.into()),
            _ => EngineError::Failed(failure.into()),
        })?;
        self.values.game = *self.sdlpop.state();
        Ok(has_frame)
    }

    fn get_frame(&self) -> Frame<'_> {
        let written = self
            .sdlpop
            .get_changed_ranges()
            .iter()
            .cloned()
            .map(DirtyChunks::from_byte_range)
            .fold(DirtyChunks::NONE, DirtyChunks::union);
        Frame { dirty_chunks: written, ..Frame::new(&self.values, Some(self.sdlpop.get_level())) }
    }
}
