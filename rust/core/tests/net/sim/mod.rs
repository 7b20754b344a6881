//! A simulated sender, link and screen, scored from the outside.
//!
//! The tests and the `network` example share it. Units are seconds and metres.

pub mod link;
pub mod path;
pub mod score;

use glam::Vec2;
use smooth_core::math::rng::Rng;
use smooth_core::net::{Clock, Limits, Snapshot, Track, Velocity};
use smooth_core::{Dim2, Pose, Rotation, Space};

use link::Link;
use path::Path;
use score::{Frame, Score};

pub const SEEDS: u64 = 20;
const DURATION: f64 = 120.0;
const UNSCORED: f64 = 3.0;

/// One kind of session.
#[derive(Clone, Copy)]
pub struct Session {
    pub link: Link,
    pub path: Path,
    pub send_rate: f64,
    pub frame_rate: f64,
    pub send_rotation: bool,
    pub send_velocity: bool,
    pub max_extrapolation: f32,
    pub limits: Limits,
    /// The sender's clock when the session starts.
    pub uptime: f64,
    /// Packets are handed over before the frame's time has passed, as the engine's poll does.
    pub poll_first: bool,
}

impl Session {
    /// Default settings and positions only, from a server that sends 16 times a second.
    pub fn new(path: Path, link: Link) -> Self {
        Self {
            link,
            path,
            send_rate: 16.0,
            frame_rate: 144.0,
            send_rotation: false,
            send_velocity: false,
            max_extrapolation: 0.25,
            limits: Limits::default(),
            uptime: 5000.0,
            poll_first: false,
        }
    }

    /// The mean score of [`SEEDS`] runs.
    pub fn mean(&self, first_seed: u64) -> Score {
        Score::mean((first_seed..first_seed + SEEDS).map(|seed| self.run(seed)))
    }

    pub fn run(&self, seed: u64) -> Score {
        let mut rng = Rng::new(seed);
        let packets = self.link.deliveries(&mut rng, self.send_rate, DURATION);
        let mut packets = packets.iter().peekable();
        let (mut clock, mut track) = (Clock::default(), Track::<Dim2>::default());
        clock.limits = self.limits;
        track.set_max_extrapolation(self.max_extrapolation);
        let (mut now, mut frames) = (0.0, Vec::new());
        while now < DURATION {
            let step = rng.uniform(0.95, 1.05) / self.frame_rate;
            now += step;
            let own_step = step * (1.0 + self.link.drift[(3.0 * now / DURATION).min(2.0) as usize]);
            clock.advance(if self.poll_first { 0.0 } else { own_step });
            while let Some(packet) = packets.next_if(|packet| packet.arrives <= now) {
                track.receive(&mut clock, self.snapshot(packet.sent)).expect("an honest snapshot");
            }
            clock.advance(if self.poll_first { own_step } else { 0.0 });
            let pose = track.motion(&clock).map(|(pose, _)| pose);
            if now >= UNSCORED {
                let pose = pose.expect("a pose on every scored frame");
                let heading = pose.rotation.to_spin().into();
                frames.push(Frame { time: now, position: pose.position.as_dvec2(), heading });
            }
        }
        Score::of(&self.path, &frames, self.send_rotation)
    }

    fn snapshot(&self, time: f64) -> Snapshot<Dim2> {
        const H: f64 = 1e-4;
        let Path { position, heading, .. } = self.path;
        let heading = |time| if self.send_rotation { heading(time) } else { 0.0 };
        let millimetres = |v: glam::DVec2| -> Vec2 { ((v * 1e3).round() / 1e3).as_vec2() };
        let pose = Pose {
            position: millimetres(position(time)),
            rotation: <Dim2 as Space>::Rotation::from_spin(heading(time) as f32),
            ..Pose::IDENTITY
        };
        let velocity = self.send_velocity.then(|| Velocity {
            linear: millimetres((position(time + H) - position(time - H)) / (2.0 * H)),
            angular: ((heading(time + H) - heading(time - H)) / (2.0 * H)) as f32,
        });
        Snapshot { velocity, ..Snapshot::new(self.uptime + time, pose) }
    }
}
