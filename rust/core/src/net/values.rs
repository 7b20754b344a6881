//! A property's values over time: which to send, and which to show.
//!
//! A value is its bytes here. One that can be blended goes out on the pose's schedule while it
//! changes, and once more, reliably, when it has stopped. Any other goes out reliably at each
//! change, and playback shows each of those once, in order, however late it comes.

use std::collections::VecDeque;
use std::sync::Arc;

use super::packet;
pub use super::packet::Key;
use super::snapshot::SAME_INSTANT;

/// Motion that began longer ago than this many seconds has no beginning worth telling.
const LONGEST_LEAD: f64 = 1.0;

/// The most keys that wait for playback, and the most past steps that a `state` repeats.
const CAPACITY: usize = 512;
const REPEATED: usize = 16;

/// A larger value would be fragmented, and lost whole with any of its fragments.
const LARGEST_UNRELIABLE: usize = packet::LARGEST - 100;

#[derive(Debug, Default)]
pub struct ValueRecorder {
    /// The value as of its last change.
    latest: Option<Key>,
    sampled_at: f64,
    /// When the present motion began.
    began: f64,
    progress: Progress,
    /// The steps of the last second, but for the latest.
    steps: VecDeque<Key>,
}

/// How far the latest value has come.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
enum Progress {
    #[default]
    Unsent,
    Sent,
    Delivered,
}

impl ValueRecorder {
    /// Takes this tick's value, which `blends` if there is a way to it from the last.
    pub fn sample(&mut self, time: f64, bytes: &[u8], blends: bool) {
        let before = std::mem::replace(&mut self.sampled_at, time);
        if time < before {
            *self = Self { sampled_at: time, ..Self::default() };
        }
        if self.latest.as_ref().is_some_and(|latest| *latest.bytes == *bytes) {
            return;
        }
        // A second change in one tick must not pass for a copy of the first.
        let after = |old: &Key| time.max(old.time + 2.0 * SAME_INSTANT);
        let time = self.latest.as_ref().map_or(time, after);
        match self.latest.take() {
            Some(old) if blends => {
                if old.time < before && self.progress != Progress::Unsent {
                    self.began = before;
                }
            }
            old => {
                self.began = time;
                self.steps.extend(old);
                self.steps.drain(..self.steps.len().saturating_sub(REPEATED));
            }
        }
        let lead = time - self.began;
        let lead = if lead > LONGEST_LEAD { f32::INFINITY } else { lead as f32 };
        self.latest = Some(Key { time, lead, bytes: bytes.into() });
        self.progress = Progress::Unsent;
    }

    /// Whether [`Self::outgoing`] has something to send.
    pub fn has_news(&self, due: bool) -> bool {
        self.progress != Progress::Delivered
            && self.latest.as_ref().is_some_and(|it| due || it.lead == 0.0)
    }

    /// What goes out after this tick's sample, and whether it has to go reliably.
    pub fn outgoing(&mut self, due: bool) -> Option<(Key, bool)> {
        let latest = self.latest.as_ref().filter(|_| self.has_news(due))?;
        let is_step = latest.lead == 0.0;
        let reliable =
            is_step || self.progress == Progress::Sent || latest.bytes.len() > LARGEST_UNRELIABLE;
        self.progress = if reliable { Progress::Delivered } else { Progress::Sent };
        Some((latest.clone(), reliable))
    }

    pub fn latest(&self) -> Option<&Key> {
        self.latest.as_ref()
    }

    /// The latest value after the steps that led to it, for a transport that may lose any packet.
    pub fn recent(&self) -> impl Iterator<Item = &Key> {
        let is_recent = |step: &&Key| step.time > self.sampled_at - LONGEST_LEAD;
        self.steps.iter().filter(is_recent).chain(&self.latest)
    }
}

/// A pose is extrapolated from its snapshot of `since`, by so many `seconds`.
#[derive(Clone, Copy, Debug)]
pub struct Guess {
    pub since: f64,
    pub seconds: f32,
}

/// What to set a property to.
#[derive(Clone, Debug, PartialEq)]
pub enum Shown {
    Exactly(Arc<[u8]>),
    /// So far along from one value to the next. Beyond 1 it is a guess.
    Between(Arc<[u8]>, Arc<[u8]>, f32),
}

#[derive(Debug, Default)]
pub struct ValueTrack {
    /// The last key that playback has passed.
    reached: Option<Key>,
    /// The one before that.
    earlier: Option<Key>,
    /// Whether a guess was shown last.
    has_guessed: bool,
    /// In time order, and all after `reached`.
    ahead: VecDeque<Key>,
}

impl ValueTrack {
    /// Takes in a key, unless a later one has been shown or it is here already.
    pub fn receive(&mut self, key: Key) {
        let index = self.ahead.partition_point(|other| other.time < key.time + SAME_INSTANT);
        let before = index.checked_sub(1).map(|index| &self.ahead[index]).or(self.reached.as_ref());
        if before.is_none_or(|before| before.time < key.time - SAME_INSTANT) {
            self.ahead.insert(index, key);
            self.ahead.drain(..self.ahead.len().saturating_sub(CAPACITY));
        }
    }

    /// Hands `show` what has changed up to `time`, in order. The first value is shown at once. While
    /// the pose is guessed, so is a value that was on its way when that was last heard of.
    pub fn play(&mut self, time: f64, guess: Option<Guess>, mut show: impl FnMut(Shown)) {
        let is_wrong = std::mem::take(&mut self.has_guessed);
        let mut unshown = self.reached.as_ref().filter(|_| is_wrong).map(|key| key.bytes.clone());
        while let Some(key) =
            self.ahead.pop_front_if(|key| key.time <= time || self.reached.is_none())
        {
            unshown = Some(key.bytes.clone());
            if key.lead == 0.0 {
                unshown.take().map(Shown::Exactly).into_iter().for_each(&mut show);
            }
            self.earlier = self.reached.replace(key);
        }
        if let (Some(from), Some(to)) = (&self.reached, self.ahead.front()) {
            let start = from.time.max(to.time - f64::from(to.lead));
            if time > start {
                let share = ((time - start) / (to.time - start)) as f32;
                return show(Shown::Between(from.bytes.clone(), to.bytes.clone(), share));
            }
        }
        let guessed = guess.and_then(|guess| self.guessed(guess));
        self.has_guessed = guessed.is_some();
        guessed.or(unshown.map(Shown::Exactly)).into_iter().for_each(show);
    }

    fn guessed(&self, Guess { since, seconds }: Guess) -> Option<Shown> {
        let (from, to) = (self.earlier.as_ref()?, self.reached.as_ref()?);
        let span = (to.time - from.time).min(to.lead.into());
        let was_moving = self.ahead.is_empty() && (to.time - since).abs() < SAME_INSTANT;
        (was_moving && span > SAME_INSTANT && seconds > 0.0).then(|| {
            Shown::Between(from.bytes.clone(), to.bytes.clone(), 1.0 + seconds / span as f32)
        })
    }

    /// Shows all that is waiting, and forgets the sender's time.
    pub fn flush(&mut self, show: impl FnMut(Shown)) {
        self.play(f64::INFINITY, None, show);
        (self.reached, self.earlier) = (None, None);
    }
}
