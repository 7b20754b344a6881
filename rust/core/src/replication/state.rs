//! Snapshots that the game carries itself: `state`, and pushed poses.
//!
//! A `state` stands alone, since any other may be lost. It is of version 1 unless a setting needs
//! version 2, and both are always read.

use super::clocks::Clocks;
use super::scene::Scene;
use super::stream::Stream;
use crate::net::packet::{self, Binding, Message, Reference, WirePose, Writer};
use crate::net::{Dropped, Frame, Snapshot, Velocity, codec};
use crate::world::Key;
use crate::{Pose, Space, is_usable};

/// The one body of a `state`.
const ID: u32 = 1;

/// A pose from a server that is not Godot, in the parent's space.
#[derive(Clone, Copy, Debug)]
pub struct Push<S: Space> {
    pub time: f64,
    pub transform: S::Affine,
    pub velocity: Option<Velocity<S>>,
    pub is_teleport: bool,
}

pub(super) fn push<S: Space>(
    stream: &mut Stream<S>,
    clocks: &mut Clocks,
    push: Push<S>,
) -> Result<(), Dropped> {
    let Push { time, transform, velocity, is_teleport: cut } = push;
    if !is_usable(&transform) {
        return Err(Dropped::NotFinite);
    }
    let newest = stream.replica.track().and_then(|track| track.newest());
    let pose = Pose::near(&transform, &newest.map_or(Pose::IDENTITY, |last| last.pose));
    let cuts = newest.map_or(0, |last| last.cuts);
    stream.receive(clocks, Snapshot { velocity, cuts, cut, ..Snapshot::new(time, pose) })
}

/// The latest sample or, on a receiver, the newest snapshot.
pub(super) fn write<S: Space>(
    stream: &mut Stream<S>,
    scene: &impl Scene<S>,
    clocks: &mut Clocks,
    body: Option<Key>,
) -> Option<Vec<u8>> {
    let interval = stream.settings().schedule(clocks.tick()).interval;
    let mut snapshot = match stream.replica.recorder() {
        Some(recorder) => recorder.snapshot(interval)?,
        None => stream.current_track(clocks)?.newest()?,
    };
    if let Some(assigned) = &stream.assigned_state {
        return Some(assigned.to_vec());
    }
    let (settings, is_local) = (stream.settings(), stream.frames.is_parent(snapshot.frame));
    let needs_binding = !is_local || stream.values.is_some();
    if !needs_binding && settings.relative_to.is_none() && settings.precision == 0.0 {
        let mut bytes = Vec::new();
        codec::encode(&snapshot, &mut bytes);
        return Some(bytes);
    }
    let path = || scene.path_to(body?, stream.frames.node(snapshot.frame)?);
    let reference =
        if is_local { Reference::Parent } else { path().map_or(Reference::World, Reference::Node) };
    let mut writer = Writer::for_state(clocks.restarts());
    snapshot.frame = Frame(0);
    if needs_binding {
        let (frame, properties) = (snapshot.frame, stream.checksum());
        writer.push(
            ID,
            &Message::Bind(Binding { path: String::new(), frame, reference, properties }),
        );
    }
    writer.push(ID, &Message::Pose(WirePose::new(&snapshot, settings.precision as f32)));
    stream.values.iter().flat_map(|values| values.recent()).for_each(|it| writer.push(ID, &it));
    Some(writer.finish().concat())
}

/// Returns whether the sender has the same list of properties, as far as it says.
pub(super) fn read<S: Space>(
    stream: &mut Stream<S>,
    scene: &impl Scene<S>,
    clocks: &mut Clocks,
    body: impl Fn() -> Option<Key>,
    bytes: &[u8],
) -> Result<bool, Dropped> {
    if bytes.first() != Some(&packet::VERSION) {
        stream.assigned_state = None;
        return stream.receive(clocks, codec::decode(bytes)?).map(|()| true);
    }
    let reader = packet::read_state(bytes)?;
    let restarts = reader.restarts;
    let (mut frame, mut is_same_list, mut time) = (Frame::PARENT, None, None);
    for (_, message) in reader.collect::<Result<Vec<_>, _>>()? {
        match message {
            Message::Bind(binding) => {
                is_same_list = Some(binding.properties == stream.checksum());
                frame = match binding.reference {
                    Reference::Parent => Frame::PARENT,
                    Reference::World => stream.frames.frame_of(None),
                    Reference::Node(path) => {
                        let find = |body| {
                            scene.node_at(body, &path).filter(|node| !scene.is_within(*node, body))
                        };
                        stream
                            .frames
                            .frame_of(Some(body().and_then(find).ok_or(Dropped::NoReference)?))
                    }
                };
            }
            Message::Pose(pose) => {
                let snapshot = Snapshot { frame, ..pose.snapshot(restarts)? };
                time = Some(snapshot.time);
                stream.receive(clocks, snapshot)?;
            }
            Message::Value(index, key) if is_same_list == Some(true) => {
                stream.receive_value(clocks, index, key, restarts);
            }
            _ => {}
        }
    }
    let time = time.ok_or(Dropped::WrongLength)?;
    if stream.replica.track().and_then(|track| track.newest()).is_some_and(|it| it.time == time) {
        stream.assigned_state = Some(bytes.into());
    }
    Ok(is_same_list != Some(false))
}
