//! One row of the graph: a node, what it is to Smooth, and how it is read.

use std::cell::Cell;
use std::num::NonZeroU32;

use super::placement::Placement;
use super::probe::Likelihood;
use super::scene::{Key, Kind, Scene};
use super::scope::Scope;
use super::table::Id;
use crate::math::pose::{is_rotation, orthonormalized};
use crate::stages::{Channels, Settings};
use crate::{Affine, Space};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Role {
    /// A Smooth node.
    Follower,
    /// A node beneath a Smooth node or an in-place target, or any node of the whole game.
    Part { owner: Owner },
    /// A target that is drawn in place, at the picture of its outer row.
    Target,
    /// A body that is played back and is no part. It is smooth already.
    PlayedBack,
    /// An ancestor whose rendered transform a Smooth node builds on, and so has to know.
    Ancestor,
}

/// Who holds the scope that a part is drawn in.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Owner {
    Project,
    Follower(Id),
}

impl Owner {
    pub fn follower(self) -> Option<Id> {
        if let Self::Follower(id) = self { Some(id) } else { None }
    }
}

/// What a history's transforms are: a Smooth node's target's, or any other row's own node's.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Source {
    /// There is no usable target.
    Missing,
    /// It never moves within its outer row.
    Fixed,
    Local,
    Global,
    /// The local transforms from the target upward, up to the outer row.
    Chain,
}

/// What the renderer was last told of a row.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Told {
    /// Nothing, since the row was last asleep.
    #[default]
    Nothing,
    /// Where the row lies in its outer picture.
    InOuter,
    /// Something that it will go on showing until it is told otherwise.
    Override,
}

#[repr(C)] // Keeps what every frame reads together, at the start.
pub struct Row<S: Space, T: Scene<S>> {
    pub role: Role,
    pub source: Source,
    /// Whether the world's ticks sample it.
    pub is_sampled: bool,
    /// If not, it is drawn where it is now.
    pub is_blended: bool,
    /// Whether a move between ticks shows at once.
    pub shows_moves: bool,
    /// Whether its source was `top_level` when it was linked.
    pub is_top_level: bool,
    pub is_hidden: bool,
    /// Whether the source may turn faster than two poses can tell.
    pub spins: bool,
    /// Whether it is a Smooth node whose own transform is the picture.
    pub is_inserted: bool,
    /// Whether it is a Smooth node that takes some channel from its target as that is now.
    pub has_live_channels: bool,
    /// Whether every global visual that it carries has a row, or is carried by an inner row.
    pub is_open: bool,
    pub told: Cell<Told>,
    /// Whether the node has left the tree since it was linked, if only for a moment.
    pub has_left: bool,
    pub follower: Option<Box<Follower<S, T>>>,
    /// `None` outside the tree.
    pub node: Option<T::Node>,
    pub visual: T::Visual,
    /// See [`Self::parent`].
    pub parent: Option<Box<T::Node>>,
    pub kind: Kind,
    /// What a part takes along when it gives up its row.
    pub likelihood: Likelihood,
}

/// What a vacant slot holds.
impl<S: Space, T: Scene<S>> Default for Row<S, T> {
    fn default() -> Self {
        Self::new(Role::PlayedBack)
    }
}

impl<S: Space, T: Scene<S>> Row<S, T> {
    pub fn new(role: Role) -> Self {
        Self {
            role,
            source: Source::Missing,
            is_sampled: false,
            is_blended: true,
            shows_moves: true,
            is_top_level: false,
            is_hidden: false,
            spins: false,
            is_inserted: role == Role::Follower,
            has_live_channels: false,
            is_open: false,
            told: Cell::default(),
            has_left: false,
            follower: None,
            node: None,
            visual: T::Visual::default(),
            parent: None,
            kind: Kind::Plain,
            likelihood: Likelihood::default(),
        }
    }

    #[inline]
    pub fn is_follower(&self) -> bool {
        self.follower.is_some()
    }

