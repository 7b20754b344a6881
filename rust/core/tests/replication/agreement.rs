//! Whatever happens, every peer ends on the authority's state, and none hears of what it may not see.
//!
//! The session's eavesdropper checks the second in every tick.

use smooth_core::replication::{Peer, SERVER};
use smooth_core::{Affine, Dim2, Dim3, Space, Vector};

use crate::session::{BODIES, Session, place};

const SEEDS: u64 = 100;

/// A change of authority is eased over for up to 2.5 seconds, once its snapshots are played.
const TICKS_TO_SETTLE: u64 = 300;

#[derive(Clone, Copy, Debug)]
enum Event {
    Move,
    Teleport,
    SetValue,
    Join,
    Leave,
    HandOver,
    Hide,
    Show,
    Respawn,
    /// An origin shift that only one peer makes.
    Warp,
}

use Event::*;

#[test]
fn peers_agree_under_loss_and_reordering() {
    hold_for(&[Move, Teleport, SetValue]);
}

#[test]
fn late_joiners_catch_up() {
    hold_for(&[Move, SetValue, Join, Leave]);
}

#[test]
fn peers_agree_after_handovers() {
    hold_for(&[Move, Teleport, SetValue, HandOver]);
}

#[test]
fn peers_see_what_they_may_and_nothing_else() {
    hold_for(&[Move, SetValue, Hide, Show, Join]);
}

#[test]
fn peers_agree_on_replaced_and_shifted_bodies() {
    hold_for(&[Move, SetValue, Respawn, Warp]);
}

#[test]
fn peers_agree_after_any_mix() {
    hold_for(&[Move, Teleport, SetValue, Join, Leave, HandOver, Hide, Show, Respawn, Warp]);
}

#[test]
fn a_peer_never_hears_of_a_body_that_was_hidden_when_it_joined() {
    let mut session = Session::<Dim3>::new(1, 0.0);
    let owner = session.join(&[]);
    session.hand_over(1, owner);
    session.bodies.iter_mut().for_each(|truth| truth.moves_until = u64::MAX);
    session.run(60);
    let stranger = session.join(&[0, 1]);
    session.run(60);
    let heard = [0, 1, 2, 3].map(|number| session.heard.contains(&(number, stranger)));
    assert_eq!(heard, [false, false, true, true]);
}

fn hold_for(events: &[Event]) {
    for seed in 0..SEEDS {
        if seed % 2 == 0 { play::<Dim2>(seed, events) } else { play::<Dim3>(seed, events) }
    }
}

fn play<S: Space>(seed: u64, events: &[Event]) {
    let mut session = Session::<S>::new(seed, [0.0, 0.05, 0.3][seed as usize % 3]);
    session.join(&[]);
    session.join(&[]);
    for round in 0..2 {
        let mut story = Vec::new();
        for _ in 0..30 {
            let event = pick(&mut session, events);
            let (number, peer) = happen(&mut session, event);
            story.push((session.now, event, number, peer));
            let ticks = pick(&mut session, &[0, 1, 2, 5, 20]);
            session.run(ticks);
        }
        session.run(TICKS_TO_SETTLE);
        check_agreement(&session, &format!("seed {seed}, round {round}: {story:?}"));
    }
}

/// Returns the body and the peer that were picked for it.
fn happen<S: Space>(session: &mut Session<S>, event: Event) -> (usize, Peer) {
    let peers: Vec<_> = session.games.keys().copied().collect();
    let (number, peer) = (session.rng.bits() as usize % BODIES, pick(session, &peers));
    let (to, value) = (place::<S>(number, &mut session.rng), session.rng.bits() as u16);
    let by = S::Affine::new(S::Affine::IDENTITY.basis(), session.rng.vector(10.0));
    let owner = session.games.get_mut(&session.bodies[number].authority).expect("it is connected");
    match event {
        Move => session.bodies[number].moves_until = session.now + u64::from(value % 40),
        Teleport => {
            owner.tree.with(number, |body| body.transform = to);
            owner.sync(number).teleport();
        }
        SetValue => owner.tree.with(number, |body| body.value = value),
        Join if peers.len() < 5 => _ = session.join(&[number]),
        Leave if peer != SERVER => session.leave(peer),
        HandOver => session.hand_over(number, peer),
        Hide | Show if peer != SERVER => session.set_visible(number, peer, matches!(event, Show)),
        Respawn => session.respawn(number),
        Warp => {
            let game = session.games.get_mut(&peer).expect("it is connected");
            game.tree.with(number, |body| body.transform = by * body.transform);
            game.sync(number).warp(&by);
        }
        Join | Leave | Hide | Show => {}
    }
    (number, peer)
}

fn check_agreement<S: Space>(session: &Session<S>, story: &str) {
    for (number, truth) in session.bodies.iter().enumerate() {
        let state = |peer| {
            session.games[&peer].tree.with(number, |it| (it.transform, it.value, it.is_held))
        };
        let (pose, value, _) = state(truth.authority);
        for &peer in session.games.keys().filter(|&&peer| session.may_see(number, peer)) {
            let (own_pose, own_value, is_held) = state(peer);
            // A rotation is split off and put back, while a position arrives bit for bit.
            let is_there = own_pose.origin().distance(pose.origin()) == 0.0
                && own_pose.separation(&pose) < 1e-11;
            assert!(
                is_there,
                "peer {peer} has body {number} at {own_pose:?}, not {pose:?}; {story}"
            );
            assert_eq!(
                (own_value, is_held),
                (value, peer != truth.authority),
                "peer {peer}, body {number}; {story}"
            );
        }
    }
}

fn pick<S: Space, T: Copy>(session: &mut Session<S>, choices: &[T]) -> T {
    choices[session.rng.bits() as usize % choices.len()]
}
