//! A body that a client moves ahead of its authority: where each input led, and the moves by errors.

use super::effects::Effect;
use super::replica::Replica;
use super::scene::Scene;
use super::turn::Turn;
use crate::net::Frame;
use crate::{Pose, Space, is_usable};

/// Notes where this tick's input has led, on the authority or on the predicting peer.
#[inline]
pub(super) fn note_input<S: Space, T: Scene<S>>(turn: &mut Turn<S, T>) {
    let Some(input) = turn.stream.take_input() else { return };
    let interval = turn.stream.settings().schedule(turn.network.clocks.tick()).interval;
    match &mut turn.stream.replica {
        Replica::Sends(recorder, outcome) => {
            *outcome = recorder.snapshot(interval).map(|it| Box::new((input, it)))
        }
        Replica::Predicts(_, predictor) => {
            let frame = predictor.prediction.frame();
            if let Some((pose, predictor)) =
                pose_in(turn, frame).zip(turn.stream.replica.predictor())
            {
                predictor.prediction.record(input, pose);
            }
        }
        Replica::Free(_) | Replica::Plays(_) => {}
    }
}

/// The move by the next error that the authority has revealed.
pub(super) fn correct<S: Space, T: Scene<S>>(turn: &mut Turn<S, T>) -> Option<Effect<S>> {
    loop {
        let miss = turn.stream.replica.predictor()?.next_miss()?;
        let mended = pose_in(turn, miss.frame).and_then(|before| {
            let (frames, after) = (&mut turn.stream.frames, miss.mend(&before));
            let to = frames.map(turn.scene, miss.frame, Frame::PARENT)? * after.affine();
            let frame = frames.global(turn.scene, miss.frame)?;
            Some((to, before.carried(&frame).move_to(&after.carried(&frame))))
        });
        if let Some((to, by)) = mended.filter(|(to, by)| is_usable(to) && is_usable(by)) {
            let (node, body, is_teleport) = (turn.node, turn.body.key, miss.is_teleport);
            return Some(Effect::Correct { node, body, to, by, is_teleport });
        }
    }
}

fn pose_in<S: Space, T: Scene<S>>(turn: &mut Turn<S, T>, frame: Frame) -> Option<Pose<S>> {
    let local = turn.scene.local(&turn.body.handle)?;
    let transform = turn.stream.frames.map(turn.scene, Frame::PARENT, frame)? * local;
    is_usable(&transform).then(|| Pose::new(&transform))
}
