//! What only a Smooth node has: its settings, and what it is linked to.

use std::collections::VecDeque;
use std::sync::Arc;

use super::placing::Placement;
use super::table::Id;
use super::{Key, Scene};
use crate::Space;
use crate::stages::Settings;

/// The properties that name a node.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Link {
    Target,
    Reference,
}

#[repr(C)] // Keeps what every frame reads together, at the start.
pub struct Follower<S: Space, T: Scene<S>> {
    pub settings: Arc<Settings<S>>,
    /// The target, if it is usable and has a transform.
    pub target_node: Option<T::Node>,
    pub placement: Placement<T::Transform>,
    /// The nearest Smooth node that draws this one's parent.
    pub above: Option<Id>,
    /// The frame of reference, if it is usable.
    pub reference: Option<Key>,
    pub follows_parent: bool,
    /// Whether its transform builds on its target's, unless it is lifted.
    pub is_carried: bool,
    /// Whether it draws its target in place.
    pub draws_target: bool,
    /// Whether the physics server moves the body, by steps that show a tick later.
    pub is_stepped: bool,
    pub is_in_tree: bool,
    pub is_paused: bool,
    /// Whether it is manual, and its states have nothing to do with its target.
    pub is_adrift: bool,
    pub has_complained: bool,
    /// The target, if it is usable.
    pub target: Option<Key>,
    /// The entry that draws the frame of reference.
    pub reference_entry: Option<Id>,
    /// `None` if there are none.
    pub others: Option<Box<Others<T::Node>>>,
    /// What the user named, by [`Link`].
    pub named: [Option<Key>; 2],
    /// The nodes under which it stands among the world's watchers, by [`Link`].
    pub watched: [Option<Key>; 2],
    /// The stamp of the last cut that it signalled, and the entry that found it.
    pub signalled: Option<(u64, Id)>,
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
    pub fn new(settings: Arc<Settings<S>>) -> Self {
        Self {
            settings,
            target_node: None,
            placement: Placement::default(),
            above: None,
            reference: None,
            follows_parent: false,
            is_carried: false,
            draws_target: false,
            is_stepped: false,
            is_in_tree: false,
            is_paused: false,
            is_adrift: false,
            has_complained: false,
            target: None,
            reference_entry: None,
            others: None,
            named: [None; 2],
            watched: [None; 2],
            signalled: None,
        }
    }

    /// The target, if this node draws it in place.
    pub fn drawn_target(&self) -> Option<Key> {
        if self.draws_target { self.target } else { None }
    }
}

/// The settings that were given last. The nodes of a crowd are set up alike, and share them.
#[derive(Default)]
pub struct RecentSettings<S: Space>(VecDeque<Arc<Settings<S>>>);

impl<S: Space> RecentSettings<S> {
    /// A scene sets one property after the other, so each of its nodes passes through several.
    const KEPT: usize = 16;

    pub fn assign(&mut self, own: &mut Arc<Settings<S>>, settings: Settings<S>) {
        if settings.manual {
            // Its fraction changes in every frame.
            *Arc::make_mut(own) = settings;
        } else if let Some(known) = self.0.iter().find(|known| ***known == settings) {
            *own = known.clone();
        } else {
            *own = Arc::new(settings);
            self.0.truncate(Self::KEPT - 1);
            self.0.push_front(own.clone());
        }
    }
}
