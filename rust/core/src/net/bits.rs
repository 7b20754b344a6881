//! Numbers of any width, packed from the lowest bit of the first byte upward.
//!
//! A read past the end, or of a number that is too large, is an error and never a panic.

use super::Dropped;

#[derive(Debug, Default)]
pub(super) struct BitWriter {
    bytes: Vec<u8>,
    /// Fewer than 32 bits that are not in `bytes` yet.
    pending: u64,
    pending_bits: u32,
}

impl BitWriter {
    pub fn with_capacity(bytes: usize) -> Self {
        Self { bytes: Vec::with_capacity(bytes), ..Self::default() }
    }

    /// The length in bytes, were it finished now.
    pub fn len(&self) -> usize {
        self.bytes.len() + self.pending_bits.div_ceil(8) as usize
    }

    /// Writes the lowest `width` bits of `value`, at most 32.
    #[inline]
    pub fn put(&mut self, value: u32, width: u32) {
        self.pending |= (u64::from(value) & ((1 << width) - 1)) << self.pending_bits;
        self.pending_bits += width;
        if self.pending_bits >= 32 {
            self.bytes.extend((self.pending as u32).to_le_bytes());
            self.pending >>= 32;
            self.pending_bits -= 32;
        }
    }

    #[inline]
    pub fn flag(&mut self, on: bool) {
        self.put(on.into(), 1);
    }

    /// An exponential Golomb code, in which 0 takes one bit. `value` is below `u32::MAX`.
    #[inline]
    pub fn count(&mut self, value: u32) {
        let width = (value + 1).ilog2();
        self.put(1 << width, width + 1);
        self.put(value + 1, width);
    }

    pub fn double(&mut self, value: f64) {
        self.put(value.to_bits() as u32, 32);
        self.put((value.to_bits() >> 32) as u32, 32);
    }

    pub fn bytes(&mut self, bytes: &[u8]) {
        self.count(bytes.len() as u32);
        bytes.iter().for_each(|&byte| self.put(byte.into(), 8));
    }

    /// Pads with zeros to a whole byte.
    pub fn finish(mut self) -> Vec<u8> {
        self.bytes.extend(&self.pending.to_le_bytes()[..self.pending_bits.div_ceil(8) as usize]);
        self.bytes
    }
}

#[derive(Debug, Default)]
pub(super) struct BitReader<'a> {
    bytes: &'a [u8],
    position: usize,
}

impl<'a> BitReader<'a> {
    pub fn new(bytes: &'a [u8]) -> Self {
        Self { bytes, position: 0 }
    }

    /// Whether nothing but padding is left.
    #[inline]
    pub fn is_finished(&self) -> bool {
        self.left() < 8 && self.peek() == 0
    }

    #[inline]
    pub fn take(&mut self, width: u32) -> Result<u32, Dropped> {
        if self.left() < width as usize {
            return Err(Dropped::WrongLength);
        }
        let value = self.peek() & ((1 << width) - 1);
        self.position += width as usize;
        Ok(value as u32)
    }

    #[inline]
    pub fn flag(&mut self) -> Result<bool, Dropped> {
        Ok(self.take(1)? == 1)
    }

    #[inline]
    pub fn count(&mut self) -> Result<u32, Dropped> {
        let width = self.peek().trailing_zeros();
        if width > 31 {
            return Err(Dropped::WrongLength);
        }
        self.take(width + 1)?;
        Ok(((1 << width) | self.take(width)?) - 1)
    }

    pub fn double(&mut self) -> Result<f64, Dropped> {
        Ok(f64::from_bits(u64::from(self.take(32)?) | u64::from(self.take(32)?) << 32))
    }

    pub fn bytes(&mut self, most: usize) -> Result<Vec<u8>, Dropped> {
        let length = self.count()? as usize;
        if length > most {
            return Err(Dropped::TooLarge);
        }
        (0..length).map(|_| Ok(self.take(8)? as u8)).collect()
    }

    #[inline]
    fn left(&self) -> usize {
        self.bytes.len() * 8 - self.position
    }

    /// At least the next 57 bits, with zeros past the end.
    #[inline]
    fn peek(&self) -> u64 {
        let rest = &self.bytes[self.position / 8..];
        let word = rest.first_chunk().copied().unwrap_or_else(|| {
            let mut padded = [0; 8];
            padded[..rest.len()].copy_from_slice(rest);
            padded
        });
        u64::from_le_bytes(word) >> (self.position % 8)
    }
}
