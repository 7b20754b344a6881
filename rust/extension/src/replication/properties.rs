//! The properties that travel with a body's pose.
//!
//! Getters and setters are scripts, so values are read before the stream is locked and written
//! after. Only bytes that [`variant::check`] has passed are sent or decoded.

use std::f64::consts::TAU;

use godot::global::{bytes_to_var, var_to_bytes};
use godot::prelude::*;
use smooth_core::Space;
use smooth_core::net::values::{Guess, Key, Shown, ValueRecorder, ValueTrack};
use smooth_core::net::{packet, variant};
use smooth_core::value::{Blendable, Form};

use super::stream::{SharedStream, Stream};
use super::{time, warnings};
use crate::engine::value::{to_blendable, to_variant};
use crate::engine::{find, lock};
use crate::sinks::property::write_variant;
use crate::sources::property::Property;

#[derive(Default)]
pub struct Properties {
    /// The user's array, which a script may change in place.
    pub list: Array<NodePath>,
    /// The list as the rest was made for it.
    known: Array<NodePath>,
    pub checksum: u16,
    pub recorders: Vec<ValueRecorder>,
    tracks: Vec<ValueTrack>,
    /// The clock's epoch that the tracks' times belong to.
    epoch: u32,
    /// What playback has reached, and the body has not been given yet.
    shown: Vec<(usize, Shown)>,
    /// Out on loan while scripts run.
    accessors: Vec<Accessor>,
}

struct Accessor {
    path: NodePath,
    property: Option<Property>,
    /// The last value that was read, if it can be blended.
    last: Option<Blendable>,
    warned: bool,
    /// The engine has failed to serialise it, and prints an error at each try.
    hopeless: bool,
}

impl Properties {
    pub fn is_empty(&self) -> bool {
        self.known.is_empty()
    }

    #[inline]
    pub fn has_shown(&self) -> bool {
        !self.shown.is_empty()
    }

