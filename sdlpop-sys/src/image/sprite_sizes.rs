//! The hooks that give `set_char_collision` the sprite sizes of a mod. Rendering keeps the installed images.

use std::ffi::c_int;

use super::context::{Context, get_context};
use crate::config::{GUARD_IMAGE_COUNT, KID_SET_INDEX, get_sprite_index};
use crate::layouts::SdlSurface;

/// The indices into `chtab_addrs`.
const KID_TABLE_ID: i16 = 2;
const GUARD_TABLE_ID: i16 = 5;

pub unsafe extern "C" fn hook_set_char_collision() {
    let Context { functions, is_measuring_sprite, sprite_sizes, .. } = get_context();
    is_measuring_sprite.set(sprite_sizes.borrow().is_some());
    // SAFETY: calls the target.
    unsafe { (functions.set_char_collision)() };
    is_measuring_sprite.set(false);
}

pub unsafe extern "C" fn hook_get_image(table_id: i16, image_index: c_int) -> *const SdlSurface {
    let context @ Context { functions, is_measuring_sprite, substitute_image, .. } = get_context();
    if is_measuring_sprite.get()
        && let Some([1, width, height]) = find_sprite_size(context, table_id, image_index)
    {
        // `set_char_collision` reads only these two members.
        substitute_image.set(SdlSurface { flags: 0, format: std::ptr::null_mut(), w: width.into(), h: height.into() });
        return substitute_image.as_ptr();
    }
    // SAFETY: calls the target with the caller's arguments.
    unsafe { (functions.get_image)(table_id, image_index) }
}

fn find_sprite_size(context: &Context, table_id: i16, image_index: c_int) -> Option<[u8; 3]> {
    let image_index = usize::try_from(image_index).ok()?;
    let set_index = match table_id {
        KID_TABLE_ID => KID_SET_INDEX,
        GUARD_TABLE_ID if image_index < GUARD_IMAGE_COUNT => {
            // SAFETY: the variables' sizes were validated.
            let (guard_types, level) = unsafe { (context.guard_types.read_unaligned(), *context.state.current_level) };
            usize::try_from(*guard_types.get(usize::from(level))?).ok().filter(|&index| index < KID_SET_INDEX)?
        }
        _ => return None,
    };
    context.sprite_sizes.borrow().as_ref()?.get(get_sprite_index(set_index, image_index)).copied()
}
