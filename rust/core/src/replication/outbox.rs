//! One tick's messages, as packets for each target.

use std::collections::BTreeMap;

use super::scene::Peer;
use crate::net::packet::{Message, Writer};

/// Packets to send in this order.
#[derive(Debug)]
pub struct Parcel {
    pub target: Peer,
    pub is_reliable: bool,
    pub packets: Vec<Vec<u8>>,
}

#[derive(Debug, Default)]
pub(super) struct Outbox {
    /// By target, the reliable and the unreliable.
    writers: [BTreeMap<Peer, Writer>; 2],
    restarts: u16,
    finished: Vec<Parcel>,
}

impl Outbox {
    /// Each packet has one count of restarts.
    pub fn set_restarts(&mut self, restarts: u16) {
        if std::mem::replace(&mut self.restarts, restarts) != restarts {
            self.finish();
        }
    }

    #[inline]
    pub fn post(&mut self, target: Peer, is_reliable: bool, id: u32, message: &Message) {
        let writer = self.writers[usize::from(!is_reliable)].entry(target);
        writer.or_insert_with(|| Writer::new(self.restarts)).push(id, message);
    }

    /// The reliable ones come first.
    pub fn take(&mut self) -> Vec<Parcel> {
        self.finish();
        self.finished.sort_by_key(|parcel| !parcel.is_reliable);
        std::mem::take(&mut self.finished)
    }

    fn finish(&mut self) {
        for (writers, is_reliable) in
            std::mem::take(&mut self.writers).into_iter().zip([true, false])
        {
            let parcel = |(target, writer): (_, Writer)| Parcel {
                target,
                is_reliable,
                packets: writer.finish(),
            };
            self.finished.extend(writers.into_iter().map(parcel));
        }
    }
}
