//! Compares the port's game data with the tables that SDLPoP has loaded.

use libtest_mimic::Trial;
use popdiff::port::sequence::{FrameId, FrameInfo, Instruction, Sequence, SequenceAddress};
use popdiff::port::{CharId, GuardType, Rules};
use sdlpop_sys::{Tables, layouts};

use crate::support::{create_trials, get_machine};

/// The address of the first sequence.
const SEQUENCE_BASE_ADDRESS: u16 = 0x196E;

pub fn list_trials() -> Vec<Trial> {
    create_trials![sequence_table_matches_sdlpop: Sdlpop, frame_tables_match_sdlpop: Sdlpop, default_rules_match_sdlpop: Sdlpop]
}

fn read_tables() -> Box<Tables> {
    popdiff::backend::SdlpopEngine::open(&get_machine()).unwrap().get_client().read_tables().unwrap()
}

fn encode_instruction(instruction: Instruction) -> Vec<u8> {
    let encode_jump = |opcode: u8, target: Sequence| [&[opcode][..], &target.get_address().0.to_le_bytes()].concat();
    match instruction {
        Instruction::Frame(frame_id) => vec![frame_id],
        Instruction::EndLevel => vec![0xF1],
        Instruction::PlaySound(sound) => vec![0xF2, sound as u8],
        Instruction::GetItem => vec![0xF3, 1],
        Instruction::Teleport => vec![0xF3, 2],
        Instruction::KnockDown => vec![0xF4],
        Instruction::KnockUp => vec![0xF5],
        Instruction::Die => vec![0xF6],
        Instruction::JumpIfFeather(next) => encode_jump(0xF7, next),
        Instruction::SetFall(forward, down) => vec![0xF8, forward as u8, down as u8],
        Instruction::SetAction(action) => vec![0xF9, action as u8],
        Instruction::Dy(distance) => vec![0xFA, distance as u8],
        Instruction::Dx(distance) => vec![0xFB, distance as u8],
        Instruction::RowDown => vec![0xFC],
        Instruction::RowUp => vec![0xFD],
        Instruction::Flip => vec![0xFE],
        Instruction::JumpTo(next) => encode_jump(0xFF, next),
    }
}

fn sequence_table_matches_sdlpop() {
    let expected = read_tables().sequences;
    for (address, instruction) in SequenceAddress::iter_all() {
        let actual = encode_instruction(instruction);
        assert_eq!(
            actual,
            expected[usize::from(address.0 - SEQUENCE_BASE_ADDRESS)..][..actual.len()],
            "{instruction:?} in {:?}",
            address.find_sequence()
        );
    }
    assert!(
        SequenceAddress::iter_all().map(|(_, instruction)| usize::from(instruction.get_size())).sum::<usize>()
            > expected.len() * 3 / 4
    );
}

fn frame_tables_match_sdlpop() {
    let tables = read_tables();
    let assert_frame_matches =
        |actual: &FrameInfo, expected: layouts::FrameInfo, sizes: [[u16; 2]; 256], name: String| {
            let size = if expected.image == 255 { [0, 0] } else { sizes[usize::from(expected.image)] };
            let has_flag = |bit: u8| expected.flags & bit != 0;
            assert_eq!(
                (actual.dx, actual.weight_x, [actual.width, actual.height].map(u16::from)),
                (expected.dx, expected.flags & 0x1F, size),
                "{name}"
            );
            assert_eq!(
                [actual.is_thin(), actual.needs_floor(), actual.is_odd()],
                [0x20, 0x40, 0x80].map(has_flag),
                "{name}"
            );
        };
    for (frame_id, expected) in (0..).zip(tables.kid_frames) {
        assert_frame_matches(
            FrameInfo::from_frame(CharId::Kid, FrameId(frame_id), None),
            expected,
            tables.kid_sprite_sizes,
            format!("kid {frame_id}"),
        );
    }
    for (guard_type, sizes) in GuardType::ALL.into_iter().zip(tables.guard_sprite_sizes) {
        for (frame_id, expected) in (149..).zip(tables.guard_frames) {
            assert_frame_matches(
                FrameInfo::from_frame(CharId::Guard, FrameId(frame_id), Some(guard_type)),
                expected,
                sizes,
                format!("{guard_type:?} {frame_id}"),
            );
        }
    }
}

fn default_rules_match_sdlpop() {
    let (expected, actual) = (read_tables().settings, popdiff::settings::to_sdlpop_settings(&Rules::ORIGINAL));
    assert_eq!(
        bytemuck::bytes_of(&{ actual.options }.with_ignored_fields_from(expected.options)),
        bytemuck::bytes_of(&{ expected.options })
    );
    assert_eq!({ actual.fixes }, { expected.fixes });
}
