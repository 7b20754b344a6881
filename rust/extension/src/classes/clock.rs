//! The `SmoothClock` class: checks of its arguments, and the calls that wait for its time.
//!
//! Errors and calls run scripts, so neither is made while the object is borrowed.

use std::collections::VecDeque;
use std::sync::Mutex;

use godot::prelude::*;
use smooth_core::replication::{ClockRef, Timeline};

use super::clock_settings;
use super::receiver::Receiver;
use crate::engine::{lock, on_main_thread, report};
use crate::replication::clocks::{self, ClockClass};
use crate::runtime::heartbeat;
use crate::sources::scene::key_of;

/// The longest delay, in seconds, and the most snapshots in reserve that may be asked for.
const LONGEST_DELAY: f64 = 60.0;
const MOST_BUFFERED: u32 = 256;

/// The longest step; it keeps the sum of any number of steps precise.
const LONGEST_STEP: f64 = 1e9;

/// Chooses which instant of one sender's time its `SmoothSync2D` and `SmoothSync3D` nodes show.
///
/// The clock keeps the delay as short as the connection allows, and changes it by playing up to 5 %
/// faster or slower. All nodes of one sender share a clock, set up from the project settings under
/// `smooth/network/`, unless you assign them another. All times are in seconds.
///
/// ```gdscript
/// extends Node3D
///
/// @onready var sync: SmoothSync3D = $SmoothSync3D
///
/// func sink() -> void:
///     vanish.rpc(sync.clock.sender_time)
///
/// @rpc("call_local")
/// func vanish(time: float) -> void:
///     sync.clock.call_at(time, hide)
/// ```
#[derive(GodotClass)]
#[class(init, tool, base = Resource)]
pub struct SmoothClock {
    /// On the authority, the stamp of this physics tick. Elsewhere, the stamp of a snapshot that
    /// would arrive now by the quickest way.
    #[var(get, no_set)]
    sender_time: PhantomVar<f64>,

    /// The sender's time that is on screen. On the authority it equals `sender_time`; elsewhere it
    /// is 0 until the first snapshot.
    #[var(get, no_set)]
    playback_time: PhantomVar<f64>,

    /// How far `playback_time` trails `sender_time`. The connection's latency comes on top.
    #[var(get, no_set)]
    buffer_delay: PhantomVar<f64>,

    /// By how much the travel time differs from one snapshot to the next, on average.
    #[var(get, no_set)]
    jitter: PhantomVar<f64>,

    /// The speed of playback, from 0.95 to 1.05.
    #[var(get, no_set)]
    rate: PhantomVar<f64>,

    /// Time passes only through `advance()`. Otherwise the clock runs on real time, whatever the
    /// time scale and also while the game is paused.
    #[export]
    #[var(get = is_manual, set)]
    manual: PhantomVar<bool>,

    /// Snapshots to keep in reserve. Each adds one send interval of delay, and rides out one more
    /// lost packet without guessing. 0 adapts freely.
    #[export_group(name = "Delay")]
    #[export(range = (0.0, 8.0, 1.0, or_greater))]
    #[var(get, set)]
    min_buffered: PhantomVar<i64>,

    /// The least `buffer_delay`. It wins over `max_delay`.
    #[export(range = (0.0, 1.0, 0.001, or_greater, suffix = "s"))]
    #[var(get, set)]
    min_delay: PhantomVar<f64>,

    /// The greatest `buffer_delay`, however bad the connection.
    #[export(range = (0.0, 2.0, 0.001, or_greater, suffix = "s"))]
    #[var(get, set)]
    max_delay: PhantomVar<f64>,

    #[init(val = clocks::add())]
    clock: ClockRef,
    agenda: Mutex<Agenda>,
    base: Base<Resource>,
}

#[derive(Default)]
struct Agenda {
    /// In time order, each with the epoch that its time belongs to, if playback had begun.
    calls: VecDeque<(f64, Option<u32>, Callable)>,
    /// The clock's counts at the last dispatch.
    epoch: u32,
    resyncs: u32,
}

