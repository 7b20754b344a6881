//! What a node has had from its authority, and when it asks or warns.
//!
//! Whenever it may have missed something that is not repeated, it asks for the whole present state.
//! If it gets nothing for a reason that can be seen, it says so.

use super::bindings::{BindingRef, Bound};
use super::effects::Problem;
use super::endpoint::Endpoint;
use super::scene::{Peer, Scene};
use super::turn::Turn;
use crate::Space;
use crate::net::packet::{Message, WirePose};
use crate::net::{Dropped, Frame, Snapshot};
use crate::world::Key;

/// Seconds in which a spawn or a level that is on its way will have come.
const PATIENCE: f64 = 3.0;

#[derive(Debug, Default)]
pub(super) struct Subscription {
    /// The sender's key of the last frame, and ours.
    last_frame: Option<(Frame, Frame)>,
    /// The checksum of our properties when the whole state last came. `None` if it is wanted.
    complete: Option<u16>,
    /// It has been asked for, or is on its way anyway.
    is_asked: bool,
    /// The last binding of each peer that has led here. Some may be gone by now.
    bindings: Vec<BindingRef>,
    /// The time since which nothing could be played.
    starved_since: Option<f64>,
}

impl Subscription {
    pub fn start_over(&mut self) {
        *self = Self { bindings: std::mem::take(&mut self.bindings), ..Self::default() };
    }

    /// Notes a binding that leads here. If that is news, returns whether its peer had one before.
    pub fn attach(
        &mut self,
        endpoint: &mut Endpoint,
        node: Key,
        binding: BindingRef,
    ) -> Option<bool> {
        if self.bindings.contains(&binding) {
            return None;
        }
        let earlier = self.bindings.iter().find(|old| old.peer == binding.peer).map(|old| old.id);
        endpoint.bound(binding, node)?.set_successor(earlier.is_some_and(|id| id != binding.id));
        self.bindings
            .retain(|old| old.peer != binding.peer && endpoint.bound(*old, node).is_some());
        self.bindings.reserve_exact(1);
        self.bindings.push(binding);
        Some(earlier.is_some())
    }

    pub fn detach(&mut self, endpoint: &mut Endpoint, node: Key) {
        for binding in self.bindings.drain(..) {
            endpoint.bound(binding, node).map(Bound::detach);
        }
    }

