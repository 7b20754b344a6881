//! What one peer may cost us. docs/network-format.md states the amounts.

/// Bytes that are read in a second, and at once.
const BYTES: [f64; 2] = [16e6, 32e6];
/// Whole states that are sent on request in a second, and at once.
const STATES: [f64; 2] = [0.5, 2.0];
/// A request for one body costs its share of a whole state, of at least this many bodies.
const FEWEST_BODIES: usize = 1000;

/// Refills at a rate, up to a size.
#[derive(Clone, Copy, Debug)]
struct Bucket {
    rate_and_size: [f64; 2],
    spent: f64,
    at: f64,
}

impl Bucket {
    fn new(rate_and_size: [f64; 2]) -> Self {
        Self { rate_and_size, spent: 0.0, at: f64::NEG_INFINITY }
    }

    fn take(&mut self, amount: f64, now: f64) -> bool {
        let [rate, size] = self.rate_and_size;
        self.spent = (self.spent - rate * (now - self.at).max(0.0)).max(0.0);
        self.at = now;
        let fits = self.spent + amount <= size;
        self.spent += if fits { amount } else { 0.0 };
        fits
    }
}

/// Nothing is lost by a refusal: whichever side has missed something gets the whole state later.
#[derive(Clone, Copy, Debug)]
pub struct Budget {
    bytes: Bucket,
    states: Bucket,
    is_owed_state: bool,
    has_skipped: bool,
}

impl Default for Budget {
    fn default() -> Self {
        let (bytes, states) = (Bucket::new(BYTES), Bucket::new(STATES));
        Self { bytes, states, is_owed_state: false, has_skipped: false }
    }
}

impl Budget {
    /// Whether to read a packet.
    pub fn admits_packet(&mut self, length: usize, now: f64) -> bool {
        let admits = self.bytes.take(length as f64, now);
        self.has_skipped |= !admits;
        admits
    }

    /// Whether to answer now. `bodies` is how many we send.
    pub fn admits_request(&mut self, is_for_all: bool, bodies: usize, now: f64) -> bool {
        let cost = if is_for_all { 1.0 } else { 1.0 / bodies.max(FEWEST_BODIES) as f64 };
        self.is_owed_state = self.is_owed_state || !self.states.take(cost, now);
        !self.is_owed_state
    }

    /// Whether it is time to send the whole state, in place of the answers that were refused.
    pub fn take_owed_state(&mut self, now: f64) -> bool {
        let is_due = self.is_owed_state && self.states.take(1.0, now);
        self.is_owed_state &= !is_due;
        is_due
    }

    /// Whether it is time to ask for the peer's whole state, in place of the packets that were not read.
    pub fn take_skipped(&mut self, now: f64) -> bool {
        let is_due = self.has_skipped && self.bytes.take(BYTES[0], now);
        self.has_skipped &= !is_due;
        is_due
    }
}
