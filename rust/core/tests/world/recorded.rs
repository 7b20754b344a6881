//! Random games against their recordings, which show any change to a picture.
//!
//! A recording has a line for each game, and in it a number for each frame: a weighted sum of all
//! that was seen. After a change that is meant, `SMOOTH_RECORD=1 cargo test` writes them anew.

use std::path::Path;

use smooth_core::math::rng::Rng;
use smooth_core::{Affine, Dim2, Dim3, Space, Vector};

use crate::game::Game;
use crate::random::{Picture, Player};

const GAMES: u64 = 150;
const TICKS: usize = 30;

fn digest<S: Space>(picture: &Picture<S>) -> f32 {
    let weigh = |(key, shown): &(smooth_core::world::Key, S::Affine)| {
        let mut rng = Rng::new(key.get());
        shown.apply(rng.vector(1.0)).dot(rng.vector(1.0))
    };
    picture.iter().map(weigh).sum()
}

fn play<S: Space>(seed: u64) -> Vec<f32> {
    let mut player = Player::<S>::new(Game::new(), Rng::new(seed));
    (0..TICKS).flat_map(|_| player.play()).map(|picture| digest::<S>(&picture)).collect()
}

fn compare<S: Space>(name: &str) {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/world/recordings").join(name);
    let games: Vec<_> = (0..GAMES).map(play::<S>).collect();
    if std::env::var_os("SMOOTH_RECORD").is_some() {
        let line = |game: &Vec<f32>| game.iter().map(|it| format!("{it:.3}")).collect::<Vec<_>>();
        let lines: Vec<_> = games.iter().map(|game| line(game).join(" ") + "\n").collect();
        std::fs::write(&path, lines.concat()).unwrap();
    }
    let recording = std::fs::read_to_string(path).unwrap();
    assert_eq!(recording.lines().count(), games.len());
    let mut changed = Vec::new();
    for (seed, (game, line)) in games.iter().zip(recording.lines()).enumerate() {
        let recorded: Vec<f32> = line.split(' ').map(|it| it.parse().unwrap()).collect();
        assert_eq!(recorded.len(), game.len());
        let frame = game.iter().zip(recorded).position(|(now, then)| (now - then).abs() > 1e-3);
        changed.extend(frame.map(|frame| (seed, frame)));
    }
    assert_eq!(changed, [], "these games have changed, from these frames on");
}

#[test]
fn in_2d() {
    compare::<Dim2>("2d.txt");
}

#[test]
fn in_3d() {
    compare::<Dim3>("3d.txt");
}
