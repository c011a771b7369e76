//! Level sets: a `LEVELS.DAT`, unpacked level files, or a mod directory with its options.

use std::fmt;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use popdiff_port::{Level, LevelNumber, LevelSet, Rules};
use sha2::{Digest, Sha256};

use super::file::{is_raw_level, parse_bin_file_name, parse_raw_file_name};
use super::numbered::{NumberedLevel, parse_level_bytes};
use super::sprite_sizes::ChangedSprites;
use super::{dat, sprites, xml};
use crate::settings::{Ini, Options, read_dos_executable};
use crate::util::Source;
use crate::util::dos_path;

/// The first 6 bytes of the SHA-256 of each original level, by level number.
const ORIGINAL_LEVEL_HASHES: &str = "93f7609f5338 ae8dd7787c65 8abe4ac9337a 6b31bc3f5b75 53b7ac0d2dab d2269f7bec4d \
    1ffde0633a4d c1116710b32f b729b3031231 73c452474af7 e902132145f0 b20874499d69 0618a9017555 df17688d331f \
    fd7ed16f09be 6567de8d5b9e";

/// Returns whether `level` is identical to level `number` of the SDLPoP distribution.
pub fn is_original_level(number: LevelNumber, level: &Level) -> bool {
    ORIGINAL_LEVEL_HASHES.split(' ').nth(number.0.into()) == Some(&hex::encode(&Sha256::digest(level.as_bytes())[..6]))
}

/// The levels, options and sprite sizes that were read from one file or directory.
pub struct LevelFiles {
    pub path: PathBuf,
    levels: Box<[Option<Level>; LevelNumber::COUNT]>,
    pub(crate) ini_files: Vec<Ini>,
    pub(crate) sprites: ChangedSprites,
}

impl LevelFiles {
    /// Reads `path`: a `LEVELS.DAT`, one level file, a directory of level files, or a mod directory.
    pub fn from_path(path: &Path) -> Result<Self> {
        let source = Source::Disk(path.to_owned());
        if path.is_dir() {
            let set = Self::read_mod(path)?;
            ensure!(
                set.iter_numbers().next().is_some() || set.is_mod(),
                "{source}: the directory contains no LEVELS.DAT, res20NN.bin, .plv, .xml or mod.ini file"
            );
            Ok(set)
        } else if NumberedLevel::has_level_extension(path) || is_raw_level(&source) {
            let NumberedLevel { level, number } = NumberedLevel::from_source(&source)?;
            Ok(Self::from_levels(path, [(number, level)]))
        } else {
            source.parse(|bytes| Self::from_archive(path, bytes))
        }
    }

    /// Reads a mod `directory`, including its `SDLPoP.ini` and the `levelset` that this names. The result may be
    /// empty.
    pub(crate) fn read_mod(directory: &Path) -> Result<Self> {
        // In an SDLPoP installation, `SDLPoP.ini` contains the user's preferences and is not part of the level set.
        let is_installation = directory.join("prince").is_file();
        let ini_path = dos_path::find_ignoring_case(directory, Ini::GAME_FILE_NAME).filter(|_| !is_installation);
        let set = Self::read_mod_files(directory)?;
        let Some(ini) = ini_path.map(|path| Ini::from_source(&Source::Disk(path))).transpose()? else { return Ok(set) };
        let mut set = match Self::read_named_mod(&ini)? {
            Some(mut named_mod) => {
                named_mod.sprites.0 = set.sprites.0.clone().into_iter().chain(named_mod.sprites.0).collect();
                named_mod.with_fallback(Some(&set))
            }
            None => set,
        };
        set.ini_files.push(ini);
        Ok(set)
    }

    /// Reads the mod that the `levelset` key of `ini` names. Returns `None` if it names no mod.
    pub(crate) fn read_named_mod(ini: &Ini) -> Result<Option<Self>> {
        let Some(relative_path) = ini.get_mod_directory() else { return Ok(None) };
        let directory =
            dos_path::find_ignoring_case(&ini.path.with_file_name("."), &relative_path).filter(|path| path.is_dir());
        let directory = directory.with_context(|| {
            format!("{}: `levelset` directory not found: {}", ini.path.display(), relative_path.display())
        })?;
        Self::read_mod_files(&directory).map(Some)
    }

    /// Reads the levels of a mod `directory`, and its sprite sizes, DOS executable and `mod.ini`. Ignores `SDLPoP.ini`.
    fn read_mod_files(directory: &Path) -> Result<Self> {
        let sprites = sprites::read_changed_sprites(directory)?;
        let ini = dos_path::find_ignoring_case(directory, Ini::MOD_FILE_NAME)
            .map(|path| Ini::from_source(&Source::Disk(path)))
            .transpose()?;
        let set = Self::find_in_directory(directory)?.unwrap_or_else(|| Self::from_levels(directory, []));
        Ok(Self { ini_files: read_dos_executable(directory)?.into_iter().chain(ini).collect(), sprites, ..set })
    }

