//! Playback as a source: what it has to tell reaches the worlds through here.

use smooth_core::history::Report;
use smooth_core::{Dim2, Dim3};

use super::world::{Driven, change, lock};
use crate::engine::on_main_thread;
use crate::replication::{News, take_news};
use crate::sources::scene::key_of;

pub fn hear_playback() {
    if on_main_thread() {
        hear::<Dim2>();
        hear::<Dim3>();
    }
}

fn hear<D: Driven>() {
    for news in take_news::<D>() {
        match news {
            News::Plays { body, plays } => lock::<D>().set_played_back(key_of(body), plays),
            News::Cut { body, by, is_teleport } => {
                let report = if is_teleport { Report::New } else { Report::None };
                lock::<D>().follow_played_back_cut(key_of(body), &by, report);
            }
            News::Teleports { body } => change::<D, _>(|world| world.cut_body(key_of(body))),
        }
    }
}
