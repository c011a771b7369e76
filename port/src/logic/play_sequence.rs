//! The sequence interpreter.

use crate::char_type::{Action, CharId};
use crate::rules::Fix;
use crate::sequence::{FrameInfo, Instruction, PrecomputedStep, Sequence};
use crate::state::World;
use crate::undefined::Undefined;

impl World {
    /// Starts `sequence` and plays it up to its first frame.
    pub(crate) fn start_and_play_sequence(&mut self, sequence: Sequence) {
        self.active_char.start_sequence(sequence);
        self.play_sequence();
    }

    /// Plays the active char's sequence up to its next frame. SDLPoP: `play_seq` (seg006).
    #[doc(alias = "play_seq")]
    #[inline(always)]
    pub(crate) fn play_sequence(&mut self) {
        loop {
            if let Some(step) = PrecomputedStep::from_address(self.active_char.sequence_address) {
                let active_char = &mut self.active_char;
                active_char.move_forward(step.dx.into());
                active_char.y = active_char.y.wrapping_add_signed(step.dy);
                (active_char.action, active_char.sequence_address) =
                    (step.action.unwrap_or(active_char.action), step.next_address);
                self.guard_state.is_alerted |= step.alerts_guard;
                if let Some(frame) = step.frame {
                    return active_char.frame = frame;
                }
            }
            let Some(instruction) = self.active_char.sequence_address.get_instruction() else {
                return self.record_undefined(Undefined::InvalidSequenceAddress);
            };
            self.execute_instruction(instruction);
        }
    }

    /// Executes an instruction that no [`PrecomputedStep`] includes. SDLPoP: part of `play_seq` (seg006).
    #[doc(alias = "play_seq")]
    #[inline(never)]
    fn execute_instruction(&mut self, instruction: Instruction) {
        self.active_char.sequence_address.0 += instruction.get_size();
        match instruction {
            Instruction::Flip => self.active_char.direction = self.active_char.direction.to_opposite(),
            Instruction::SetAction(_) if self.is_fix_enabled(Fix::WallBumpTriggersTileBelow) => {
                self.active_char.action = Action::Dropping
            }
            Instruction::SetAction(action) => self.active_char.action = action,
            Instruction::SetFall(fall_x, fall_y) => {
                (self.active_char.fall_x, self.active_char.fall_y) = (fall_x, fall_y)
            }
            Instruction::RowUp => self.change_row(-1),
            Instruction::RowDown => self.change_row(1),
            Instruction::KnockUp => self.knock = Some(-1),
            Instruction::KnockDown => self.knock = Some(0),
            Instruction::GetItem => self.apply_item_effect(),
            Instruction::Teleport => self.apply_teleport(),
            Instruction::EndLevel => self.complete_level(),
            Instruction::JumpIfFeather(next) if self.feather_fall_timer != 0 => self.active_char.start_sequence(next),
            _ => {}
        }
    }

    /// Adds `row_offset` to the active char's row, and starts the chompers of the new row.
    /// SDLPoP: `inc_curr_row` (seg006).
    #[doc(alias = "inc_curr_row")]
    pub(crate) fn change_row(&mut self, row_offset: i8) {
        self.active_char.row = self.active_char.row.wrapping_add(row_offset);
        self.start_chompers();
    }

    /// Sets `frame_info` from the active char's frame. SDLPoP: `load_frame` (seg006).
    #[inline]
    pub(crate) fn load_frame(&mut self) {
        self.frame_info = match self.active_char.char_id {
            CharId::Kid => FrameInfo::from_frame(CharId::Kid, self.active_char.frame, None),
            char_id => FrameInfo::from_frame(char_id, self.active_char.frame, self.get_level_rules().guard_type),
        };
    }
}
