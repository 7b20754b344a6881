//! One row of the world: a node, how it is read and, unless it rests, its motion.

use std::cell::{Cell, OnceCell};

use super::Scene;
use super::follower::Follower;
use super::motion::Motion;
use super::muting::Muting;
use super::table::Id;
use crate::history::{History, Mode};
use crate::math::pose::orthonormalized;
use crate::stages::Stages;
use crate::{Space, is_usable};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Role {
    /// A Smooth node.
    Follower,
    /// A node beneath a Smooth node or an in-place target, which `owner` draws.
    Part { owner: Id },
    /// A target that is drawn in place, at the picture of its outer entry.
    Target,
    /// A body that is played back and is no part. It is smooth already.
    PlayedBack,
    /// An ancestor whose rendered transform a Smooth node builds on, and so has to know. It is
    /// dropped after a tick in which none did.
    Ancestor { is_used: bool },
}

/// What a history's transforms are: a Smooth node's target's, or any other entry's own node's.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Source {
    /// There is no usable target.
    Missing,
    /// It never moves within its outer entry.
    Fixed,
    Local,
    Global,
    /// The local transforms from the target upward, up to the outer entry.
    Chain,
}

/// How ticks find out that an entry has moved.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Activity {
    /// It is in the world's list of active entries, and has a [`Motion`].
    Active,
    /// It rests, and the probe at this index stands in for it.
    Probed(u32),
    /// It rests, and has nothing to sample.
    Inert,
}

/// Most entries are parts that never move, so this holds only what those need.
#[repr(C)] // Keeps what every pass reads together, at the start.
pub struct Entry<S: Space, T: Scene<S>> {
    /// A Smooth node always has one. Any other entry gives it up when it comes to rest.
    pub motion: Option<Box<Motion<S>>>,
    pub follower: Option<Box<Follower<S, T>>>,
    pub role: Role,
    pub source: Source,
    /// Whether the world's ticks sample it.
    pub is_sampled: bool,
    /// If not, it is drawn where it is now.
    pub is_blended: bool,
    /// Whether a move between ticks shows at once.
    pub shows_moves: bool,
    /// Whether the source was `top_level` when it was linked.
    pub is_top_level: bool,
    pub is_hidden: bool,
    /// Whether the source may turn faster than two poses can tell.
    pub spins: bool,
    pub ignores_scale: bool,
    /// Whether it is a Smooth node whose own transform is the picture.
    pub is_inserted: bool,
    pub is_awake: bool,
    /// Whether the last picture will do until something changes.
    pub is_settled: bool,
    /// Whether it is an awake Smooth node that was last drawn from its history alone, with no other
    /// entry and no jump involved. Until it is next activated, passes need not ask all that again.
    pub is_steady: bool,
    /// These two are a Smooth node's own, and spare a frame the way to its settings.
    pub mode: Mode,
    pub has_live_channels: bool,
    /// Whether it is in the world's list of Smooth nodes to revisit in this frame.
    pub is_revisited: bool,
    /// Whether the renderer has ever been told of it, and whether it was last told something that
    /// the node does not show.
    pub was_rendered: Cell<bool>,
    pub is_overridden: bool,
    /// Whether the node has left the tree since it was linked, if only for a moment.
    pub has_left: bool,
    pub muting: Cell<Muting>,
    pub activity: Activity,
    /// `None` outside the tree.
    pub node: Option<T::Node>,
    /// See [`Self::visual`].
    pub visual: OnceCell<T::Visual>,
    /// See [`Self::parent`].
    pub parent: Option<Box<T::Node>>,
}

/// What a vacant slot holds.
impl<S: Space, T: Scene<S>> Default for Entry<S, T> {
    fn default() -> Self {
        Self {
            motion: None,
            follower: None,
            role: Role::PlayedBack,
            source: Source::Missing,
            is_sampled: false,
            is_blended: true,
            shows_moves: true,
            is_top_level: false,
            is_hidden: false,
            spins: false,
            ignores_scale: false,
            is_inserted: false,
            is_awake: false,
            is_settled: false,
            is_steady: false,
            mode: Mode::Interpolate,
            has_live_channels: false,
            is_revisited: false,
            was_rendered: Cell::new(false),
            is_overridden: false,
            has_left: false,
            muting: Cell::default(),
            activity: Activity::Inert,
            node: None,
            visual: OnceCell::new(),
            parent: None,
        }
    }
}

impl<S: Space, T: Scene<S>> Entry<S, T> {
    /// One without a past.
    pub fn new(role: Role) -> Self {
        Self { role, motion: Some(Box::new(Motion::new(History::default()))), ..Self::default() }
    }

