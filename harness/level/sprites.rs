//! Reads the sizes of the character sprites of a game or mod.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};

use super::dat;
use super::sprite_sizes::{ARCHIVE_NAMES, ChangedSprites, SpriteId};
use crate::util::{Source, dos_path};

/// Width and height in pixels.
type SpriteSize = [u32; 2];

pub fn read_changed_sprites(directory: &Path) -> Result<ChangedSprites> {
    let mut sprites = ChangedSprites::default();
    for (sprite, path, size) in list_sprites(directory)? {
        sprites.set_size(sprite, size).with_context(|| path.display().to_string())?;
    }
    Ok(sprites)
}

/// Returns an error if a character sprite in the installation `directory` does not have its original size.
pub fn validate_sprite_sizes(directory: &Path) -> Result<()> {
    for (sprite, path, [actual_width, actual_height]) in list_sprites(directory)? {
        let [width, height] = sprite.get_original_size().map(u32::from);
        if [width, height] != [actual_width, actual_height] {
            bail!(
                "{}: sprite {} is {actual_width} by {actual_height} pixels, expected {width} by {height}; the \
                 reference needs the original sprites, so move this one to a mod, and give that with --levels",
                path.display(),
                sprite.resource_id
            );
        }
    }
    Ok(())
}

/// Lists the file and size of each sprite in `directory` that a frame uses.
fn list_sprites(directory: &Path) -> Result<Vec<(SpriteId, PathBuf, SpriteSize)>> {
    let sets = ARCHIVE_NAMES.iter().map(|name| read_sprite_sizes(directory, name)).collect::<Result<Vec<_>>>()?;
    let find_sprite = |(_, sprite): (usize, SpriteId)| {
        sets[sprite.set_index].get(&sprite.resource_id).map(|(path, size)| (sprite, path.clone(), *size))
    };
    Ok(SpriteId::list_by_frame().filter_map(find_sprite).collect())
}

/// Returns the file and size of each sprite by resource id. A sprite in the archive overrides a `.png` file
/// with the same id in `data/{archive_name}`.
fn read_sprite_sizes(directory: &Path, archive_name: &str) -> Result<BTreeMap<u16, (PathBuf, SpriteSize)>> {
    let mut sizes = BTreeMap::new();
    if let Some(path) = dos_path::find_archive(directory, archive_name) {
        Source::Disk(path.clone()).parse(|bytes| {
            for (id, sprite) in dat::parse_archive(bytes)? {
                if let &[h0, h1, w0, w1, ..] = sprite {
                    let size = [[w0, w1], [h0, h1]].map(|bytes| u16::from_le_bytes(bytes).into());
                    // SDLPoP loads no image for a height of 0.
                    let size = if size[1] == 0 { [0, 0] } else { size };
                    sizes.entry(id).or_insert((path.clone(), size));
                }
            }
            Ok(())
        })?;
    }
    let png_directory = dos_path::find_resource_directory(directory, archive_name);
    for path in png_directory.iter().flat_map(|png_directory| dos_path::list_entries(png_directory)) {
        if let Some(id) = dos_path::parse_resource_number(&path, "png").filter(|id| !sizes.contains_key(id)) {
            let size = Source::Disk(path.clone())
                .parse(|bytes| parse_png_size(bytes).context("invalid PNG: expected a signature and an IHDR chunk"))?;
            sizes.insert(id, (path, size));
        }
    }
    Ok(sizes)
}

fn parse_png_size(bytes: &[u8]) -> Option<SpriteSize> {
    let (width, rest) = bytes.strip_prefix(b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR")?.split_first_chunk()?;
    Some([*width, *rest.first_chunk()?].map(u32::from_be_bytes))
}
