//! Bodies whose poses are in the space of other synchronized bodies, as crew on a ship.

use super::network::Network;
use super::scene::{Peer, Scene};
use super::table::Table;
use crate::net::{Frame, Velocity};
use crate::world::{Key, KeySet};
use crate::{Affine, Pose, Rotation, Space};

/// Ends the search where bodies are relative to each other in a circle.
const DEEPEST: u32 = 8;

/// A moment to which synchronized bodies are taken back. What is not synchronized is where it is now.
#[derive(Clone, Copy)]
pub(super) enum Moment {
    Now,
    /// A time of this node's sender, for the bodies that have the same sender.
    Sent(Key, f64),
    /// So many seconds before the last frame, for the bodies that are played back.
    DrawnAgo(f32),
}

pub(super) struct Riding<'a, S: Space, T: Scene<S>> {
    pub table: &'a mut Table<S, T>,
    pub network: &'a mut Network,
}

impl<S: Space, T: Scene<S>> Riding<'_, S, T> {
    /// Where one of a node's frames was at a moment.
    pub fn global_at(&mut self, node: Key, frame: Frame, moment: Moment) -> Option<S::Affine> {
        self.global_within(
            node,
            frame,
            moment,
            if matches!(moment, Moment::Now) { 0 } else { DEEPEST },
        )
    }

    /// The map from one of a node's frames to another at a moment.
    pub fn map_at(
        &mut self,
        node: Key,
        from: Frame,
        to: Frame,
        moment: Moment,
    ) -> Option<S::Affine> {
        if self.table.stream(node)?.0.frames.are_same(from, to) {
            return Some(S::Affine::IDENTITY);
        }
        self.global_at(node, from, moment)?.relative_to(&self.global_at(node, to, moment)?)
    }

    /// The riders in an order in which each comes after those that carry it.
    pub fn order(&mut self, riders: &[Key]) -> Vec<Key> {
        let (mut left, mut order) = (riders.iter().copied().collect(), Vec::new());
        riders.iter().for_each(|&rider| self.add_after_carriers(rider, &mut left, &mut order));
        order
    }

    /// Hides what is left of a step from one frame to another, if playback has just made one.
    pub fn finish_crossing(&mut self, node: Key) -> Option<()> {
        let track = self.table.stream(node)?.0.replica.track()?;
        let (frame, (left, age)) = (track.frame(), track.crossing()?);
        let by = self.map_at(node, left, frame, Moment::DrawnAgo(age as f32));
        self.table.stream(node)?.0.replica.track().map(|track| track.finish_crossing(by))
    }

    fn add_after_carriers(&mut self, rider: Key, left: &mut KeySet, order: &mut Vec<Key>) {
        let Some((stream, _)) = self.table.stream(rider).filter(|_| left.remove(&rider)) else {
            return;
        };
        let (frame, crossing) =
            (stream.frame(), stream.replica.track().and_then(|it| it.crossing()));
        let frames = [frame, crossing.map_or(frame, |(left, _)| left), Frame::PARENT];
        for node in frames.map(|frame| stream.frames.node(frame)) {
            self.movers(node).into_iter().for_each(|it| self.add_after_carriers(it, left, order));
        }
        order.push(rider);
    }

    /// The SmoothSync nodes of all that moves a node, the nearest first.
    fn movers(&self, node: Option<Key>) -> Vec<Key> {
        self.table.scene.lineage(node).flat_map(|body| self.network.bodies.nodes_on(body)).collect()
    }

    fn global_within(
        &mut self,
        node: Key,
        frame: Frame,
        moment: Moment,
        depth: u32,
    ) -> Option<S::Affine> {
        let (stream, scene) = self.table.stream(node)?;
        let (reference, now) = (stream.frames.node(frame), stream.frames.global(scene, frame)?);
        let movers = if depth == 0 { Vec::new() } else { self.movers(reference) };
        let then = movers.into_iter().find_map(|mover| {
            let (pose, frame) = self.pose_at(mover, moment)?;
            let beneath =
                now.relative_to(&self.table.scene.global(self.table.seat(mover)?.0.key)?)?;
            Some(self.global_within(mover, frame, moment, depth - 1)? * pose.affine() * beneath)
        });
        Some(then.unwrap_or(now))
    }

    fn pose_at(&mut self, mover: Key, moment: Moment) -> Option<(Pose<S>, Frame)> {
        match moment {
            Moment::Now => None,
            Moment::Sent(asker, time) => {
                let clock = self.table.stream(asker)?.0.clock(&mut self.network.clocks).clone();
                let is_same_peer =
                    self.sender(asker).is_some_and(|it| Some(it) == self.sender(mover));
                let stream = self.table.stream(mover)?.0;
                (is_same_peer || stream.known_clock() == Some(&clock))
                    .then(|| stream.sample(&mut self.network.clocks, time))?
            }
            Moment::DrawnAgo(seconds) => {
                let is_held = self.table.seat(mover)?.1.hold.is_held();
                let track = self.table.stream(mover)?.0.replica.track().filter(|_| is_held)?;
                let (pose, Velocity { linear, angular }) = track.last_motion()?;
                let (position, rotation) =
                    (pose.position - linear * seconds, pose.rotation.turned(angular * -seconds));
                Some((Pose { position, rotation, ..pose }, track.frame()))
            }
        }
    }

    /// The authority of a node that replicates.
    fn sender(&mut self, node: Key) -> Option<Peer> {
        let replicates = self.table.stream(node)?.0.settings().replicate;
        self.table.scene.authority(&self.table.seat(node)?.0.handle).filter(|_| replicates)
    }
}