    #[inline]
    pub fn owner(&self) -> Option<Id> {
        if let Role::Part { owner } = self.role { Some(owner) } else { None }
    }

    pub fn is_ancestor(&self) -> bool {
        matches!(self.role, Role::Ancestor { .. })
    }

    #[inline]
    pub fn is_manual(&self) -> bool {
        self.follower.as_ref().is_some_and(|follower| follower.settings.manual)
    }

    /// Whether it has no past.
    pub fn is_fresh(&self) -> bool {
        self.motion.as_ref().map_or(!self.is_sampled, |motion| motion.history.is_fresh())
    }

    /// `None` outside the tree. It is found when it is first needed.
    #[inline(always)]
    pub fn visual(&self, scene: &T) -> Option<&T::Visual> {
        self.visual.get().or_else(|| {
            let node = self.node.as_ref()?;
            Some(self.visual.get_or_init(|| scene.visual(node)))
        })
    }

    pub fn set_node(&mut self, node: Option<T::Node>, source: Source) {
        (self.node, self.source, self.visual) = (node, source, OnceCell::new());
    }

    /// The node whose transform a local or global source is.
    #[inline]
    pub fn source_node(&self) -> Option<&T::Node> {
        match &self.follower {
            Some(follower) => follower.target_node.as_ref(),
            None => self.node.as_ref(),
        }
    }

    /// The engine gives no notice of a change of `top_level`.
    #[inline]
    pub fn has_changed_space(&self, scene: &T) -> bool {
        self.source == Source::Local
            && self.source_node().is_some_and(|node| scene.is_top_level(node) != self.is_top_level)
    }

    /// What the node's transform builds on, unless that is its outer entry.
    #[inline]
    pub fn parent(&self) -> Option<&T::Node> {
        match &self.follower {
            Some(follower) if follower.is_carried => follower.target_node.as_ref(),
            _ => self.parent.as_deref(),
        }
    }

    /// Whether a move of the target between ticks shows in some channel.
    #[inline]
    pub fn reads_live(&self) -> bool {
        self.shows_moves || self.has_live_channels
    }

    /// Whether its history has to look at the target between ticks: for its first place, or for a
    /// jump. The entry has a motion.
    #[inline]
    pub fn looks_out(&self) -> bool {
        let history = &self.motion().history;
        history.is_fresh() || (history.is_waiting() && !self.is_manual())
    }

    /// The entry has a motion.
    #[inline]
    pub fn has_picture(&self) -> bool {
        self.is_steady || self.motion().has_picture
    }

    /// Whether it is drawn anywhere but at its outer entry's picture times its source.
    #[inline]
    pub fn is_displaced(&self) -> bool {
        self.motion.as_ref().is_some_and(|motion| {
            motion.stages.is_some() || (self.is_blended && !motion.history.is_on_target())
        })
    }

    /// The picture of a node that is drawn with `transform`.
    #[inline]
    pub fn picture_at(&self, transform: S::Affine) -> S::Affine {
        if self.ignores_scale { orthonormalized::<S>(&transform) } else { transform }
    }

    /// An unusable picture leaves the last one. The entry is active.
    #[inline(always)]
    pub fn set_picture(&mut self, picture: S::Affine, blend: S::Affine, frame: u64) {
        if is_usable(&picture) {
            let picture = self.picture_at(picture);
            self.motion_mut().set(picture, blend);
            self.motion_mut().has_picture = true;
        } else {
            self.is_steady = false;
        }
        self.motion_mut().drawn_frame = frame;
    }

    #[inline]
    pub fn stages(&self) -> Option<&Stages<S>> {
        self.motion.as_ref()?.stages.as_deref()
    }

    /// The entry is active, or a Smooth node's. `World::activate` gives any entry's.
    #[inline]
    pub fn motion(&self) -> &Motion<S> {
        self.motion.as_ref().expect("the entry has a motion")
    }

    /// The entry is active: a probe would not hear of a change.
    #[inline]
    pub fn motion_mut(&mut self) -> &mut Motion<S> {
        debug_assert_eq!(self.activity, Activity::Active);
        self.motion.as_mut().expect("an active entry has a motion")
    }

    /// The entry is a Smooth node's.
    #[inline]
    pub fn follower(&self) -> &Follower<S, T> {
        self.follower.as_ref().expect("the entry is a Smooth node's")
    }

    #[inline]
    pub fn follower_mut(&mut self) -> &mut Follower<S, T> {
        self.follower.as_mut().expect("the entry is a Smooth node's")
    }
}
