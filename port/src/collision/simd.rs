//! SIMD vectors with one lane for each slot, and the mapping from a room's 10 slots to the screen's 14.

use core::array::from_fn;

use super::columns::{ColumnRange, SCREEN_COLUMNS, SLOT_COUNT};

/// One byte for each slot of a row, plus padding. In a mask, the selected lanes have all bits set.
pub type Lanes = wide::i8x16;

/// Returns `byte` in every lane. A table lookup is faster than the baseline x86-64 instructions for this.
#[inline(always)]
pub fn splat_byte(byte: u8) -> Lanes {
    static SPLATS: [Lanes; 256] = {
        let (mut splats, mut byte) = ([Lanes::ZERO; _], 0);
        while byte < splats.len() {
            splats[byte] = Lanes::splat(byte as i8);
            byte += 1;
        }
        splats
    };
    SPLATS[usize::from(byte)]
}

/// Maps one lane for each column of a room to one for each screen column from −2 to 11. Columns that are ten
/// apart get the same value.
#[inline(always)]
pub fn to_screen_lanes(slots: Lanes) -> Lanes {
    let get_slot = |lane: usize| (lane + SLOT_COUNT - usize::from(SCREEN_COLUMNS.left.unsigned_abs())) % SLOT_COUNT;
    Lanes::from_array(from_fn(|lane| slots.as_array()[get_slot(lane)]))
}

/// For each column as a byte, the masks of the screen columns up to it and from it on.
static COLUMN_MASKS: [[Lanes; 2]; 256] = {
    let (mut masks, mut byte) = ([[Lanes::ZERO; 2]; _], 0);
    while byte < masks.len() {
        let (mut up_to, mut from, mut lane) = ([0; _], [0; _], 0);
        while lane < size_of::<Lanes>() {
            let col = lane as i8 + SCREEN_COLUMNS.left;
            (up_to[lane], from[lane]) = (-((col <= byte as i8) as i8), -((col >= byte as i8) as i8));
            lane += 1;
        }
        masks[byte] = [Lanes::from_array(up_to), Lanes::from_array(from)];
        byte += 1;
    }
    masks
};

/// Returns the mask of the screen columns from `left` to `right`.
#[inline(always)]
pub fn get_column_mask(ColumnRange { left, right }: ColumnRange) -> Lanes {
    let ([_, from_left], [up_to_right, _]) = (COLUMN_MASKS[left as u8 as usize], COLUMN_MASKS[right as u8 as usize]);
    from_left & up_to_right
}
