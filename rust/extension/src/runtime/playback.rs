//! Playback as a source: what it has to tell reaches the Smooth nodes through here.

use smooth_core::follow::Report;
use smooth_core::{Dim2, Dim3, Jump};

use super::driver::{self, Driven};
use crate::engine::on_main_thread;
use crate::replication::{News, take_news};

pub fn hear_playback() {
    if on_main_thread() {
        hear::<Dim2>();
        hear::<Dim3>();
    }
}

fn hear<D: Driven>() {
    for news in take_news::<D>() {
        match news {
            News::Plays { body, plays } => driver::set_played_back::<D>(body, plays),
            News::Cut { body, by, is_teleport } => {
                let report = if is_teleport { Report::New } else { Report::None };
                driver::played_back_jump::<D>(body, Jump::Cut(by), report);
            }
            News::Teleports { body } => driver::hint_cut::<D>(body),
        }
    }
}
