//! Transmits a buffer of fixed size as the chunks that changed since its previous version.
//!
//! A delta is a list of entries, followed by the index `0xFFFF`. An entry is a chunk's index as a
//! little-endian `u16`, followed by the chunk's bytes. Every chunk but the last has [`CHUNK_SIZE`] bytes.
//!
//! ```
//! use sdlpop_sys::delta::{apply_delta, encode_delta};
//!
//! let (mut sent, mut received, mut current) = ([0; 200], [0; 200], [0; 200]);
//! current[70] = 1;
//!
//! let mut delta = Vec::new();
//! encode_delta(&mut sent, &current, |bytes| delta.extend_from_slice(bytes));
//! apply_delta(&mut received, &mut delta.as_slice(), |range| assert_eq!(range, 64..128))?;
//! assert_eq!(received, current);
//! # Ok::<(), std::io::Error>(())
//! ```

use std::io::{self, BufRead, ErrorKind};
use std::ops::Range;

/// The size of a chunk in bytes.
pub const CHUNK_SIZE: usize = 64;
/// The index that terminates a delta.
const END_INDEX: u16 = u16::MAX;
/// The number of chunks that one `memcmp` compares before any is compared alone. A level then has three
/// groups, and most frames change only modifiers, which are almost all in the second.
const GROUP_LENGTH: usize = 12;

/// Passes to `write` the delta from `previous` to `current`, and makes `previous` equal to `current`.
///
/// # Panics
/// If the buffers differ in length, or have more than 65,535 chunks.
#[inline]
pub fn encode_delta(previous: &mut [u8], current: &[u8], mut write: impl FnMut(&[u8])) {
    assert_valid_lengths(previous, current);
    let (previous_chunks, previous_tail) = previous.as_chunks_mut::<CHUNK_SIZE>();
    let (current_chunks, current_tail) = current.as_chunks::<CHUNK_SIZE>();
    let groups = previous_chunks.chunks_mut(GROUP_LENGTH).zip(current_chunks.chunks(GROUP_LENGTH));
    for (group_index, (previous_group, current_group)) in groups.enumerate() {
        if previous_group.as_flattened() == current_group.as_flattened() {
            continue;
        }
        for (index, (previous_chunk, current_chunk)) in previous_group.iter_mut().zip(current_group).enumerate() {
            if has_difference(previous_chunk, current_chunk) {
                *previous_chunk = *current_chunk;
                write_entry(group_index * GROUP_LENGTH + index, current_chunk, &mut write);
            }
        }
    }
    if has_difference(previous_tail, current_tail) {
        previous_tail.copy_from_slice(current_tail);
        write_entry(current_chunks.len(), current_tail, &mut write);
    }
    write(&END_INDEX.to_le_bytes());
}

/// Like [`encode_delta`], but includes every chunk, for a receiver whose buffer is unknown.
pub fn encode_all_chunks(previous: &mut [u8], current: &[u8], mut write: impl FnMut(&[u8])) {
    assert_valid_lengths(previous, current);
    previous.copy_from_slice(current);
    for (index, chunk) in current.chunks(CHUNK_SIZE).enumerate() {
        write_entry(index, chunk, &mut write);
    }
    write(&END_INDEX.to_le_bytes());
}

/// Reads one delta from `input` into `buffer`, and calls `on_change` with the byte range of each chunk in it.
///
/// # Errors
/// [`ErrorKind::InvalidData`] for a chunk outside `buffer`, [`ErrorKind::UnexpectedEof`] for a truncated
/// delta, and any error of `input`. `buffer` may then be partly updated.
#[inline]
pub fn apply_delta(
    buffer: &mut [u8],
    input: &mut impl BufRead,
    mut on_change: impl FnMut(Range<usize>),
) -> io::Result<()> {
    let length = buffer.len();
    loop {
        let mut index = [0; 2];
        read_array(input, &mut index)?;
        let index = u16::from_le_bytes(index);
        if index == END_INDEX {
            return Ok(());
        }
        let start = usize::from(index) * CHUNK_SIZE;
        if start >= length {
            return Err(make_index_error(index, length));
        }
        match buffer[start..].first_chunk_mut::<CHUNK_SIZE>() {
            Some(chunk) => read_array(input, chunk)?,
            None => input.read_exact(&mut buffer[start..])?,
        }
        on_change(start..length.min(start + CHUNK_SIZE));
    }
}

