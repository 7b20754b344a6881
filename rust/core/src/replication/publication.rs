//! What the other peers have been told of a body.
//!
//! A peer has the body's id bound to its path for exactly as long as it may see the body, and
//! nothing about the body goes to any other. Each binding is followed by the whole present state.

use super::audience::Audience;
use super::bindings::Viewers;
use super::effects::Problem;
use super::endpoint::Endpoint;
use super::replica::Replica;
use super::scene::{EVERYONE, Peer, Scene};
use super::settings::Schedule;
use super::turn::Turn;
use crate::Space;
use crate::net::packet::{Binding, LONGEST_PATH, Message, Reference, WirePose};
use crate::net::{Frame, Snapshot};
use crate::world::Key;

/// Where a body is, for the other peers.
#[derive(Clone, Copy)]
pub(super) struct Address<'a> {
    pub api: Key,
    pub path: &'a str,
}

#[derive(Debug, Default)]
pub(super) struct Publication {
    /// The body's id on the wire, or 0.
    id: u32,
    /// There is something to send that is not due to the schedule.
    is_urgent: bool,
    /// The frame and the checksum that the peers have been told of.
    bound: Option<(Frame, u16)>,
    /// The peers that have the binding.
    told: Vec<Peer>,
    audience: Audience,
    /// The peers that need the binding and the present state, if they may see the body.
    owed: Vec<Peer>,
}

impl Publication {
    #[inline]
    pub fn id(&self) -> u32 {
        self.id
    }

    #[inline]
    pub fn is_urgent(&self) -> bool {
        self.is_urgent
    }

    pub fn owe(&mut self, peer: Peer) {
        self.owed.extend(Some(peer).filter(|peer| !self.owed.contains(peer)));
        self.is_urgent = true;
    }

    pub fn bind_again(&mut self) {
        (self.bound, self.is_urgent) = (None, true);
    }

    /// The body has other ancestors now, or the server has said who may see it.
    pub fn forget_audience(&mut self) {
        (self.audience, self.is_urgent) = (Audience::default(), true);
    }

    /// Unbinds the id on every peer, and gives it up.
    pub fn stop(&mut self, endpoint: &mut Endpoint, node: Key, now: f64) {
        let Self { id, told, .. } =
            std::mem::replace(self, Self { is_urgent: true, ..Self::default() });
        if id != 0 {
            endpoint.post(&told, true, id, &Message::Unbind);
            endpoint.ids().release(id, node, now);
        }
    }

    /// Names the synchronizers that have to be asked before anything is sent.
    #[inline]
    pub fn prepare<S: Space, T: Scene<S>>(&mut self, turn: &mut Turn<S, T>, api: Key) {
        let network = &mut *turn.network;
        if network.endpoints.of(api).peers().is_empty() {
            return (self.audience, self.told) = Default::default();
        }
        if !self.audience.is_laid_out(&network.synchronizers) {
            let lineage =
                std::iter::successors(Some(turn.body.key), |&node| turn.scene.parent(node));
            self.audience.lay_out(lineage, &network.synchronizers, &network.bodies);
        }
        self.audience.synchronizers().for_each(|it| network.synchronizers.want(it, api));
    }

    /// On the authority, posts what the stream has to send.
    #[inline]
    pub fn send<S: Space, T: Scene<S>>(
        &mut self,
        turn: &mut Turn<S, T>,
        address: Address,
        schedule: Schedule,
        from_server: impl FnOnce(&mut Endpoint) -> Option<Viewers>,
    ) {
        let endpoint = turn.network.endpoints.of(address.api);
        if endpoint.peers().is_empty() {
            return turn.stream.skip_outgoing(schedule);
        }
        // A filter has changed the tree, so there may be a synchronizer that has not been asked.
        if !self.audience.is_laid_out(&turn.network.synchronizers) {
            return self.is_urgent = true;
        }
        let has_changed =
            self.audience.update(&turn.network.synchronizers, endpoint, true, from_server);
        if !self.take_id(turn, address.api) {
            return turn.stream.skip_outgoing(schedule);
        }
        let bound = Some((turn.stream.frame(), turn.stream.checksum()));
        let mut owed = Vec::new();
        if std::mem::take(&mut self.is_urgent) || has_changed || self.bound != bound {
            let everyone = || turn.network.endpoints.of(address.api).peers().to_vec();
            let viewers = self.audience.viewers().clone().unwrap_or_else(everyone);
            owed = self.bind(turn, address, viewers, bound);
        }
        self.post(turn, address.api, schedule, &owed);
    }

    /// On the server, tells the client that has authority who may see its body.
    pub fn tell_viewers<S: Space, T: Scene<S>>(
        &mut self,
        turn: &mut Turn<S, T>,
        address: Address,
        owner: Peer,
    ) {
        let (endpoint, synchronizers) =
            (turn.network.endpoints.of(address.api), &turn.network.synchronizers);
        if !self.audience.is_laid_out(synchronizers) {
            return;
        }
        let has_changed = self.audience.update(synchronizers, endpoint, false, |_| None);
        let has_a_say = self.id != 0 || self.audience.synchronizers().next().is_some();
        if (std::mem::take(&mut self.is_urgent) || has_changed)
            && has_a_say
            && self.take_id(turn, address.api)
        {
            self.bind(turn, address, vec![owner], Some(Default::default()));
            let message = Message::Viewers(self.audience.viewers().clone());
            turn.network.endpoints.of(address.api).post(&[owner], true, self.id, &message);
        }
    }

