//! Many nodes' snapshots in one datagram. docs/network-format.md is the specification.

use super::Dropped;
use super::codec::take;

/// Tells our packets from a game's own on the same connection.
pub const MAGIC: [u8; 4] = *b"\xF5SMO";

/// Stays below the usual MTU with the transport's own headers, so that no packet is fragmented.
const LARGEST: usize = 1200;

/// Names a node on every peer: the 64-bit FNV-1a hash of its path.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Address(u64);

impl Address {
    pub fn of(path: &str) -> Self {
        let step = |hash: u64, byte| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01B3);
        Self(path.bytes().fold(0xCBF2_9CE4_8422_2325, step))
    }
}

/// Adds an entry to the last of `packets`, or to a new one if that is full. An empty `state` asks
/// the node's authority for a snapshot.
pub fn append(packets: &mut Vec<Vec<u8>>, address: Address, state: &[u8]) {
    let length = u8::try_from(state.len()).expect("no snapshot takes more than 95 bytes");
    let size = size_of::<Address>() + 1 + state.len();
    if packets.last().is_none_or(|packet| packet.len() + size > LARGEST) {
        packets.push(MAGIC.to_vec());
    }
    if let Some(packet) = packets.last_mut() {
        packet.extend(address.0.to_le_bytes());
        packet.push(length);
        packet.extend(state);
    }
}

/// The entries of a packet, up to the first broken one. A packet that is not ours has none.
pub fn entries(packet: &[u8]) -> impl Iterator<Item = Result<(Address, &[u8]), Dropped>> {
    let mut rest = packet.strip_prefix(&MAGIC).unwrap_or_default();
    std::iter::from_fn(move || {
        (!rest.is_empty()).then(|| entry(&mut rest).inspect_err(|_| rest = &[]))
    })
}

fn entry<'a>(bytes: &mut &'a [u8]) -> Result<(Address, &'a [u8]), Dropped> {
    let address = Address(u64::from_le_bytes(take(bytes)?));
    let [length] = take(bytes)?;
    let state = bytes.split_off(..usize::from(length)).ok_or(Dropped::WrongLength)?;
    Ok((address, state))
}