#[inline]
fn assert_valid_lengths(previous: &[u8], current: &[u8]) {
    assert_eq!(previous.len(), current.len(), "`previous` and `current` differ in length");
    assert!(current.len() <= usize::from(END_INDEX) * CHUNK_SIZE, "the buffer has more than {END_INDEX} chunks");
}

/// Compares inline, which is faster than a call of `memcmp` for one chunk.
#[inline(always)]
fn has_difference(left: &[u8], right: &[u8]) -> bool {
    left.iter().zip(right).fold(0, |bits, (left, right)| bits | (left ^ right)) != 0
}

#[inline(always)]
fn write_entry(index: usize, chunk: &[u8], write: &mut impl FnMut(&[u8])) {
    write(&(index as u16).to_le_bytes());
    write(chunk);
}

/// `read_exact` with a copy of constant size if `input` has buffered enough bytes.
#[inline(always)]
fn read_array<const N: usize>(input: &mut impl BufRead, array: &mut [u8; N]) -> io::Result<()> {
    match input.fill_buf()?.first_chunk() {
        Some(bytes) => {
            *array = *bytes;
            input.consume(N);
            Ok(())
        }
        None => input.read_exact(array),
    }
}

#[cold]
fn make_index_error(index: u16, buffer_length: usize) -> io::Error {
    let chunk_count = buffer_length.div_ceil(CHUNK_SIZE);
    io::Error::new(ErrorKind::InvalidData, format!("chunk index {index} is not below {chunk_count}"))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn encode_to_vec(previous: &mut [u8], current: &[u8]) -> Vec<u8> {
        let mut delta = Vec::new();
        encode_delta(previous, current, |bytes| delta.extend_from_slice(bytes));
        delta
    }

    #[test]
    fn a_changed_byte_transmits_only_its_chunk() {
        for length in [1, 63, 64, 65, 768, 769, 2305, 20_000] {
            let (mut sent, mut received, mut current) = (vec![0; length], vec![0; length], vec![0; length]);
            for offset in (0..length).step_by(1 + length / 3000) {
                current[offset] = 1;
                let (delta, mut ranges) = (encode_to_vec(&mut sent, &current), Vec::new());
                apply_delta(&mut received, &mut delta.as_slice(), |range| ranges.push(range)).unwrap();
                let start = offset - offset % CHUNK_SIZE;
                assert_eq!(ranges, std::slice::from_ref(&(start..length.min(start + CHUNK_SIZE))));
                assert!(received == current && sent == current, "offset {offset} of {length}");
            }
        }
    }

    #[test]
    fn equal_buffers_give_an_empty_delta() {
        assert_eq!(encode_to_vec(&mut [7; 130], &[7; 130]), END_INDEX.to_le_bytes());
        assert_eq!(encode_to_vec(&mut [], &[]), END_INDEX.to_le_bytes());
    }

    #[test]
    fn all_chunks_overwrite_any_buffer_through_a_small_reader() {
        let current: [u8; 200] = std::array::from_fn(|offset| offset as u8);
        let (mut sent, mut received, mut stream) = (current, [9; 200], Vec::new());
        encode_all_chunks(&mut sent, &current, |bytes| stream.extend_from_slice(bytes));
        stream.push(42);
        let mut input = io::BufReader::with_capacity(7, stream.as_slice());
        apply_delta(&mut received, &mut input, drop).unwrap();
        assert_eq!((received, input.fill_buf().unwrap()), (current, &[42][..]));
    }

    #[test]
    fn a_truncated_delta_is_an_error() {
        let delta = encode_to_vec(&mut [0; 70], &[1; 70]);
        for length in 0..delta.len() {
            let error = apply_delta(&mut [0; 70], &mut &delta[..length], drop).unwrap_err();
            assert_eq!(error.kind(), ErrorKind::UnexpectedEof);
        }
    }

    #[test]
    fn a_chunk_outside_the_buffer_is_an_error() {
        let delta = encode_to_vec(&mut [0; 192], &[1; 192]);
        let error = apply_delta(&mut [0; 128], &mut delta.as_slice(), drop).unwrap_err();
        assert_eq!(error.to_string(), "chunk index 2 is not below 2");
    }
}
