//! Seeded models of what a connection does to packets.

use std::f64::consts::TAU;

use smooth_core::math::rng::Rng;

#[derive(Clone, Copy)]
pub enum Jitter {
    Exponential {
        mean: f64,
    },
    /// The sum of two exponentials.
    Erlang {
        mean: f64,
    },
    LogNormal {
        median: f64,
        sigma: f64,
    },
}

#[derive(Clone, Copy)]
pub struct Link {
    pub name: &'static str,
    /// The least time that a packet takes.
    pub latency: f64,
    pub jitter: Jitter,
    /// The share of packets that is lost, and how many go in a row on average.
    pub loss: f64,
    pub loss_run: f64,
    /// The share that is held for another 60 to 120 ms. Only a link with these reorders.
    pub stragglers: f64,
    /// The mean time between stalls of 80 to 250 ms, each of which ends in a burst.
    pub between_stalls: Option<f64>,
    /// Latency added during the middle third.
    pub detour: f64,
    /// How much too fast the receiver's clock runs in each third.
    pub drift: [f64; 3],
}

pub const LAN: Link = Link {
    name: "lan",
    latency: 0.001,
    jitter: Jitter::Exponential { mean: 0.0003 },
    loss: 0.0,
    loss_run: 1.0,
    stragglers: 0.0,
    between_stalls: None,
    detour: 0.0,
    drift: [50e-6; 3],
};
pub const BROADBAND: Link = Link {
    name: "broadband",
    latency: 0.020,
    jitter: Jitter::Erlang { mean: 0.003 },
    loss: 0.002,
    ..LAN
};
pub const WIFI: Link = Link {
    name: "wifi",
    latency: 0.015,
    jitter: Jitter::Erlang { mean: 0.005 },
    loss: 0.005,
    between_stalls: Some(4.0),
    ..LAN
};
pub const MOBILE: Link = Link {
    name: "mobile",
    latency: 0.050,
    jitter: Jitter::LogNormal { median: 0.015, sigma: 0.7 },
    loss: 0.05,
    loss_run: 1.5,
    stragglers: 0.03,
    ..LAN
};
pub const ROUTE: Link = Link { name: "route", latency: 0.030, detour: 0.100, ..BROADBAND };
pub const DRIFT: Link = Link { name: "drift", drift: [0.001, 0.01, -0.01], ..BROADBAND };

pub const ALL: [Link; 6] = [LAN, BROADBAND, WIFI, MOBILE, ROUTE, DRIFT];

pub struct Delivery {
    pub sent: f64,
    pub arrives: f64,
}

impl Link {
    /// The packets that get through, in the order of their arrival.
    pub fn deliveries(&self, rng: &mut Rng, rate: f64, duration: f64) -> Vec<Delivery> {
        let stalls = self.stalls(rng, duration);
        let run_starts = self.loss / self.loss_run / (1.0 - self.loss);
        let run_goes_on = 1.0 - 1.0 / self.loss_run;
        let (mut deliveries, mut lost) = (Vec::<Delivery>::new(), false);
        for sent in (0..(duration * rate).round() as u32).map(|count| f64::from(count) / rate) {
            lost = rng.chance(if lost { run_goes_on } else { run_starts });
            if lost {
                continue;
            }
            let mut arrives = sent + self.latency + self.jitter.draw(rng);
            if (1.0..2.0).contains(&(3.0 * sent / duration)) {
                arrives += self.detour;
            }
            if rng.chance(self.stragglers) {
                arrives += rng.uniform(0.060, 0.120);
            }
            if let Some(stall) = stalls.iter().find(|stall| stall.contains(&arrives)) {
                arrives = stall.end;
            }
            if let Some(last) = deliveries.last().filter(|_| self.stragglers == 0.0) {
                arrives = arrives.max(last.arrives);
            }
            deliveries.push(Delivery { sent, arrives });
        }
        deliveries.sort_by(|a, b| a.arrives.total_cmp(&b.arrives));
        deliveries
    }

    fn stalls(&self, rng: &mut Rng, duration: f64) -> Vec<std::ops::Range<f64>> {
        let (mut stalls, mut time) = (Vec::new(), 0.0);
        while let Some(mean) = self.between_stalls.filter(|_| time < duration) {
            let start = time + exponential(rng, mean);
            time = start + rng.uniform(0.080, 0.250);
            stalls.push(start..time);
        }
        stalls
    }
}

impl Jitter {
    fn draw(self, rng: &mut Rng) -> f64 {
        match self {
            Self::Exponential { mean } => exponential(rng, mean),
            Self::Erlang { mean } => exponential(rng, mean / 2.0) + exponential(rng, mean / 2.0),
            Self::LogNormal { median, sigma } => {
                let normal = exponential(rng, 2.0).sqrt() * rng.uniform(0.0, TAU).cos();
                median * (sigma * normal).exp()
            }
        }
    }
}

fn exponential(rng: &mut Rng, mean: f64) -> f64 {
    -mean * (1.0 - rng.uniform(0.0, 1.0)).ln()
}
