//! Writes messages into packets, in the order given. No message is split between two.

use super::rounding::{SPIN_BITS, SPIN_STEP, to_steps};
use super::*;
use crate::net::bits::BitWriter;
use crate::net::snapshot::CUTS_BITS;

/// More bytes than a time, a layout, an id and a message's fixed fields take together.
const OVERHEAD: usize = 32;

#[derive(Debug)]
pub struct Writer {
    restarts: u16,
    /// It makes one `state`, of any length.
    is_state: bool,
    finished: Vec<Vec<u8>>,
    open: Option<Open>,
}

/// A packet that is being written, and what its reader will know at this point.
#[derive(Debug)]
struct Open {
    bits: BitWriter,
    id: u32,
    time: f64,
    layout: Layout,
}

impl Writer {
    pub fn new(restarts: u16) -> Self {
        Self { restarts, is_state: false, finished: Vec::new(), open: None }
    }

    pub fn for_state(restarts: u16) -> Self {
        Self { is_state: true, ..Self::new(restarts) }
    }

    /// `id` is at most [`LAST_ID`].
    #[inline]
    pub fn push(&mut self, id: u32, message: &Message) {
        let open = self.room_for(OVERHEAD + payload_bytes(message));
        match message {
            Message::Pose(pose) => open.pose(id, pose),
            Message::Outcome(input, pose) => {
                open.bits.put(INPUT << 1, 4);
                open.bits.put(*input, 32);
                open.pose(id, pose);
            }
            Message::Value(index, key) => open.value(id, *index, key),
            Message::Bind(binding) => open.bind(id, binding),
            Message::Unbind => open.begin(UNBIND, id),
            Message::Request => open.begin(REQUEST, id),
            Message::Viewers(peers) => {
                open.begin(VIEWERS, id);
                open.bits.count(peers.as_ref().map_or(0, |peers| peers.len() as u32 + 1));
                peers.iter().flatten().for_each(|peer| open.bits.put(peer.cast_unsigned(), 32));
            }
        }
    }

    pub fn finish(mut self) -> Vec<Vec<u8>> {
        self.finished.extend(self.open.map(|open| open.bits.finish()));
        self.finished
    }

    #[inline]
    fn room_for(&mut self, bytes: usize) -> &mut Open {
        let is_full = |open: &mut Open| !self.is_state && open.bits.len() + bytes > LARGEST;
        self.finished.extend(self.open.take_if(is_full).map(|open| open.bits.finish()));
        self.open.get_or_insert_with(|| {
            let mut bits = BitWriter::with_capacity(LARGEST);
            if !self.is_state {
                bits.put(u32::from_le_bytes(MAGIC), 32);
            }
            bits.put(VERSION.into(), 8);
            bits.put(self.restarts.into(), 16);
            Open { bits, id: 0, time: 0.0, layout: Layout::default() }
        })
    }
}

#[inline]
fn payload_bytes(message: &Message) -> usize {
    match message {
        Message::Pose(pose) => 4 * pose.record.ends()[2],
        Message::Outcome(_, pose) => 5 + 4 * pose.record.ends()[2],
        Message::Value(_, key) => key.bytes.len(),
        Message::Bind(Binding { path, reference: Reference::Node(other), .. }) => {
            path.len() + other.len()
        }
        Message::Bind(binding) => binding.path.len(),
        Message::Viewers(peers) => 4 * peers.as_ref().map_or(0, Vec::len),
        Message::Unbind | Message::Request => 0,
    }
}

impl Open {
    #[inline]
    fn pose(&mut self, id: u32, WirePose { layout, record }: &WirePose) {
        self.set_time(record.time);
        if *layout != self.layout {
            self.set_layout(layout);
        }
        self.bits.flag(true);
        self.id(id);
        self.bits.put(record.cuts.into(), CUTS_BITS);
        let [position, spin, end] = record.ends();
        let mut exact = &record.numbers[..end];
        if layout.precision > 0.0 {
            let mut codes = [0; 3];
            for (code, &number) in codes.iter_mut().zip(&exact[..position]) {
                *code = zigzag(to_steps(number, layout.precision));
            }
            let width = 32 - (codes[0] | codes[1] | codes[2]).leading_zeros();
            self.bits.put(width, 5);
            codes[..position].iter().for_each(|&code| self.bits.put(code, width));
            for &number in &exact[position..spin] {
                self.bits.put(zigzag(to_steps(number, SPIN_STEP)), SPIN_BITS);
            }
            exact = &exact[spin..];
        }
        exact.iter().for_each(|number| self.bits.put(number.to_bits(), 32));
    }

    fn value(&mut self, id: u32, index: u32, key: &Key) {
        self.set_time(key.time);
        self.begin(VALUE, id);
        self.bits.count(index);
        self.bits.count(if key.lead.is_finite() {
            (key.lead / LEAD_UNIT).round() as u32 + 1
        } else {
            0
        });
        self.bits.bytes(&key.bytes);
    }

    fn bind(&mut self, id: u32, binding: &Binding) {
        self.begin(BIND, id);
        self.bits.bytes(binding.path.as_bytes());
        self.bits.put(binding.properties.into(), 16);
        self.bits.put(binding.frame.0.into(), 8);
        match &binding.reference {
            Reference::World => self.bits.put(0, 2),
            Reference::Parent => self.bits.put(1, 2),
            Reference::Node(path) => {
                self.bits.put(2, 2);
                self.bits.bytes(path.as_bytes());
            }
        }
    }

    #[inline]
    fn set_time(&mut self, time: f64) {
        if time.to_bits() != self.time.to_bits() {
            self.bits.put(TIME << 1, 4);
            self.bits.double(time);
            self.time = time;
        }
    }

    fn set_layout(&mut self, layout: &Layout) {
        let fields = |layout: &Layout| {
            let [flags, shifts, frame] = [layout.flags, layout.shifts, layout.frame].map(u32::from);
            [
                (flags, 8),
                (shifts, 8),
                (frame, 8),
                (layout.precision.to_bits(), 32),
                (layout.interval.to_bits(), 32),
            ]
        };
        self.bits.put(LAYOUT << 1, 4);
        for (old, new) in fields(&self.layout).into_iter().zip(fields(layout)) {
            self.bits.flag(old != new);
            if old != new {
                self.bits.put(new.0, new.1);
            }
        }
        self.layout = *layout;
    }

    fn begin(&mut self, kind: u32, id: u32) {
        self.bits.put(kind << 1, 4);
        self.id(id);
    }

    #[inline]
    fn id(&mut self, id: u32) {
        self.bits.count(zigzag(id.cast_signed() - self.id.cast_signed() - 1));
        self.id = id;
    }
}