    #[inline]
    pub fn is_part(&self) -> bool {
        matches!(self.role, Role::Part { .. })
    }

    #[inline]
    pub fn is_ancestor(&self) -> bool {
        self.role == Role::Ancestor
    }

    #[inline]
    pub fn is_manual(&self) -> bool {
        self.follower.as_ref().is_some_and(|follower| follower.settings().manual)
    }

    /// Whether a move of the target between ticks shows in some channel.
    #[inline]
    pub fn reads_live(&self) -> bool {
        self.shows_moves || self.has_live_channels
    }

    /// Takes over what a frame should not have to fetch from a Smooth node's settings.
    pub fn note_settings(&mut self) {
        let settings = self.follower().settings();
        (self.is_inserted, self.has_live_channels) =
            (!settings.in_place, settings.smoothed() != Channels::ALL);
    }

    /// The node whose transform the source is.
    #[inline]
    pub fn source_node(&self) -> Option<&T::Node> {
        match &self.follower {
            Some(follower) => follower.target_node.as_ref(),
            None => self.node.as_ref(),
        }
    }

    /// The source as it is now, in the space of the row's history. It may be unusable.
    #[inline(always)]
    pub fn read(&self, scene: &T) -> Option<S::Affine> {
        match self.source {
            Source::Missing => None,
            Source::Fixed => Some(S::Affine::IDENTITY),
            Source::Local | Source::Global => {
                let is_global = self.source == Source::Global;
                scene.transform(self.source_node()?, is_global).as_ref().map(T::unpack)
            }
            Source::Chain => self.read_chain(scene),
        }
    }

    /// A product of local transforms is exactly constant while they are.
    #[cold]
    fn read_chain(&self, scene: &T) -> Option<S::Affine> {
        let mut above = self.follower().others.as_ref()?.chain.iter();
        let own = scene.local(self.source_node()?)?;
        above.try_fold(own, |below, node| Some(scene.local(node)? * below))
    }

    /// The engine gives no notice of a change of `top_level`, so whoever builds on it has to ask.
    #[inline(always)]
    pub fn has_changed_space(&self, scene: &T) -> bool {
        let builds_on_it = match self.source {
            Source::Local | Source::Chain => true,
            Source::Missing => false,
            Source::Fixed | Source::Global => T::RENDERER_NESTS && !self.is_follower(),
        };
        builds_on_it
            && self.source_node().is_some_and(|node| scene.is_top_level(node) != self.is_top_level)
    }

    /// The picture of the node if it is drawn with `transform`. The engine gives no notice of
    /// `set_disable_scale()` either.
    #[inline(always)]
    pub fn picture_at(&self, scene: &T, transform: S::Affine) -> S::Affine {
        // Most pictures have no scale, and that is known sooner than a node can be asked.
        if T::RENDERER_NESTS || is_rotation::<S>(&transform.basis()) {
            return transform;
        }
        let own = self.node.as_ref().filter(|_| self.is_inserted);
        let mut nodes = own.into_iter().chain(self.source_node());
        if nodes.any(|node| scene.ignores_scale(node)) {
            without_scale::<S>(&transform)
        } else {
            transform
        }
    }

    /// What the node's transform builds on, unless that is its outer row.
    #[inline]
    pub fn parent(&self) -> Option<&T::Node> {
        match &self.follower {
            Some(follower) if follower.is_carried => follower.target_node.as_ref(),
            _ => self.parent.as_deref(),
        }
    }

    /// A Smooth node's frame of reference, if it is usable.
    #[inline(always)]
    pub fn reference(&self) -> Option<Key> {
        self.follower.as_ref()?.reference
    }

    /// The row that draws that.
    #[inline(always)]
    pub fn reference_row(&self) -> Option<Id> {
        self.reference().and(self.follower.as_ref()?.reference_row)
    }

