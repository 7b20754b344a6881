//! One tick's packets, and their way into the multiplayer peer.
//!
//! Reliable packets go first, and in order. A WebSocket drops whatever does not fit its queue, so
//! there they wait for room, and it is snapshots that are left out.

use std::collections::{BTreeMap, VecDeque};

use godot::classes::multiplayer_peer::TransferMode;
use godot::classes::{MultiplayerPeer, SceneMultiplayer};
use godot::prelude::*;
use smooth_core::net::packet::{Message, Writer};

use super::network::{EVERYONE, SERVER};
use super::time;

/// The most bytes that wait for one peer. Beyond that it is cheaper to start over.
const LONGEST_BACKLOG: usize = 8 << 20;

#[derive(Default)]
pub struct Outbox {
    /// By target, the unreliable and the reliable.
    writers: [BTreeMap<i32, Writer>; 2],
    backlogs: BTreeMap<i32, VecDeque<Vec<u8>>>,
    was_full: bool,
}

/// What did not go as it should.
#[derive(Default)]
pub struct Trouble {
    /// The peers whose queue was full.
    pub full: Vec<i32>,
    /// Those that have lost reliable packets by it.
    pub cut_off: Vec<i32>,
}

impl Outbox {
    #[inline]
    pub fn post(&mut self, target: i32, reliable: bool, id: u32, message: &Message) {
        let writer = self.writers[usize::from(reliable)].entry(target);
        writer.or_insert_with(|| Writer::new(time::restarts())).push(id, message);
    }

    pub fn is_empty(&self) -> bool {
        self.writers.iter().all(BTreeMap::is_empty) && self.backlogs.is_empty()
    }

    /// Sends to those that `peers` gives, which is asked anew each time, since sending may run a
    /// script. `turn` is any number that changes.
    pub fn flush(
        &mut self,
        api: &mut Gd<SceneMultiplayer>,
        peers: impl Fn() -> Vec<i32>,
        turn: u64,
    ) -> Trouble {
        let [unreliable, reliable] = std::mem::take(&mut self.writers);
        let mut trouble = Trouble::default();
        for (target, writer) in reliable {
            self.backlogs.entry(target).or_default().extend(writer.finish());
        }
        self.backlogs.retain(|&target, backlog| {
            if !peers().contains(&target) {
                return false;
            }
            let sent = send(api, target, backlog.iter(), TransferMode::RELIABLE);
            backlog.drain(..sent);
            let too_long = backlog.iter().map(Vec::len).sum::<usize>() > LONGEST_BACKLOG;
            trouble.cut_off.extend(too_long.then_some(target));
            !backlog.is_empty() && !too_long
        });
        for (target, writer) in unreliable {
            let mut packets = writer.finish();
            if self.was_full {
                // So that it is not always the same bodies that are left out.
                let first = (turn.wrapping_mul(0x9E37_79B9) >> 16) as usize % packets.len();
                packets.rotate_left(first);
            }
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
        self.was_full |= !trouble.full.is_empty();
        trouble
    }

    /// Takes over what was posted while this outbox was being flushed.
    pub fn resume_with(&mut self, newer: Self) {
        self.writers = newer.writers;
    }
}

/// Returns how many of the packets there was room for.
fn send<'a>(
    api: &mut Gd<SceneMultiplayer>,
    target: i32,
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
fn web_socket(mut peer: Gd<MultiplayerPeer>, target: i32) -> Option<Gd<Object>> {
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
