//! What a user has set, for a Smooth node and for the parts that it draws.

use std::collections::VecDeque;
use std::sync::Arc;

use crate::Space;
use crate::stages::Settings;

/// The properties that name a node.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Link {
    Target,
    Reference,
}

/// A Smooth node holds one, and so does the world, for the rows that no Smooth node draws.
#[derive(Clone, Default)]
pub struct Scope<S: Space> {
    settings: Arc<Settings<S>>,
    pub is_paused: bool,
}

impl<S: Space> Scope<S> {
    #[inline]
    pub fn settings(&self) -> &Settings<S> {
        &self.settings
    }
}

/// The settings that were given last. The nodes of a crowd are set up alike, and share them.
#[derive(Default)]
pub struct RecentSettings<S: Space>(VecDeque<Arc<Settings<S>>>);

impl<S: Space> RecentSettings<S> {
    /// A scene sets one property after the other, so each of its nodes passes through several.
    const KEPT: usize = 16;

    pub fn assign(&mut self, scope: &mut Scope<S>, settings: Settings<S>) {
        if settings.manual {
            // Its fraction changes in every frame.
            *Arc::make_mut(&mut scope.settings) = settings;
        } else if let Some(known) = self.0.iter().find(|known| ***known == settings) {
            scope.settings = known.clone();
        } else {
            scope.settings = Arc::new(settings);
            self.0.truncate(Self::KEPT - 1);
            self.0.push_front(scope.settings.clone());
        }
    }
}
