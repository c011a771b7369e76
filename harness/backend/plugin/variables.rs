//! Reads the variables that a subject lists as its fields.

use anyhow::{Context, Result, ensure};
use bytemuck::Zeroable;
use popdiff_port::Level;

use crate::frame::{Field, FieldSet, Values, decode_integer};

/// The name of the variable that holds the bytes of the level.
pub const LEVEL_NAME: &str = "level";

/// The memory of a subject.
pub trait ReadMemory {
    type Address: Copy;

    /// Copies the variable at `address`, which has the size of `output`.
    fn read_bytes(&self, address: Self::Address, output: &mut [u8]);
}

struct Variable<A> {
    field: Field,
    address: A,
    size: usize,
}

/// A subject's variables, at addresses of type `A`.
pub struct Variables<A> {
    variables: Vec<Variable<A>>,
    level: Option<A>,
}

impl<A> Default for Variables<A> {
    fn default() -> Self {
        Self { variables: Vec::new(), level: None }
    }
}

impl<A: Copy> Variables<A> {
    /// Returns the size of SDLPoP's variable `name`, which is a column or [`LEVEL_NAME`].
    pub fn get_default_size(name: &str) -> Result<usize> {
        if name == LEVEL_NAME { Ok(Level::SIZE) } else { Ok(Field::from_name(name)?.get_byte_range().len()) }
    }

    /// Binds `name`, which is a column or [`LEVEL_NAME`], to the `size` bytes at `address`.
    pub fn add_variable(&mut self, name: &str, address: A, size: usize) -> Result<()> {
        let field = (name != LEVEL_NAME).then(|| Field::from_name(name)).transpose()?;
        let is_size_valid = match field {
            Some(field) if field.is_array() => field.set_bytes(&mut Values::zeroed(), &vec![0; size.min(256)]).is_ok(),
            Some(_) => matches!(size, 1 | 2 | 4 | 8),
            None => size == Level::SIZE,
        };
        ensure!(is_size_valid, "`{name}` cannot have {size} bytes. SDLPoP's has {}", Self::get_default_size(name)?);
        ensure!(!self.contains(name), "`{name}` is listed twice");
        match field {
            Some(field) => self.variables.push(Variable { field, address, size }),
            None => self.level = Some(address),
        }
        Ok(())
    }

    pub fn contains(&self, name: &str) -> bool {
        name == LEVEL_NAME && self.level.is_some()
            || self.variables.iter().any(|variable| variable.field.get_name().eq_ignore_ascii_case(name))
    }

    pub fn get_fields(&self) -> FieldSet {
        let hashes = self.level.iter().flat_map(|_| [Field::TILES_HASH, Field::POSTS_HASH]);
        self.variables.iter().map(|variable| variable.field).chain(hashes).collect()
    }

    /// Copies the value of each variable but the level to `values`.
    #[inline]
    pub fn capture_values(&self, memory: &impl ReadMemory<Address = A>, values: &mut Values) -> Result<()> {
        for &Variable { field, address, size } in &self.variables {
            let output = &mut bytemuck::bytes_of_mut(values)[field.get_byte_range()];
            if size == output.len() {
                memory.read_bytes(address, output);
            } else if field.is_array() {
                let (used, unused) = output.split_at_mut(size);
                memory.read_bytes(address, used);
                unused.fill(0);
            } else {
                let bytes = &mut [0; 8][..size];
                memory.read_bytes(address, bytes);
                // A wider variable must have a value that fits. A narrower one has the signedness of the field.
                let number = decode_integer(bytes, field.is_signed() || size > output.len());
                field.set_integer(values, number).with_context(|| format!("`{}` is {number}", field.get_name()))?;
            }
        }
        Ok(())
    }

    /// Copies the level to `level`. Returns `false` if it is not one of the variables.
    #[inline]
    pub fn capture_level(&self, memory: &impl ReadMemory<Address = A>, level: &mut [u8; Level::SIZE]) -> bool {
        self.level.map(|address| memory.read_bytes(address, level)).is_some()
    }
}