    #[inline(always)]
    pub fn spinning_body(&self) -> Option<&T::Node> {
        self.follower.as_ref()?.others.as_ref()?.spinning_body.as_ref()
    }

    /// The row is a Smooth node's.
    #[inline]
    pub fn follower(&self) -> &Follower<S, T> {
        self.follower.as_ref().expect("the row is a Smooth node's")
    }

    #[inline]
    pub fn follower_mut(&mut self) -> &mut Follower<S, T> {
        self.follower.as_mut().expect("the row is a Smooth node's")
    }
}

#[inline(never)]
fn without_scale<S: Space>(transform: &S::Affine) -> S::Affine {
    orthonormalized::<S>(transform)
}

/// What only a Smooth node's row has: its scope, and what it is linked to.
#[repr(C)] // Keeps what every frame reads together, at the start.
pub struct Follower<S: Space, T: Scene<S>> {
    pub scope: Scope<S>,
    /// The target, if it is usable and has a transform.
    pub target_node: Option<T::Node>,
    /// The frame of reference, if it is usable.
    pub reference: Option<Key>,
    pub follows_parent: bool,
    /// Whether its transform builds on its target's, unless it is lifted.
    pub is_carried: bool,
    /// Whether it draws its target in place.
    pub draws_target: bool,
    /// Whether the renderer builds what it draws on a part, a Smooth node or an in-place target.
    pub is_nested: bool,
    /// Whether the physics server moves the body, by steps that show a tick later.
    pub is_stepped: bool,
    pub is_in_tree: bool,
    /// Whether it is manual, and its states have nothing to do with its target.
    pub is_adrift: bool,
    pub has_complained: bool,
    /// The nearest Smooth node that draws this one's parent.
    pub above: Option<Id>,
    pub placement: Placement<T::Transform>,
    /// The target, if it is usable.
    pub target: Option<Key>,
    /// The target's body, if physics or a script moves that as one.
    pub moving_body: Option<Key>,
    /// The row that draws the frame of reference.
    pub reference_row: Option<Id>,
    /// `None` if there are none.
    pub others: Option<Box<Others<T::Node>>>,
    /// What the user named, by `Link`.
    pub named: [Option<Key>; 2],
    /// The nodes under which it stands among the graph's watchers.
    pub watched: [Option<Key>; 2],
    /// The stamp of the last cut that it signalled, and the slot of the row that found it.
    pub signalled: Option<(NonZeroU32, u32)>,
}

/// The other nodes that some Smooth nodes have to read.
pub struct Others<N> {
    /// The rigid body above the target, whose spin the target shares.
    pub spinning_body: Option<N>,
    /// In a renderer that nests, the parent's parent, which may sort the body by y.
    pub sorter: Option<N>,
    /// For a chain, the nodes above the target.
    pub chain: Vec<N>,
}

impl<N> Others<N> {
    pub fn boxed(self) -> Option<Box<Self>> {
        let is_empty =
            self.spinning_body.is_none() && self.sorter.is_none() && self.chain.is_empty();
        (!is_empty).then(|| Box::new(self))
    }
}

impl<S: Space, T: Scene<S>> Follower<S, T> {
    pub fn new(scope: Scope<S>) -> Self {
        Self {
            scope,
            target_node: None,
            reference: None,
            follows_parent: false,
            is_carried: false,
            draws_target: false,
            is_nested: false,
            is_stepped: false,
            is_in_tree: false,
            is_adrift: false,
            has_complained: false,
            above: None,
            placement: Placement::default(),
            target: None,
            moving_body: None,
            reference_row: None,
            others: None,
            named: [None; 2],
            watched: [None; 2],
            signalled: None,
        }
    }

    #[inline]
    pub fn settings(&self) -> &Settings<S> {
        self.scope.settings()
    }

    /// The target, if this node draws it in place.
    #[inline]
    pub fn drawn_target(&self) -> Option<Key> {
        if self.draws_target { self.target } else { None }
    }
}