    /// Reads only the levels of a game or mod `directory`: from the paths that SDLPoP uses, or else from `LEVELS/`
    /// or `directory` itself. Returns `None` if there are none.
    pub fn find_in_directory(directory: &Path) -> Result<Option<Self>> {
        let resource_directory = dos_path::find_resource_directory(directory, "LEVELS");
        let read_directory = |path: PathBuf| Self::read_unpacked_levels(&path).transpose();
        let Some(archive_path) = dos_path::find_archive(directory, "LEVELS") else {
            let paths = [resource_directory, dos_path::find_ignoring_case(directory, "LEVELS"), Some(directory.into())];
            return paths.into_iter().flatten().find_map(read_directory).transpose();
        };
        let unpacked_set = resource_directory.and_then(read_directory).transpose()?;
        Ok(Some(Self::from_path(&archive_path)?.with_fallback(unpacked_set.as_ref())))
    }

    /// Reads the level files in `directory`. Returns `None` if there are none. XML omits some bytes of a level, so a
    /// binary file has priority over it.
    fn read_unpacked_levels(directory: &Path) -> Result<Option<Self>> {
        let is_binary = |file: &Source| {
            parse_bin_file_name(file.get_path()).is_some()
                || file.has_extension("plv")
                || parse_raw_file_name(file.get_path()).is_some() && is_raw_level(file)
        };
        let is_xml = |file: &Source| {
            file.has_extension("xml") && file.parse_text(|it| Ok(xml::has_level_tag(it))).unwrap_or(true)
        };
        let xml_set = Self::read_matching_files(directory, is_xml)?;
        Ok(Self::read_matching_files(directory, is_binary)?.map(|set| set.with_fallback(xml_set.as_ref())).or(xml_set))
    }

    fn read_matching_files(directory: &Path, is_level_file: impl Fn(&Source) -> bool) -> Result<Option<Self>> {
        let mut files: Vec<(Source, NumberedLevel)> = Vec::new();
        for file in dos_path::list_entries(directory).into_iter().map(Source::Disk).filter(is_level_file) {
            let level = NumberedLevel::from_source(&file)?;
            match files.iter().find(|(_, other_level)| other_level.number == level.number) {
                Some((_, other_level)) if *other_level == level => {}
                Some((other_file, _)) => {
                    bail!("{other_file} and {file} are both level {} but differ; remove one", level.number.0)
                }
                None => files.push((file, level)),
            }
        }
        let levels = files.iter().map(|(_, numbered)| (numbered.number, numbered.level));
        Ok((!files.is_empty()).then(|| Self::from_levels(directory, levels)))
    }

    /// Creates a set without `.ini` files. Of several `levels` with the same number, the first is used.
    pub(crate) fn from_levels(path: &Path, levels: impl IntoIterator<Item = (LevelNumber, Level)>) -> Self {
        let mut set = Self {
            path: path.to_owned(),
            levels: Box::new([None; LevelNumber::COUNT]),
            ini_files: Vec::new(),
            sprites: ChangedSprites::default(),
        };
        levels.into_iter().for_each(|(number, level)| set.insert_if_absent(number, level));
        set
    }

    fn insert_if_absent(&mut self, number: LevelNumber, level: Level) {
        self.levels[usize::from(number.0)].get_or_insert(level);
    }

    /// Parses the `bytes` of a `LEVELS.DAT`.
    pub(crate) fn from_archive(path: &Path, bytes: &[u8]) -> Result<Self> {
        let mut set = Self::from_levels(path, []);
        for (id, bytes) in dat::parse_archive(bytes)? {
            if let Some(number) = dat::get_level_number(id).filter(|&number| set.level(number).is_none()) {
                set.insert_if_absent(number, parse_level_bytes(bytes).with_context(|| format!("level {}", number.0))?);
            }
        }
        ensure!(set.iter_numbers().next().is_some(), "the DAT archive contains no level (resource ids 2000 to 2015)");
        Ok(set)
    }

    /// Encodes the levels as a `LEVELS.DAT`.
    pub fn encode_archive(&self) -> Vec<u8> {
        dat::encode_archive(
            self.iter_levels().map(|(number, level)| (dat::FIRST_LEVEL_RESOURCE_ID + number.0, &level.as_bytes()[..])),
        )
    }

    /// Fills in the missing levels from `fallback`.
    #[must_use]
    pub fn with_fallback(mut self, fallback: Option<&Self>) -> Self {
        fallback
            .into_iter()
            .flat_map(Self::iter_levels)
            .for_each(|(number, level)| self.insert_if_absent(number, *level));
        self
    }

    pub fn iter_levels(&self) -> impl Iterator<Item = (LevelNumber, &Level)> {
        (0..).zip(self.levels.iter()).filter_map(|(number, level)| Some((LevelNumber(number), level.as_ref()?)))
    }

    pub fn iter_numbers(&self) -> impl Iterator<Item = LevelNumber> + use<> {
        self.iter_levels().map(|(number, _)| number).collect::<Vec<_>>().into_iter()
    }

    /// Returns the default rules with the options and sprite sizes of the set applied.
    pub fn get_rules(&self) -> Rules {
        Rules {
            sprite_sizes: self.sprites.intern_table(),
            ..Options::default().with_ini_files(&self.ini_files).get_rules()
        }
    }

    /// Returns whether the set has an `.ini` file, or a level or sprite size that differs from the original.
    pub fn is_mod(&self) -> bool {
        !self.ini_files.is_empty()
            || !self.sprites.0.is_empty()
            || self.iter_levels().any(|(number, level)| !is_original_level(number, level))
    }
}

impl LevelSet for LevelFiles {
    fn level(&self, number: LevelNumber) -> Option<&Level> {
        self.levels.level(number)
    }
}

impl fmt::Debug for LevelFiles {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("LevelFiles").field(&self.path).finish()
    }
}