    #[inline]
    fn post<S: Space, T: Scene<S>>(
        &self,
        turn: &mut Turn<S, T>,
        api: Key,
        schedule: Schedule,
        owed: &[Peer],
    ) {
        let (endpoint, stream) = (turn.network.endpoints.of(api), &mut *turn.stream);
        let (precision, predictor) =
            (stream.settings().precision as f32, stream.settings().predicted_by);
        let Replica::Sends(recorder, outcome) = &mut stream.replica else { return };
        let Schedule { is_due, interval } = schedule;
        let wire = |snapshot: &Snapshot<S>, precision| {
            Message::Pose(WirePose::new(snapshot, precision).every(interval as f32))
        };
        // Reliable messages have to keep their order with each peer's binding.
        let is_open = self.audience.viewers().is_none();
        let targets =
            |is_reliable: bool| if is_open && !is_reliable { &[EVERYONE][..] } else { &self.told };
        let mut last_was_reliable = None;
        recorder.outgoing(is_due, interval, |pose| {
            endpoint.post(
                targets(pose.reliable),
                pose.reliable,
                self.id,
                &wire(&pose.snapshot, precision),
            );
            last_was_reliable = Some(pose.reliable);
        });
        for (value, is_reliable) in
            stream.values.iter_mut().flat_map(|values| values.outgoing(is_due))
        {
            endpoint.post(targets(is_reliable), is_reliable, self.id, &value);
        }
        if is_due && predictor != 0 && self.told.contains(&predictor) {
            // That peer goes on by itself, so it has to hear of a rest again and again.
            let rest = recorder.snapshot(interval).filter(|_| last_was_reliable.is_none());
            let outcome = outcome
                .as_deref()
                .map(|(input, it)| Message::Outcome(*input, WirePose::new(it, 0.0)));
            let answers = rest.map(|it| wire(&it, 0.0)).into_iter().chain(outcome);
            answers.for_each(|answer| endpoint.post(&[predictor], false, self.id, &answer));
        }
        if !owed.is_empty() {
            let pose = recorder.snapshot(interval).filter(|_| last_was_reliable != Some(true));
            let values = stream.values.iter().flat_map(|values| values.latest());
            let state = pose.map(|it| wire(&it, precision)).into_iter().chain(values);
            state.for_each(|message| endpoint.post(owed, true, self.id, &message));
        }
    }

    #[inline]
    fn take_id<S: Space, T: Scene<S>>(&mut self, turn: &mut Turn<S, T>, api: Key) -> bool {
        if self.id == 0 {
            let now = turn.network.clocks.tick().time;
            match turn.network.endpoints.of(api).ids().take(turn.node, now) {
                Some(id) => self.id = id,
                None => turn.complain(Problem::TooManyBodies),
            }
        }
        self.id != 0
    }

    /// Has exactly `viewers` know the id. Returns those that need the present state.
    #[cold]
    fn bind<S: Space, T: Scene<S>>(
        &mut self,
        turn: &mut Turn<S, T>,
        address: Address,
        viewers: Vec<Peer>,
        bound: Option<(Frame, u16)>,
    ) -> Vec<Peer> {
        let is_bound = std::mem::replace(&mut self.bound, bound) == bound;
        let (asked, mut before) =
            (std::mem::take(&mut self.owed), std::mem::replace(&mut self.told, viewers));
        let is_owed = |peer: &Peer| !is_bound || asked.contains(peer) || !before.contains(peer);
        let owed: Vec<_> = self.told.iter().copied().filter(is_owed).collect();
        before.retain(|peer| !self.told.contains(peer));
        let binding = if owed.is_empty() { None } else { binding(turn, address) };
        let endpoint = turn.network.endpoints.of(address.api);
        endpoint.post(&before, true, self.id, &Message::Unbind);
        binding.into_iter().for_each(|it| endpoint.post(&owed, true, self.id, &Message::Bind(it)));
        owed
    }
}

fn binding<S: Space, T: Scene<S>>(
    turn: &mut Turn<S, T>,
    Address { api, path }: Address,
) -> Option<Binding> {
    let (stream, scene) = (&*turn.stream, turn.scene);
    let frame = stream.frame();
    let reference =
        match stream.frames.node(frame).and_then(|node| scene.path_to(scene.root(api)?, node)) {
            None => Reference::World,
            Some(_) if stream.frames.is_parent(frame) && path != "." => Reference::Parent,
            Some(path) => Reference::Node(path),
        };
    if path.len() > LONGEST_PATH
        || matches!(&reference, Reference::Node(other) if other.len() > LONGEST_PATH)
    {
        turn.complain(Problem::LongPath);
        return None;
    }
    Some(Binding { path: path.into(), frame, reference, properties: stream.checksum() })
}
