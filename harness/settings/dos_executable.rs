//! Reads the options of a mod from its DOS `PRINCE.EXE`. Mod editors patch them into the code and data.

use std::path::Path;

use anyhow::{Context, Result};
use popdiff_port::{LevelNumber, Rules};

use super::assignment::Assignment;
use super::dos_offsets::{self as offsets, FILE_SIZES, Offsets};
use super::ini::Ini;
use super::setting::{Section, Setting};
use crate::util::{Source, dos_path};

/// The opcodes of `jmp rel8`, `push ax` and `push imm8`.
const JUMP: u8 = 0xEB;
const PUSH_REGISTER: u8 = 0x50;
const PUSH_BYTE: u8 = 0x6A;

/// Reads the DOS executable of the mod `directory`, if it has one: `PRINCE.EXE`, or else any `.exe` file. Its size must
/// be that of a known version. The result has the precedence of a `mod.ini`.
pub fn read_dos_executable(directory: &Path) -> Result<Option<Ini>> {
    let main_path = directory.join("PRINCE.EXE");
    let paths = if main_path.is_file() { vec![main_path] } else { dos_path::list_entries(directory) };
    let find_version = |source: Source| {
        let size = source.get_path().metadata().ok()?.len();
        Some((FILE_SIZES.iter().position(|&known_size| known_size as u64 == size)?, source))
    };
    let mut sources = paths.into_iter().map(Source::Disk).filter(|source| source.has_extension("exe"));
    let Some((version_index, source)) = sources.find_map(find_version) else { return Ok(None) };
    source.parse(|bytes| {
        let executable = Executable { bytes, version_index };
        for (name, offsets, original) in offsets::SHADOW_TABLES {
            if executable.get_bytes(offsets).is_some_and(|bytes| !bytes.starts_with(original)) {
                log::warn!("{source}: the shadow's {name} is modified. SDLPoP would use that, and popdiff does not");
            }
        }
        Ok(Some(Ini::from_mod_assignments(source.get_path(), executable.list_assignments()?)))
    })
}

struct Executable<'a> {
    bytes: &'a [u8],
    /// The index into [`FILE_SIZES`].
    version_index: usize,
}

impl Executable<'_> {
    /// Returns the rest of the file from this version's offset, if it has one.
    fn get_bytes(&self, offsets: Offsets) -> Option<&[u8]> {
        Some(offsets[self.version_index]).filter(|&offset| offset != 0).and_then(|offset| self.bytes.get(offset..))
    }

    fn list_assignments(&self) -> Result<Vec<Assignment>> {
        let mut values = Vec::new();
        for &(name, size, offsets) in offsets::OPERANDS {
            let setting = Setting::from_name(Section::General, name)?;
            let operand = self.get_bytes(offsets).and_then(|bytes| bytes.get(..size));
            values.extend(operand.map(|operand| (setting, setting.decode_value(operand))));
        }
        for &(name, offsets) in offsets::ARRAYS {
            let settings = Setting::list_all().filter(|setting| setting.get_name() == name);
            let mut rest = self.get_bytes(offsets).unwrap_or_default();
            values.extend(settings.map_while(|it| Some((it, it.decode_value(rest.split_off(..it.get_size())?)))));
        }
        for (name, value) in self.list_instruction_values() {
            values.push((Setting::from_name(Section::General, name)?, value));
        }
        if let Some(&[level, _, _, _, _, _, _, room, ..]) = self.get_bytes(offsets::SEAMLESS_EXIT)
            && usize::from(level) < LevelNumber::COUNT
        {
            for number in 0..LevelNumber::COUNT {
                let value = if number == usize::from(level) { room.cast_signed() } else { -1 };
                values.push((Setting::from_name(Section::Level(number), "seamless_exit")?, value.into()));
            }
        }
        let validate_value = |(setting, value): (Setting, i32)| {
            let value = if setting.is_boolean() { (value != 0).into() } else { value };
            let result = setting.set_value(&mut { Rules::ORIGINAL }, value);
            result.map(|()| Assignment::Value(setting, value)).with_context(|| format!("in [{}]", setting.section))
        };
        values.into_iter().map(validate_value).collect()
    }

    /// Returns the options that a patch selects by replacing an instruction.
    fn list_instruction_values(&self) -> impl Iterator<Item = (&'static str, i32)> {
        type Decoder = fn(&[u8]) -> Option<u8>;
        let decode_row: Decoder = |code| match *code {
            // `sub ax, ax` and `mov al, imm8`
            [0x2B, 0xC0, ..] => Some(0),
            [0xB0, row @ (1 | 2), ..] => Some(row),
            _ => None,
        };
        let decoders: [(_, _, Decoder); _] = [
            ("checkpoint_clear_tile_row", offsets::CHECKPOINT_ROW_LOAD, decode_row),
            ("mirror_row", offsets::MIRROR_ROW_LOAD, decode_row),
            ("mirror_column", offsets::MIRROR_ARGUMENTS, |code| match *code {
                [column, _, PUSH_REGISTER, ..] | [_, _, PUSH_BYTE, column, ..] => Some(column),
                _ => None,
            }),
            ("have_sword_from_level", offsets::SWORD_JUMP, |code| Some(if code.starts_with(&[JUMP]) { 16 } else { 2 })),
            ("skeleton_require_open_level_door", offsets::SKELETON_DOOR_JUMP, |code| {
                Some((!code.starts_with(&[JUMP])).into())
            }),
            ("allow_triggering_any_tile", offsets::TRIGGER_JUMP, |code| {
                Some(matches!(code, [0x75, 0x13, ..] | [0x90, 0x90, ..]).into())
            }),
            ("start_upside_down", offsets::UPSIDE_DOWN_CODE, |code| {
                Some((!code.starts_with(&offsets::ORIGINAL_UPSIDE_DOWN_CODE)).into())
            }),
        ];
        decoders
            .into_iter()
            .filter_map(|(name, offsets, decode)| Some((name, decode(self.get_bytes(offsets)?)?.into())))
    }
}
