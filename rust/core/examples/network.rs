//! Prints how playback scores on simulated links, as the tables of docs/network-quality.md.
//!
//! `cargo run --release -p smooth-core --example network [FIRST_SEED]`

#[path = "../tests/net/sim/mod.rs"]
mod sim;

use sim::Session;
use sim::link::{self, MOBILE, WIFI};
use sim::path::{BOUNCE, DODGE, SHIP};
use smooth_core::net::Limits;

fn main() {
    let seed = std::env::args().nth(1).map_or(1, |seed| seed.parse().expect("a whole number"));
    let label = |session: &Session| format!("{} on {}", session.path.name, session.link.name);
    let ships = link::ALL.map(|link| Session::new(SHIP, link));
    let others = [DODGE, BOUNCE].map(|path| [WIFI, MOBILE].map(|link| Session::new(path, link)));
    let sessions = [&ships, others.as_flattened()].concat();

    let columns = "delay, ms | largest pop, cm | p99 deviation, cm | off-speed, %";
    let row = |label: &str, session: &Session| {
        let score = session.mean(seed);
        println!(
            "| {label} | {:.0} | {:.2} | {:.2} | {:.3} |",
            score.delay_ms, score.pop_cm, score.deviation_cm, score.off_speed_percent
        );
    };
    println!("| positions only | {columns} |\n|---|---|---|---|---|");
    for session in &sessions {
        row(&label(session), session);
    }

    println!(
        "\n| with rotation | delay, ms | largest pop, ° | p99 deviation, ° |\n|---|---|---|---|"
    );
    for session in &sessions {
        let score = Session { send_rotation: true, ..*session }.mean(seed);
        let (delay, pop, deviation) = (score.delay_ms, score.pop_degrees, score.deviation_degrees);
        println!("| {} | {delay:.0} | {pop:.2} | {deviation:.2} |", label(session));
    }

    println!("\n| dodge on mobile | {columns} |\n|---|---|---|---|---|");
    let dodge = Session::new(DODGE, MOBILE);
    let limited = |limits| Session { limits, ..dodge };
    row("defaults", &dodge);
    row("`send_velocity`", &Session { send_velocity: true, ..dodge });
    row("`send_rate` 32", &Session { send_rate: 32.0, ..dodge });
    row("`max_extrapolation` 0", &Session { max_extrapolation: 0.0, ..dodge });
    row("`min_buffered` 2", &limited(Limits { min_buffered: 2, ..dodge.limits }));
    row("`min_buffered` 4", &limited(Limits { min_buffered: 4, ..dodge.limits }));
    row("`max_delay` 0.08", &limited(Limits { max_delay: 0.08, ..dodge.limits }));
}
