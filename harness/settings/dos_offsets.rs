//! Where the DOS `PRINCE.EXE` stores each option.

/// The file size of each version: 1.0, 1.3 and 1.4, each packed and unpacked.
pub const FILE_SIZES: [usize; 6] = [123_335, 129_504, 125_115, 129_472, 110_855, 115_008];

/// A file offset for each of [`FILE_SIZES`]. 0 means that the option is not read from that version.
pub type Offsets = [usize; 6];

/// The options that are stored as an operand, with the operand's size in bytes.
pub const OPERANDS: &[(&str, usize, Offsets)] = &[
    ("base_speed", 1, [0x04F01, 0x065B1, 0x05389, 0x05AC9, 0x04E45, 0x05F75]),
    ("checkpoint_clear_tile_col", 1, [0x04BBC, 0x0626C, 0x05044, 0x05784, 0x04B00, 0x05C30]),
    ("checkpoint_clear_tile_room", 1, [0x04BB8, 0x06268, 0x05040, 0x05780, 0x04AFC, 0x05C2C]),
    ("checkpoint_level", 1, [0x04B9E, 0x0624E, 0x05026, 0x05766, 0x04AE2, 0x05C12]),
    ("checkpoint_respawn_dir", 1, [0x04BAC, 0x0625C, 0x05034, 0x05774, 0x04AF0, 0x05C20]),
    ("checkpoint_respawn_room", 1, [0x04BB1, 0x06261, 0x05039, 0x05779, 0x04AF5, 0x05C25]),
    ("checkpoint_respawn_tilepos", 1, [0x04BB6, 0x06266, 0x0503E, 0x0577E, 0x04AFA, 0x05C2A]),
    ("chomper_speed", 1, [0x08BBD, 0x0A26D, 0x0906D, 0x097AD, 0x08B29, 0x09C59]),
    ("copyprot_level", 2, [0x1AAEB, 0x1C62E, 0x1B89B, 0x1C49E, 0x17C3D, 0x18E18]),
    ("demo_end_room", 1, [0x00B40, 0x021F0, 0x00C25, 0x01365, 0x00BE9, 0x01D19]),
    ("demo_hitp", 1, [0x04C28, 0x062D8, 0x050B0, 0x057F0, 0x04B6C, 0x05C9C]),
    ("falling_entry_level", 1, [0x04CBD, 0x0636D, 0, 0, 0, 0]),
    ("falling_entry_room", 1, [0x04CC4, 0x06374, 0, 0, 0, 0]),
    ("falling_exit_level", 1, [0x03EB2, 0x05562, 0, 0, 0, 0]),
    ("falling_exit_room", 1, [0x03EB9, 0x05569, 0, 0, 0, 0]),
    ("fight_speed", 1, [0x04EF9, 0x065A9, 0x05381, 0x05AC1, 0x04E3D, 0x05F6D]),
    ("hide_level_number_from_level", 2, [0x0C3D9, 0x0DA89, 0x0C8CD, 0x0D00D, 0x0C389, 0x0D4B9]),
    ("intro_music_level", 1, [0x04C37, 0x062E7, 0x050BF, 0x057FF, 0x04B7B, 0x05CAB]),
    ("jaffar_victory_level", 1, [0x084B3, 0x09B63, 0x08963, 0x090A3, 0x0841F, 0x0954F]),
    ("level_edge_hit_tile", 1, [0x06F02, 0x085B2, 0, 0, 0, 0]),
    ("loose_floor_delay", 1, [0x09536, 0x0ABE6, 0, 0, 0, 0]),
    ("loose_tiles_first_tile", 1, [0x0122E, 0x028DE, 0, 0, 0x01379, 0x024A9]),
    ("loose_tiles_last_tile", 1, [0x0124D, 0x028FD, 0, 0, 0x01398, 0x024C8]),
    ("loose_tiles_level", 1, [0x0120D, 0x028BD, 0, 0, 0x01358, 0x02488]),
    ("loose_tiles_room_1", 1, [0x01214, 0x028C4, 0, 0, 0x0135F, 0x0248F]),
    ("loose_tiles_room_2", 1, [0x0121B, 0x028CB, 0, 0, 0x01366, 0x02496]),
    ("max_hitp_allowed", 2, [0x013F1, 0x02AA1, 0x015AC, 0x01CEC, 0x014A3, 0x025D3]),
    ("mirror_level", 1, [0x08DC7, 0x0A477, 0x09274, 0x099B4, 0x08D30, 0x09E60]),
    ("mirror_room", 1, [0x08DCB, 0x0A47B, 0x09278, 0x099B8, 0x08D34, 0x09E64]),
    ("mirror_tile", 1, [0x08DE3, 0x0A493, 0x09290, 0x099D0, 0x08D4C, 0x09E7C]),
    ("mouse_delay", 2, [0x0517F, 0x0682F, 0x05613, 0x05D53, 0x050CF, 0x061FF]),
    ("mouse_level", 1, [0x05166, 0x06816, 0x055FA, 0x05D3A, 0x050B6, 0x061E6]),
    ("mouse_object", 1, [0x054B3, 0x06B63, 0x05947, 0x06087, 0x05403, 0x06533]),
    ("mouse_room", 1, [0x0516D, 0x0681D, 0x05601, 0x05D41, 0x050BD, 0x061ED]),
    ("mouse_start_x", 1, [0x054B8, 0x06B68, 0x0594C, 0x0608C, 0x05408, 0x06538]),
    ("shadow_steal_level", 1, [0, 0x05017, 0, 0, 0, 0]),
    ("shadow_steal_room", 1, [0, 0x05021, 0, 0, 0, 0]),
    ("shadow_step_level", 1, [0, 0x04FE7, 0, 0, 0, 0]),
    ("shadow_step_room", 1, [0, 0x04FF1, 0, 0, 0, 0]),
    ("skeleton_column", 1, [0x046DE, 0x05D8E, 0x04B5E, 0x0529E, 0x0461A, 0x0574A]),
    ("skeleton_level", 1, [0x046A4, 0x05D54, 0, 0, 0, 0]),
    ("skeleton_reappear_dir", 1, [0x03B43, 0x051F3, 0, 0, 0, 0]),
    ("skeleton_reappear_room", 1, [0x03B32, 0x051E2, 0x03FB2, 0x046F2, 0x03A6E, 0x04B9E]),
    ("skeleton_reappear_row", 1, [0x03B3E, 0x051EE, 0, 0, 0, 0]),
    ("skeleton_reappear_x", 1, [0x03B39, 0x051E9, 0, 0, 0, 0]),
    ("skeleton_room", 1, [0x046B8, 0x05D68, 0, 0, 0, 0]),
    ("skeleton_row", 1, [0x046E2, 0x05D92, 0x04B62, 0x052A2, 0x0461E, 0x0574E]),
    ("skeleton_skill", 1, [0x0478F, 0x05E3F, 0, 0, 0, 0]),
    ("skeleton_trigger_column_1", 1, [0x046CC, 0x05D7C, 0, 0, 0, 0]),
    ("skeleton_trigger_column_2", 1, [0x046D3, 0x05D83, 0, 0, 0, 0]),
    ("start_hitp", 2, [0x04A2F, 0x060DF, 0x04EAF, 0x055EF, 0x0496B, 0x05A9B]),
    ("start_in_blind_mode", 1, [0x04E46, 0x064F6, 0x052CE, 0x05A0E, 0x04D8A, 0x05EBA]),
    ("start_minutes_left", 2, [0x04A23, 0x060D3, 0x04EA3, 0x055E3, 0x0495F, 0x05A8F]),
    ("start_ticks_left", 2, [0x04A29, 0x060D9, 0x04EA9, 0x055E9, 0x04965, 0x05A95]),
    ("victory_stops_time_level", 1, [0x0C2E0, 0x0D990, 0, 0, 0, 0]),
    ("win_level", 1, [0x011DC, 0x0288C, 0x01397, 0x01AD7, 0x01327, 0x02457]),
    ("win_room", 1, [0x011E3, 0x02893, 0x0139E, 0x01ADE, 0x0132E, 0x0245E]),
];

