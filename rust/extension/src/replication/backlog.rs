//! The way of a tick's packets into the multiplayer peer.
//!
//! Reliable packets go first, and in order. A WebSocket drops whatever does not fit its queue, so
//! there they wait for room, and it is snapshots that are left out.

use std::collections::{BTreeMap, VecDeque};

use godot::classes::multiplayer_peer::TransferMode;
use godot::classes::{MultiplayerPeer, SceneMultiplayer};
use godot::prelude::*;
use smooth_core::replication::{EVERYONE, Parcel, Peer, SERVER};

/// The most bytes that wait for one peer. Beyond that it is cheaper to start over.
const LONGEST_BACKLOG: usize = 8 << 20;

#[derive(Default)]
pub struct Backlog {
    waiting: BTreeMap<Peer, VecDeque<Vec<u8>>>,
    /// Counts the ticks since a queue was first full.
    turn: u64,
}

/// What did not go as it should.
#[derive(Default)]
pub struct Trouble {
    /// The peers whose queue was full.
    pub full: Vec<Peer>,
    /// Those that have lost reliable packets by it.
    pub cut_off: Vec<Peer>,
}

impl Backlog {
    /// Sends to those that `peers` gives, which is asked anew each time, since sending may run a script.
    pub fn flush(
        &mut self,
        api: &mut Gd<SceneMultiplayer>,
        parcels: Vec<Parcel>,
        peers: impl Fn() -> Vec<Peer>,
    ) -> Trouble {
        let (reliable, unreliable): (Vec<_>, _) =
            parcels.into_iter().partition(|it| it.is_reliable);
        let mut trouble = Trouble::default();
        for Parcel { target, packets, .. } in reliable {
            self.waiting.entry(target).or_default().extend(packets);
        }
        self.waiting.retain(|&target, backlog| {
            if !peers().contains(&target) {
                return false;
            }
            let sent = send(api, target, backlog.iter(), TransferMode::RELIABLE);
            backlog.drain(..sent);
            let too_long = backlog.iter().map(Vec::len).sum::<usize>() > LONGEST_BACKLOG;
            trouble.cut_off.extend(too_long.then_some(target));
            !backlog.is_empty() && !too_long
        });
        for Parcel { target, mut packets, .. } in unreliable {
            // So that it is not always the same bodies that are left out.
            let first = (self.turn.wrapping_mul(0x9E37_79B9) >> 16) as usize % packets.len();
            packets.rotate_left(first);
            let mut targets = peers();
            targets.retain(|&peer| target == EVERYONE || target == peer);
            // A client uploads once, for the server to pass on. One that has a single peer must
            // not ask for that, since a server that hides its peers refuses.
            if targets.len() > 1 && api.get_unique_id() != SERVER {
                targets = vec![EVERYONE];
            }
            for target in targets {
                if send(api, target, packets.iter(), TransferMode::UNRELIABLE) < packets.len() {
                    trouble.full.push(target);
                }
            }
        }
        self.turn += u64::from(self.turn > 0 || !trouble.full.is_empty());
        trouble
    }
}

/// Returns how many of the packets there was room for.
fn send<'a>(
    api: &mut Gd<SceneMultiplayer>,
    target: Peer,
    packets: impl Iterator<Item = &'a Vec<u8>>,
    mode: TransferMode,
) -> usize {
    let mut socket = api.get_multiplayer_peer().and_then(|peer| web_socket(peer, target));
    let mut sent = 0;
    for packet in packets {
        if socket.as_mut().is_some_and(|socket| !has_room(socket, packet.len())) {
            break;
        }
        api.send_bytes_ex(&PackedByteArray::from(&packet[..])).id(target).mode(mode).done();
        sent += 1;
    }
    sent
}

/// The socket that leads to `target`. It is called by name, as an engine may lack the class.
fn web_socket(mut peer: Gd<MultiplayerPeer>, target: Peer) -> Option<Gd<Object>> {
    if !peer.is_class("WebSocketMultiplayerPeer") {
        return None;
    }
    let next_hop = if peer.get_unique_id() == SERVER { target } else { SERVER };
    peer.call("get_peer", &[next_hop.to_variant()]).try_to().ok()
}

/// Half of the queue is left to the game's own packets.
fn has_room(socket: &mut Gd<Object>, bytes: usize) -> bool {
    let [queued, size] = ["get_current_outbound_buffered_amount", "get_outbound_buffer_size"]
        .map(|method| socket.call(method, &[]).try_to::<u32>().unwrap_or(0) as usize);
    queued == 0 || size == 0 || queued + bytes <= size / 2
}