    pub fn play(&mut self, epoch: u32, time: Option<f64>, guess: Option<Guess>) {
        self.follow(epoch);
        for (index, track) in self.tracks.iter_mut().enumerate() {
            time.inspect(|&time| track.play(time, guess, |shown| self.shown.push((index, shown))));
        }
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

impl<S: Space> Stream<S> {
    /// Follows a change of the list.
    pub fn refresh_properties(&mut self) {
        let Some(all) = self.properties.as_mut().filter(|all| all.list != all.known) else {
            return;
        };
        all.known = all.list.duplicate_shallow();
        let paths: Vec<_> = all.known.iter_shared().map(|path| path.to_string()).collect();
        all.checksum = if paths.is_empty() { 0 } else { packet::checksum(&paths.join("\n")) };
        all.recorders = paths.iter().map(|_| ValueRecorder::default()).collect();
        all.tracks = paths.iter().map(|_| ValueTrack::default()).collect();
        all.shown.clear();
        self.track.set_has_blended_values(false);
    }

    pub fn properties_checksum(&self) -> u16 {
        self.properties.as_ref().map_or(0, |all| all.checksum)
    }

    /// Takes in a value from a sender with the same list, and this count of restarts.
    pub fn receive_value(&mut self, index: u32, key: Key, restarts: u16) {
        let timeline = &mut *lock(&self.timeline);
        timeline.catch_up(time::now);
        let Some(all) = &mut self.properties else { return };
        if !timeline.clock.admit_restarts(restarts) {
            return;
        }
        if key.lead > 0.0 {
            self.track.set_has_blended_values(true);
            self.track.hear_stamp(&mut timeline.clock, key.time);
        }
        all.follow(timeline.clock.epoch());
        if let Some(track) = all.tracks.get_mut(index as usize) {
            track.receive(key);
        }
    }
}

/// Reads every property, and records it for `time`. May run a script.
pub fn record<S: Space>(stream: &SharedStream<S>, node: InstanceId, body: InstanceId, time: f64) {
    let read = |accessors: &mut [Accessor]| -> Vec<_> {
        accessors.iter_mut().map(|accessor| accessor.read(node, body)).collect()
    };
    let Some(values) = with_accessors(stream, read) else { return };
    let stream = &mut *lock(stream);
    let cut = stream.recorder.has_cut();
    for (recorder, value) in
        stream.properties.iter_mut().flat_map(|all| &mut all.recorders).zip(values)
    {
        value.inspect(|(bytes, blends)| recorder.sample(time, bytes.as_slice(), *blends && !cut));
    }
}

/// Sets the properties to what playback has reached. May run a script.
pub fn write<S: Space>(stream: &SharedStream<S>, node: InstanceId, body: InstanceId) {
    let shown = lock(stream).properties.as_mut().map(|all| std::mem::take(&mut all.shown));
    with_accessors(stream, |accessors| {
        for (index, shown) in shown.unwrap_or_default() {
            if let Some(property) = accessors.get_mut(index).and_then(|each| each.find(node, body))
            {
                let value = value_of(&shown, is_angle(property));
                write_variant(property, &value);
            }
        }
    });
}

/// Lends the accessors out, with the stream unlocked.
fn with_accessors<S: Space, R>(
    stream: &SharedStream<S>,
    work: impl FnOnce(&mut [Accessor]) -> R,
) -> Option<R> {
    let (mut accessors, paths) = {
        let mut stream = lock(stream);
        let all = stream.properties.as_mut()?;
        (std::mem::take(&mut all.accessors), all.known.clone())
    };
    if !accessors.iter().map(|accessor| accessor.path.clone()).eq(paths.iter_shared()) {
        let new =
            |path| Accessor { path, property: None, last: None, warned: false, hopeless: false };
        accessors = paths.iter_shared().map(new).collect();
    }
    let result = work(&mut accessors);
    let _displaced = lock(stream)
        .properties
        .as_mut()
        .map(|all| std::mem::replace(&mut all.accessors, accessors));
    Some(result)
}

impl Accessor {
    fn find(&mut self, node: InstanceId, body: InstanceId) -> Option<&mut Property> {
        // A node may have swapped the resource that holds it.
        self.property.take_if(|known| known.is_indirect() || !known.node().lookup_validity());
        if self.property.is_none() {
            match Property::find(&find(body)?, &self.path) {
                Ok(property) => self.property = Some(property),
                Err(problem) => self.warn(
                    node,
                    &format!("{problem}. Write it from the body, as in \"Head:rotation\""),
                ),
            }
        }
        self.property.as_mut()
    }

    /// The value's bytes, and whether there is a way to it from the last.
    fn read(&mut self, node: InstanceId, body: InstanceId) -> Option<(PackedByteArray, bool)> {
        if self.hopeless {
            return None;
        }
        let value = self.find(node, body)?.read()?;
        let bytes = var_to_bytes(&value);
        self.hopeless = bytes.is_empty();
        if let Err(why) = variant::check(bytes.as_slice()) {
            self.warn(node, &format!("is not sent: {why}"));
            return None;
        }
        let last = std::mem::replace(&mut self.last, to_blendable(&value));
        Some((bytes, last.zip(self.last.as_ref()).is_some_and(|(last, now)| last.matches(now))))
    }

    fn warn(&mut self, node: InstanceId, problem_and_cure: &str) {
        if !std::mem::replace(&mut self.warned, true) {
            warnings::warn_later(
                node,
                "properties",
                format!("\"{}\" {problem_and_cure}.", self.path),
            );
        }
    }
}

fn value_of(shown: &Shown, is_angle: bool) -> Variant {
    let decode = |bytes: &[u8]| bytes_to_var(&PackedByteArray::from(bytes));
    let (from, to, share) = match shown {
        Shown::Exactly(bytes) => return decode(bytes),
        Shown::Between(from, to, share) => (decode(from), decode(to), *share),
    };
    match (to_blendable(&from), to_blendable(&to)) {
        (Some(start), Some(end)) if start.matches(&end) => {
            let end = if is_angle { unwrapped(&start, end) } else { end };
            // A blend stops at its end, but goes back beyond its start.
            to_variant(&if share > 1.0 {
                end.blend(&start, 1.0 - share)
            } else {
                start.blend(&end, share)
            })
        }
        _ => from,
    }
}

/// Whether the property is in radians that wrap round.
fn is_angle(property: &Property) -> bool {
    ["rotation", "global_rotation"].iter().any(|&name| property.name == name)
}

/// Angles, with as many whole turns added as bring them nearest to `near`.
fn unwrapped(near: &Blendable, angles: Blendable) -> Blendable {
    let nearest = |near: f64, angle: f64| angle + TAU * ((near - angle) / TAU).round();
    match (near, angles) {
        (Blendable::Float(near), Blendable::Float(angle)) => {
            Blendable::Float(nearest(*near, angle))
        }
        (Blendable::Fixed(_, near), Blendable::Fixed(Form::Vector3, angles)) => {
            let each = |axis: usize| nearest(near[axis].into(), angles[axis].into()) as f32;
            Blendable::Fixed(Form::Vector3, std::array::from_fn(each))
        }
        (_, other) => other,
    }
}
