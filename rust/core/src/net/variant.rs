//! Checks a value in the engine's binary serialisation, before the engine gets to see it.
//!
//! What passes is plain, finite data of bounded size and nesting. It holds no object, so decoding
//! it loads and creates nothing, and it is well formed, so the engine prints no error about it.

use super::Dropped;
use super::codec::take;

/// The most bytes of one value.
pub const LARGEST: usize = 16 * 1024;

/// The most arrays and dictionaries inside one another.
pub const DEEPEST: u32 = 8;

/// The engine's numbers for the types that need more than [`shape`] can say.
const NIL: u32 = 0;
const NODE_PATH: u32 = 22;
const DICTIONARY: u32 = 27;
const ARRAY: u32 = 28;

/// In a header: its numbers take eight bytes each.
const WIDE: u32 = 1 << 16;

/// In a container's header, for its elements: they are of a built-in type, which follows.
const TYPED: u32 = 1;

#[derive(Clone, Copy)]
enum Element {
    /// So many bytes, of which any will do.
    Opaque(usize),
    /// So many numbers of four bytes, or of eight.
    Floats(usize),
    Doubles(usize),
    Text,
}

/// What a type is made of, and whether it is a counted run of that.
fn shape(kind: u32, wide: bool) -> Result<(Element, bool), Dropped> {
    use Element::{Doubles, Floats, Opaque, Text};
    let reals = |count| if wide { Doubles(count) } else { Floats(count) };
    Ok(match kind {
        NIL => (Opaque(0), false),
        1 => (Opaque(4), false),                        // bool
        2 => (Opaque(if wide { 8 } else { 4 }), false), // int
        3 => (reals(1), false),                         // float
        4 | 21 => (Text, false),                        // String, StringName
        5 => (reals(2), false),                         // Vector2
        6 => (Opaque(8), false),                        // Vector2i
        7 | 12 | 14 | 15 => (reals(4), false),          // Rect2, Vector4, Plane, Quaternion
        8 | 13 => (Opaque(16), false),                  // Rect2i, Vector4i
        9 => (reals(3), false),                         // Vector3
        10 => (Opaque(12), false),                      // Vector3i
        11 | 16 => (reals(6), false),                   // Transform2D, AABB
        17 => (reals(9), false),                        // Basis
        18 => (reals(12), false),                       // Transform3D
        19 => (reals(16), false),                       // Projection
        20 => (Floats(4), false),                       // Color
        29 => (Opaque(1), true),                        // PackedByteArray
        30 => (Opaque(4), true),                        // PackedInt32Array
        31 => (Opaque(8), true),                        // PackedInt64Array
        32 => (Floats(1), true),                        // PackedFloat32Array
        33 => (Doubles(1), true),                       // PackedFloat64Array
        34 => (Text, true),                             // PackedStringArray
        35 => (reals(2), true),                         // PackedVector2Array
        36 => (reals(3), true),                         // PackedVector3Array
        37 => (Floats(4), true),                        // PackedColorArray
        38 => (reals(4), true),                         // PackedVector4Array
        23..=26 => return Err(Dropped::NotData),        // RID, Object, Callable, Signal
        _ => return Err(Dropped::UnknownFormat),
    })
}

pub fn check(mut bytes: &[u8]) -> Result<(), Dropped> {
    if bytes.len() > LARGEST {
        return Err(Dropped::TooLarge);
    }
    value(&mut bytes, NIL, 0)?;
    if bytes.is_empty() { Ok(()) } else { Err(Dropped::WrongLength) }
}

/// Passes over one value, which has to be of the `expected` type unless that is [`NIL`].
fn value(bytes: &mut &[u8], expected: u32, depth: u32) -> Result<(), Dropped> {
    let header = word(bytes)?;
    let kind = header & 0xFF;
    if expected != NIL && kind != expected {
        return Err(Dropped::UnknownFormat);
    }
    match kind {
        ARRAY => container(bytes, &[header >> 16], depth),
        DICTIONARY => container(bytes, &[header >> 16, header >> 18], depth),
        NODE_PATH => node_path(bytes),
        _ => {
            let (element, is_run) = shape(kind, header & WIDE != 0)?;
            let count = if is_run { count(bytes)? } else { 1 };
            elements(bytes, element, count)
        }
    }
}

/// `typings` has two bits for each value of an entry.
fn container(bytes: &mut &[u8], typings: &[u32], depth: u32) -> Result<(), Dropped> {
    if depth >= DEEPEST {
        return Err(Dropped::TooLarge);
    }
    let mut kinds = [NIL; 2];
    for (kind, typing) in kinds.iter_mut().zip(typings) {
        *kind = match typing & 3 {
            0 => NIL,
            TYPED => word(bytes)?,
            _ => return Err(Dropped::NotData),
        };
        if !matches!(*kind, ARRAY | DICTIONARY | NODE_PATH) {
            shape(*kind, false)?;
        }
    }
    for _ in 0..count(bytes)? {
        kinds[..typings.len()].iter().try_for_each(|&kind| value(bytes, kind, depth + 1))?;
    }
    Ok(())
}

fn node_path(bytes: &mut &[u8]) -> Result<(), Dropped> {
    let names = word(bytes)?.checked_sub(1 << 31).ok_or(Dropped::UnknownFormat)?;
    let subnames = count(bytes)?;
    if word(bytes)? > 1 || names as usize > LARGEST {
        return Err(Dropped::UnknownFormat);
    }
    elements(bytes, Element::Text, names as usize + subnames)
}

fn elements(bytes: &mut &[u8], element: Element, count: usize) -> Result<(), Dropped> {
    let finite = match element {
        Element::Opaque(size) => return padded(bytes, size * count).map(drop),
        Element::Floats(each) => {
            let (numbers, _) = padded(bytes, 4 * each * count)?.as_chunks();
            numbers.iter().all(|number| f32::from_le_bytes(*number).is_finite())
        }
        Element::Doubles(each) => {
            let (numbers, _) = padded(bytes, 8 * each * count)?.as_chunks();
            numbers.iter().all(|number| f64::from_le_bytes(*number).is_finite())
        }
        Element::Text => return (0..count).try_for_each(|_| text(bytes)),
    };
    if finite { Ok(()) } else { Err(Dropped::NotFinite) }
}

fn text(bytes: &mut &[u8]) -> Result<(), Dropped> {
    let length = count(bytes)?;
    str::from_utf8(padded(bytes, length)?).map(drop).map_err(|_| Dropped::UnknownFormat)
}

/// Takes `length` bytes, and passes over those that fill the last word.
fn padded<'a>(bytes: &mut &'a [u8], length: usize) -> Result<&'a [u8], Dropped> {
    let taken = bytes.split_off(..length.next_multiple_of(4)).ok_or(Dropped::WrongLength)?;
    Ok(&taken[..length])
}

fn count(bytes: &mut &[u8]) -> Result<usize, Dropped> {
    let count = word(bytes)? as usize;
    if count <= LARGEST { Ok(count) } else { Err(Dropped::TooLarge) }
}

fn word(bytes: &mut &[u8]) -> Result<u32, Dropped> {
    take(bytes).map(u32::from_le_bytes)
}
