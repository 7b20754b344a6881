//! Questions about how a node is drawn. No answer changes a picture, or gives a node a row.

use super::jumps::mover_of;
use super::linking::Linked;
use super::row::{Role, Row};
use super::rows::Rows;
use super::scene::{Key, Scene};
use super::table::Id;
use crate::Space;
use crate::history::{Mode, eye};
use crate::stages::{Channels, Settings};

/// What is done about a node's own moves.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cover {
    Nothing,
    /// Nothing, because its own interpolation mode is Off.
    OptedOut,
    /// Nothing, because the Smooth node that would draw it is not enabled.
    Disabled,
    /// The built-in blends them, wherever they are made. The world knows nothing of that.
    Engine,
    /// Those in ticks are blended, and those in frames show at once.
    Ticks,
    /// All are smooth, though it still rides on its parent.
    All,
    /// It is drawn at a picture, whatever it and its ancestors do.
    Picture,
}

/// The last tick's move of a node, which is drawn as a slide.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Stride {
    /// The top of what is drawn with it.
    pub drawn: Key,
    pub length: f32,
    /// Whether the body's velocity, the solver or a spring arm accounts for it.
    pub is_explained: bool,
    /// Whether `find_jumps` is off, and would take it for a jump.
    pub would_be_found: bool,
}

pub struct Explaining<'a, S: Space, T: Scene<S>>(Linked<'a, S, T>);

impl<'a, S: Space, T: Scene<S>> Explaining<'a, S, T> {
    pub(super) fn new(rows: Linked<'a, S, T>) -> Self {
        Self(rows)
    }

    /// What a node in the tree is to us, and the settings of the Smooth node that draws it.
    fn drawing_of(&self, key: Key) -> Option<(Role, &Settings<S>)> {
        let Rows { graph, scene, .. } = &*self.0;
        let (role, id) = match graph.find(key) {
            Some(id) => (graph.is_present(id).then(|| graph[id].role)?, Some(id)),
            None => (graph.role_of(scene, key).filter(|_| scene.kind(key).is_spatial())?, None),
        };
        let drawer = match role {
            Role::Follower => id,
            Role::Part { owner } => return Some((role, graph.scope_of(owner).settings())),
            Role::Target => graph.in_place_at(key),
            Role::PlayedBack | Role::Ancestor => None,
        };
        Some((role, graph.settings(drawer?)))
    }

    /// Whether a node is a Smooth node, a part or an in-place target, with smoothing enabled.
    pub fn smooths(&self, key: Key) -> bool {
        self.drawing_of(key).is_some_and(|(_, settings)| settings.enabled)
    }

    /// The settings of the nearest inserted node whose writes move this one.
    pub fn placed_by(&self, key: Key) -> Option<Settings<S>> {
        let Rows { graph, scene, .. } = &*self.0;
        let carriers = std::iter::successors(Some(key), |key| scene.transform_parent(*key));
        let mut followers = carriers.filter_map(|key| graph.find_follower(key));
        followers
            .find(|id| graph[*id].is_inserted && !self.0.only_rides(*id))
            .map(|id| *graph.settings(id))
    }

    pub fn cover(&self, key: Key) -> Cover {
        let Rows { graph, scene, .. } = &*self.0;
        let is_off = |id: Id| graph[id].follower().follows_parent && !graph.settings(id).enabled;
        let opts_out = || scene.node(key).is_some_and(|node| scene.opts_out(&node));
        match self.drawing_of(key) {
            _ if graph.is_played_back(key) => Cover::All,
            None if graph.followers_of(key).any(is_off) => Cover::Disabled,
            None => Cover::Nothing,
            Some((_, settings)) if !settings.enabled => Cover::Disabled,
            Some((Role::Part { .. }, _)) if opts_out() && !scene.kind(key).is_off_by_default() => {
                Cover::OptedOut
            }
            Some((Role::Part { .. }, _)) => Cover::Ticks,
            Some((Role::Follower, settings)) if settings.in_place => Cover::Ticks,
            Some(_) => Cover::Picture,
        }
    }

    /// The channels in which the node's moves in frames wait for a tick, for a Smooth node that
    /// follows it.
    pub fn sampling(&self, key: Key) -> Channels {
        let graph = &self.0.graph;
        let waits =
            |id: &Id| graph[*id].node.is_some() && graph[*id].is_sampled && !graph[*id].shows_moves;
        // Another Smooth node is followed by its picture, and is never sampled.
        let followers = graph.followers_of(key).filter(|_| graph.find_follower(key).is_none());
        let channels =
            |id| graph.settings(id).smoothed().bits() & graph.settings(id).followed.bits();
        let bits = followers.filter(waits).map(channels).fold(0, |all, bits| all | bits);
        Channels::from_bits(bits).unwrap_or(Channels::NONE)
    }

    /// Of a part, or of a Smooth node that follows the node. A jump that was announced has none.
    pub fn stride(&self, key: Key) -> Option<Stride> {
        let rows = &*self.0;
        let slides = |id: &Id| {
            let history = rows.schedule.try_motion(*id).map(|it| &it.history);
            blends_position(&rows.graph[*id])
                && !rows.is_fresh(*id)
                && history.is_some_and(|it| it.moves() && !it.is_held())
        };
        let part = rows.graph.find(key).filter(|id| rows.graph[*id].is_part());
        let id = part.into_iter().chain(rows.graph.followers_of(key)).find(slides)?;
        let (row, length, time) = (&rows.graph[id], rows.step_length(id), rows.time.tick_length());
        let own_step = rows.scene.own_step(mover_of(rows, id)?, &rows.past(Some(id))[0], time);
        let limit = eye::fastest_move::<S>() * eye::glance(time);
        let follower =
            row.follower.as_ref().map(|it| it.drawn_target().unwrap_or(rows.graph.key(id)));
        Some(Stride {
            is_explained: eye::is_explained(length, 0.0, own_step),
            drawn: follower.unwrap_or(key),
            length,
            would_be_found: !rows.graph.settings(id).find_jumps
                && !eye::is_explained(length, limit, own_step),
        })
    }

    /// Whether a picture of the node runs ahead of the ticks, and so may be just where the node is.
    pub fn is_extrapolated(&self, key: Key) -> bool {
        let followers = self.0.graph.followers_of(key).map(|id| self.0.graph.settings(id));
        let own = self.drawing_of(key).map(|(_, settings)| settings);
        own.into_iter().chain(followers).any(|settings| settings.mode == Mode::Extrapolate)
    }
}

/// A damped node is left out: it glides over a jump, which may well be what it is there for.
fn blends_position<S: Space, T: Scene<S>>(row: &Row<S, T>) -> bool {
    let is_own = |channels: Channels| channels.contains(Channels::TRANSLATION);
    let as_follower = row.follower.as_ref().map(|it| it.settings()).is_some_and(|settings| {
        is_own(settings.smoothed()) && is_own(settings.followed) && !settings.is_damped()
    });
    row.node.is_some() && row.is_sampled && row.is_blended && (row.is_part() || as_follower)
}