#[godot_api]
impl SmoothClock {
    /// `playback_time` has jumped: the sender restarted, or the delay was too far off to mend by
    /// changing speed.
    #[signal]
    fn resynced();

    /// Calls `callable` once, on the first frame on which `playback_time` has reached `time`, so
    /// that an event happens together with the motion it belongs to. If the sender restarts, the
    /// calls that are still waiting are made at once.
    #[func(gd_self)]
    fn call_at(this: Gd<Self>, time: f64, callable: Callable) {
        if !time.is_finite() {
            return refuse(
                this.instance_id(),
                "call_at",
                format!("the time is {time}. Pass a sender_time."),
            );
        }
        if !callable.is_valid() {
            return refuse(
                this.instance_id(),
                "call_at",
                "the callable is not valid. Pass a method or a lambda.",
            );
        }
        let this = this.bind();
        let epoch = clocks::with(&this.put_to_use(), |it| {
            it.clock.playback_time().map(|_| it.clock.epoch())
        });
        {
            let calls = &mut lock(&this.agenda).calls;
            calls.insert(calls.partition_point(|call| call.0 <= time), (time, epoch, callable));
        }
        drop(this);
        if on_main_thread() {
            heartbeat::start();
        }
    }

    /// Lets `seconds` pass on a `manual` clock, and makes the calls that fall due.
    #[func(gd_self)]
    fn advance(this: Gd<Self>, seconds: f64) {
        let clock = this.bind().put_to_use();
        if !clocks::with(&clock, |it| it.is_manual()) {
            return refuse(
                this.instance_id(),
                "advance",
                "the clock runs by itself. Set manual to true first.",
            );
        }
        if !(0.0..=LONGEST_STEP).contains(&seconds) {
            return refuse(
                this.instance_id(),
                "advance",
                format!("cannot step by {seconds}. Pass 0 or more seconds."),
            );
        }
        clocks::with(&clock, |it| it.clock.advance(seconds));
        dispatch(this.instance_id());
    }

    /// Forgets the sender, along with its nodes' snapshots and the calls that are waiting. Playback
    /// starts afresh with the next snapshot.
    #[func(gd_self)]
    fn reset(this: Gd<Self>) {
        this.bind().with(|it| it.clock.reset());
        drop_calls(this.instance_id());
    }

    #[func]
    fn get_sender_time(&self) -> f64 {
        clocks::with_tick(&self.clock, |it, tick| it.sender_time(tick))
    }

    #[func]
    fn get_playback_time(&self) -> f64 {
        clocks::with_tick(&self.clock, |it, tick| it.playback_time(tick)).unwrap_or(0.0)
    }

    #[func]
    fn get_buffer_delay(&self) -> f64 {
        self.with(|it| it.clock.delay())
    }

    #[func]
    fn get_jitter(&self) -> f64 {
        self.with(|it| it.clock.jitter())
    }

    #[func]
    fn get_rate(&self) -> f64 {
        self.with(|it| it.clock.rate())
    }

    #[func]
    fn is_manual(&self) -> bool {
        self.with(|it| it.is_manual())
    }

    #[func]
    fn set_manual(&self, manual: bool) {
        self.with(|it| it.set_manual(manual));
    }

    #[func]
    fn get_min_buffered(&self) -> i64 {
        self.with(|it| it.clock.limits.min_buffered.into())
    }

    #[func(gd_self)]
    fn set_min_buffered(this: impl Receiver<Self>, count: i64) {
        let (id, clock) = this.read(Self::parts);
        match u32::try_from(count) {
            Ok(count @ ..=MOST_BUFFERED) => {
                clocks::with(&clock, |it| it.clock.limits.min_buffered = count)
            }
            _ => refuse(
                id,
                "min_buffered",
                format!("{count} is out of range. Use 0 to {MOST_BUFFERED}."),
            ),
        }
    }

    #[func]
    fn get_min_delay(&self) -> f64 {
        self.with(|it| it.clock.limits.min_delay)
    }

