//! A user's port in Rust, as an engine in the process of its own tests.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::mpsc::{self, Receiver, Sender, SyncSender};
use std::thread;
use std::time::Duration;

use anyhow::{Context, Result, anyhow};
use bytemuck::Zeroable;
use popdiff_port::Keys;

use super::features::Feature;
use super::interface::{DEFAULT_TIMEOUT, Engine, EngineError};
use crate::frame::collision::validate_fields;
use crate::frame::{Field, FieldSet, Frame, Values};
use crate::scenario::Scenario;

/// The number of frames by which the game may run ahead of the comparison.
const FRAME_QUEUE_LENGTH: usize = 512;
/// The stack size of a main thread on Linux.
const STACK_SIZE: usize = 8 << 20;

/// The name of a field, and the function that reads it from a game.
pub type Getter<G, T> = (&'static str, fn(&G) -> T);

/// A game that can be checked with [`Check::of_game`](crate::check::Check::of_game).
///
/// ```
/// use popdiff::check::{Check, Status};
/// use popdiff::engine::{Feature, Getter, Playable};
/// use popdiff::{Case, Machine, port::Keys, scenario::Scenario};
///
/// struct MyGame { level: u16 }
///
/// impl Playable for MyGame {
///     const NUMBERS: &[Getter<Self, i64>] = &[("current_level", |game| game.level.into())];
///     const LACKS: &[Feature] = &[Feature::Deaths, Feature::Levels, Feature::Story, Feature::Options, Feature::Saves];
///
///     fn start(scenario: &Scenario) -> Self { Self { level: scenario.level.0 } }
///     fn step(&mut self, _: Keys) -> bool { true }
/// }
///
/// let report = Check::of_game::<MyGame>(Machine::bare())?.run(&Case::built_in())?;
/// assert_eq!(report.status(), Status::Passed, "{report}");
/// # Ok::<(), anyhow::Error>(())
/// ```
pub trait Playable: Sized + 'static {
    /// The game's numeric fields.
    const NUMBERS: &[Getter<Self, i64>];
    /// The game's array fields.
    const ARRAYS: &[Getter<Self, Vec<u8>>] = &[];
    /// The features that the game does not implement.
    const LACKS: &[Feature] = &[];
    /// The time limit for one call of `start` or `step`.
    const TIMEOUT: Duration = DEFAULT_TIMEOUT;

    /// Creates the game at tick 0.
    fn start(scenario: &Scenario) -> Self;

    /// Plays one frame. Returns `false` if that frame ended the game.
    fn step(&mut self, keys: Keys) -> bool;
}

/// A frame, `None` for the end of the run, or the error that ended it.
type Message = Result<Option<Values>>;

/// Runs a [`Playable`] on a thread of its own, so that a panic or a timeout fails the run.
pub struct PlayableEngine {
    pub fields: FieldSet,
    timeout: Duration,
    /// `None` after a timeout. The thread cannot be killed, and may hold state that a second game would share.
    requests: Option<Sender<Scenario>>,
    messages: Receiver<Message>,
    is_running: bool,
    values: Values,
}

impl PlayableEngine {
    pub fn new<G: Playable>() -> Result<Self> {
        let names = G::NUMBERS.iter().map(|(name, _)| name).chain(G::ARRAYS.iter().map(|(name, _)| name));
        let field_order: Vec<_> = names.map(|name| Field::from_name(name)).collect::<Result<_>>()?;
        let fields = field_order.iter().copied().collect();
        validate_fields(fields)?;

        let ((requests, scenarios), (sender, messages)) = (mpsc::channel(), mpsc::sync_channel(FRAME_QUEUE_LENGTH));
        thread::Builder::new().name(std::any::type_name::<G>().to_owned()).stack_size(STACK_SIZE).spawn(move || {
            for scenario in scenarios {
                let result = catch_unwind(AssertUnwindSafe(|| send_frames::<G>(&scenario, &field_order, &sender)));
                let result = result.unwrap_or_else(|panic| {
                    let text = panic.downcast_ref::<String>().map(String::as_str);
                    Err(anyhow!("subject panicked: {}", text.or(panic.downcast_ref().copied()).unwrap_or_default()))
                });
                _ = sender.send(result.map(|()| None));
            }
        })?;
        let (requests, values) = (Some(requests), Values::zeroed());
        Ok(Self { fields, timeout: G::TIMEOUT, requests, messages, is_running: false, values })
    }
}

/// Plays `scenario`. `field_order` has the fields of `G::NUMBERS`, and then those of `G::ARRAYS`.
fn send_frames<G: Playable>(scenario: &Scenario, field_order: &[Field], sender: &SyncSender<Message>) -> Result<()> {
    let (number_fields, array_fields) = field_order.split_at(G::NUMBERS.len());
    let (mut game, mut keys, mut values) = (G::start(scenario), scenario.keys.iter(), Values::zeroed());
    loop {
        for (field, (name, get)) in number_fields.iter().zip(G::NUMBERS) {
            field.set_integer(&mut values, get(&game)).with_context(|| format!("`{name}` is {}", get(&game)))?;
        }
        for (field, (name, get)) in array_fields.iter().zip(G::ARRAYS) {
            field.set_bytes(&mut values, &get(&game)).with_context(|| format!("`{name}`"))?;
        }
        if sender.send(Ok(Some(values))).is_err() || !keys.next().is_some_and(|&keys| game.step(keys)) {
            return Ok(());
        }
    }
}

impl Engine for PlayableEngine {
    fn start(&mut self, scenario: &Scenario) -> Result<FieldSet, EngineError> {
        while let Ok(true) = self.advance() {}
        let is_sent = self.requests.as_ref().is_some_and(|requests| requests.send(scenario.clone()).is_ok());
        is_sent.ok_or_else(|| {
            EngineError::Failed(anyhow!("subject timed out in an earlier run, which has not returned"))
        })?;
        self.is_running = true;
        Ok(self.fields)
    }

    fn advance(&mut self) -> Result<bool, EngineError> {
        if !std::mem::take(&mut self.is_running) {
            return Ok(false);
        }
        let message = self.messages.recv_timeout(self.timeout).unwrap_or_else(|_| {
            self.requests = None;
            Err(anyhow!("subject timed out: no frame within {:?}; see `Playable::TIMEOUT`", self.timeout))
        });
        if let Some(values) = message.map_err(EngineError::Failed)? {
            (self.values, self.is_running) = (values, true);
        }
        Ok(self.is_running)
    }

    fn get_frame(&self) -> Frame<'_> {
        Frame::new(&self.values, None)
    }
}
