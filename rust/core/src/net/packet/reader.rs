//! Reads the messages of a packet, up to the first that is broken.
//!
//! Each that it gives is within this format's bounds, and each value has passed [`variant::check`].

use super::rounding::{SPIN_BITS, SPIN_STEP, from_steps};
use super::*;
use crate::net::bits::BitReader;
use crate::net::codec::take;
use crate::net::snapshot::{CUTS_BITS, LARGEST_TIME};
use crate::net::variant;

#[derive(Debug)]
pub struct Reader<'a> {
    /// The sender's count of restarts.
    pub restarts: u16,
    bits: BitReader<'a>,
    id: u32,
    time: f64,
    layout: Layout,
}

/// `None` for a packet that is not ours.
pub fn read(packet: &[u8]) -> Option<Result<Reader<'_>, Dropped>> {
    packet.strip_prefix(&MAGIC).map(read_state)
}

pub fn read_state(mut bytes: &[u8]) -> Result<Reader<'_>, Dropped> {
    if take(&mut bytes)? != [VERSION] {
        return Err(Dropped::UnknownFormat);
    }
    let restarts = u16::from_le_bytes(take(&mut bytes)?);
    Ok(Reader {
        restarts,
        bits: BitReader::new(bytes),
        id: 0,
        time: 0.0,
        layout: Layout::default(),
    })
}

impl Iterator for Reader<'_> {
    type Item = Result<(u32, Message), Dropped>;

    #[inline]
    fn next(&mut self) -> Option<Self::Item> {
        if self.bits.is_finished() {
            return None;
        }
        Some(self.message().inspect_err(|_| self.bits = BitReader::default()))
    }
}

impl Reader<'_> {
    #[inline]
    fn message(&mut self) -> Result<(u32, Message), Dropped> {
        let mut input = None;
        loop {
            if self.bits.flag()? {
                let (id, pose) = (self.id()?, self.pose()?);
                return Ok((
                    id,
                    input.map_or(Message::Pose(pose), |it| Message::Outcome(it, pose)),
                ));
            }
            match self.bits.take(3)? {
                INPUT => input = Some(self.bits.take(32)?),
                TIME => self.time()?,
                LAYOUT => self.layout()?,
                VALUE => return Ok((self.id()?, self.value()?)),
                BIND => return Ok((self.id()?, Message::Bind(self.binding()?))),
                UNBIND => return Ok((self.id()?, Message::Unbind)),
                REQUEST => return Ok((self.id()?, Message::Request)),
                VIEWERS => return Ok((self.id()?, self.viewers()?)),
                _ => return Err(Dropped::UnknownFormat),
            }
        }
    }

    #[inline]
    fn id(&mut self) -> Result<u32, Dropped> {
        let id = (self.id + 1).checked_add_signed(unzigzag(self.bits.count()?));
        self.id = id.filter(|&id| id <= LAST_ID).ok_or(Dropped::UnknownFormat)?;
        Ok(self.id)
    }

    fn time(&mut self) -> Result<(), Dropped> {
        self.time = self.bits.double()?;
        if self.time.abs() < LARGEST_TIME { Ok(()) } else { Err(Dropped::NotFinite) }
    }

    fn layout(&mut self) -> Result<(), Dropped> {
        let Layout { flags, shifts, frame, precision, interval } = &mut self.layout;
        for byte in [flags, shifts, frame] {
            if self.bits.flag()? {
                *byte = self.bits.take(8)? as u8;
            }
        }
        for (number, most) in [(precision, f32::MAX), (interval, LONGEST_INTERVAL)] {
            if self.bits.flag()? {
                *number = f32::from_bits(self.bits.take(32)?);
            }
            if !(0.0..=most).contains(number) {
                return Err(Dropped::NotFinite);
            }
        }
        Ok(())
    }

    #[inline]
    fn pose(&mut self) -> Result<WirePose, Dropped> {
        let (layout, bits) = (self.layout, &mut self.bits);
        let mut record = Record::blank(self.time, layout.flags, bits.take(CUTS_BITS)? as u8)?;
        let [position, spin, end] = record.ends();
        let (rounded, width) = if layout.precision > 0.0 { (spin, bits.take(5)?) } else { (0, 0) };
        for (index, number) in record.numbers[..end].iter_mut().enumerate() {
            *number = if index >= rounded {
                f32::from_bits(bits.take(32)?)
            } else if index >= position {
                from_steps(unzigzag(bits.take(SPIN_BITS)?), SPIN_STEP)
            } else {
                from_steps(unzigzag(bits.take(width)?), layout.precision)
            };
        }
        Ok(WirePose { layout, record })
    }

    fn value(&mut self) -> Result<Message, Dropped> {
        let index = self.bits.count()?;
        let lead = self.bits.count()?.checked_sub(1);
        let lead = lead.map_or(f32::INFINITY, |units| units as f32 * LEAD_UNIT);
        let bytes = self.bits.bytes(variant::LARGEST)?;
        variant::check(&bytes)?;
        Ok(Message::Value(index, Key { time: self.time, lead, bytes: bytes.into() }))
    }

    fn binding(&mut self) -> Result<Binding, Dropped> {
        let (path, properties) = (self.path()?, self.bits.take(16)? as u16);
        let frame = Frame(self.bits.take(8)? as u8);
        let reference = match self.bits.take(2)? {
            0 => Reference::World,
            1 => Reference::Parent,
            2 => Reference::Node(self.path()?),
            _ => return Err(Dropped::UnknownFormat),
        };
        Ok(Binding { path, frame, reference, properties })
    }

    /// No node's name holds a colon or a NUL, and the engine would complain of a path that did.
    fn path(&mut self) -> Result<String, Dropped> {
        let path = String::from_utf8(self.bits.bytes(LONGEST_PATH)?).ok();
        path.filter(|path| !path.contains([':', '\0'])).ok_or(Dropped::UnknownFormat)
    }

    fn viewers(&mut self) -> Result<Message, Dropped> {
        let Some(count) = self.bits.count()?.checked_sub(1) else {
            return Ok(Message::Viewers(None));
        };
        if count as usize > MOST_PEERS {
            return Err(Dropped::TooLarge);
        }
        let peers: Result<_, _> =
            (0..count).map(|_| self.bits.take(32).map(u32::cast_signed)).collect();
        Ok(Message::Viewers(Some(peers?)))
    }
}