/// The options that are stored as an array, with one element for each level or skill.
pub const ARRAYS: &[(&str, Offsets)] = &[
    ("advprob", [0, 0x1D422, 0, 0x1D314, 0, 0x19CBE]),
    ("blockprob", [0, 0x1D3F2, 0, 0x1D2E4, 0, 0x19C8E]),
    ("extrastrength", [0, 0x1D452, 0, 0x1D344, 0, 0x19CEE]),
    ("impblockprob", [0, 0x1D40A, 0, 0x1D2FC, 0, 0x19CA6]),
    ("refractimer", [0, 0x1D43A, 0, 0x1D32C, 0, 0x19CD6]),
    ("restrikeprob", [0, 0x1D3DA, 0, 0x1D2CC, 0, 0x19C76]),
    ("strikeprob", [0, 0x1D3C2, 0, 0x1D2B4, 0, 0x19C5E]),
    ("guard_hp", [0x1B8A8, 0x1D46A, 0x1C6C5, 0x1D35C, 0x18A97, 0x19D06]),
    ("guard_type", [0, 0x1C964, 0, 0x1C702, 0, 0x1905E]),
    ("level_type", [0x1ACEA, 0x1C842, 0x1B9AE, 0x1C5C6, 0x17D4C, 0x18F3C]),
];

