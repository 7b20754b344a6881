//! The values of the properties that travel with a body's pose.

use crate::net::packet::{self, Message};
use crate::net::values::{Guess, Key, Shown, ValueRecorder, ValueTrack};

/// A property's value in the engine's bytes, and whether there is a way to it from the last.
/// `None` if it could not be read.
pub type Reading<'a> = Option<(&'a [u8], bool)>;

#[derive(Debug)]
pub(super) struct Values {
    checksum: u16,
    recorders: Vec<ValueRecorder>,
    tracks: Vec<ValueTrack>,
    /// The clock's epoch that the tracks' times belong to.
    epoch: u32,
    /// What playback has reached, and the body has not been given yet.
    shown: Vec<(usize, Shown)>,
}

impl Values {
    pub fn new(paths: &[String]) -> Self {
        Self {
            checksum: packet::checksum(&paths.join("\n")),
            recorders: paths.iter().map(|_| ValueRecorder::default()).collect(),
            tracks: paths.iter().map(|_| ValueTrack::default()).collect(),
            epoch: 0,
            shown: Vec::new(),
        }
    }

    pub fn checksum(&self) -> u16 {
        self.checksum
    }

    pub fn record<'a>(
        &mut self,
        time: f64,
        is_cut: bool,
        readings: impl Iterator<Item = Reading<'a>>,
    ) {
        for (recorder, reading) in self.recorders.iter_mut().zip(readings) {
            reading.inspect(|(bytes, blends)| recorder.sample(time, bytes, *blends && !is_cut));
        }
    }

    pub fn has_news(&self, is_due: bool) -> bool {
        self.recorders.iter().any(|recorder| recorder.has_news(is_due))
    }

    /// What goes out after this tick's sample, and whether it has to go reliably.
    pub fn outgoing(&mut self, is_due: bool) -> impl Iterator<Item = (Message, bool)> {
        (0..).zip(&mut self.recorders).filter_map(move |(index, recorder)| {
            recorder
                .outgoing(is_due)
                .map(|(key, is_reliable)| (Message::Value(index, key), is_reliable))
        })
    }

    pub fn latest(&self) -> impl Iterator<Item = Message> {
        let each = (0..).zip(&self.recorders);
        each.filter_map(|(index, recorder)| Some(Message::Value(index, recorder.latest()?.clone())))
    }

    /// Each latest value after the steps that led to it.
    pub fn recent(&self) -> impl Iterator<Item = Message> {
        (0..).zip(&self.recorders).flat_map(|(index, recorder)| {
            recorder.recent().map(move |key| Message::Value(index, key.clone()))
        })
    }

    pub fn receive(&mut self, epoch: u32, index: u32, key: Key) {
        self.follow(epoch);
        if let Some(track) = self.tracks.get_mut(index as usize) {
            track.receive(key);
        }
    }

    pub fn play(&mut self, epoch: u32, time: Option<f64>, guess: Option<Guess>) {
        self.follow(epoch);
        for (index, track) in self.tracks.iter_mut().enumerate() {
            time.inspect(|&time| track.play(time, guess, |shown| self.shown.push((index, shown))));
        }
    }

    pub fn has_shown(&self) -> bool {
        !self.shown.is_empty()
    }

    pub fn take_shown(&mut self) -> Vec<(usize, Shown)> {
        std::mem::take(&mut self.shown)
    }

    /// Forgets what was sent, and shows what was received and is still waiting.
    pub fn restart(&mut self) {
        self.recorders.fill_with(ValueRecorder::default);
        for (index, track) in self.tracks.iter_mut().enumerate() {
            track.flush(|shown| self.shown.push((index, shown)));
        }
    }

    fn follow(&mut self, epoch: u32) {
        if std::mem::replace(&mut self.epoch, epoch) != epoch {
            self.restart();
        }
    }
}
