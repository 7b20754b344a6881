//! One row of the world: a node, its history and its picture.

use super::Key;
use super::placing::Placement;
use super::table::Id;
use crate::history::History;
use crate::math::pose::orthonormalized;
use crate::stages::{Channels, Settings, Stages};
use crate::{Affine, Space, is_usable};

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

/// Where a history's transforms come from.
#[derive(Clone)]
pub enum Source<N> {
    /// There is no usable target.
    Missing,
    /// It never moves within its outer entry.
    Fixed,
    Local(N),
    Global(N),
    /// The local transforms from the node upward, up to the outer entry.
    Chain(Box<[N]>),
}

/// The properties that name a node.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Link {
    Target,
    Reference,
}

#[repr(C)] // Keeps what every pass reads together, at the start.
pub struct Entry<S: Space, N> {
    /// The stamps of the last pass that drew it and of the last that rendered it.
    pub drawn_in: u64,
    pub rendered_in: u64,
    /// The frame that it was last drawn for, unless something has changed since.
    pub drawn_frame: Option<u64>,
    pub stages: Option<Box<Stages<S>>>,
    pub follower: Option<Box<Follower<S, N>>>,
    pub role: Role,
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
    pub is_awake: bool,
    /// Whether the last picture will do until something changes.
    pub is_settled: bool,
    /// Whether nothing but a wake can change a Smooth node's picture in the rest of this frame.
    pub is_steady: bool,
    pub has_picture: bool,
    /// Whether the renderer was last told something that the node does not show.
    pub is_overridden: bool,
    /// Whether the others have been sampled for this tick, and this one not yet.
    pub is_behind: bool,
    /// Whether the node has left the tree since it was linked, if only for a moment.
    pub has_left: bool,
    /// `None` outside the tree.
    pub node: Option<N>,
    /// What the node's transform builds on, unless that is its outer entry.
    pub parent: Option<Box<(Key, N)>>,
    /// The global transform as last drawn, and the history's blend that it came of.
    pub picture: S::Affine,
    pub blend: S::Affine,
    pub source: Source<N>,
    pub history: History<S>,
    /// The stamp of the last jump that reached it, and the body that made that, if it has one.
    pub jump: (u64, Option<Key>),
}

/// What only a Smooth node has.
#[repr(C)] // Keeps what every frame reads together.
pub struct Follower<S: Space, N> {
    pub placement: Placement<S>,
    pub settings: Settings<S>,
    /// What the user named, by [`Link`].
    pub named: [Option<Key>; 2],
    /// The nodes under which it stands among the world's watchers, by [`Link`].
    pub watched: [Option<Key>; 2],
    /// The target, if it is usable.
    pub target: Option<Key>,
    pub follows_parent: bool,
    /// The target, if this node draws it in place.
    pub drawn_target: Option<Key>,
    /// Whether the physics server moves the body, by steps that show a tick later.
    pub is_stepped: bool,
    /// The frame of reference, if it is usable, and the entry that draws it.
    pub reference: Option<Key>,
    pub reference_entry: Option<Id>,
    /// The rigid body above the target, whose spin the target shares.
    pub spinning_body: Option<N>,
    /// In a renderer that nests, the parent's parent, which may sort the body by y.
    pub sorter: Option<Box<N>>,
    /// The nearest Smooth node that draws this one's parent.
    pub above: Option<Id>,
    pub is_in_tree: bool,
    pub is_paused: bool,
    /// Whether it is manual, and its states have nothing to do with its target.
    pub is_adrift: bool,
    pub is_watched: bool,
    pub has_complained: bool,
    /// The stamp of the last cut that it signalled, and the entry that found it.
    pub signalled: Option<(u64, Id)>,
}

impl<S: Space, N> Default for Follower<S, N> {
    fn default() -> Self {
        Self {
            placement: Placement::default(),
            settings: Settings::default(),
            named: [None; 2],
            watched: [None; 2],
            target: None,
            follows_parent: false,
            drawn_target: None,
            is_stepped: false,
            reference: None,
            reference_entry: None,
            spinning_body: None,
            sorter: None,
            above: None,
            is_in_tree: false,
            is_paused: false,
            is_adrift: false,
            is_watched: false,
            has_complained: false,
            signalled: None,
        }
    }
}

/// What a vacant slot holds.
impl<S: Space, N> Default for Entry<S, N> {
    fn default() -> Self {
        Self::new(Role::PlayedBack)
    }
}

impl<S: Space, N> Entry<S, N> {
    pub fn new(role: Role) -> Self {
        Self {
            source: Source::Missing,
            role,
            is_sampled: false,
            is_blended: true,
            shows_moves: true,
            is_top_level: false,
            is_hidden: false,
            spins: false,
            ignores_scale: false,
            is_awake: false,
            is_settled: false,
            is_steady: false,
            has_picture: false,
            is_overridden: false,
            is_behind: false,
            has_left: false,
            history: History::default(),
            blend: S::Affine::IDENTITY,
            picture: S::Affine::IDENTITY,
            drawn_in: 0,
            rendered_in: 0,
            drawn_frame: None,
            jump: (0, None),
            node: None,
            parent: None,
            stages: None,
            follower: (role == Role::Follower).then(Box::default),
        }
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

    /// Whether it is a Smooth node whose own transform is the picture.
    #[inline]
    pub fn is_inserted(&self) -> bool {
        self.follower.as_ref().is_some_and(|follower| !follower.settings.in_place)
    }

    /// Whether the picture depends on where the target is between ticks.
    #[inline]
    pub fn reads_live(&self) -> bool {
        let Some(follower) = &self.follower else { return true };
        follower.settings.interpolated != Channels::ALL
            || !self.is_blended
            || self.history.is_fresh()
            || (!follower.settings.manual && (self.shows_moves || self.history.is_waiting()))
    }

    /// Whether it is drawn anywhere but at its outer entry's picture times its source.
    pub fn is_displaced(&self) -> bool {
        self.stages.is_some() || (self.is_blended && !self.history.is_on_target())
    }

    /// An unusable picture leaves the last one.
    #[inline]
    pub fn set_picture(&mut self, picture: S::Affine, blend: S::Affine, frame: u64) {
        if is_usable(&picture) {
            let picture = if self.ignores_scale { orthonormalized::<S>(&picture) } else { picture };
            (self.picture, self.blend, self.has_picture) = (picture, blend, true);
        }
        self.drawn_frame = Some(frame);
    }

    pub fn stages(&mut self) -> &mut Stages<S> {
        self.stages.get_or_insert_with(|| Box::new(Stages::new(&self.picture)))
    }

    /// The entry is a Smooth node's.
    pub fn follower(&self) -> &Follower<S, N> {
        self.follower.as_ref().expect("the entry is a Smooth node's")
    }

    pub fn follower_mut(&mut self) -> &mut Follower<S, N> {
        self.follower.as_mut().expect("the entry is a Smooth node's")
    }
}