/// The instructions whose encoding determines an option.
pub const UPSIDE_DOWN_CODE: Offsets = [0x04C9B, 0x0634B, 0, 0, 0, 0];
pub const TRIGGER_JUMP: Offsets = [0x09111, 0x0A7C1, 0x095BE, 0x09CFE, 0x0907A, 0x0A1AA];
pub const SWORD_JUMP: Offsets = [0x04B29, 0x061D9, 0x04FA9, 0x056E9, 0x04A65, 0x05B95];
pub const SKELETON_DOOR_JUMP: Offsets = [0x046C3, 0x05D73, 0, 0, 0, 0];
pub const CHECKPOINT_ROW_LOAD: Offsets = [0x04BBF, 0x0626F, 0x05047, 0x05787, 0x04B03, 0x05C33];
pub const MIRROR_ROW_LOAD: Offsets = [0x08DCF, 0x0A47F, 0x0927C, 0x099BC, 0x08D38, 0x09E68];
/// The operand `mirror_room`, and the instruction after it.
pub const MIRROR_ARGUMENTS: Offsets = [0x08DCB, 0x0A47B, 0x09278, 0x099B8, 0x08D34, 0x09E64];
/// The level of the one seamless exit. Its room follows 7 bytes later.
pub const SEAMLESS_EXIT: Offsets = [0x00B84, 0x02234, 0x00C6D, 0x013AD, 0x00C31, 0x01D61];

/// The bytes at [`UPSIDE_DOWN_CODE`] in the original game.
pub const ORIGINAL_UPSIDE_DOWN_CODE: [u8; 22] = [
    0xA3, 0x92, 0x4E, 0xA3, 0x5C, 0x40, 0xA3, 0x8E, 0x4E, 0xA2, 0x2A, 0x3D, 0xA2, 0x29, 0x3D, 0xA3, 0xEE, 0x42, 0xA2,
    0x2E, 0x3D, 0x98,
];

/// The shadow's tables, which no option represents, with their bytes in the original game.
pub const SHADOW_TABLES: [(&str, Offsets, &[u8]); 4] = [
    ("start on level 5", [0x1B8C0, 0x1D482, 0x1C6DD, 0x1D374, 0x18AAF, 0x19D1E], &[15, 55, 55, 0, 255, 0, 0]),
    ("start on level 6", [0x1B8B8, 0x1D47A, 0x1C6D5, 0x1D36C, 0x18AA7, 0x19D16], &[15, 81, 118, 0, 0, 1, 0]),
    ("start on level 12", [0, 0x1D48A, 0, 0x1D37C, 0, 0x19D26], &[15, 81, 232, 0, 0, 0, 0]),
    (
        "moves on level 5",
        [0, 0x1D492, 0, 0x1D384, 0, 0x19D2E],
        &[0, 0, 0, 0, 1, 0, 1, 0, 14, 0, 0, 0, 18, 0, 6, 0, 29, 0, 7, 0, 45, 0, 2, 0, 49, 0, 1, 0, 255, 0, 254, 255],
    ),
];