    #[func(gd_self)]
    fn set_min_delay(this: impl Receiver<Self>, seconds: f64) {
        let (id, clock) = this.read(Self::parts);
        if is_delay(id, "min_delay", seconds) {
            clocks::with(&clock, |it| it.clock.limits.min_delay = seconds);
        }
    }

    #[func]
    fn get_max_delay(&self) -> f64 {
        self.with(|it| it.clock.limits.max_delay)
    }

    #[func(gd_self)]
    fn set_max_delay(this: impl Receiver<Self>, seconds: f64) {
        let (id, clock) = this.read(Self::parts);
        if is_delay(id, "max_delay", seconds) {
            clocks::with(&clock, |it| it.clock.limits.max_delay = seconds);
        }
    }

    fn parts(&self) -> (InstanceId, ClockRef) {
        (self.base().instance_id(), self.clock.clone())
    }

    fn with<R>(&self, work: impl FnOnce(&mut Timeline) -> R) -> R {
        clocks::with(&self.clock, work)
    }

    /// The protocol's clock. Frames make this object's calls from now on.
    pub fn put_to_use(&self) -> ClockRef {
        let owner = key_of(self.base().instance_id());
        self.with(|it| it.owner = Some(owner));
        self.clock.clone()
    }

    /// Whether playback time has jumped since the last time, and the calls that are due.
    fn take_due(&self) -> (bool, Vec<Callable>) {
        let (now, epoch, resyncs) = clocks::with_tick(&self.clock, |it, tick| {
            (it.playback_time(tick), it.clock.epoch(), it.clock.resyncs())
        });
        let agenda = &mut *lock(&self.agenda);
        let mut due = Vec::new();
        if std::mem::replace(&mut agenda.epoch, epoch) != epoch {
            let calls = std::mem::take(&mut agenda.calls).into_iter();
            let (stale, waiting): (VecDeque<_>, _) =
                calls.partition(|call| call.1.is_some_and(|made_in| made_in != epoch));
            due.extend(stale.into_iter().map(|call| call.2));
            agenda.calls = waiting;
        }
        let count = now.map_or(0, |now| agenda.calls.partition_point(|call| call.0 <= now));
        due.extend(agenda.calls.drain(..count).map(|call| call.2));
        (std::mem::replace(&mut agenda.resyncs, resyncs) != resyncs, due)
    }
}

/// Makes the class and its project settings known.
pub fn install() {
    clock_settings::register();
    clocks::install(ClockClass {
        make: |shared| {
            let mut clock = SmoothClock::new_gd();
            clock.bind_mut().clock = shared;
            clock.bind().put_to_use();
            clock_settings::configure(clock.clone().upcast());
            clock.upcast()
        },
        dispatch,
        drop_calls,
    });
}

pub fn find(id: InstanceId) -> Option<Gd<SmoothClock>> {
    Gd::try_from_instance_id(id).ok()
}

fn dispatch(id: InstanceId) {
    let Some(mut clock) = find(id) else { return };
    let (resynced, due) = clock.bind().take_due();
    if resynced {
        clock.emit_signal("resynced", &[]);
    }
    for callable in due {
        // Its object may have been freed meanwhile, as a despawned one is.
        if callable.is_valid() {
            callable.call(&[]);
        }
    }
}

fn drop_calls(id: InstanceId) {
    let Some(clock) = find(id) else { return };
    // Dropping a callable can free an object and run its script, so that waits for the unlock.
    let calls = std::mem::take(&mut lock(&clock.bind().agenda).calls);
    drop(calls);
}

fn is_delay(clock: InstanceId, member: &str, seconds: f64) -> bool {
    let valid = (0.0..=LONGEST_DELAY).contains(&seconds);
    if !valid {
        refuse(
            clock,
            member,
            format!("{seconds} is out of range. Use 0 to {LONGEST_DELAY} seconds."),
        );
    }
    valid
}

/// The id tells one clock's repeated mistake from another's first.
fn refuse(clock: InstanceId, member: &str, problem_and_cure: impl std::fmt::Display) {
    report::error(format_args!("SmoothClock #{clock}"), member, problem_and_cure);
}
