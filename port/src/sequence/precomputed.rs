//! The instructions between two frames, summed at compile time.

use super::frame_id::FrameId;
use super::table::{FIRST_ADDRESS, INSTRUCTIONS, Instruction, Sequence, SequenceAddress, Sound};
use crate::char_type::Action;

/// The combined effect of the instructions up to the next frame, or up to one that cannot be summed.
#[derive(Clone, Copy)]
#[repr(align(8))]
pub(crate) struct PrecomputedStep {
    pub dx: i8,
    pub dy: i8,
    pub action: Option<Action>,
    /// Whether a sound sets `GuardState::is_alerted`.
    pub alerts_guard: bool,
    /// The frame that ends the step and the tick, or `None` if an instruction must be executed first.
    pub frame: Option<FrameId>,
    /// The address of the instruction after the step.
    pub next_address: SequenceAddress,
}

impl PrecomputedStep {
    /// Returns the step that starts at `address`, or `None` outside the table.
    #[inline]
    pub fn from_address(address: SequenceAddress) -> Option<&'static Self> {
        PRECOMPUTED_STEPS.get(usize::from(address.0.wrapping_sub(FIRST_ADDRESS)))
    }

    const fn from_instructions(address: SequenceAddress) -> Self {
        let mut step = Self { dx: 0, dy: 0, action: None, alerts_guard: false, frame: None, next_address: address };
        while let (None, Some(instruction)) = (step.frame, step.next_address.get_instruction()) {
            let mut next = SequenceAddress(step.next_address.0 + instruction.get_size());
            match instruction {
                Instruction::Frame(frame) => step.frame = Some(FrameId(frame)),
                Instruction::Dx(distance) => step.dx = step.dx.wrapping_add(distance),
                Instruction::Dy(distance) => step.dy = step.dy.wrapping_add(distance),
                // `Fix::WallBumpTriggersTileBelow` changes the first action of this sequence.
                Instruction::SetAction(action) if step.next_address.0 != Sequence::BumpAndFall.get_address().0 => {
                    step.action = Some(action)
                }
                Instruction::PlaySound(Sound::Silent | Sound::Footstep) => step.alerts_guard = true,
                Instruction::PlaySound(_) | Instruction::Die => {}
                Instruction::JumpTo(sequence) => next = sequence.get_address(),
                _ => break,
            }
            step.next_address = next;
        }
        step
    }
}

static PRECOMPUTED_STEPS: [PrecomputedStep; INSTRUCTIONS.len()] = {
    let (mut steps, mut index) = ([PrecomputedStep::from_instructions(SequenceAddress(0)); _], 0);
    while index < steps.len() {
        steps[index] = PrecomputedStep::from_instructions(SequenceAddress(FIRST_ADDRESS + index as u16));
        index += 1;
    }
    steps
};