    pub fn bound<'a>(
        &self,
        endpoint: &'a mut Endpoint,
        node: Key,
        peer: Peer,
    ) -> Option<&'a mut Bound> {
        endpoint.bound(*self.bindings.iter().find(|it| it.peer == peer)?, node)
    }

    /// Takes a message from the authority, with its count of `restarts`.
    #[inline]
    pub fn take<S: Space, T: Scene<S>>(
        &mut self,
        turn: &mut Turn<S, T>,
        api: Key,
        binding: BindingRef,
        message: &Message,
        restarts: u16,
    ) {
        match message {
            Message::Pose(pose) => match self.take_pose(turn, api, binding, pose, restarts) {
                // An answer to a request repeats that tick's snapshot, and the clock deals with a
                // sender whose time has leapt.
                Ok(()) | Err(Dropped::Duplicate | Dropped::FarFuture) => {}
                Err(why) => turn.complain(Problem::BadSnapshot("replicate", why)),
            },
            Message::Outcome(input, pose) if turn.stream.input().is_some() => {
                if let Ok(truth) = pose.snapshot::<S>(restarts)
                    && let Some(frame) = self.own_frame(turn, api, binding, truth.frame)
                    && let Some(predictor) = turn.stream.replica.predictor()
                    && predictor.receive((*input, Snapshot { frame, ..truth }))
                {
                    turn.agenda.answered.push_back(turn.node);
                }
            }
            Message::Value(index, key) if turn.stream.plays() => {
                let bound = turn.network.endpoints.of(api).bound(binding, turn.node);
                if bound.is_some_and(|bound| bound.properties() == turn.stream.checksum()) {
                    turn.stream.receive_value(
                        &mut turn.network.clocks,
                        *index,
                        key.clone(),
                        restarts,
                    );
                }
            }
            Message::Bind(_) => {
                (self.last_frame, self.complete, self.is_asked) =
                    (None, Some(turn.stream.checksum()), true);
            }
            _ => {}
        }
    }

    /// A body at rest sends nothing by itself, and nor does a value. `is_lost` if the track has
    /// nothing that is of use.
    #[inline]
    pub fn ask_if_needed<S: Space, T: Scene<S>>(
        &mut self,
        turn: &mut Turn<S, T>,
        api: Key,
        authority: Peer,
        is_lost: bool,
    ) {
        if self.is_asked || (self.complete == Some(turn.stream.checksum()) && !is_lost) {
            return;
        }
        let endpoint = turn.network.endpoints.of(api);
        let Some(binding) = self.bound(endpoint, turn.node, authority).map(|it| it.name()) else {
            return endpoint.greet(authority);
        };
        if self.missing_reference(turn, api, binding).is_none() {
            turn.network.endpoints.of(api).post(&[authority], true, binding.id, &Message::Request);
            self.is_asked = true;
        }
    }

    /// Keeps the clock ready for this body, and warns of what keeps it from playing.
    pub fn review<S: Space, T: Scene<S>>(
        &mut self,
        turn: &mut Turn<S, T>,
        api: Key,
        authority: Peer,
    ) {
        let clocks = &mut turn.network.clocks;
        let (now, clock) = (clocks.tick().time, turn.stream.clock(clocks));
        let clock = &mut clocks.get(clock).clock;
        let Some(track) = turn.stream.replica.track() else { return };
        track.remind(clock);
        let is_astray = track.is_astray(clock);
        if clock.is_slipping() {
            turn.complain_of(api, authority, Problem::Slipping(authority));
        }
        let bound = self.bound(turn.network.endpoints.of(api), turn.node, authority);
        let bound = bound.map(|bound| (bound.name(), bound.properties()));
        let missing = bound.and_then(|(binding, _)| self.missing_reference(turn, api, binding));
        let differs =
            turn.stream.plays() && bound.is_some_and(|(_, list)| list != turn.stream.checksum());
        if bound.is_some() && missing.is_none() {
            self.ask_if_needed(turn, api, authority, is_astray);
            if !differs {
                return self.starved_since = None;
            }
        }
        if now - *self.starved_since.get_or_insert(now) < PATIENCE {
            return;
        }
        let is_missing = |path: &str| {
            turn.scene.root(api).and_then(|root| turn.scene.node_at(root, path)).is_none()
        };
        let problem = match missing {
            Some(path) => Some(Problem::MissingReference(authority, path)),
            None if differs => Some(Problem::OtherProperties),
            // A body that is merely hidden from us leaves no path without a node.
            None => {
                let path = turn.network.endpoints.of(api).unmatched_path(
                    authority,
                    now - PATIENCE,
                    is_missing,
                );
                path.map(|path| Problem::OtherPath(authority, path))
            }
        };
        problem.into_iter().for_each(|problem| turn.complain_of(api, authority, problem));
    }

    #[inline]
    fn take_pose<S: Space, T: Scene<S>>(
        &mut self,
        turn: &mut Turn<S, T>,
        api: Key,
        binding: BindingRef,
        pose: &WirePose,
        restarts: u16,
    ) -> Result<(), Dropped> {
        turn.stream.prepare_to_receive(turn.scene);
        let snapshot = pose.snapshot::<S>(restarts)?;
        // It has overtaken the word of its frame, or that frame is not here yet.
        let Some(frame) = self.own_frame(turn, api, binding, snapshot.frame) else { return Ok(()) };
        self.is_asked = false;
        let before = turn.stream.newest_for_game().map(|newest| newest.time);
        turn.stream.receive(&mut turn.network.clocks, Snapshot { frame, ..snapshot })?;
        // One that was overtaken would only set the game back.
        let newest = turn.stream.newest_for_game().filter(|newest| Some(newest.time) != before);
        turn.agenda.arrivals.extend(newest.map(|newest| (turn.node, newest)));
        Ok(())
    }

    /// Our key for the node that the sender's key stands for.
    #[inline]
    fn own_frame<S: Space, T: Scene<S>>(
        &mut self,
        turn: &mut Turn<S, T>,
        api: Key,
        binding: BindingRef,
        theirs: Frame,
    ) -> Option<Frame> {
        if let Some((_, ours)) = self.last_frame.filter(|last| last.0 == theirs) {
            return Some(ours);
        }
        let (scene, body) = (turn.scene, turn.body.key);
        let bound = turn.network.endpoints.of(api).bound(binding, turn.node)?;
        let known = bound.frames().iter_mut().find(|known| known.frame == theirs)?;
        if let Some(path) = &known.path {
            let found = (known.node.filter(|node| scene.exists(*node)))
                .or_else(|| scene.node_at(scene.root(api)?, path))
                .or_else(|| scene.parent(body).filter(|_| known.is_parent));
            let Some(node) = found.filter(|node| !scene.is_within(*node, body)) else {
                (self.complete, self.is_asked) = (None, false);
                return None;
            };
            known.node = Some(node);
        }
        let ours = turn.stream.frames.frame_of(known.path.as_ref().and(known.node));
        self.last_frame = Some((theirs, ours));
        Some(ours)
    }

    /// The path of the node that the sender's poses are relative to, if we have no such node.
    fn missing_reference<S: Space, T: Scene<S>>(
        &mut self,
        turn: &mut Turn<S, T>,
        api: Key,
        binding: BindingRef,
    ) -> Option<String> {
        let frame =
            turn.network.endpoints.of(api).bound(binding, turn.node)?.frames().last()?.frame;
        // That node may have been freed since.
        self.last_frame = None;
        if self.own_frame(turn, api, binding, frame).is_some() {
            return None;
        }
        turn.network.endpoints.of(api).bound(binding, turn.node)?.frames().last()?.path.clone()
    }
}
