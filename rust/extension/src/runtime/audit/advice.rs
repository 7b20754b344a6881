//! The words for what the audit finds.

use smooth_core::audit::{Fault, Finding, Inside};
use smooth_core::world::Cover;

const WHOLE_GAME: &str = "Turn on Project > Tools > Smooth the Whole Game.";
const INHERIT: &str = "Set its Physics Interpolation Mode to Inherit.";

pub fn cause(fault: Fault) -> &'static str {
    match fault {
        Fault::Unsmoothed => "unsmoothed",
        Fault::RawFollower => "raw_follower",
        Fault::Sampled => "sampled",
        Fault::Leap | Fault::Streak => "streak",
        Fault::Harmed | Fault::Shakes => "shakes",
    }
}

/// What follows the node's name. `is_drawn` tells whether Smooth draws the node, and `suffix` is
/// "2D" or "3D".
pub fn problem_and_cure(finding: &Finding, is_drawn: bool, suffix: &str) -> String {
    let words = format!("{} {}", problem(finding), cure(finding, is_drawn).join(" "));
    words.replace("{Smooth}", &format!("Smooth{suffix}"))
}

fn problem(finding: &Finding) -> String {
    let subject = match finding.inside {
        None => "moves",
        Some(Inside::Lens) => "has a lens that changes",
        Some(Inside::Bones) => "has bones that move",
        Some(Inside::Instances) => "has instances that move",
    };
    let how = match finding.fault {
        Fault::Unsmoothed => "in physics ticks, with nothing to blend that.",
        Fault::RawFollower | Fault::Shakes => {
            "in frames, but in step with physics ticks, as when a script copies a body."
        }
        Fault::Sampled => {
            "in frames, but the {Smooth} that follows it looks only at physics ticks."
        }
        Fault::Leap | Fault::Streak => "by a jump that nobody announces, and slides across it.",
        Fault::Harmed => "in frames, and Godot's Physics Interpolation makes that uneven.",
    };
    format!("{subject} {how}")
}

/// The fewest and easiest steps that end it.
fn cure(&Finding { fault, inside, cover, .. }: &Finding, is_drawn: bool) -> Vec<&'static str> {
    let step = match (fault, inside) {
        (Fault::Sampled, _) => "Turn Live Moves on there.",
        (Fault::Leap, _) => "Turn Find Jumps on in the {Smooth} that draws it.",
        (Fault::Streak, _) => "Call {Smooth}.snap_node() with it where it is moved.",
        (Fault::Unsmoothed, Some(Inside::Bones)) => "Add a SmoothSkeleton3D as its last child.",
        (Fault::Unsmoothed, Some(Inside::Instances)) => "Push them to a SmoothBuffer instead.",
        (Fault::Harmed, Some(Inside::Instances)) => "Set its Physics Interpolation Mode to Off.",
        (Fault::Shakes, _) | (Fault::RawFollower, Some(_)) => {
            "Have the script follow {Smooth}.get_drawn_transform() of that body, or run it in \
             _physics_process."
        }
        _ => match cover {
            Cover::Disabled => "Turn Enabled on in the {Smooth} that draws it.",
            Cover::OptedOut if is_drawn => INHERIT,
            Cover::OptedOut => return vec![INHERIT, WHOLE_GAME],
            _ => WHOLE_GAME,
        },
    };
    vec![step]
}
