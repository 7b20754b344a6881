//! What we have done to a Smooth node itself, so that it is neither repeated nor left behind.

#[derive(Clone, Copy, Default, PartialEq)]
enum Written {
    /// The node has never been ours to place, or has been given back.
    #[default]
    Never,
    Unknown,
    OnParent,
    Elsewhere,
}

/// Where a node is to be.
pub enum Place<Transform> {
    /// On its parent, and no longer ours to place.
    GivenBack,
    OnParent,
    Within(Transform),
    /// At a global transform, for which we make it `top_level`.
    Lifted(Transform),
}

/// Whether the engine tells a sleeping node of its moves.
#[derive(Clone, Copy, Default, PartialEq)]
enum Watch {
    #[default]
    Unneeded,
    ForUs,
    /// The game had asked for that already.
    Anyway,
}

#[derive(Default)]
pub struct Placement<Transform> {
    /// The last write.
    local: Transform,
    queued_in: u64,
    written: Written,
    is_lifted: bool,
    is_provisional: bool,
    watch: Watch,
}

impl<Transform: Copy + PartialEq> Placement<Transform> {
    /// Whether it was we who made the node `top_level`.
    #[inline]
    pub fn is_lifted(&self) -> bool {
        self.is_lifted
    }

    #[inline]
    pub fn is_on_parent(&self) -> bool {
        self.written == Written::OnParent
    }

    /// Whether there is nothing of ours about the node that would have to be undone.
    #[inline]
    pub fn is_given_back(&self) -> bool {
        self.written == Written::Never && self.watch == Watch::Unneeded
    }

    /// Has the node written again, even if nothing seems to have changed.
    pub fn forget(&mut self) {
        if self.written != Written::Never {
            self.written = Written::Unknown;
        }
    }

    /// Has the next write repeated, as a script may be about to undo it.
    pub fn doubt_next_write(&mut self) {
        self.is_provisional = true;
    }

    /// Returns whether the last write is to be repeated.
    #[inline]
    pub fn take_doubt(&mut self) -> bool {
        let is_provisional = std::mem::take(&mut self.is_provisional);
        if is_provisional {
            self.forget();
        }
        is_provisional
    }

    /// Returns whether this pass had yet to queue the node.
    #[inline]
    pub fn queue(&mut self, pass: u64) -> bool {
        std::mem::replace(&mut self.queued_in, pass) != pass
    }

    /// Returns the write that takes the node there, if it needs one: a change of `top_level`, and
    /// then its local transform.
    #[inline(always)]
    pub fn move_to(
        &mut self,
        place: Place<Transform>,
        identity: Transform,
    ) -> Option<(Option<bool>, Transform)> {
        let (written, local, is_lifted) = match place {
            Place::GivenBack => (Written::Never, identity, false),
            Place::OnParent => (Written::OnParent, identity, false),
            Place::Within(local) => (Written::Elsewhere, local, false),
            Place::Lifted(global) => (Written::Elsewhere, global, true),
        };
        let top_level = (is_lifted != self.is_lifted).then_some(is_lifted);
        let is_unchanged = written == self.written && top_level.is_none() && local == self.local;
        let was_never_ours = written == Written::Never && self.written == Written::Never;
        (self.written, self.local, self.is_lifted) = (written, local, is_lifted);
        (!is_unchanged && !was_never_ours).then_some((top_level, local))
    }

    /// Whether a notice of a move is news.
    #[inline]
    pub fn is_watched(&self) -> bool {
        self.watch != Watch::Unneeded
    }

    /// The node falls asleep. Returns whether the engine has yet to be asked to tell of its moves.
    pub fn watch(&mut self, is_notified: bool) -> bool {
        if !is_notified {
            self.watch = Watch::ForUs;
        } else if self.watch == Watch::Unneeded {
            self.watch = Watch::Anyway;
        }
        !is_notified
    }

    /// The node is awake. Returns whether the engine tells it of its moves because we asked.
    #[inline]
    pub fn unwatch(&mut self) -> bool {
        std::mem::take(&mut self.watch) == Watch::ForUs
    }
}
